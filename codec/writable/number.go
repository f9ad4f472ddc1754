package writable

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/bits"
	"strconv"

	"github.com/mrbatch/mrbatch/codec"
)

// The numeric Writables, each named after its Java class.
var (
	Int     Codec[int32]    = intCodec{}
	Long    Codec[int64]    = longCodec{}
	VInt    Codec[int32]    = varying[int32]{class: classPrefix + "VIntWritable"}
	VLong   Codec[int64]    = varying[int64]{class: classPrefix + "VLongWritable"}
	Float   Codec[float32]  = floatCodec{}
	Double  Codec[float64]  = doubleCodec{}
	Boolean Codec[bool]     = booleanCodec{}
	Null    Codec[struct{}] = nullCodec{}
)

// integer has what all four integer classes share.
type integer[T int32 | int64] struct{}

func (integer[T]) Hash(v T) int32 { return int32(v) }

func (integer[T]) AppendText(dst []byte, v T) []byte { return strconv.AppendInt(dst, int64(v), 10) }

type intCodec struct{ integer[int32] }

func (intCodec) Class() string          { return classPrefix + "IntWritable" }
func (intCodec) PartLen(src []byte) int { return sized(src, 4) }

func (intCodec) Append(dst []byte, v int32) []byte {
	return binary.BigEndian.AppendUint32(dst, uint32(v))
}

func (intCodec) Decode(src []byte, _ *codec.Scratch) (int32, error) {
	if len(src) != 4 {
		return 0, errMalformed
	}
	return int32(binary.BigEndian.Uint32(src)), nil
}

type longCodec struct{ integer[int64] }

func (longCodec) Class() string          { return classPrefix + "LongWritable" }
func (longCodec) PartLen(src []byte) int { return sized(src, 8) }

func (longCodec) Append(dst []byte, v int64) []byte {
	return binary.BigEndian.AppendUint64(dst, uint64(v))
}

func (longCodec) Decode(src []byte, _ *codec.Scratch) (int64, error) {
	if len(src) != 8 {
		return 0, errMalformed
	}
	return int64(binary.BigEndian.Uint64(src)), nil
}

// The first byte of a VLong is the number itself down to smallestInline. The
// sixteen values below that give the sign and the count of bytes that follow.
const (
	smallestInline = -112
	negativeBase   = -120
)

func appendVLong(dst []byte, v int64) []byte {
	if smallestInline <= v && v <= math.MaxInt8 {
		return append(dst, byte(v))
	}
	base := smallestInline
	if v < 0 {
		base, v = negativeBase, ^v
	}
	size := (bits.Len64(uint64(v)) + 7) / 8
	dst = append(dst, byte(base-size))
	for shift := 8 * (size - 1); shift >= 0; shift -= 8 {
		dst = append(dst, byte(v>>shift))
	}
	return dst
}

// readVLong returns the VLong that opens src and its size, which is -1 if src
// is too short.
func readVLong(src []byte) (v int64, size int) {
	if len(src) == 0 {
		return 0, -1
	}
	first := int(int8(src[0]))
	if first >= smallestInline {
		return int64(first), 1
	}
	base, flip := smallestInline, int64(0)
	if first < negativeBase {
		base, flip = negativeBase, -1
	}
	if size = 1 + base - first; size > len(src) {
		return 0, -1
	}
	for _, b := range src[1:size] {
		v = v<<8 | int64(b)
	}
	return v ^ flip, size
}

type varying[T int32 | int64] struct {
	integer[T]
	class string
}

func (c varying[T]) Class() string               { return c.class }
func (varying[T]) Append(dst []byte, v T) []byte { return appendVLong(dst, int64(v)) }

func (varying[T]) PartLen(src []byte) int {
	_, size := readVLong(src)
	return size
}

func (varying[T]) Decode(src []byte, _ *codec.Scratch) (T, error) {
	v, size := readVLong(src)
	if size != len(src) || int64(T(v)) != v {
		return 0, errMalformed
	}
	return T(v), nil
}

type floatCodec struct{}

// floatBits gives every NaN the one pattern that Java writes.
func floatBits(v float32) int32 {
	if math.IsNaN(float64(v)) {
		return 0x7fc00000
	}
	return int32(math.Float32bits(v))
}

