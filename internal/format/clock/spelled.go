package clock

import (
	"bytes"
	"strings"
)

// An Order is a set of the ways in which a date of three numbers may be meant.
type Order uint8

// The orders. YearFirst is in question only where the year has two digits.
const (
	DayFirst Order = 1 << iota
	MonthFirst
	YearFirst
	AnyOrder = DayFirst | MonthFirst | YearFirst
)

type date struct{ year, month, day int }

// A spelling is a time that has been taken apart.
type spelling struct {
	date
	// A date such as 03/04/2024 waits here until its order is known.
	numbers, widths [3]int
	unordered       bool
	dotted          bool

	hour, minute, second int
	nanos                int32
	offset               int
	zoned                bool
	zoneName             word
}

// ParseSpelled reads a date as people write it, with an optional weekday, time
// of day and zone. A date of three numbers must be the same in all of the given
// orders that it can have, but 01.03.2024 has its day first if that is allowed.
func (c *Clock) ParseSpelled(text []byte, orders Order) (Instant, bool) {
	var s spelling
	if !s.read(text) {
		return Instant{}, false
	}
	if s.unordered {
		if s.dotted && s.widths[2] == 4 && orders&DayFirst != 0 {
			orders = DayFirst
		}
		for order := DayFirst; order <= YearFirst; order <<= 1 {
			switch d, ok := s.in(order); {
			case !ok || orders&order == 0:
			case s.date != date{} && s.date != d:
				return Instant{}, false
			default:
				s.date = d
			}
		}
	}
	return c.resolve(&s)
}

// Orders returns the orders in which text is a date of three numbers. There are
// none if it is not one, or if it opens with a year of four digits.
func Orders(text []byte) (orders Order) {
	if len(text) > 4 && text[4] == '-' && text[1]-'0' <= 9 && text[2]-'0' <= 9 {
		return 0 // ISO 8601, the usual case
	}
	var s spelling
	if !s.read(text) || !s.unordered {
		return 0
	}
	for order := DayFirst; order <= YearFirst; order <<= 1 {
		if _, ok := s.in(order); ok {
			orders |= order
		}
	}
	return orders
}

// UnknownZone returns the abbreviation that keeps text from being read, if any.
func (c *Clock) UnknownZone(text []byte) string {
	var s spelling
	if !s.read(text) || s.zoned || s.zoneName.size == 0 || !s.unordered && !isDate(s.year, s.month, s.day) {
		return ""
	}
	if _, known := zoneOffsets[string(s.zoneName.text())]; known {
		return ""
	}
	return strings.ToUpper(string(s.zoneName.text()))
}

func (s *spelling) in(order Order) (d date, ok bool) {
	n, widths := s.numbers, s.widths
	switch order {
	case DayFirst:
		d, ok = date{fullYear(n[2], widths[2]), n[1], n[0]}, widths[2] == 2 || widths[2] == 4
	case MonthFirst:
		d, ok = date{fullYear(n[2], widths[2]), n[0], n[1]}, widths[2] == 2 || widths[2] == 4
	default:
		d, ok = date{fullYear(n[0], widths[0]), n[1], n[2]}, widths[0] == 2 && widths[2] <= 2
	}
	return d, ok && isDate(d.year, d.month, d.day)
}

// fullYear puts a year of two digits between 1969 and 2068, as POSIX does.
func fullYear(year, digits int) int {
	switch {
	case digits > 2:
		return year
	case year < 69:
		return year + 2000
	}
	return year + 1900
}

// resolve checks the parts of a time, and puts them together.
func (c *Clock) resolve(s *spelling) (Instant, bool) {
	if !isDate(s.year, s.month, s.day) || s.hour > 23 || s.minute > 59 || s.second > 60 {
		return Instant{}, false
	}
	wall := daysFromCivil(s.year, s.month, s.day)*secondsPerDay + int64(s.hour*3600+s.minute*60+min(s.second, 59))
	switch {
	case s.zoned:
		return Instant{wall - int64(s.offset), s.nanos}, true
	case s.zoneName.size == 0:
		return Instant{c.fromWall(wall), s.nanos}, true
	}
	// The clock's own zone has the first say in what an abbreviation means.
	for _, near := range [...]int64{wall - secondsPerDay, wall + secondsPerDay} {
		if name, offset := c.Time(Instant{Seconds: near}).Zone(); strings.EqualFold(name, string(s.zoneName.text())) {
			return Instant{wall - int64(offset), s.nanos}, true
		}
	}
	minutes, known := zoneOffsets[string(s.zoneName.text())]
	return Instant{wall - int64(minutes)*60, s.nanos}, known
}

