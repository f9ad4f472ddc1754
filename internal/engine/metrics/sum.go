package metrics

import (
	"math"
	"math/big"
)

// Sum adds floats without rounding, so its value does not depend on their order.
// It is one long fixed-point number, whose last place is the least float. Its
// fields are exported for a cluster's tasks to send. The zero value is 0.
type Sum struct {
	// Digits are of 32 bits each, the lowest first. The rest of a word takes carries.
	Digits  [sumDigits]int64
	Pending int // additions since the carries were passed on

	NaN, PlusInf, MinusInf bool
}

const (
	leastExponent = -1074
	sumDigits     = (1024-leastExponent)/32 + 3
	mostPending   = 1 << 29
)

// Add is not safe for concurrent use.
func (s *Sum) Add(x float64) {
	bits := math.Float64bits(x)
	exponent, mantissa := uint(bits>>52&0x7ff), bits&(1<<52-1)
	switch exponent {
	case 0x7ff:
		s.NaN, s.PlusInf, s.MinusInf = s.NaN || math.IsNaN(x), s.PlusInf || x > 0, s.MinusInf || x < 0
		return
	case 0:
	default:
		exponent, mantissa = exponent-1, mantissa|1<<52
	}
	sign, shift := int64(bits)>>63|1, exponent%32
	low, high := mantissa<<shift, mantissa>>(64-shift)
	digits := s.Digits[exponent/32:][:3]
	digits[0] += sign * int64(uint32(low))
	digits[1] += sign * int64(low>>32)
	digits[2] += sign * int64(high)
	s.Pending++
	if s.Pending >= mostPending {
		s.carry()
	}
}

func (s *Sum) carry() {
	for i := range sumDigits - 1 {
		s.Digits[i+1] += s.Digits[i] >> 32
		s.Digits[i] &= 1<<32 - 1
	}
	s.Pending = 0
}

// Merge adds another sum.
func (s *Sum) Merge(other *Sum) {
	for i, digit := range other.Digits {
		s.Digits[i] += digit
	}
	s.carry()
	s.NaN, s.PlusInf, s.MinusInf = s.NaN || other.NaN, s.PlusInf || other.PlusInf, s.MinusInf || other.MinusInf
}

// Value is the nearest float. That of a nil sum is 0.
func (s *Sum) Value() float64 {
	switch {
	case s == nil:
		return 0
	case s.NaN || s.PlusInf && s.MinusInf:
		return math.NaN()
	case s.PlusInf:
		return math.Inf(1)
	case s.MinusInf:
		return math.Inf(-1)
	}
	var whole, digit big.Int
	for i := sumDigits - 1; i >= 0; i-- {
		whole.Add(whole.Lsh(&whole, 32), digit.SetInt64(s.Digits[i]))
	}
	exact := new(big.Float).SetInt(&whole)
	value, _ := exact.SetMantExp(exact, leastExponent).Float64()
	return value
}
