package codec

import (
	"encoding/binary"
	"math"
	"math/bits"
)

// Int64 orders signed integers. It takes one byte from -16 to 223, and
// otherwise one byte more than the number needs.
var Int64 Key[int64] = intKey{}

// Uint64 orders unsigned integers. It takes one byte up to 247, and otherwise
// one byte more than the number needs.
var Uint64 Key[uint64] = uintKey{}

// Float64 orders floating-point numbers as [cmp.Compare] does, in eight bytes:
// all NaNs are one key that comes first, and -0 is 0.
var Float64 Key[float64] = floatKey{}

// The first byte of an integer is the number itself, or says how many
// big-endian bytes follow:
//
//	first   Int64                      Uint64
//	00-07   negative, 8 to 1 bytes     the number
//	08-f7   the number plus 24         the number
//	f8-ff   positive, 1 to 8 bytes     1 to 8 bytes
const (
	firstSmallInt = 0x08
	lastSmall     = 0xf7
	smallIntBias  = 24
)

type intKey struct{ dir direction }

func (k intKey) Append(dst []byte, v int64) []byte {
	first, size := intHeader(v)
	return appendSized(dst, first, uint64(v), size, k.dir)
}

// intHeader returns the first byte of v, and how many follow.
func intHeader(v int64) (first byte, size int) {
	if uint64(v+smallIntBias-firstSmallInt) <= lastSmall-firstSmallInt {
		return byte(v + smallIntBias), 0
	}
	sign := v >> 63
	size = byteLen(uint64(v ^ sign))
	return byte(lastSmall+size) ^ byte(sign), size
}

func (k intKey) Decode(src []byte, _ *Scratch) (int64, error) {
	v, end := k.read(src, 0)
	return v, readAll(src, end)
}

func (k intKey) read(src []byte, at int) (v int64, end int) {
	if uint(at) >= uint(len(src)) {
		return 0, -1
	}
	v, size := intStart(src[at] ^ byte(k.dir))
	return readSized(src, at+1, v, size, k.dir)
}

// intStart undoes intHeader. The bytes that follow are shifted into v.
func intStart(first byte) (v int64, size int) {
	switch {
	case first > lastSmall:
		return 0, int(first - lastSmall)
	case first < firstSmallInt:
		return -1, int(firstSmallInt - first)
	}
	return int64(first) - smallIntBias, 0
}

func (k intKey) PartLen(src []byte) int {
	if len(src) == 0 {
		return -1
	}
	first := int(src[0] ^ byte(k.dir))
	return lenWithin(src, 1+max(0, first-lastSmall, firstSmallInt-first))
}

func (k intKey) AppendPart(dst []byte, v int64) []byte            { return k.Append(dst, v) }
func (k intKey) DecodePart(src []byte, s *Scratch) (int64, error) { return k.Decode(src, s) }
func (k intKey) Desc() Key[int64]                                 { return intKey{^k.dir} }
func (k intKey) valueLen(src []byte) int                          { return k.PartLen(src) }

type uintKey struct{ dir direction }

func (k uintKey) Append(dst []byte, v uint64) []byte {
	if v <= lastSmall {
		return append(dst, byte(v)^byte(k.dir))
	}
	size := byteLen(v)
	return appendSized(dst, byte(lastSmall+size), v, size, k.dir)
}

func (k uintKey) Decode(src []byte, _ *Scratch) (uint64, error) {
	v, end := k.read(src, 0)
	return v, readAll(src, end)
}

func (k uintKey) read(src []byte, at int) (v uint64, end int) {
	if uint(at) >= uint(len(src)) {
		return 0, -1
	}
	first := int(src[at] ^ byte(k.dir))
	if first <= lastSmall {
		return uint64(first), at + 1
	}
	return readSized(src, at+1, uint64(0), first-lastSmall, k.dir)
}

func (k uintKey) PartLen(src []byte) int {
	if len(src) == 0 {
		return -1
	}
	return lenWithin(src, 1+max(0, int(src[0]^byte(k.dir))-lastSmall))
}

func (k uintKey) AppendPart(dst []byte, v uint64) []byte            { return k.Append(dst, v) }
func (k uintKey) DecodePart(src []byte, s *Scratch) (uint64, error) { return k.Decode(src, s) }
func (k uintKey) Desc() Key[uint64]                                 { return uintKey{^k.dir} }
func (k uintKey) valueLen(src []byte) int                           { return k.PartLen(src) }

const signBit = 1 << 63

type floatKey struct{ dir direction }

func (k floatKey) Append(dst []byte, v float64) []byte {
	var ordered uint64 // NaN stays at zero
	switch {
	case v >= 0:
		ordered = math.Float64bits(v) | signBit
	case v < 0:
		ordered = ^math.Float64bits(v)
	}
	return binary.BigEndian.AppendUint64(dst, ordered^k.dir.word())
}

func (k floatKey) Decode(src []byte, _ *Scratch) (float64, error) {
	if len(src) != 8 {
		return 0, errMalformed
	}
	return k.read(src), nil
}

func (k floatKey) read(src []byte) float64 {
	ordered := binary.BigEndian.Uint64(src) ^ k.dir.word()
	if ordered&signBit != 0 {
		return math.Float64frombits(ordered &^ signBit)
	}
	return math.Float64frombits(^ordered)
}

func (k floatKey) PartLen(src []byte) int                             { return lenWithin(src, 8) }
func (k floatKey) AppendPart(dst []byte, v float64) []byte            { return k.Append(dst, v) }
func (k floatKey) DecodePart(src []byte, s *Scratch) (float64, error) { return k.Decode(src, s) }
func (k floatKey) Desc() Key[float64]                                 { return floatKey{^k.dir} }
func (k floatKey) valueLen(src []byte) int                            { return k.PartLen(src) }

func byteLen(v uint64) int { return (bits.Len64(v) + 7) >> 3 }

// lenWithin returns n, or -1 if src is shorter.
func lenWithin(src []byte, n int) int {
	if n > len(src) {
		return -1
	}
	return n
}

// appendSized appends first, and then the low size bytes of v.
func appendSized(dst []byte, first byte, v uint64, size int, dir direction) []byte {
	dst = append(dst, first^byte(dir))
	v ^= dir.word()
	for shift := 8 * (size - 1); shift >= 0; shift -= 8 {
		dst = append(dst, byte(v>>(shift&63)))
	}
	return dst
}

// readSized shifts the size bytes at src[at:] into v.
func readSized[N int64 | uint64](src []byte, at int, v N, size int, dir direction) (_ N, end int) {
	end = at + size
	if end > len(src) {
		return 0, -1
	}
	for ; at < end; at++ {
		v = v<<8 | N(src[at]^byte(dir))
	}
	return v, end
}
