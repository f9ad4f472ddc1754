package group

import (
	"cmp"
	"math/bits"
	"slices"
	"strconv"

	"github.com/mrbatch/mrbatch/jobs/internal/sortable"
)

const (
	limbDigits = 18
	limbBase   = 1_000_000_000_000_000_000
	// shownDigits is how many places, and how many significant digits, a mean keeps at least.
	shownDigits = 6
)

var powersOfTen = [...]uint64{
	1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18,
}

// A total is an exact sum of any size. Its limbs are decimal, so adding a number,
// printing and dividing by a count all take linear time, and none allocates once
// the limbs have grown. Gains and losses are kept apart until the end, or one
// long number would make every change of sign borrow through all its limbs.
type total struct {
	gains, losses []uint64 // of one length, least significant first
	lowest        int      // the first limb counts units of limbBase^lowest
}

func (t *total) reset() { t.gains, t.losses = t.gains[:0], t.losses[:0] }

// cover makes room for the limb at place.
func (t *total) cover(place int) {
	if len(t.gains) == 0 {
		t.lowest = place
	}
	below := max(t.lowest-place, 0)
	length := max(len(t.gains), place-t.lowest+1) + below
	t.gains, t.losses, t.lowest = widen(t.gains, below, length), widen(t.losses, below, length), t.lowest-below
}

func widen(limbs []uint64, below, length int) []uint64 {
	wider := append(limbs, make([]uint64, length-len(limbs))...) //nolint:gocritic // limbs keeps its old length
	if below > 0 {
		copy(wider[below:], wider[:len(limbs)])
		clear(wider[:below])
	}
	return wider
}

// add adds a 128-bit count of units of limbBase^place.
func (t *total) add(negative bool, place int, high, low uint64) {
	for ; high|low != 0; place++ {
		if at := place - t.lowest; at < 0 || at >= len(t.gains) {
			t.cover(place)
		}
		limb := &t.gains[place-t.lowest]
		if negative {
			limb = &t.losses[place-t.lowest]
		}
		sum, carry := bits.Add64(low, *limb, 0)
		high += carry
		low, *limb = bits.Div64(high%limbBase, sum, limbBase)
		high /= limbBase
	}
}

func (t *total) addCell(c cell) {
	negative := int64(c.high) < 0
	if negative {
		c = c.negated()
	}
	t.add(negative, -1, 0, c.fraction)
	t.add(negative, 0, c.high, c.low)
}

// addDecimal adds d so many times.
func (t *total) addDecimal(d *sortable.Decimal, times uint64) {
	shift := (d.Exponent%limbDigits + limbDigits) % limbDigits
	place := (d.Exponent - shift) / limbDigits
	for digits := d.Digits; len(digits) > 0; place, shift = place+1, 0 {
		start := max(len(digits)-(limbDigits-shift), 0)
		var limb uint64
		for _, digit := range digits[start:] {
			limb = limb*10 + uint64(digit-'0')
		}
		high, low := bits.Mul64(limb*powersOfTen[shift], times)
		t.add(d.Negative, place, high, low)
		digits = digits[:start]
	}
}

// settle sets d to the sum, with one leading zero, which is room for a carry.
func (t *total) settle(d *sortable.Decimal) {
	order := 0
	for i := len(t.gains) - 1; i >= 0 && order == 0; i-- {
		order = cmp.Compare(t.gains[i], t.losses[i])
	}
	more, less := t.gains, t.losses
	if order < 0 {
		more, less = less, more
	}
	var borrow uint64
	for i := range more {
		more[i], borrow = bits.Sub64(more[i], less[i], borrow)
		more[i] += borrow * limbBase
	}
	clear(less)

	d.Negative, d.Digits, d.Exponent = order < 0, append(slices.Grow(d.Digits[:0], (len(more)+2)*limbDigits), '0'), t.lowest*limbDigits
	for _, limb := range slices.Backward(more) {
		if start := len(d.Digits); start > 1 {
			// Adding the base pads the limb with zeros, behind a 1 that is then dropped.
			d.Digits = strconv.AppendUint(d.Digits, limbBase+limb, 10)
			d.Digits = slices.Delete(d.Digits, start, start+1)
		} else if limb > 0 {
			d.Digits = strconv.AppendUint(d.Digits, limb, 10)
		}
	}
}

// divide divides what [total.settle] made by n, which is below 2⁵⁶. It rounds halves
// away from zero, to shownDigits places or significant digits, whichever shows more.
// The quotient overwrites the digits that long division has left behind.
func divide(d *sortable.Decimal, n uint64) {
	sum := d.Digits[1:]
	if len(sum) == 0 {
		return
	}
	d.Digits = d.Digits[:1]
	var rest uint64
	for i, power := 0, d.Exponent+len(sum)-1; ; i, power = i+1, power-1 {
		if rest *= 10; i < len(sum) {
			rest += uint64(sum[i] - '0')
		}
		digit := byte(rest / n)
		rest %= n
		significant := len(d.Digits) - 1
		if power < -shownDigits && significant >= shownDigits {
			if d.Exponent = power + 1; digit >= 5 {
				increment(d.Digits)
			}
			return
		}
		if digit > 0 || significant > 0 {
			d.Digits = append(d.Digits, '0'+digit)
		}
	}
}

func increment(digits []byte) {
	i := len(digits) - 1
	for ; digits[i] == '9'; i-- {
		digits[i] = '0'
	}
	digits[i]++
}
