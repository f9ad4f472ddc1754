package clock

import (
	"bytes"
	"strings"
)

// read takes a time apart: a weekday, a date, a time of day and a zone, of which
// only the date must be there.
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
		s.period = r.done()
		if !s.period {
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
		s.period = r.done()
		if !s.period {
			s.day, _ = r.number(2)
		}
	case r.takeWord("q"):
		s.month, s.period = 3*r.digits(1)-2, true
		r.failed = !r.done()
	case r.takeWord("w"):
		s.readWeek(r)
	default:
		r.at = afterYear
		separator := r.separator("-/.:")
		var width int
		s.month, width = r.number(2)
		if r.done() && width == 2 && (separator == '-' || separator == '/') {
			s.period = true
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
	s.period = r.done()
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
		s.year, s.day, s.period = number, 1, true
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
