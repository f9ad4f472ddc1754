package linekey

import (
	"strings"

	"github.com/mrbatch/mrbatch/codec"
)

// A decimal is a number as -n and -h read it: blanks, an optional minus, digits
// and a fraction, of any length. Text that does not open so is zero.
type decimal struct {
	negative        bool
	whole, fraction []byte // without the zeros that do not count
	rest            []byte
}

func readDecimal(text []byte) (d decimal) {
	text = text[skipBlanks(text, 0):]
	if len(text) > 0 && text[0] == '-' {
		d.negative, text = true, text[1:]
	}
	d.whole, d.rest = cutDigits(trimLeadingZeros(text))
	if len(d.rest) > 0 && d.rest[0] == '.' {
		d.fraction, d.rest = cutDigits(d.rest[1:])
		for len(d.fraction) > 0 && d.fraction[len(d.fraction)-1] == '0' {
			d.fraction = d.fraction[:len(d.fraction)-1]
		}
	}
	return d
}

func (d decimal) isZero() bool { return len(d.whole)+len(d.fraction) == 0 }

// middle encodes zero. Negative numbers lie below it and positive ones above.
const middle = 0x80

// magnitude ranks the number by its sign and its unit, which -h compares first.
func (d decimal) magnitude() byte {
	if d.isZero() || len(d.rest) == 0 {
		return middle
	}
	unit := d.rest[0]
	if unit == 'k' {
		unit = 'K'
	}
	rank := byte(strings.IndexByte("KMGTPEZYRQ", unit) + 1)
	if d.negative {
		return middle - rank
	}
	return middle + rank
}

// append writes the count of whole digits, and then all digits. A negative
// number is inverted, and ends in a byte that puts -1.5 before -1.
func (d decimal) append(dst []byte) []byte {
	if d.isZero() {
		return append(dst, middle)
	}
	start := len(dst)
	dst = appendDigitCount(dst, middle+1, len(d.whole))
	dst = appendDigitPairs(appendDigitPairs(dst, d.whole), d.fraction)
	if d.negative {
		invert(dst[start:])
		dst = append(dst, 0xff)
	}
	return dst
}

// appendDigitCount appends a count in an order-preserving form whose first
// byte is from base to base+100.
func appendDigitCount(dst []byte, base byte, count int) []byte {
	const many = 100
	if count < many {
		return append(dst, base+byte(count))
	}
	return codec.Uint64.AppendPart(append(dst, base+many), uint64(count))
}

// appendDigitPairs packs two digits in a byte, so that more of a number fits
// in the few bytes that decide most comparisons. It avoids the bytes 0 and 1,
// which a key part has to escape.
func appendDigitPairs(dst, digits []byte) []byte {
	for ; len(digits) >= 2; digits = digits[2:] {
		dst = append(dst, 2+(digits[0]-'0')*10+(digits[1]-'0'))
	}
	if len(digits) == 1 {
		dst = append(dst, 2+(digits[0]-'0')*10)
	}
	return dst
}

// AppendNumber appends bytes, at least one, that order text as -n does.
func AppendNumber(dst, text []byte) []byte { return readDecimal(text).append(dst) }
