package codec

import "time"

// Int is [Int64] for an int, and writes the same bytes.
var Int Key[int] = nativeIntKey{}

// Bool orders false before true, in one byte.
var Bool Key[bool] = boolKey{}

// Time orders instants, to the nanosecond. It keeps no zone and no monotonic
// clock reading: one instant is one key, and decodes in UTC. Its range is that
// of [time.Time.Unix], far wider than UnixNano's, and includes the zero Time.
var Time Key[time.Time] = timeKey{}

type nativeIntKey struct{ wide intKey }

func (k nativeIntKey) Append(dst []byte, v int) []byte { return k.wide.Append(dst, int64(v)) }

func (k nativeIntKey) Decode(src []byte, _ *Scratch) (int, error) {
	v, err := k.wide.Decode(src, nil)
	if int64(int(v)) != v {
		return 0, errMalformed
	}
	return int(v), err
}

func (k nativeIntKey) PartLen(src []byte) int                         { return k.wide.PartLen(src) }
func (k nativeIntKey) AppendPart(dst []byte, v int) []byte            { return k.Append(dst, v) }
func (k nativeIntKey) DecodePart(src []byte, s *Scratch) (int, error) { return k.Decode(src, s) }
func (k nativeIntKey) Desc() Key[int]                                 { return nativeIntKey{intKey{^k.wide.dir}} }
func (k nativeIntKey) valueLen(src []byte) int                        { return k.PartLen(src) }

type boolKey struct{ dir direction }

func (k boolKey) Append(dst []byte, v bool) []byte {
	var bit byte
	if v {
		bit = 1
	}
	return append(dst, bit^byte(k.dir))
}

func (k boolKey) Decode(src []byte, _ *Scratch) (bool, error) {
	v, end := k.read(src, 0)
	return v, readAll(src, end)
}

func (k boolKey) read(src []byte, at int) (v bool, end int) {
	if at >= len(src) || src[at]^byte(k.dir) > 1 {
		return false, -1
	}
	return src[at] != byte(k.dir), at + 1
}

func (k boolKey) PartLen(src []byte) int                          { return lenWithin(src, 1) }
func (k boolKey) AppendPart(dst []byte, v bool) []byte            { return k.Append(dst, v) }
func (k boolKey) DecodePart(src []byte, s *Scratch) (bool, error) { return k.Decode(src, s) }
func (k boolKey) Desc() Key[bool]                                 { return boolKey{^k.dir} }
func (k boolKey) valueLen(src []byte) int                         { return k.PartLen(src) }

// A time is its Unix seconds as an Int64, and then its nanoseconds as a Uint64.
type timeKey struct{ dir direction }

func (k timeKey) Append(dst []byte, v time.Time) []byte {
	return uintKey(k).Append(intKey(k).Append(dst, v.Unix()), uint64(v.Nanosecond()))
}

func (k timeKey) Decode(src []byte, _ *Scratch) (time.Time, error) {
	v, end := k.read(src, 0)
	return v, readAll(src, end)
}

func (k timeKey) read(src []byte, at int) (v time.Time, end int) {
	seconds, end := intKey(k).read(src, at)
	nanos, end := uintKey(k).read(src, end)
	if end < 0 || nanos >= uint64(time.Second) {
		return time.Time{}, -1
	}
	return time.Unix(seconds, int64(nanos)).UTC(), end
}

func (k timeKey) PartLen(src []byte) int                               { return skipPart(uintKey(k), src, intKey(k).PartLen(src)) }
func (k timeKey) AppendPart(dst []byte, v time.Time) []byte            { return k.Append(dst, v) }
func (k timeKey) DecodePart(src []byte, s *Scratch) (time.Time, error) { return k.Decode(src, s) }
func (k timeKey) Desc() Key[time.Time]                                 { return timeKey{^k.dir} }
func (k timeKey) valueLen(src []byte) int                              { return k.PartLen(src) }