func (s *spelling) read(text []byte) bool {
	const longest = 100
	text = bytes.TrimSpace(text)
	if len(text) < 6 || len(text) > longest {
		return false
	}
	if text[0] == '[' && text[len(text)-1] == ']' {
		text = text[1 : len(text)-1]
	}
	r := &reader{text: text}
	if !r.atDigit() && r.weekday() {
		r.gap()
	}
	if r.atDigit() {
		s.readFromNumber(r)
	} else {
		s.readFromMonth(r)
	}
	if r.failed || r.done() {
		return r.done()
	}
	r.gap()
	if r.done() {
		return true
	}
	if r.takeWord("at", "t") || r.take('_') || r.take(':') {
		r.spaces()
	}
	s.readTimeOfDay(r)
	s.readZone(r)
	return r.done()
}

// gap takes what may stand between two parts of a date that names its month.
func (r *reader) gap() {
	r.take('.')
	r.take(',')
	r.spaces()
	if r.take('-') || r.take('/') || r.takeWord("of", "de") {
		r.spaces()
	}
}

// readFromNumber reads a date that opens with a digit.
func (s *spelling) readFromNumber(r *reader) {
	first, width := r.number(8)
	switch width {
	case 8:
		s.date = date{first / 1e4, first / 100 % 100, first % 100}
		// Alone, or with a fraction, it could be a count of seconds.
		r.failed = r.done() || r.atDigit() || r.text[r.at] == '.' || r.text[r.at] == ',' || s.year < 1900 || s.year >= 2100
		return
	case 4:
		s.year = first
		s.readAfterYear(r)
		return
	}
	r.failed = width > 2
	afterFirst := r.at
	r.takeWord("st", "nd", "rd", "th", "er")
	r.gap()
	if s.month = r.monthName(); s.month != 0 {
		r.gap()
		s.day = first
		s.readYear(r)
		return
	}
	r.at = afterFirst
	separator := r.separator("/-.")
	s.numbers[0], s.widths[0] = first, width
	s.numbers[1], s.widths[1] = r.number(2)
	r.failed = r.separator("/-.") != separator || r.failed
	s.numbers[2], s.widths[2] = r.number(4)
	s.unordered, s.dotted = true, separator == '.'
	r.failed = r.failed || r.atDigit()
}

// separator takes one of these bytes, and a space after a point.
func (r *reader) separator(among string) byte {
	if r.at == len(r.text) || strings.IndexByte(among, r.text[r.at]) < 0 {
		r.failed = true
		return 0
	}
	c := r.text[r.at]
	r.at++
	if c == '.' {
		r.take(' ')
	}
	return c
}

func (s *spelling) readYear(r *reader) {
	year, width := r.number(4)
	s.year = fullYear(year, width)
	// In "1 Mar 10:15" the number is an hour.
	isHour := width == 2 && r.at < len(r.text) && r.text[r.at] == ':' && r.text[r.at-3] == ' '
	r.failed = r.failed || width != 2 && width != 4 || r.atDigit() || isHour
}

// readAfterYear reads the rest of a date. A month, a quarter or a week stands
// for its first day.
func (s *spelling) readAfterYear(r *reader) {
	s.day = 1
	if r.takeText("年") || r.takeText("년") {
		r.spaces()
		s.month, _ = r.number(2)
		r.failed = !r.takeText("月") && !r.takeText("월")
		r.spaces()
		if !r.done() {
			s.day, _ = r.number(2)
			r.failed = !r.takeText("日") && !r.takeText("일") || r.failed
		}
		return
	}
	afterYear := r.at
	r.gap()
	switch s.month = r.monthName(); {
	case s.month != 0:
		r.gap()
		if !r.done() {
			s.day, _ = r.number(2)
		}
	case r.takeWord("q"):
		s.month = 3*r.digits(1) - 2
		r.failed = !r.done()
	case r.takeWord("w"):
		s.readWeek(r)
	default:
		r.at = afterYear
		separator := r.separator("-/.:")
		var width int
		s.month, width = r.number(2)
		if r.done() && width == 2 && (separator == '-' || separator == '/') {
			return
		}
		r.failed = r.separator("-/.:") != separator || r.failed
		s.day, _ = r.number(2)
	}
	r.failed = r.failed || r.atDigit()
}

