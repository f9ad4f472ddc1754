package table

import "github.com/mrbatch/mrbatch/internal/format/decimal"

// A Number is an exact decimal of any length. One of more than 18 digits borrows
// them from the text that it was read from.
type Number struct{ value decimal.Number }

// ParseNumber reads a number with an optional sign, a fraction after a point,
// and an exponent of up to ±400. Spaces around it are ignored.
func ParseNumber(text []byte) (Number, bool) {
	value, ok := decimal.Parse(text, '.')
	return Number{value}, ok
}

// Sign returns -1, 0 or 1.
func (n Number) Sign() int { return n.value.Sign() }

// Scaled returns n as coefficient × 10^exponent, as it was written: 2.50 is 250
// and -2. It is not ok if that takes more than 18 digits.
func (n Number) Scaled() (coefficient int64, exponent int, ok bool) { return n.value.Scaled() }

// AppendDigits appends the digits of n's magnitude, with no zero at either end,
// and returns the power of ten of the last one: 2.50 is "25" and -1. Zero has no
// digits.
func (n Number) AppendDigits(dst []byte) (digits []byte, exponent int) {
	return n.value.AppendDigits(dst)
}

// Compare returns -1, 0 or 1 as n is less than, equal to or greater than other.
func (n Number) Compare(other Number) int { return n.value.Compare(other.value) }

// Float64 returns the float nearest to n, or an infinity if n is too large.
func (n Number) Float64() float64 { return n.value.Float64() }

// Int64 returns n, if it is a whole number that fits.
func (n Number) Int64() (int64, bool) { return n.value.Int64() }
