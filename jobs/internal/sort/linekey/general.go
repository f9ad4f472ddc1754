package linekey

import (
	"bytes"
	"encoding/binary"
	"math/big"
	"math/bits"
)

// The order of -g, before any digit is looked at.
const (
	notANumber = 2 + iota
	negativeNaN
	positiveNaN
	negativeNumber
	zero
	positiveNumber
)

// An extended is a positive number in the 80-bit format of x86's long double,
// which GNU sort uses for -g: two numbers are equal if they round to the same.
// Its value is mantissa × 2^exponent.
type extended struct {
	mantissa uint64 // with its top bit set, unless zero or at minExponent
	exponent int
}

const (
	minExponent = -16445
	maxExponent = 16320
)

var infinity = extended{1 << 63, maxExponent + 1}

// A floatParser reads numbers as C's strtold does. It keeps its big integers,
// which only numbers with many digits or a large exponent need.
type floatParser struct {
	digits                    []byte
	number, power, spare, low big.Int
}

func (p *floatParser) append(dst, text []byte) []byte {
	for len(text) > 0 && (text[0] == ' ' || '\t' <= text[0] && text[0] <= '\r') {
		text = text[1:]
	}
	negative, text := cutSign(text)
	value, ok := p.parse(text)
	switch {
	case !ok && !hasPrefixFold(text, "nan"):
		return append(dst, notANumber)
	case !ok && negative:
		return append(dst, negativeNaN)
	case !ok:
		return append(dst, positiveNaN)
	case value.mantissa == 0:
		return append(dst, zero)
	}
	start := len(dst)
	dst = binary.BigEndian.AppendUint16(append(dst, positiveNumber), uint16(value.exponent-minExponent))
	dst = binary.BigEndian.AppendUint64(dst, value.mantissa)
	if negative {
		invert(dst[start:])
		dst[start] = negativeNumber
		return dst
	}
	return bytes.TrimRight(dst, "\x00")
}

func (p *floatParser) parse(text []byte) (_ extended, ok bool) {
	if hasPrefixFold(text, "inf") {
		return infinity, true
	}
	if hasPrefixFold(text, "0x") {
		if shift, rest, ok := p.readDigits(text[2:], 16); ok {
			return p.fromHex(4*shift + readExponent(rest, 'p')), true
		}
	}
	shift, rest, ok := p.readDigits(text, 10)
	if !ok {
		return extended{}, false
	}
	return p.fromDecimal(shift + readExponent(rest, 'e')), true
}

// readDigits reads digits and a point. The number is p.digits × base^shift.
func (p *floatParser) readDigits(text []byte, base byte) (shift int64, rest []byte, ok bool) {
	// No number halfway between two extendeds has this many digits, so of any
	// further ones it only matters whether one is not zero.
	const mostDigits = 12_000
	p.digits = p.digits[:0]
	afterPoint := false
	for ; len(text) > 0; text = text[1:] {
		if text[0] == '.' && !afterPoint {
			afterPoint = true
			continue
		}
		digit := digitValue(text[0])
		if digit >= base {
			break
		}
		ok = true
		if afterPoint {
			shift--
		}
		if len(p.digits) == mostDigits {
			p.digits[mostDigits-1] |= min(digit, 1)
			shift++
		} else if digit != 0 || len(p.digits) > 0 {
			p.digits = append(p.digits, digit)
		}
	}
	return shift, text, ok
}

func (p *floatParser) fromHex(exponent int64) extended {
	if len(p.digits) == 0 {
		return extended{}
	}
	const outOfRange = 1 << 20
	p.loadNumber(16)
	return p.roundNumber(int(min(max(exponent, -outOfRange), outOfRange)), false)
}

// fromDecimal rounds p.digits × 10^exponent, as digits × 5^exponent × 2^exponent.
func (p *floatParser) fromDecimal(exponent int64) extended {
	switch size := exponent + int64(len(p.digits)); {
	case len(p.digits) == 0 || size < -4960:
		return extended{}
	case size > 4940:
		return infinity
	case len(p.digits) <= 19 && max(exponent, -exponent) <= maxPowerOfFive:
		return fromShortDecimal(joinDigits(p.digits, 10), int(exponent))
	}
	p.loadNumber(10)
	p.loadPowerOfFive(int(max(exponent, -exponent)))
	if exponent >= 0 {
		p.number.Set(p.spare.Mul(&p.number, &p.power))
		return p.roundNumber(int(exponent), false)
	}
	shift := p.power.BitLen() + 128
	p.number.QuoRem(p.spare.Lsh(&p.number, uint(shift)), &p.power, &p.low)
	return p.roundNumber(int(exponent)-shift, p.low.Sign() != 0)
}

