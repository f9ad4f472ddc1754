package clock

import (
	"bytes"
	"encoding/binary"
	"time"
)

// The instants that have a four-digit year in every zone.
const (
	earliest = -62167219200 + 2*secondsPerDay
	latest   = 253402300799
)

// Parse reads an ISO 8601 time, Unix seconds, or the time of an access log.
// It refuses 20240304, which is both a date and a count of seconds.
func (c *Clock) Parse(text []byte) (Instant, bool) {
	if seconds, ok := c.ParseLog(text); ok {
		return Instant{Seconds: seconds}, true
	}
	text = bytes.TrimSpace(text)
	if at, ok := c.ParseWritten(text); ok {
		return at, true
	}
	if IsCompactDate(text) {
		return Instant{}, false
	}
	return parseUnix(text)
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

func parseUnix(text []byte) (Instant, bool) {
	r := reader{text: text}
	negative := r.take('-')
	var at Instant
	start := r.at
	for ; r.atDigit() && at.Seconds <= latest; r.at++ {
		at.Seconds = at.Seconds*10 + int64(text[r.at]-'0')
	}
	if r.at == start {
		return at, false
	}
	if r.take('.') {
		at.Nanos = r.fraction()
	}
	if negative {
		at.Seconds = -at.Seconds
		if at.Nanos > 0 {
			at.Seconds, at.Nanos = at.Seconds-1, 1e9-at.Nanos
		}
	}
	return at, r.done() && earliest <= at.Seconds && at.Seconds <= latest
}

// LogTimeLength is the length of a time such as 17/May/2015:10:05:03 +0000.
const LogTimeLength = 26

// ParseLog reads exactly that form. Lines of a log mostly share their date and
// zone, so it remembers the last ones and works out only the time of day.
func (c *Clock) ParseLog(text []byte) (seconds int64, ok bool) {
	if len(text) != LogTimeLength {
		return 0, false
	}
	// The eight bytes of HH:MM:SS become their digits, with zeros between.
	w := binary.LittleEndian.Uint64(text[12:]) ^ 0x30303a30303a3030
	if (w|(w+0x767a7f767a7f767d))&0x8080808080808080 != 0 {
		return 0, false
	}
	w = w*10 + w>>8
	hour, minute, second := int64(w&0xff), int64(w>>24&0xff), int64(w>>48&0xff)
	ofDay := hour*3600 + minute*60 + second
	day := logDay{binary.LittleEndian.Uint64(text), binary.LittleEndian.Uint32(text[8:]), binary.LittleEndian.Uint64(text[18:]) >> 16}
	if day == c.logDay && hour < 24 && c.logDay.date != 0 {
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

// ParseWritten reads a time that is written with its date: any but Unix seconds.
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
		year = r.digits(4)
		r.need('-')
		month = r.digits(2)
		r.need('-')
		day = r.digits(2)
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

// A reader takes the parts of a time off its text. Once one is missing, the
// values that it returns mean nothing.
type reader struct {
	text   []byte
	at     int
	failed bool
}

func (r *reader) done() bool    { return !r.failed && r.at == len(r.text) }
func (r *reader) atDigit() bool { return r.at < len(r.text) && r.text[r.at]-'0' <= 9 }

func (r *reader) take(c byte) bool {
	if r.at < len(r.text) && r.text[r.at] == c {
		r.at++
		return true
	}
	return false
}

func (r *reader) need(c byte) { r.failed = !r.take(c) || r.failed }

func (r *reader) digits(count int) (n int) {
	for range count {
		if !r.atDigit() {
			r.failed = true
			break
		}
		n = n*10 + int(r.text[r.at]-'0')
		r.at++
	}
	return n
}

func (r *reader) month() int {
	const names = "janfebmaraprmayjunjulaugsepoctnovdec"
	if name := r.text[r.at:]; len(name) >= 3 {
		r.at += 3
		for i := 0; i < len(names); i += 3 {
			if name[0]|0x20 == names[i] && name[1]|0x20 == names[i+1] && name[2]|0x20 == names[i+2] {
				return i/3 + 1
			}
		}
	}
	return 0
}

func (r *reader) fraction() (nanos int32) {
	r.failed = r.failed || !r.atDigit()
	for unit := int32(1e8); r.atDigit(); unit /= 10 {
		nanos += unit * int32(r.text[r.at]-'0')
		r.at++
	}
	return nanos
}

func (r *reader) timeOfDay() (seconds int, nanos int32) {
	hour, minute, second := r.digits(2), 0, 0
	if r.take(':') || r.atDigit() {
		minute = r.digits(2)
		if r.take(':') || r.atDigit() {
			second = r.digits(2)
			if r.take('.') || r.take(',') {
				nanos = r.fraction()
			}
		}
	}
	seconds = hour*3600 + minute*60 + min(second, 59) // a leap second stays in its minute
	endOfDay := seconds == secondsPerDay && nanos == 0
	r.failed = r.failed || hour > 23 && !endOfDay || minute > 59 || second > 60
	return seconds, nanos
}

func (r *reader) zone() (offset int, zoned bool) {
	if r.at == len(r.text) {
		return 0, false
	}
	r.take(' ')
	if rest := string(r.text[r.at:min(r.at+4, len(r.text))]); rest == "Z" || rest == "z" || rest == "UTC" || rest == "GMT" {
		r.at += len(rest)
		return 0, true
	}
	sign := -1
	if !r.take('-') {
		r.need('+')
		sign = 1
	}
	hours, minutes := r.digits(2), 0
	if r.take(':') || r.atDigit() {
		minutes = r.digits(2)
	}
	r.failed = r.failed || hours > 23 || minutes > 59
	return sign * (hours*3600 + minutes*60), true
}

func isDate(year, month, day int) bool {
	if month < 1 || month > 12 || day < 1 {
		return false
	}
	return day <= 28 || time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC).Day() == day
}

// daysFromCivil counts the days from 1970-01-01 to a date. Its years start in
// March, which puts the leap day last, and 400 years early, to stay positive.
func daysFromCivil(year, month, day int) int64 {
	y, m := uint(year+400), uint(month)
	if m <= 2 {
		y, m = y-1, m+12
	}
	const daysTo1970 = 146097 + 719468
	return int64(y*365+y/4-y/100+y/400+(153*(m-3)+2)/5) + int64(day-1) - daysTo1970
}
