package codec_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math"
	"math/bits"
	"strings"

	"github.com/mrbatch/mrbatch/codec"
)

// These codecs are written by hand for one type each. They write the same bytes
// as the composed ones and refuse damaged input, but call no other codec.

var errDamaged = errors.New("damaged")

type request struct {
	Client, Path       []byte
	When, Status, Size int64
}

type handRequest struct{}

func (handRequest) Append(dst []byte, v request) []byte {
	dst = append(binary.AppendUvarint(dst, uint64(len(v.Client))), v.Client...)
	dst = append(binary.AppendUvarint(dst, uint64(len(v.Path))), v.Path...)
	return binary.AppendVarint(binary.AppendVarint(binary.AppendVarint(dst, v.When), v.Status), v.Size)
}

func (handRequest) Decode(src []byte, _ *codec.Scratch) (v request, err error) {
	size, n := binary.Uvarint(src)
	if n <= 0 || size > uint64(len(src)-n) {
		return v, errDamaged
	}
	v.Client, src = src[n:][:size:size], src[n:][size:]
	size, n = binary.Uvarint(src)
	if n <= 0 || size > uint64(len(src)-n) {
		return v, errDamaged
	}
	v.Path, src = src[n:][:size:size], src[n:][size:]
	if v.When, n = binary.Varint(src); n <= 0 {
		return v, errDamaged
	}
	src = src[n:]
	if v.Status, n = binary.Varint(src); n <= 0 {
		return v, errDamaged
	}
	src = src[n:]
	if v.Size, n = binary.Varint(src); n <= 0 || n != len(src) {
		return v, errDamaged
	}
	return v, nil
}

type share = codec.Pair[int64, float64]

type handShare struct{}

func (handShare) Append(dst []byte, v share) []byte {
	return binary.LittleEndian.AppendUint64(binary.AppendVarint(dst, v.First), math.Float64bits(v.Second))
}

func (handShare) Decode(src []byte, _ *codec.Scratch) (share, error) {
	first, n := binary.Varint(src)
	if n <= 0 || len(src) != n+8 {
		return share{}, errDamaged
	}
	return share{First: first, Second: math.Float64frombits(binary.LittleEndian.Uint64(src[n:]))}, nil
}

func appendOrdered(dst []byte, v int64, flip byte) []byte {
	if v >= -16 && v <= 223 {
		return append(dst, byte(v+24)^flip)
	}
	size := (bits.Len64(uint64(v^v>>63)) + 7) / 8
	first := 0xf7 + size
	if v < 0 {
		first = 8 - size
	}
	dst = append(dst, byte(first)^flip)
	for shift := 8 * (size - 1); shift >= 0; shift -= 8 {
		dst = append(dst, byte(v>>(shift&63))^flip)
	}
	return dst
}

// readOrdered returns a length of 0 if src is cut short.
func readOrdered(src []byte, flip byte) (v int64, n int) {
	if len(src) == 0 {
		return 0, 0
	}
	switch first := int(src[0] ^ flip); {
	case first > 0xf7:
		n = 1 + first - 0xf7
	case first < 8:
		v, n = -1, 9-first
	default:
		return int64(first - 24), 1
	}
	if n > len(src) {
		return 0, 0
	}
	for _, c := range src[1:n] {
		v = v<<8 | int64(c^flip)
	}
	return v, n
}

type edge = codec.Pair[int64, int64]

type handEdge struct{}

func (handEdge) Append(dst []byte, v edge) []byte {
	return appendOrdered(appendOrdered(dst, v.First, 0), v.Second, 0)
}

func (handEdge) Decode(src []byte, _ *codec.Scratch) (edge, error) {
	first, n := readOrdered(src, 0)
	second, m := readOrdered(src[n:], 0)
	if m == 0 || n+m != len(src) {
		return edge{}, errDamaged
	}
	return edge{First: first, Second: second}, nil
}

type score = codec.Triple[int64, float64, int64]

// handScore puts the highest Second first.
type handScore struct{}

func (handScore) Append(dst []byte, v score) []byte {
	ordered := uint64(math.MaxUint64)
	if v.Second >= 0 {
		ordered = ^(math.Float64bits(v.Second) | 1<<63)
	} else if v.Second < 0 {
		ordered = math.Float64bits(v.Second)
	}
	return appendOrdered(binary.BigEndian.AppendUint64(appendOrdered(dst, v.First, 0), ordered), v.Third, 0)
}

func (handScore) Decode(src []byte, _ *codec.Scratch) (score, error) {
	first, n := readOrdered(src, 0)
	if n == 0 || len(src) < n+8 {
		return score{}, errDamaged
	}
	ordered := binary.BigEndian.Uint64(src[n:])
	if ordered>>63 == 0 {
		ordered = ^ordered &^ (1 << 63)
	}
	third, m := readOrdered(src[n+8:], 0)
	if m == 0 || n+8+m != len(src) {
		return score{}, errDamaged
	}
	return score{First: first, Second: math.Float64frombits(ordered), Third: third}, nil
}

// handVisit is visitKey for pages that need no escapes.
type handVisit struct{}

func (handVisit) Append(dst []byte, v visit) []byte {
	if strings.IndexByte(v.Page, 0) >= 0 || strings.IndexByte(v.Page, 1) >= 0 {
		panic("the page needs escapes")
	}
	return append(appendOrdered(append(append(dst, v.Page...), 0), v.When, 0xff), v.Agent...)
}

func (handVisit) Decode(src []byte, scratch *codec.Scratch) (visit, error) {
	end := bytes.IndexByte(src, 0)
	if end < 0 || bytes.IndexByte(src[:end], 1) >= 0 {
		return visit{}, errDamaged
	}
	when, n := readOrdered(src[end+1:], 0xff)
	if n == 0 {
		return visit{}, errDamaged
	}
	return visit{scratch.String(src[:end]), when, src[end+1+n : len(src) : len(src)]}, nil
}