// maxPowerOfFive is the largest that fits in 64 bits.
const maxPowerOfFive = 27

func powerOfFive(n int) uint64 {
	power := uint64(1)
	for range n {
		power *= 5
	}
	return power
}

func fromShortDecimal(number uint64, exponent int) extended {
	if exponent >= 0 {
		high, low := bits.Mul64(number, powerOfFive(exponent))
		return round(high, low, exponent, false)
	}
	// Divide by a larger number, to 128 binary places.
	divisor := powerOfFive(-exponent)
	numberShift, divisorShift := bits.LeadingZeros64(number), bits.LeadingZeros64(divisor)
	number, divisor = number<<numberShift, divisor<<divisorShift
	high, remainder := bits.Div64(number>>1, number<<63, divisor)
	low, remainder := bits.Div64(remainder, 0, divisor)
	return round(high, low, exponent-numberShift+divisorShift-127, remainder != 0)
}

func (p *floatParser) loadNumber(base uint64) {
	p.number.SetUint64(0)
	for digits := p.digits; len(digits) > 0; {
		count, scale := min(len(digits), 15), uint64(1)
		for range count {
			scale *= base
		}
		p.spare.Mul(&p.number, p.low.SetUint64(scale))
		p.number.Add(&p.spare, p.low.SetUint64(joinDigits(digits[:count], base)))
		digits = digits[count:]
	}
}

func (p *floatParser) loadPowerOfFive(n int) {
	p.power.SetUint64(powerOfFive(n % maxPowerOfFive))
	p.low.SetUint64(powerOfFive(maxPowerOfFive))
	for range n / maxPowerOfFive {
		p.power.Set(p.spare.Mul(&p.power, &p.low))
	}
}

// roundNumber rounds p.number × 2^exponent. If inexact, the true value is a little more.
func (p *floatParser) roundNumber(exponent int, inexact bool) extended {
	excess := uint(max(0, p.number.BitLen()-128))
	inexact = inexact || p.number.TrailingZeroBits() < excess
	var top [16]byte
	p.spare.Rsh(&p.number, excess).FillBytes(top[:])
	return round(binary.BigEndian.Uint64(top[:]), binary.BigEndian.Uint64(top[8:]), exponent+int(excess), inexact)
}

// round rounds the non-zero 128-bit number high:low × 2^exponent, halves to even.
func round(high, low uint64, exponent int, inexact bool) extended {
	if high == 0 {
		high, low, exponent = low, 0, exponent-64
	}
	shift := bits.LeadingZeros64(high)
	high, low = high<<shift|low>>(64-shift), low<<shift
	exponent += 64 - shift
	if lost := minExponent - exponent; lost > 64 {
		return extended{}
	} else if lost > 0 {
		inexact = inexact || low != 0
		high, low, exponent = high>>lost, high<<(64-lost), minExponent
	}
	const half = 1 << 63
	if low > half || low == half && (inexact || high&1 == 1) {
		if high++; high == 0 {
			high, exponent = half, exponent+1
		}
	}
	if exponent > maxExponent {
		return infinity
	}
	return extended{high, exponent}
}

// readExponent reads one that opens with the given lower-case letter, or returns 0.
func readExponent(text []byte, letter byte) (exponent int64) {
	if len(text) == 0 || text[0]|0x20 != letter {
		return 0
	}
	negative, text := cutSign(text[1:])
	digits, _ := cutDigits(text)
	for _, c := range digits {
		exponent = min(exponent*10+int64(c-'0'), 1<<50) // more than any count of digits can offset
	}
	if negative {
		return -exponent
	}
	return exponent
}

func cutSign(text []byte) (negative bool, rest []byte) {
	if len(text) > 0 && (text[0] == '-' || text[0] == '+') {
		return text[0] == '-', text[1:]
	}
	return false, text
}

func digitValue(c byte) byte {
	switch {
	case isDigit(c):
		return c - '0'
	case isLetter(c):
		return c | 0x20 - 'a' + 10
	}
	return 0xff
}

func joinDigits(digits []byte, base uint64) (n uint64) {
	for _, digit := range digits {
		n = n*base + uint64(digit)
	}
	return n
}

func hasPrefixFold(text []byte, lower string) bool {
	for i := range len(lower) {
		if i == len(text) || text[i] != lower[i] && (!isLetter(text[i]) || text[i]|0x20 != lower[i]) {
			return false
		}
	}
	return true
}
