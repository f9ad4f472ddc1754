package sortable

import (
	"time"

	"github.com/mrbatch/mrbatch/mr/table"
)

// A value is a field of any type that tells which it is, so that a reducer can
// print it without having seen the input. Text is itself, a blank is empty, and
// the rest open with a byte that UTF-8 does not have.
const (
	timeTag   = 0xfd
	numberTag = 0xfe
	textTag   = 0xff // before text that opens with one of these three
)

// AppendValue appends a column of the row, read as a type; the zero type is
// text. It is not ok if the column holds no such thing, as when it is blank.
func AppendValue(dst []byte, row *table.Row, column int, as table.Type) (out []byte, ok bool) {
	switch {
	case as == table.Num:
		number, ok := row.Number(column)
		if !ok {
			return dst, false
		}
		return AppendNumberValue(dst, number), true
	case as.IsTime():
		at, ok := row.Time(column)
		if !ok {
			return dst, false
		}
		return AppendTime(dst, at), true
	}
	text := row.Text(column)
	if !IsOwnValue(text) {
		dst = append(dst, textTag)
	}
	return append(dst, text...), true
}

// AppendNumberValue appends the value of a number.
func AppendNumberValue(dst []byte, n table.Number) []byte {
	return AppendNumber(append(dst, numberTag), n)
}

// IsOwnValue reports whether the value of text is the text itself, as it nearly
// always is.
func IsOwnValue(text []byte) bool { return len(text) == 0 || text[0] < timeTag }

// A Printer turns values back into text. It serves one goroutine.
type Printer struct {
	Zone *time.Location
	// Decimal holds the last number. Its user may put another there, and so share its memory.
	Decimal Decimal
	text    []byte
}

// Print returns the text of a value from a column of that type. It is borrowed
// from the value, or else until the next call.
func (p *Printer) Print(value []byte, as table.Type) (text []byte, isNumber bool) {
	switch {
	case IsOwnValue(value):
		return value, false
	case value[0] == textTag:
		return value[1:], false
	case value[0] == timeTag:
		p.text = as.AppendTime(p.text[:0], decodeTime(value), p.Zone)
		return p.text, false
	}
	return p.Number(value).Format(), true
}

// Number decodes the value of a number. The result is borrowed until the next call.
func (p *Printer) Number(value []byte) *Decimal {
	p.Decimal.Decode(value[1:])
	return &p.Decimal
}
