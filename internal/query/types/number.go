package types

import (
	"math"
	"strconv"
	"strings"
	"unsafe"
)

// ParseDecimal returns a number such as "-1.5", "1_000" or "2e3" times
// 10^scale, with halves rounded away from zero.
func ParseDecimal(s string, scale int) (Int128, bool) {
	s = strings.TrimSpace(s)
	negative := strings.HasPrefix(s, "-")
	if negative || strings.HasPrefix(s, "+") {
		s = s[1:]
	}
	digits, whole, end := 0, -1, 0
	for ; end < len(s) && s[end]|0x20 != 'e'; end++ {
		switch c := s[end]; {
		case isDigit(c):
			digits++
		case c == '.' && whole < 0:
			whole = digits
		case c != '_' || end == 0 || end+1 == len(s) || !isDigit(s[end-1]) || !isDigit(s[end+1]):
			return Int128{}, false
		}
	}
	if whole < 0 {
		whole = digits
	}
	if end < len(s) {
		exponent, err := strconv.ParseInt(s[end+1:], 10, 16)
		if err != nil {
			return Int128{}, false
		}
		whole += int(exponent)
	}
	n, ok := negatedDigits(s[:end], whole+scale)
	if !negative {
		n = n.Neg()
		ok = ok && n.Hi >= 0
	}
	return n, ok && digits > 0
}

// negatedDigits reads the first keep digits of s, padded with zeros and rounded
// by the next. It counts downward, since that reaches the least Int128.
func negatedDigits(s string, keep int) (n Int128, ok bool) {
	for i := 0; keep >= 0; i++ {
		digit := int64(0)
		if i < len(s) {
			if !isDigit(s[i]) {
				continue
			}
			digit = int64(s[i] - '0')
		}
		switch {
		case keep == 0:
			return n.Sub(Wide(digit / 5))
		case n.IsInt64() && n.Int64() > -1e17:
			n = Wide(n.Int64()*10 - digit)
		default:
			tens, ok1 := n.Mul(Wide(10))
			n, ok = tens.Sub(Wide(digit))
			if !ok || !ok1 {
				return n, false
			}
		}
		keep--
	}
	return n, true
}

func parseInteger(s string) (Int128, bool) {
	s = strings.TrimSpace(s)
	if len(s) > 2 && s[0] == '0' && (s[1]|0x20 == 'x' || s[1]|0x20 == 'b') {
		n, err := strconv.ParseUint(s, 0, 64)
		return Int128{Lo: n}, err == nil
	}
	return ParseDecimal(s, 0)
}

// ParseFloat reads a DOUBLE, or a FLOAT if size is 32.
func ParseFloat(s string, size int) (float64, bool) {
	s = strings.TrimSpace(s)
	if s == "" || strings.IndexByte(s, 'x') >= 0 || strings.IndexByte(s, 'X') >= 0 {
		return 0, false
	}
	if strings.IndexByte(s, '_') >= 0 {
		_, ok := ParseDecimal(s, -math.MaxInt32)
		if !ok {
			return 0, false
		}
		s = strings.ReplaceAll(s, "_", "")
	}
	if strings.EqualFold(s, "-nan") {
		return math.NaN(), true
	}
	f, err := strconv.ParseFloat(s, size)
	return f, err == nil || math.IsInf(f, 0)
}

// ParseBool reads a BOOLEAN.
func ParseBool(s string) (value, ok bool) {
	for i, word := range [...]string{"true", "false", "t", "f", "1", "0", "yes", "no", "y", "n"} {
		if strings.EqualFold(s, word) {
			return i%2 == 0, true
		}
	}
	return false, false
}

// Rescale returns n, which has from digits after the point, with to of them.
func Rescale(n Int128, from, to int) (Int128, bool) {
	switch {
	case to >= from:
		return n.Mul(Pow10(to - from))
	case from-to > MaxPrecision:
		return Int128{}, true
	}
	return n.QuoRound(Pow10(from - to)), true
}

// DecimalFloat returns the float64 that is nearest to n/10^scale.
func DecimalFloat(n Int128, scale int) float64 {
	if scale == 0 {
		return n.Float64()
	}
	if n.IsInt64() && uint64(n.Int64()+1<<53) < 1<<54 && scale <= 22 {
		return float64(n.Int64()) / math.Pow10(scale) // both are exact, so this rounds once
	}
	var buf [48]byte
	text := strconv.AppendInt(append(n.Append(buf[:0]), 'e'), int64(-scale), 10)
	f, _ := strconv.ParseFloat(unsafe.String(&text[0], len(text)), 64)
	return f
}

// wideFromFloat converts a whole number.
func wideFromFloat(f float64) (Int128, bool) {
	m := math.Abs(f)
	n := Int128{int64(m / 0x1p64), uint64(m - math.Floor(m/0x1p64)*0x1p64)}
	if f < 0 {
		n = n.Neg()
	}
	return n, m < 0x1p127
}

// Holds reports whether an exact type has the unscaled value n.
func (t Type) Holds(n Int128) bool {
	least, greatest := t.Range()
	return least.Cmp(n) <= 0 && n.Cmp(greatest) <= 0
}
