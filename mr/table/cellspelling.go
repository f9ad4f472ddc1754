package table

import (
	"bytes"
	"slices"
	"strconv"
	"time"
	"unsafe"

	"github.com/mrbatch/mrbatch/internal/format/clock"
	"github.com/mrbatch/mrbatch/internal/format/decimal"
)

// cellSpelling is a file's cells.Spelling. No user has said that a column holds
// numbers or times, so it takes fewer forms than a Row does: not $5, nor the version 1.2.10.
type cellSpelling struct {
	row   *Row
	other *clock.Clock // of another zone, which shows whether a time names its own
	text  []byte
}

func (c *cellSpelling) Plain(column int) bool {
	return c.row.values[column].mark == '.' && c.row.source.doubt == ""
}

func (c *cellSpelling) set(column int, cell string) []byte {
	c.row.texts[column] = unsafe.Slice(unsafe.StringData(cell), len(cell))
	return c.row.texts[column]
}

func (c *cellSpelling) Number(column int, cell string) (string, bool) {
	r := c.row
	text := c.set(column, cell)
	w, ok := decimal.Split(text)
	if !ok || r.json != nil || len(text) > 1 && text[0] == '0' && isDigit(text[1]) {
		return "", false
	}
	if chosen := r.source.table.chosenMark() != 0 || r.source.table.values.thousands != 0; !chosen {
		grouped := r.values[column].grouped && (w.Mark != 0 || w.Separator == ',')
		if r.source.Delimiter != ';' && !grouped || w.Currency != nil || w.Separator != 0 && !grouped || !isDigit(text[len(text)-1]) {
			return "", false
		}
	}
	number, ok := r.Number(column)
	coefficient, exponent, short := number.value.Scaled()
	switch {
	case !ok:
		return "", false
	case short:
		c.text = strconv.AppendInt(c.text[:0], max(coefficient, -coefficient), 10)
	default:
		c.text, exponent = number.value.AppendDigits(c.text[:0])
	}
	c.text = placePoint(c.text, exponent)
	if number.value.Sign() < 0 {
		c.text = slices.Insert(c.text, 0, '-')
	}
	return view(c.text), true
}

// placePoint writes digits times 10^exponent without an exponent.
func placePoint(digits []byte, exponent int) []byte {
	for ; exponent > 0; exponent-- {
		digits = append(digits, '0')
	}
	for len(digits) <= -exponent {
		digits = slices.Insert(digits, 0, '0')
	}
	if exponent < 0 {
		digits = slices.Insert(digits, len(digits)+exponent, '.')
	}
	return digits
}

func isDigit(c byte) bool { return c-'0' <= 9 }

func (c *cellSpelling) Time(column int, cell string) (string, bool) {
	const longest = 64
	r := c.row
	text, v := c.set(column, cell), &r.values[column]
	if len(text) > longest || v.formats == nil && (!hasYear(text) || !r.isDate(column) || clock.IsPeriod(text)) {
		return "", false
	}
	parsed := r.parsedTime
	r.parsedTime = nil // which is that of another row
	defer func() { r.parsedTime = parsed }()
	at, ok := r.instant(column)
	if !ok {
		return "", false
	}
	if c.other == nil {
		c.other = clock.New(time.FixedZone("", 61))
	}
	r.clock, c.other = c.other, r.clock
	elsewhere, _ := r.instant(column)
	r.clock, c.other = c.other, r.clock

	local, layout := r.clock.Time(at), "2006-01-02 15:04:05.999999"
	switch {
	case elsewhere == at:
		local, layout = local.UTC(), time.RFC3339Nano
	case (elsewhere.Seconds+61)%secondsPerDay == 0 && bytes.IndexByte(text, ':') < 0:
		layout = time.DateOnly
	}
	c.text = local.AppendFormat(c.text[:0], layout)
	return view(c.text), true
}

// hasYear reports whether text has a run of exactly four digits.
func hasYear(text []byte) bool {
	run := 0
	for _, c := range text {
		switch {
		case isDigit(c):
			run++
		case run == 4:
			return true
		default:
			run = 0
		}
	}
	return run == 4
}
