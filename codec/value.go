package codec

import (
	"encoding/binary"
	"math"
)

// Varint encodes signed integers as [binary.AppendVarint] does.
var Varint Value[int64] = varint{}

// Uvarint encodes unsigned integers as [binary.AppendUvarint] does.
var Uvarint Value[uint64] = uvarint{}

// FloatBits keeps every bit of a float64, the sign of zero included.
var FloatBits Value[float64] = floatBits{}

// None takes no bytes, for a job whose keys say everything.
var None Value[struct{}] = none{}

type varint struct{}

func (varint) Append(dst []byte, v int64) []byte { return binary.AppendVarint(dst, v) }
func (varint) valueLen(src []byte) int           { return uvarint{}.valueLen(src) }

func (varint) Decode(src []byte, _ *Scratch) (int64, error) {
	v, n := binary.Varint(src)
	if n <= 0 || n != len(src) {
		return 0, errMalformed
	}
	return v, nil
}

type uvarint struct{}

func (uvarint) Append(dst []byte, v uint64) []byte { return binary.AppendUvarint(dst, v) }

func (uvarint) Decode(src []byte, _ *Scratch) (uint64, error) {
	v, n := binary.Uvarint(src)
	if n <= 0 || n != len(src) {
		return 0, errMalformed
	}
	return v, nil
}

func (uvarint) valueLen(src []byte) int {
	for i, c := range src {
		if c < 0x80 {
			return i + 1
		}
	}
	return -1
}

// readUvarint is [binary.Uvarint] at an offset, which saves cutting src.
func readUvarint(src []byte, at int) (v uint64, end int) {
	for shift := 0; uint(at) < uint(len(src)); shift += 7 {
		c := src[at]
		at++
		if shift == 63 && c > 1 {
			break
		}
		v |= uint64(c&0x7f) << (shift & 63)
		if c < 0x80 {
			return v, at
		}
	}
	return 0, -1
}

type floatBits struct{}

func (floatBits) valueLen(src []byte) int { return lenWithin(src, 8) }

func (floatBits) Append(dst []byte, v float64) []byte {
	return binary.LittleEndian.AppendUint64(dst, math.Float64bits(v))
}

func (floatBits) Decode(src []byte, _ *Scratch) (float64, error) {
	if len(src) != 8 {
		return 0, errMalformed
	}
	return math.Float64frombits(binary.LittleEndian.Uint64(src)), nil
}

type none struct{}

func (none) Append(dst []byte, _ struct{}) []byte { return dst }
func (none) valueLen([]byte) int                  { return 0 }

func (none) Decode(src []byte, _ *Scratch) (struct{}, error) {
	if len(src) != 0 {
		return struct{}{}, errMalformed
	}
	return struct{}{}, nil
}
