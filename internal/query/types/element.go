package types

import (
	"encoding/binary"
	"iter"
	"math/bits"
	"strings"
)

// The first byte of an element. An integer's says its sign and length instead.
const (
	tagEnd   = 0x00
	tagValue = 0x80
	tagNull  = 0xff
)

// AppendElement appends v as an element of a list or a field of a struct.
// Such a value is its elements, one after another; they sort as the values do.
func AppendElement(dst []byte, v Value) []byte {
	if v.Null {
		return append(dst, tagNull)
	}
	switch v.Type.Physical() {
	case Floats:
		return binary.BigEndian.AppendUint64(append(dst, tagValue), FloatKey(v.Float))
	case Strings:
		if v.Type.IsNested() {
			return CloseElement(append(OpenElement(dst), v.Str...))
		}
		return AppendOrderedString(append(dst, tagValue), v.Str)
	case Intervals:
		dst = AppendOrderedWide(dst, Unpack(v.Int).Length())
	}
	return AppendOrderedWide(dst, v.Int)
}

// OpenElement begins an element that is itself nested. Its own elements follow, and then [CloseElement].
func OpenElement(dst []byte) []byte { return append(dst, tagValue) }

// CloseElement ends what [OpenElement] began.
func CloseElement(dst []byte) []byte { return append(dst, tagEnd) }

// AppendNullElement appends a NULL of any type.
func AppendNullElement(dst []byte) []byte { return append(dst, tagNull) }

// NextElement returns the first element of s, which has type t, and the rest.
func NextElement(s string, t Type) (v Value, rest string) {
	v.Type = t
	if s[0] == tagNull {
		v.Null = true
		return v, s[1:]
	}
	switch t.Physical() {
	case Floats:
		v.Float = FloatFromKey(binary.BigEndian.Uint64([]byte(s[1:9])))
		return v, s[9:]
	case Strings:
		if t.IsNested() {
			rest = s[1:]
			for i := 0; rest[0] != tagEnd; i++ {
				_, rest = NextElement(rest, t.ElementType(i))
			}
			v.Str = s[1 : len(s)-len(rest)]
			return v, rest[1:]
		}
		end := strings.IndexByte(s, tagEnd)
		v.Str = s[1:end]
		if strings.IndexByte(v.Str, 1) >= 0 {
			v.Str = string(Unescape([]byte(v.Str)))
		}
		return v, s[end+1:]
	case Intervals:
		_, n := ReadOrderedInt(s, 0)
		s = s[n:]
	}
	number, n := ReadOrderedInt(s, 0)
	v.Int = number
	return v, s[n:]
}

// ElementType returns the type of element i of a list or a struct.
func (t Type) ElementType(i int) Type { return t.Fields[min(i, len(t.Fields)-1)].Type }

// Elements yields the elements of a list or the fields of a struct, from 0.
func (v Value) Elements() iter.Seq2[int, Value] {
	return func(yield func(int, Value) bool) {
		var e Value
		for i, rest := 0, v.Str; rest != ""; i++ {
			e, rest = NextElement(rest, v.Type.ElementType(i))
			if !yield(i, e) {
				return
			}
		}
	}
}

// AppendOrderedInt appends n so that the bytes sort as the numbers do: a byte
// for the sign and the length, never 0x00 or 0xff, then the significant bytes.
func AppendOrderedInt(dst []byte, n int64) []byte {
	sign := n >> 63
	size := (bits.Len64(uint64(n^sign)) + 7) >> 3
	dst = append(dst, byte(tagValue+size)^byte(sign))
	end := len(dst) + size
	return binary.BigEndian.AppendUint64(dst, uint64(n)<<(uint(64-8*size)&63))[:end]
}

// AppendOrderedWide is [AppendOrderedInt] for 128 bits. Equal numbers give equal bytes.
func AppendOrderedWide(dst []byte, n Int128) []byte {
	if n.IsInt64() {
		return AppendOrderedInt(dst, n.Int64())
	}
	dst = append(dst, (tagValue+16)^byte(n.Hi>>63))
	return binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(dst, uint64(n.Hi)), n.Lo)
}

// ReadOrderedInt returns the integer at the start of s, each of whose bytes
// has been xored with flip, and its length in bytes.
func ReadOrderedInt[S string | []byte](s S, flip byte) (Int128, int) {
	tag := s[0] ^ flip
	sign := ^int64(int8(tag) >> 7)
	size := int(tag^byte(sign)) - tagValue
	n := Int128{sign, uint64(sign)}
	for i := 1; i <= size; i++ {
		n = Int128{n.Hi<<8 | int64(n.Lo>>56), n.Lo<<8 | uint64(s[i]^flip)}
	}
	return n, size + 1
}

// AppendOrderedString appends s and a zero byte. The bytes 0 and 1 within s
// become 1 1 and 1 2, which keeps the order.
func AppendOrderedString(dst []byte, s string) []byte {
	start := 0
	for i := range len(s) {
		if s[i] <= 1 {
			dst = append(append(dst, s[start:i]...), 1, s[i]+1)
			start = i + 1
		}
	}
	return append(append(dst, s[start:]...), tagEnd)
}

// Unescape undoes, in place, the escapes of [AppendOrderedString].
func Unescape(b []byte) []byte {
	out := b[:0]
	for i := 0; i < len(b); i++ {
		c := b[i]
		if c == 1 {
			i++
			c = b[i] - 1
		}
		out = append(out, c)
	}
	return out
}
