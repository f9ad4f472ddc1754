package types

import (
	"cmp"
	"math/bits"
	"strconv"
)

// Int128 is a signed integer in two's complement.
type Int128 struct {
	Hi int64
	Lo uint64
}

// Wide returns n as an Int128.
func Wide(n int64) Int128 { return Int128{n >> 63, uint64(n)} }

// IsInt64 reports whether an int64 holds a.
func (a Int128) IsInt64() bool { return a.Hi == int64(a.Lo)>>63 }

// Int64 returns the low 64 bits of a.
func (a Int128) Int64() int64 { return int64(a.Lo) }

// Sign returns -1, 0 or 1.
func (a Int128) Sign() int { return a.Cmp(Int128{}) }

// Cmp returns -1, 0 or 1 as a is less than, equal to or greater than b.
func (a Int128) Cmp(b Int128) int {
	if a.Hi != b.Hi {
		return cmp.Compare(a.Hi, b.Hi)
	}
	return cmp.Compare(a.Lo, b.Lo)
}

// Neg returns -a. The least Int128 stays as it is.
func (a Int128) Neg() Int128 {
	n, _ := Int128{}.Sub(a)
	return n
}

// Abs returns the magnitude of a. The least Int128 stays as it is, which is
// its magnitude when read as unsigned.
func (a Int128) Abs() Int128 {
	if a.Hi < 0 {
		return a.Neg()
	}
	return a
}

// Add returns a+b, and false if that overflows.
func (a Int128) Add(b Int128) (Int128, bool) {
	lo, carry := bits.Add64(a.Lo, b.Lo, 0)
	hi := a.Hi + b.Hi + int64(carry)
	return Int128{hi, lo}, (a.Hi^hi)&(b.Hi^hi) >= 0
}

// Sub returns a-b, and false if that overflows.
func (a Int128) Sub(b Int128) (Int128, bool) {
	lo, borrow := bits.Sub64(a.Lo, b.Lo, 0)
	hi := a.Hi - b.Hi - int64(borrow)
	return Int128{hi, lo}, (a.Hi^b.Hi)&(a.Hi^hi) >= 0
}

// Mul returns a*b, and false if that overflows.
func (a Int128) Mul(b Int128) (Int128, bool) {
	negative := a.Hi^b.Hi < 0
	a, b = a.Abs(), b.Abs()
	if b.Hi != 0 {
		a, b = b, a
	}
	hi, lo := bits.Mul64(a.Lo, b.Lo)
	over, cross := bits.Mul64(uint64(a.Hi), b.Lo)
	hi, carry := bits.Add64(hi, cross, 0)
	n := Int128{int64(hi), lo}
	ok := b.Hi == 0 && over|carry == 0
	if negative {
		n = n.Neg()
		return n, ok && n.Sign() <= 0
	}
	return n, ok && n.Hi >= 0
}

// QuoRem returns a/b, cut toward zero, and the remainder. b must not be zero.
func (a Int128) QuoRem(b Int128) (quo, rem Int128) {
	quo, rem = divide(a.Abs(), b.Abs())
	if a.Hi^b.Hi < 0 {
		quo = quo.Neg()
	}
	if a.Hi < 0 {
		rem = rem.Neg()
	}
	return quo, rem
}

// divide divides unsigned numbers.
func divide(a, b Int128) (quo, rem Int128) {
	if b.Hi == 0 {
		lo, r := bits.Div64(uint64(a.Hi)%b.Lo, a.Lo, b.Lo)
		return Int128{int64(uint64(a.Hi) / b.Lo), lo}, Int128{Lo: r}
	}
	// The top 64 bits of b give a quotient that is at most one too great.
	shift := uint(bits.LeadingZeros64(uint64(b.Hi)))
	top := uint64(b.Hi)<<shift | b.Lo>>(64-shift)
	q, _ := bits.Div64(uint64(a.Hi)>>1, uint64(a.Hi)<<63|a.Lo>>1, top)
	q = max(q>>(63-shift), 1) - 1
	hi, lo := bits.Mul64(b.Lo, q)
	rem, _ = a.Sub(Int128{int64(hi + uint64(b.Hi)*q), lo})
	if uint64(rem.Hi) > uint64(b.Hi) || rem.Hi == b.Hi && rem.Lo >= b.Lo {
		rem, _ = rem.Sub(b)
		q++
	}
	return Int128{Lo: q}, rem
}

// QuoRound returns a/b for a positive b, with halves rounded away from zero.
func (a Int128) QuoRound(b Int128) Int128 {
	quo, rem := a.QuoRem(b)
	rest, _ := b.Sub(rem.Abs())
	if rem.Abs().Cmp(rest) >= 0 {
		quo, _ = quo.Add(Wide(int64(a.Sign())))
	}
	return quo
}

// Float64 returns the float64 that is nearest to a.
func (a Int128) Float64() float64 {
	if a.IsInt64() {
		return float64(a.Int64())
	}
	m := a.Abs()
	shift := uint(bits.Len64(uint64(m.Hi)))
	top := uint64(m.Hi)<<(64-shift) | m.Lo>>shift
	if m.Lo<<(64-shift) != 0 {
		top |= 1 // the bits that are left out break a tie
	}
	f := float64(top)
	if shift > 0 {
		f *= 2 * float64(uint64(1)<<(shift-1))
	}
	return f * float64(a.Sign())
}

var powers = [...]int64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18}

// Pow10 returns 10^n, for n from 0 to 38.
func Pow10(n int) Int128 {
	if n < len(powers) {
		return Wide(powers[n])
	}
	p, _ := Pow10(n - 18).Mul(Wide(1e18))
	return p
}

// Append appends a in decimal.
func (a Int128) Append(dst []byte) []byte {
	if a.IsInt64() {
		return strconv.AppendInt(dst, a.Int64(), 10)
	}
	quo, rem := a.QuoRem(Wide(1e18))
	return appendPadded(quo.Append(dst), rem.Abs().Int64(), 18)
}

func (a Int128) String() string { return string(a.Append(nil)) }

// appendPadded appends n, which is not negative, with at least width digits.
func appendPadded(dst []byte, n int64, width int) []byte {
	for ; width > 1 && n < powers[width-1]; width-- {
		dst = append(dst, '0')
	}
	return strconv.AppendInt(dst, n, 10)
}
