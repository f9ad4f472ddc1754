package clock

import (
	"bytes"
	"encoding/binary"

	"github.com/mrbatch/mrbatch/internal/format/decimal"
)

// The instants that have a four-digit year in every zone.
const (
	earliest = -62167219200 + 2*secondsPerDay
	latest   = 253402300799
)

// Parse reads a time in any spelling that can mean only one instant. It refuses
// 20240304, which is both a date and a count of seconds, and 03/04/2024.
func (c *Clock) Parse(text []byte) (Instant, bool) { return c.ParseOrdered(text, AnyOrder) }

// ParseOrdered is Parse for a column whose dates are known to be in one of these
// orders.
func (c *Clock) ParseOrdered(text []byte, orders Order) (Instant, bool) {
	switch len(text) {
	case len("1709288100"):
		if seconds, ok := tenDigits(text); ok {
			return Instant{Seconds: seconds}, true
		}
		if days, ok := isoDays(text); ok {
			return Instant{Seconds: c.fromWall(days * secondsPerDay)}, true
		}
	case len("2024-03-01T10:15:00Z"), len("2024-03-01 10:15:00"):
		if seconds, ok := c.parseSecondsISO(text); ok {
			return Instant{Seconds: seconds}, true
		}
	case LogTimeLength:
		if seconds, ok := c.ParseLog(text); ok {
			return Instant{Seconds: seconds}, true
		}
	}
	text = bytes.TrimSpace(text)
	if at, ok := c.ParseWritten(text); ok {
		return at, true
	}
	if n, ok := parseCount(text); ok {
		if IsCompactDate(text) {
			return Instant{}, false
		}
		return c.fromCount(n), true
	}
	return c.ParseSpelled(text, orders)
}

// tenDigits reads the Unix seconds of this century, eight digits at once.
func tenDigits(text []byte) (int64, bool) {
	first, second := text[0]-'0', text[1]-'0'
	w := binary.LittleEndian.Uint64(text[2:]) ^ 0x3030303030303030
	if first > 9 || second > 9 || (w|(w+0x7676767676767676))&0x8080808080808080 != 0 {
		return 0, false
	}
	return int64(first*10+second)*1e8 + decimal.EightDigits(w), true
}

// isoDays reads a date such as 2024-03-01, eight digits at once.
func isoDays(text []byte) (int64, bool) {
	le := binary.LittleEndian
	w := (uint64(le.Uint32(text)) | uint64(le.Uint16(text[5:]))<<32 | uint64(le.Uint16(text[8:]))<<48) ^ 0x3030303030303030
	if text[4] != '-' || text[7] != '-' || (w|(w+0x7676767676767676))&0x8080808080808080 != 0 {
		return 0, false
	}
	w = w*10 + w>>8 // each even byte now holds a pair of digits
	year, month, day := int(w&0xff)*100+int(w>>16&0xff), int(w>>32&0xff), int(w>>48&0xff)
	if !isDate(year, month, day) {
		return 0, false
	}
	return daysFromCivil(year, month, day), true
}

// parseSecondsISO reads ISO 8601 to the second, with a Z or no zone. Like
// [Clock.ParseLog], it remembers the last date.
func (c *Clock) parseSecondsISO(text []byte) (seconds int64, ok bool) {
	ofDay, ok := secondsOfDay(text[11:])
	if !ok || text[10] != 'T' && text[10] != ' ' || len(text) > 19 && text[19] != 'Z' {
		return 0, false
	}
	if day := [10]byte(text); day != c.isoDay || day[4] != '-' {
		r := reader{text: text}
		d := r.isoDate()
		if r.failed || !isDate(d.year, d.month, d.day) {
			return 0, false
		}
		c.isoDay, c.isoMidnight = day, daysFromCivil(d.year, d.month, d.day)*secondsPerDay
	}
	if len(text) > 19 {
		return c.isoMidnight + ofDay, true
	}
	return c.fromWall(c.isoMidnight + ofDay), true
}

