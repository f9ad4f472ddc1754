// Package sortable encodes a table's numbers, times and text as bytes that sort
// as the values do, and reads them back.
package sortable

import (
	"bytes"
	"slices"
	"time"

	"github.com/mrbatch/mrbatch/codec"
	"github.com/mrbatch/mrbatch/mr/table"
)

// A positive number 0.d₁d₂… × 10^m is a byte for m, and then a byte for each pair
// of digits: twice the pair, plus one unless it is the last. So 12.5 is
//
//	ac   19       64
//	m=2  12·2+1   50·2
//
// An m that is too far from zero follows a byte of its own. A negative number is
// its magnitude, inverted.
const (
	zero         = 0x80
	tiny         = 0x81
	huge         = 0xfc
	magnitudeOne = 0xab
	longestHead  = 10
)

// Last is a byte above the first one of every number and time, inverted or not,
// and so is Last+1.
const Last = 0xfe

// AppendNumber appends an encoding that is a prefix of no other. Equal numbers,
// however they were written, get the same one.
func AppendNumber(dst []byte, n table.Number) []byte {
	sign, start := n.Sign(), len(dst)
	if sign == 0 {
		return append(dst, zero)
	}
	// The digits are written ahead, and packed in place.
	dst, exponent := n.AppendDigits(append(dst, make([]byte, longestHead)...))
	digits := dst[start+longestHead:]
	magnitude := len(digits) + exponent
	switch head := magnitudeOne - 1 + magnitude; {
	case head <= tiny:
		dst = codec.Int64.AppendPart(append(dst[:start], tiny), int64(magnitude))
	case head >= huge:
		dst = codec.Int64.AppendPart(append(dst[:start], huge), int64(magnitude))
	default:
		dst = append(dst[:start], byte(head))
	}
	for ; len(digits) > 2; digits = digits[2:] {
		dst = append(dst, (digits[0]-'0')*20+(digits[1]-'0')*2+1)
	}
	last := (digits[0] - '0') * 20
	if len(digits) == 2 {
		last += (digits[1] - '0') * 2
	}
	if dst = append(dst, last); sign < 0 {
		Invert(dst[start:])
	}
	return dst
}

// Invert reverses the order of an encoded number or time.
func Invert(encoded []byte) {
	for i := range encoded {
		encoded[i] = ^encoded[i]
	}
}

// A Decimal is ±Digits × 10^Exponent. Digits are ASCII, and may have zeros at
// either end.
type Decimal struct {
	Negative bool
	Digits   []byte
	Exponent int
}

// Decode sets d to what [AppendNumber] encoded, reusing its Digits.
func (d *Decimal) Decode(encoded []byte) {
	d.Negative, d.Digits, d.Exponent = encoded[0] < zero, d.Digits[:0], 0
	var flip byte
	if d.Negative {
		flip = 0xff
	}
	head, pairs := encoded[0]^flip, encoded[1:]
	magnitude := int(head) - magnitudeOne + 1
	if head == tiny || head == huge {
		order := codec.Int64
		if d.Negative {
			order = order.Desc()
		}
		size := order.PartLen(pairs)
		far, _ := order.DecodePart(pairs[:size], nil) // PartLen has checked all there is to check
		magnitude, pairs = int(far), pairs[size:]
	}
	const signAndPoint = 3
	d.Digits = slices.Grow(d.Digits, 2*len(pairs)+signAndPoint)
	for _, c := range pairs {
		pair := (c ^ flip) / 2
		d.Digits = append(d.Digits, '0'+pair/10, '0'+pair%10)
	}
	d.Exponent = magnitude - len(d.Digits)
}

// Format returns d as text, with no exponent and no needless zero. The text takes
// the place of the digits, which may be very many, so d is no number afterwards.
func (d *Decimal) Format() []byte {
	text, exponent := d.Digits, d.Exponent
	for len(text) > 0 && text[len(text)-1] == '0' {
		text, exponent = text[:len(text)-1], exponent+1
	}
	if len(text) == 0 {
		d.Digits = append(text, '0') //nolint:gocritic // text is d.Digits
		return d.Digits
	}
	if text[0] == '0' {
		text = text[:copy(text, bytes.TrimLeft(text, "0"))]
	}
	switch whole := len(text) + exponent; {
	case exponent >= 0:
		text = insertZeros(text, len(text), exponent)
	case whole > 0:
		text = insertZeros(text, whole, 1)
		text[whole] = '.'
	default:
		text = insertZeros(text, 0, 2-whole)
		text[1] = '.'
	}
	if d.Negative {
		text = insertZeros(text, 0, 1)
		text[0] = '-'
	}
	d.Digits = text
	return text
}

func insertZeros(text []byte, at, count int) []byte {
	text = slices.Grow(text, count)[:len(text)+count]
	copy(text[at+count:], text[at:])
	for i := range count {
		text[at+i] = '0'
	}
	return text
}

// AppendTime appends an encoding of the instant that is a prefix of no other.
func AppendTime(dst []byte, at time.Time) []byte {
	// The first byte keeps the result below Last.
	dst = codec.Int64.AppendPart(append(dst, timeTag), at.Unix())
	return codec.Int64.AppendPart(dst, int64(at.Nanosecond()))
}

func decodeTime(encoded []byte) time.Time {
	end := 1 + codec.Int64.PartLen(encoded[1:])
	seconds, _ := codec.Int64.DecodePart(encoded[1:end], nil) // AppendTime wrote both
	nanos, _ := codec.Int64.DecodePart(encoded[end:], nil)
	return time.Unix(seconds, nanos)
}
