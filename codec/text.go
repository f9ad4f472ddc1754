package codec

import (
	"bytes"
	"encoding/binary"
	"slices"
	"unsafe"
)

// Bytes orders byte slices as [bytes.Compare] does. A whole key or value is
// the bytes themselves. A decoded slice is borrowed: copy it to keep it.
var Bytes Key[[]byte] = bytesKey{}

// String is [Bytes] for strings. A decoded string is safe to keep.
var String Key[string] = stringKey{}

// As a part, text ends with a zero byte. The two lowest bytes are escaped,
// so that the first zero is always the end:
//
//	00 → 01 01
//	01 → 01 02
const (
	terminator = 0x00
	escape     = 0x01
)

type bytesKey struct{ dir direction }

func (k bytesKey) Append(dst, v []byte) []byte {
	if k.dir == descending {
		return k.AppendPart(dst, v) // without an end, "a" would precede "ab"
	}
	return append(dst, v...)
}

func (k bytesKey) Decode(src []byte, scratch *Scratch) ([]byte, error) {
	if k.dir == descending {
		return k.DecodePart(src, scratch)
	}
	return slices.Clip(src), nil // so that appending cannot write to the source
}

func (k bytesKey) AppendPart(dst, v []byte) []byte {
	start := len(dst)
	if hasLowByte(v) {
		dst = appendEscaped(dst, v)
	} else {
		dst = append(dst, v...)
	}
	dst = append(dst, terminator)
	if k.dir == descending {
		invert(dst[start:], dst[start:])
	}
	return dst
}

func (k bytesKey) DecodePart(src []byte, scratch *Scratch) ([]byte, error) {
	end := len(src) - 1
	if end < 0 || src[end] != terminator^byte(k.dir) {
		return nil, errMalformed
	}
	text := src[:end:end]
	if k.dir == descending {
		text = scratch.Bytes(end)
		invert(text, src[:end])
	}
	switch {
	case !hasLowByte(text):
		return text, nil
	case k.dir == descending:
		return appendUnescaped(text[:0], text)
	default:
		return appendUnescaped(scratch.Bytes(end)[:0], text)
	}
}

func (k bytesKey) readPart(src []byte, at int, scratch *Scratch) (text []byte, end int) {
	n := k.PartLen(src[at:])
	if n < 0 {
		return nil, -1
	}
	text, err := k.DecodePart(src[at:at+n], scratch)
	if err != nil {
		return nil, -1
	}
	return text, at + n
}

func (k bytesKey) PartLen(src []byte) int {
	end := bytes.IndexByte(src, terminator^byte(k.dir))
	if end < 0 {
		return -1
	}
	return end + 1
}

func (k bytesKey) Desc() Key[[]byte] { return bytesKey{^k.dir} }

type stringKey struct{ bytes bytesKey }

func (k stringKey) Append(dst []byte, v string) []byte {
	return k.bytes.Append(dst, readOnlyBytes(v))
}

func (k stringKey) Decode(src []byte, scratch *Scratch) (string, error) {
	b, err := k.bytes.Decode(src, scratch)
	return scratch.String(b), err
}

func (k stringKey) AppendPart(dst []byte, v string) []byte {
	return k.bytes.AppendPart(dst, readOnlyBytes(v))
}

func (k stringKey) DecodePart(src []byte, scratch *Scratch) (string, error) {
	b, err := k.bytes.DecodePart(src, scratch)
	return scratch.String(b), err
}

func (k stringKey) PartLen(src []byte) int { return k.bytes.PartLen(src) }

func (k stringKey) Desc() Key[string] { return stringKey{bytesKey{^k.bytes.dir}} }

func readOnlyBytes(s string) []byte { return unsafe.Slice(unsafe.StringData(s), len(s)) }

// hasLowByte reports whether b holds a terminator or an escape.
func hasLowByte(b []byte) bool {
	// Subtracting 2 sets the top bit of a byte that lacked it only by borrowing.
	const twos, tops = 0x0202020202020202, 0x8080808080808080
	if n := len(b); n < 4 {
		return n > 0 && min(b[0], b[n/2], b[n-1]) <= escape
	} else if n < 8 {
		w := uint64(binary.LittleEndian.Uint32(b)) | uint64(binary.LittleEndian.Uint32(b[n-4:]))<<32
		return (w-twos)&^w&tops != 0
	}
	last := binary.LittleEndian.Uint64(b[len(b)-8:])
	borrows := (last - twos) &^ last
	for ; len(b) > 8; b = b[8:] {
		w := binary.LittleEndian.Uint64(b)
		borrows |= (w - twos) &^ w
	}
	return borrows&tops != 0
}

func appendEscaped(dst, text []byte) []byte {
	for _, c := range text {
		if c <= escape {
			dst = append(dst, escape, c+1)
		} else {
			dst = append(dst, c)
		}
	}
	return dst
}

// appendUnescaped also works in place, with dst as escaped[:0].
func appendUnescaped(dst, escaped []byte) ([]byte, error) {
	for i := 0; i < len(escaped); i++ {
		c := escaped[i]
		if c <= escape {
			i++
			if c == terminator || i == len(escaped) || escaped[i]-1 > escape {
				return nil, errMalformed
			}
			c = escaped[i] - 1
		}
		dst = append(dst, c)
	}
	return dst, nil
}

// invert sets dst to the complement of src, which may be the same slice.
func invert(dst, src []byte) {
	for len(src) >= 8 && len(dst) >= 8 {
		binary.LittleEndian.PutUint64(dst, ^binary.LittleEndian.Uint64(src))
		dst, src = dst[8:], src[8:]
	}
	for i, c := range src {
		dst[i] = ^c
	}
}