// readWeek reads the end of 2024-W09 or 2024-W09-5. Week 1 holds 4 January.
func (s *spelling) readWeek(r *reader) {
	week, weekday := r.digits(2), 1
	if r.take('-') || r.atDigit() {
		weekday = r.digits(1)
	}
	fourth := daysFromCivil(s.year, 1, 4)
	monday := fourth - modulo(fourth+3, 7) + int64(week-1)*7
	r.failed = r.failed || weekday < 1 || weekday > 7 || civilFromDays(monday+3).year != s.year
	s.date = civilFromDays(monday + int64(weekday-1))
}

// readFromMonth reads Mar 1 2024, March 2024, or C's Mar 1 10:15:00 2024.
func (s *spelling) readFromMonth(r *reader) {
	s.month = r.monthName()
	r.gap()
	number, width := r.number(4)
	r.failed = s.month == 0
	if width == 4 {
		s.year, s.day = number, 1
		r.failed = !r.done()
		return
	}
	s.day = number
	r.takeWord("st", "nd", "rd", "th")
	r.gap()
	if rest := r.text[r.at:]; bytes.IndexByte(rest[:min(len(rest), 3)], ':') < 0 {
		s.readYear(r)
		return
	}
	s.readTimeOfDay(r)
	s.readZone(r)
	r.spaces()
	s.year = r.digits(4)
	s.readZone(r)
	r.failed = !r.done()
}

func (s *spelling) readTimeOfDay(r *reader) {
	var width int
	s.hour, width = r.number(2)
	hasMinutes := true
	switch {
	case width == 0:
		r.failed = true
	case r.atDigit():
		s.minute = r.digits(2)
		if r.atDigit() {
			s.readSeconds(r)
		}
	case r.take(':') || r.take('.') || r.take('-') || r.take('h'):
		separator := r.text[r.at-1]
		s.minute = r.digits(2)
		if r.take(separator) {
			s.readSeconds(r)
		} else if separator == '-' {
			r.failed = true // 10-15 is a range, or an hour and an offset
		}
	default:
		hasMinutes = false
	}
	end := r.at
	r.spaces()
	if hours, ok := r.meridiem(); ok {
		r.failed = r.failed || s.hour > 12 || s.hour == 0 && hours > 0
		s.hour = s.hour%12 + hours
	} else if !r.takeWord("uhr") {
		r.at, r.failed = end, r.failed || !hasMinutes
	}
}

func (s *spelling) readSeconds(r *reader) {
	s.second = r.digits(2)
	if r.take('.') || r.take(',') {
		s.nanos = r.fraction()
	}
}

// readZone reads an abbreviation, an offset, or both, if they are there. After
// an offset it passes over the zone's name, as in +0100 (CET) or +01:00[Europe/Paris].
func (s *spelling) readZone(r *reader) {
	start := r.at
	r.spaces()
	name := r.peekWord()
	r.at = name.end
	if r.at == len(r.text) || r.text[r.at] != '+' && r.text[r.at] != '-' {
		if name.size == 0 {
			r.at = start
		} else {
			r.failed = r.failed || name.size > 5
			s.zoneName = name
		}
		return
	}
	minutes, known := zoneOffsets[string(name.text())]
	r.failed = r.failed || name.size > 0 && (!known || minutes != 0)
	s.readOffset(r)
	end := r.at
	r.spaces()
	if last := r.text[len(r.text)-1]; last == ')' && r.take('(') || last == ']' && r.take('[') {
		r.at = len(r.text)
	} else if name = r.peekWord(); name.size >= 3 && name.size <= 5 {
		r.at = name.end
	} else {
		r.at = end
	}
}

// readOffset reads +1, +01, +0100 or +01:00.
func (s *spelling) readOffset(r *reader) {
	sign := -1
	if !r.take('-') {
		r.need('+')
		sign = 1
	}
	hours, width := r.number(2)
	minutes := 0
	if r.take(':') || r.atDigit() {
		minutes = r.digits(2)
	}
	r.failed = r.failed || width == 0 || hours > 23 || minutes > 59
	s.offset, s.zoned = sign*(hours*3600+minutes*60), true
}
