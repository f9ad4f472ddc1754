package group

import (
	"encoding/binary"
	"errors"

	"github.com/mrbatch/mrbatch/codec"
)

// cells are the sizes that a tally comes in.
type cells interface {
	[0]cell | [1]cell | [2]cell | [4]cell | [8]cell
}

// A tally is a record's value. It holds no pointer, so the engine keeps it decoded.
type tally[C cells] struct {
	cells C
	rows  uint64
}

func combine[C cells](a, b tally[C]) tally[C] {
	a.rows += b.rows
	for i := range len(a.cells) {
		a.cells[i].merge(&b.cells[i])
	}
	return a
}

// tallyCodec writes the rows, and then the cells up to the last that is in use.
type tallyCodec[C cells] struct{}

var errBadTally = errors.New("not a tally")

func (tallyCodec[C]) Append(dst []byte, t tally[C]) []byte {
	dst = binary.AppendUvarint(dst, t.rows)
	end := len(dst)
	for i := range len(t.cells) {
		if dst = t.cells[i].encode(dst); t.cells[i].head != 0 {
			end = len(dst)
		}
	}
	return dst[:end]
}

func (tallyCodec[C]) Decode(src []byte, _ *codec.Scratch) (t tally[C], err error) {
	r := reader{rest: src}
	t.rows = r.uvarint()
	for i := 0; i < len(t.cells) && len(r.rest) > 0; i++ {
		t.cells[i].decode(&r)
	}
	if r.failed || len(r.rest) > 0 {
		return t, errBadTally
	}
	return t, nil
}

// Flags beside the method of an encoded sum, for the parts that most sums lack.
const (
	hasHigh     = 0x10
	hasMillions = 0x20 // the fraction, in millionths
	hasFraction = 0x40
	methodMask  = 0x0f

	millionth = limbBase / 1_000_000
)

func (c *cell) encode(dst []byte) []byte {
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

func (c *cell) decode(r *reader) {
	flags := r.uvarint()
	switch method := method(flags & methodMask); method {
	case least, greatest:
		length := r.uvarint()
		if r.failed = r.failed || length > uint64(min(len(r.rest), longestValue)); !r.failed {
			*c, r.rest = extremeCell(method, r.rest[:length]), r.rest[length:]
		}
	case summed:
		c.head = uint64(summed)<<methodShift | r.uvarint()&countMask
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
