package group

import (
	"encoding/binary"
	"math/bits"

	"github.com/mrbatch/mrbatch/mr/table"
)

// A cell is a partial result of a fixed size. Its first byte is its method, as a
// combiner is not told the key. The zero cell has met no value.
//
//	         head            high      low       fraction
//	summed   method, count   the floor, 128 bits  in units of 10⁻¹⁸
//	least    method, a value of up to 30 bytes padded with zeros, its length
//	greatest the same
//
// A sum takes only numbers below 10¹⁹, so no count of them can overflow it, and
// merging is exact in any order.
type cell struct{ head, high, low, fraction uint64 }

const (
	methodShift = 56
	countMask   = 1<<methodShift - 1
	// The heads of a sum. A cell that only counts is a sum of zeros.
	noValues = uint64(summed) << methodShift
	oneValue = noValues | 1

	cellBytes    = 32
	longestValue = cellBytes - 2
	wholeDigits  = 19
)

func (c cell) method() method { return method(c.head >> methodShift) }
func (c cell) count() uint64  { return c.head & countMask }

func merge(c, other cell) cell {
	switch other.method() {
	case summed:
		c.head = c.head&countMask + other.head
		var carry uint64
		if c.fraction += other.fraction; c.fraction >= limbBase {
			c.fraction, carry = c.fraction-limbBase, 1
		}
		c.low, carry = bits.Add64(c.low, other.low, carry)
		c.high += other.high + carry
	case least:
		if c.head == 0 || other.less(c) {
			return other
		}
	case greatest:
		if c.less(other) {
			return other
		}
	}
	return c
}

func (c cell) less(other cell) bool {
	_, borrow := bits.Sub64(c.fraction, other.fraction, 0)
	_, borrow = bits.Sub64(c.low, other.low, borrow)
	_, borrow = bits.Sub64(c.high, other.high, borrow)
	_, borrow = bits.Sub64(c.head, other.head, borrow)
	return borrow != 0
}

// sumCell returns the sum of just n, if a cell can hold it.
func sumCell(n table.Number) (c cell, fits bool) {
	c.head = oneValue
	coefficient, exponent, short := n.Scaled()
	magnitude := uint64(max(coefficient, -coefficient))
	switch {
	case !short || exponent > 0 || exponent < -limbDigits:
		if c.low, c.fraction, fits = splitDigits(n); !fits {
			return c, false
		}
	case exponent == 0:
		c.low = magnitude
	default:
		unit := powersOfTen[-exponent]
		c.low, c.fraction = magnitude/unit, magnitude%unit*powersOfTen[limbDigits+exponent]
	}
	if n.Sign() < 0 {
		c = c.negated()
	}
	return c, true
}

func splitDigits(n table.Number) (whole, fraction uint64, fits bool) {
	var room [wholeDigits + limbDigits + 3]byte
	digits, exponent := n.AppendDigits(room[:0])
	if exponent < -limbDigits || len(digits)+exponent > wholeDigits {
		return 0, 0, false
	}
	for i, digit := range digits {
		if power := exponent + len(digits) - 1 - i; power >= 0 {
			whole += uint64(digit-'0') * powersOfTen[power]
		} else {
			fraction += uint64(digit-'0') * powersOfTen[limbDigits+power]
		}
	}
	return whole, fraction, true
}

func (c cell) negated() cell {
	var borrow uint64
	if c.fraction > 0 {
		c.fraction, borrow = limbBase-c.fraction, 1
	}
	c.low, borrow = bits.Sub64(0, c.low, borrow)
	c.high, _ = bits.Sub64(0, c.high, borrow)
	return c
}

// extremeCell holds a value of up to longestValue bytes.
func extremeCell(method method, value []byte) cell {
	var b [cellBytes]byte
	b[0], b[cellBytes-1] = byte(method), byte(len(value))
	copy(b[1:], value)
	order := binary.BigEndian
	return cell{order.Uint64(b[:]), order.Uint64(b[8:]), order.Uint64(b[16:]), order.Uint64(b[24:])}
}

func (c cell) valueLen() int { return int(byte(c.fraction)) }

// appendValue appends what a cell for the least or the greatest holds.
func (c cell) appendValue(dst []byte) []byte {
	var b [cellBytes]byte
	for i, word := range [...]uint64{c.head, c.high, c.low, c.fraction} {
		binary.BigEndian.PutUint64(b[8*i:], word)
	}
	return append(dst, b[1:1+c.valueLen()]...)
}
