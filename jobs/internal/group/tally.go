package group

import (
	"encoding/binary"
	"errors"

	"github.com/mrbatch/mrbatch/codec"
)

// A tallyType is one size of T, the value of a record: a few cells, with no
// pointer, so that the engine keeps it decoded. The hash table is as fast as T is
// small, and fastest when it stays in registers, as up to four words do.
type tallyType[T any] struct {
	size    int // in cells
	codec   codec.Value[T]
	combine func(a, b T) T
	pack    func(cells []cell) T
	packOne func(c cell) T // nil if size is more than 1
	unpack  func(cells []cell, t T)
}

// countTally is one cell that only counts.
func countTally() tallyType[uint64] {
	return tallyType[uint64]{
		size: 1, codec: codec.Uvarint,
		combine: func(a, b uint64) uint64 { return a + b },
		pack:    func(cells []cell) uint64 { return cells[0].count() },
		packOne: cell.count,
		unpack:  func(cells []cell, n uint64) { cells[0] = cell{head: noValues | n} },
	}
}

func cellTally() tallyType[cell] {
	return tallyType[cell]{
		size: 1, codec: cellCodec{}, combine: merge,
		pack:    func(cells []cell) cell { return cells[0] },
		packOne: func(c cell) cell { return c },
		unpack:  func(cells []cell, c cell) { cells[0] = c },
	}
}

type cellArray interface {
	[2]cell | [4]cell | [8]cell
}

func arrayTally[A cellArray]() tallyType[A] {
	var empty A
	return tallyType[A]{
		size: len(empty), codec: arrayCodec[A]{},
		combine: func(a, b A) A {
			for i := range len(a) {
				a[i] = merge(a[i], b[i])
			}
			return a
		},
		pack: func(cells []cell) A { return A(cells) },
		unpack: func(cells []cell, a A) {
			for i := range len(a) {
				cells[i] = a[i]
			}
		},
	}
}

type cellCodec struct{}

func (cellCodec) Append(dst []byte, c cell) []byte { return c.encode(dst) }

func (cellCodec) Decode(src []byte, _ *codec.Scratch) (cell, error) {
	r := reader{rest: src}
	c := r.cell()
	return c, r.finish()
}

// arrayCodec leaves off the empty cells at the end.
type arrayCodec[A cellArray] struct{}

func (arrayCodec[A]) Append(dst []byte, a A) []byte {
	used := len(a)
	for used > 0 && a[used-1].head == 0 {
		used--
	}
	for i := range used {
		dst = a[i].encode(dst)
	}
	return dst
}

func (arrayCodec[A]) Decode(src []byte, _ *codec.Scratch) (a A, err error) {
	r := reader{rest: src}
	for i := 0; i < len(a) && len(r.rest) > 0; i++ {
		a[i] = r.cell()
	}
	return a, r.finish()
}

// Flags beside the method of an encoded sum, for the parts that most sums lack.
const (
	hasHigh     = 0x10
	hasMillions = 0x20 // the fraction, in millionths
	hasFraction = 0x40
	methodMask  = 0x0f

	millionth = limbBase / 1_000_000
)

func (c cell) encode(dst []byte) []byte {
	first := len(dst)
	switch dst = append(dst, byte(c.method())); c.method() {
	case least, greatest:
		return c.appendValue(append(dst, byte(c.valueLen())))
	case summed:
		dst = binary.AppendVarint(binary.AppendUvarint(dst, c.count()), int64(c.low))
		if c.high != signOf(c.low) {
			dst[first] |= hasHigh
			dst = binary.AppendUvarint(dst, c.high)
		}
		if c.fraction%millionth != 0 {
			dst[first] |= hasFraction
			dst = binary.AppendUvarint(dst, c.fraction)
		} else if c.fraction != 0 {
			dst[first] |= hasMillions
			dst = binary.AppendUvarint(dst, c.fraction/millionth)
		}
	}
	return dst
}

func (r *reader) cell() (c cell) {
	flags := r.uvarint()
	switch method := method(flags & methodMask); method {
	case least, greatest:
		length := r.uvarint()
		if r.failed = r.failed || length > uint64(min(len(r.rest), longestValue)); !r.failed {
			c, r.rest = extremeCell(method, r.rest[:length]), r.rest[length:]
		}
	case summed:
		c.head = noValues | r.uvarint()&countMask
		zigzag := r.uvarint()
		c.low = zigzag>>1 ^ -(zigzag & 1)
		if c.high = signOf(c.low); flags&hasHigh != 0 {
			c.high = r.uvarint()
		}
		if flags&hasFraction != 0 {
			c.fraction = r.uvarint()
		} else if flags&hasMillions != 0 {
			c.fraction = r.uvarint() * millionth
		}
	}
	return c
}

// signOf is the high word of a 128-bit number that fits in its low one.
func signOf(low uint64) uint64 { return uint64(int64(low) >> 63) }

type reader struct {
	rest   []byte
	failed bool
}

func (r *reader) uvarint() uint64 {
	v, n := binary.Uvarint(r.rest)
	r.rest, r.failed = r.rest[max(n, 0):], r.failed || n <= 0
	return v
}

func (r *reader) finish() error {
	if r.failed || len(r.rest) > 0 {
		return errors.New("not a tally")
	}
	return nil
}
