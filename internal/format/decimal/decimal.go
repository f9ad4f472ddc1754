// Package decimal reads decimal numbers exactly, without allocating. [Parse]
// is the fast way, for numbers as programs write them. [Split] takes the rest.
package decimal

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math"
	"strconv"
	"unsafe"
)

const (
	// MaxExponent bounds the exponent that a number may be written with.
	MaxExponent = 400
	// maxShort is how many digits always fit an int64.
	maxShort = 18
	// EitherMark stands for a decimal mark that is not known. It takes a point
	// or a comma, except where that could separate thousands.
	EitherMark = 0
)

// A Number is coefficient × 10^exponent. One with too many digits borrows them
// from its text, with any marks, and keeps only its sign in coefficient.
type Number struct {
	coefficient int64
	exponent    int
	long        string
}

// Parse reads a number with an optional sign, fraction and exponent, and with
// optional spaces around it.
func Parse(text []byte, mark byte) (Number, bool) {
	if len(text) > maxShort || len(text) == 0 {
		return parseAny(text, mark)
	}
	if len(text) >= 8 && len(text) <= 16 {
		// The two words overlap. Shifting drops that part, and leaves zeros in front.
		const zeros = 0x3030303030303030
		first := (binary.LittleEndian.Uint64(text) ^ zeros) << (8 * uint(16-len(text)))
		last := binary.LittleEndian.Uint64(text[len(text)-8:]) ^ zeros
		if (first|last|(first+0x7676767676767676)|(last+0x7676767676767676))&0x8080808080808080 == 0 {
			return Number{coefficient: EightDigits(first)*1e8 + EightDigits(last)}, true
		}
	}
	var coefficient int64
	exponent := 0
	for i, c := range text {
		switch {
		case c-'0' <= 9:
			coefficient = coefficient*10 + int64(c-'0')
		case c == mark && mark != EitherMark && exponent == 0 && i+1 < len(text):
			exponent = i + 1 - len(text)
		default:
			return parseAny(text, mark)
		}
	}
	return Number{coefficient: coefficient, exponent: exponent}, true
}

// EightDigits joins digits that are a byte each, the first one lowest, into
// pairs, fours and then one number.
func EightDigits(w uint64) int64 {
	w = (w*10 + w>>8) & 0x00ff00ff00ff00ff
	w = (w*100 + w>>16) & 0x0000ffff0000ffff
	return int64(uint32(w*10000 + w>>32))
}

func parseAny(text []byte, mark byte) (Number, bool) {
	text = bytes.TrimSpace(text)
	if mark == EitherMark {
		found, sure := Mark(text)
		if found != EitherMark && !sure {
			return Number{}, false
		}
		mark = cmp.Or(found, '.')
	}
	text, sign := cutSign(text)
	var n Number
	digits, significant, marked, end := 0, 0, false, 0
	for ; end < len(text); end++ {
		c := text[end]
		if c == mark && !marked {
			marked = true
			continue
		}
		if c-'0' > 9 {
			break
		}
		digits++
		if significant > 0 || c != '0' {
			significant++
		}
		n.coefficient = n.coefficient*10 + int64(c-'0')
		if marked {
			n.exponent--
		}
	}
	exponent, ok := parseExponent(text[end:])
	if digits == 0 || !ok {
		return Number{}, false
	}
	n.exponent += exponent
	if significant > maxShort {
		n.coefficient, n.long = 1, unsafe.String(&text[0], end)
	}
	n.coefficient *= int64(sign)
	return n, true
}

func cutSign(text []byte) ([]byte, int) {
	switch {
	case len(text) > 0 && text[0] == '-':
		return text[1:], -1
	case len(text) > 0 && text[0] == '+':
		return text[1:], 1
	}
	return text, 1
}

func parseExponent(text []byte) (int, bool) {
	if len(text) == 0 {
		return 0, true
	}
	digits, sign := cutSign(text[1:])
	if text[0]|0x20 != 'e' || len(digits) == 0 {
		return 0, false
	}
	exponent := 0
	for _, c := range digits {
		if exponent = exponent*10 + int(c-'0'); c-'0' > 9 || exponent > MaxExponent {
			return 0, false
		}
	}
	return sign * exponent, true
}