// secondsOfDay reads the HH:MM:SS that text opens with.
func secondsOfDay(text []byte) (int64, bool) {
	// The eight bytes become their digits, with zeros between.
	w := binary.LittleEndian.Uint64(text) ^ 0x30303a30303a3030
	valid := (w|(w+0x767a7f767a7f767d))&0x8080808080808080 == 0
	w = w*10 + w>>8
	seconds := int64(w&0xff*3600 + w>>24&0xff*60 + w>>48&0xff)
	return seconds, valid && seconds < secondsPerDay
}

// IsCompactDate reports whether text is a likely date of the form 20240304.
func IsCompactDate(text []byte) bool {
	r := reader{text: text}
	if len(text) != 8 {
		return false
	}
	year, month, day := r.digits(4), r.digits(2), r.digits(2)
	return !r.failed && 1900 <= year && year < 2100 && isDate(year, month, day)
}

// IsYearOrMonth reports whether text is a likely date of the form 2024 or 202403.
func IsYearOrMonth(text []byte) bool {
	r := reader{text: bytes.TrimSpace(text)}
	year, month := r.digits(4), 1
	if !r.done() {
		month = r.digits(2)
	}
	return r.done() && 1900 <= year && year < 2100 && isDate(year, month, 1)
}

// NearEpoch reports whether at is within about three years of 1970. A number
// that small is seldom meant as a date.
func (at Instant) NearEpoch() bool { return -1e8 < at.Seconds && at.Seconds < 1e8 }

// LogTimeLength is the length of a time such as 17/May/2015:10:05:03 +0000.
const LogTimeLength = 26

// ParseLog reads exactly that form. Lines of a log mostly share their date and
// zone, so it remembers the last ones and works out only the time of day.
func (c *Clock) ParseLog(text []byte) (seconds int64, ok bool) {
	if len(text) != LogTimeLength {
		return 0, false
	}
	ofDay, ok := secondsOfDay(text[12:])
	if !ok {
		return 0, false
	}
	day := logDay{binary.LittleEndian.Uint64(text), binary.LittleEndian.Uint32(text[8:]), binary.LittleEndian.Uint64(text[18:]) >> 16}
	if day == c.logDay && c.logDay.date != 0 {
		return c.logMidnight + ofDay, true
	}
	if text[2] != '/' || text[20] != ' ' || text[21] != '+' && text[21] != '-' {
		return 0, false
	}
	at, ok := c.ParseWritten(text)
	if ok {
		c.logDay, c.logMidnight = day, at.Seconds-ofDay
	}
	return at.Seconds, ok
}

// A logDay is the bytes of a log's time, without the time of day.
type logDay struct {
	date uint64
	year uint32
	zone uint64
}

// ParseWritten reads a time as programs write it: in ISO 8601, or as a log does.
func (c *Clock) ParseWritten(text []byte) (Instant, bool) {
	r := reader{text: text}
	var year, month, day int
	switch {
	case len(text) > 11 && text[2] == '/':
		day = r.digits(2)
		r.need('/')
		month = r.month()
		r.need('/')
		year = r.digits(4)
		r.need(':')
	case len(text) >= 10 && text[4] == '-':
		d := r.isoDate()
		year, month, day = d.year, d.month, d.day
		r.failed = r.failed || !r.done() && (!r.take('T') && !r.take(' ') && !r.take('t') || !r.atDigit())
	case len(text) > 9 && text[8] == 'T':
		year, month, day = r.digits(4), r.digits(2), r.digits(2)
		r.need('T')
	default:
		return Instant{}, false
	}
	ofDay, nanos := 0, int32(0)
	if !r.done() {
		ofDay, nanos = r.timeOfDay()
	}
	offset, zoned := r.zone()
	if !r.done() || !isDate(year, month, day) {
		return Instant{}, false
	}
	wall := daysFromCivil(year, month, day)*secondsPerDay + int64(ofDay)
	if !zoned {
		return Instant{c.fromWall(wall), nanos}, true
	}
	return Instant{wall - int64(offset), nanos}, true
}