func (floatCodec) Class() string                       { return classPrefix + "FloatWritable" }
func (floatCodec) PartLen(src []byte) int              { return sized(src, 4) }
func (floatCodec) Hash(v float32) int32                { return floatBits(v) }
func (floatCodec) Append(dst []byte, v float32) []byte { return intCodec{}.Append(dst, floatBits(v)) }

func (floatCodec) AppendText(dst []byte, v float32) []byte {
	return appendJavaFloat(dst, float64(v), 32)
}

func (floatCodec) Decode(src []byte, _ *codec.Scratch) (float32, error) {
	pattern, err := intCodec{}.Decode(src, nil)
	return math.Float32frombits(uint32(pattern)), err
}

type doubleCodec struct{}

func doubleBits(v float64) int64 {
	if math.IsNaN(v) {
		return 0x7ff8000000000000
	}
	return int64(math.Float64bits(v))
}

func (doubleCodec) Class() string                           { return classPrefix + "DoubleWritable" }
func (doubleCodec) PartLen(src []byte) int                  { return sized(src, 8) }
func (doubleCodec) Hash(v float64) int32                    { return int32(doubleBits(v)) }
func (doubleCodec) AppendText(dst []byte, v float64) []byte { return appendJavaFloat(dst, v, 64) }

func (doubleCodec) Append(dst []byte, v float64) []byte {
	return longCodec{}.Append(dst, doubleBits(v))
}

func (doubleCodec) Decode(src []byte, _ *codec.Scratch) (float64, error) {
	pattern, err := longCodec{}.Decode(src, nil)
	return math.Float64frombits(uint64(pattern)), err
}

// appendJavaFloat writes 1.0 and 1.0E7 where Go would write 1 and 1e+07. The
// digits are the fewest that give v back; Java before 19 sometimes adds one.
func appendJavaFloat(dst []byte, v float64, bitSize int) []byte {
	switch {
	case math.IsNaN(v):
		return append(dst, "NaN"...)
	case math.IsInf(v, 1):
		return append(dst, "Infinity"...)
	case math.IsInf(v, -1):
		return append(dst, "-Infinity"...)
	}
	format := byte('E')
	if size := math.Abs(v); size == 0 || 1e-3 <= size && size < 1e7 {
		format = 'f'
	}
	var buf [32]byte
	digits, exponent, scientific := bytes.Cut(strconv.AppendFloat(buf[:0], v, format, -1, bitSize), []byte("E"))
	dst = append(dst, digits...)
	if bytes.IndexByte(digits, '.') < 0 {
		dst = append(dst, ".0"...)
	}
	if !scientific {
		return dst
	}
	dst = append(dst, 'E')
	if exponent[0] == '-' {
		dst = append(dst, '-')
	}
	return append(dst, bytes.TrimLeft(exponent[1:], "0")...)
}

type booleanCodec struct{}

func (booleanCodec) Class() string                        { return classPrefix + "BooleanWritable" }
func (booleanCodec) PartLen(src []byte) int               { return sized(src, 1) }
func (booleanCodec) AppendText(dst []byte, v bool) []byte { return strconv.AppendBool(dst, v) }

func (booleanCodec) Hash(v bool) int32 {
	if v {
		return 0
	}
	return 1
}

func (booleanCodec) Append(dst []byte, v bool) []byte {
	if v {
		return append(dst, 1)
	}
	return append(dst, 0)
}

func (booleanCodec) Decode(src []byte, _ *codec.Scratch) (bool, error) {
	if len(src) != 1 {
		return false, errMalformed
	}
	return src[0] != 0, nil
}

type nullCodec struct{}

func (nullCodec) Class() string                            { return classPrefix + "NullWritable" }
func (nullCodec) PartLen([]byte) int                       { return 0 }
func (nullCodec) Hash(struct{}) int32                      { return 0 }
func (nullCodec) Append(dst []byte, _ struct{}) []byte     { return dst }
func (nullCodec) AppendText(dst []byte, _ struct{}) []byte { return append(dst, "(null)"...) }

func (nullCodec) Decode(src []byte, _ *codec.Scratch) (struct{}, error) {
	if len(src) != 0 {
		return struct{}{}, errMalformed
	}
	return struct{}{}, nil
}