// Mark returns the decimal mark that text shows, if it is a number with a
// fraction, or else EitherMark. It is not sure where the mark could separate
// thousands, as in 1.234.
func Mark(text []byte) (mark byte, sure bool) {
	text, _ = cutSign(bytes.TrimSpace(text))
	at := bytes.LastIndexAny(text, ".,")
	if at < 0 {
		return EitherMark, false
	}
	mark = text[at]
	whole, fraction := text[:at], text[at+1:]
	other := OtherMark(mark)
	for _, c := range whole {
		if c-'0' > 9 && c != other {
			return EitherMark, false
		}
	}
	exponent := bytes.TrimLeft(fraction, "0123456789")
	if _, ok := parseExponent(exponent); !ok || len(exponent) == len(fraction) {
		return EitherMark, false
	}
	thousands := len(fraction) == 3 && len(exponent) == 0 && len(whole) > 0 && len(whole) <= 3 && whole[0] != '0'
	return mark, !thousands
}

// Sign returns -1, 0 or 1.
func (n Number) Sign() int { return cmp.Compare(n.coefficient, 0) }

// Scaled returns n as coefficient × 10^exponent, if 18 digits hold it.
func (n Number) Scaled() (coefficient int64, exponent int, ok bool) {
	return n.coefficient, n.exponent, n.long == ""
}

// AppendDigits appends the digits of n's magnitude, with no zero at either end,
// and returns the power of ten of the last one. Zero has no digits.
func (n Number) AppendDigits(dst []byte) (digits []byte, exponent int) {
	if n.coefficient == 0 {
		return dst, 0
	}
	start := len(dst)
	if n.long == "" {
		dst = strconv.AppendInt(dst, max(n.coefficient, -n.coefficient), 10)
	}
	for i := range len(n.long) {
		if c := n.long[i]; isDigit(c) && (c != '0' || len(dst) > start) {
			dst = append(dst, c)
		}
	}
	exponent = n.exponent
	for dst[len(dst)-1] == '0' {
		dst, exponent = dst[:len(dst)-1], exponent+1
	}
	return dst, exponent
}

// Compare orders two numbers by value.
func (n Number) Compare(other Number) int {
	if n.Sign() != other.Sign() || n.exponent == other.exponent && n.long == "" && other.long == "" {
		return cmp.Compare(n.coefficient, other.coefficient)
	}
	var roomA, roomB [64]byte
	a, exponentA := n.AppendDigits(roomA[:0])
	b, exponentB := other.AppendDigits(roomB[:0])
	return n.Sign() * cmp.Or(cmp.Compare(len(a)+exponentA, len(b)+exponentB), bytes.Compare(a, b))
}

// Int64 returns n if it is a whole number that fits.
func (n Number) Int64() (int64, bool) {
	if n.exponent == 0 && n.long == "" {
		return n.coefficient, true
	}
	var room [64]byte
	digits, exponent := n.AppendDigits(room[:0])
	if exponent < 0 || len(digits)+exponent > maxShort+1 {
		return 0, false
	}
	var magnitude uint64
	for _, c := range digits {
		magnitude = magnitude*10 + uint64(c-'0')
	}
	for range exponent {
		magnitude *= 10
	}
	if n.coefficient < 0 {
		return -int64(magnitude), magnitude <= 1<<63
	}
	return int64(magnitude), magnitude <= math.MaxInt64
}

// Float64 returns the float nearest to n, or an infinity.
func (n Number) Float64() float64 {
	// Here both operands are exact, so the one rounding is the right one.
	if n.long == "" && max(n.coefficient, -n.coefficient) < 1<<53 && -22 <= n.exponent && n.exponent <= 0 {
		return float64(n.coefficient) / math.Pow10(-n.exponent)
	}
	var room [32]byte
	text, exponent := n.AppendDigits(append(room[:0], '0'))
	text = strconv.AppendInt(append(text, 'e'), int64(exponent), 10)
	magnitude, _ := strconv.ParseFloat(string(text), 64) // out of range, it is the infinity
	return math.Copysign(magnitude, float64(n.coefficient))
}
