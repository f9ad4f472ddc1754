package log

import (
	"bytes"
	"time"
)

// hasShape reports whether text opens as shape does, in which 0 is any digit.
func hasShape(text []byte, shape string) bool {
	if len(text) < len(shape) {
		return false
	}
	for i := range len(shape) {
		if text[i] != shape[i] && (shape[i] != '0' || !isDigit(text[i])) {
			return false
		}
	}
	return true
}

// isoLength measures a time such as 2024-11-10T12:11:55.1Z that opens text, or is 0.
func isoLength(text []byte) int {
	const shape = "0000-00-00T00:00:00"
	if !hasShape(text, shape) {
		return 0
	}
	n := afterFraction(text, len(shape))
	switch rest := text[n:]; {
	case len(rest) == 0:
	case rest[0] == 'Z':
		n++
	case rest[0] != '+' && rest[0] != '-':
	case hasShape(rest[1:], "00:00"):
		n += 6
	case hasShape(rest[1:], "0000"):
		n += 5
	}
	return n
}

func afterFraction(text []byte, at int) int {
	if hasShape(text[at:], ".0") {
		return at + 1 + leadingDigits(text[at+1:])
	}
	return at
}

// monthOf returns the month whose short name opens text, or 0.
func monthOf(text []byte) time.Month {
	const names = "janfebmaraprmayjunjulaugsepoctnovdec"
	for i := 0; i < len(names) && len(text) >= 3; i += 3 {
		if text[0]|0x20 == names[i] && text[1]|0x20 == names[i+1] && text[2]|0x20 == names[i+2] {
			return time.Month(i/3 + 1)
		}
	}
	return 0
}

// yearlessLength measures a time such as "Nov  3 12:11:55" that opens text, or is 0.
func yearlessLength(text []byte) int {
	if len(text) < 4 || text[3] != ' ' || monthOf(text) == 0 {
		return 0
	}
	for _, shape := range [...]string{" 00 00:00:00", "  0 00:00:00", " 0 00:00:00"} {
		if hasShape(text[3:], shape) {
			return afterFraction(text, 3+len(shape))
		}
	}
	return 0
}

// withYear spells a time that has no year as ISO 8601, and leaves any other as it is.
func (s *Scanner) withYear(text []byte) []byte {
	if len(text) == 0 || yearlessLength(text) != len(text) {
		return text
	}
	digits, ofDay := cutWord(text[3:])
	month, day := monthOf(text), int(digits[0]-'0')
	if len(digits) == 2 {
		day = day*10 + int(digits[1]-'0')
	}
	start := len(s.scratch)
	year := s.yearOf(month, day)
	s.scratch = appendPairs(s.scratch, year/100, year%100)
	s.scratch = appendPairs(append(s.scratch, '-'), int(month))
	s.scratch = appendPairs(append(s.scratch, '-'), day)
	s.scratch = append(append(s.scratch, 'T'), bytes.TrimSpace(ofDay)...)
	return s.scratch[start:]
}

func appendPairs(dst []byte, numbers ...int) []byte {
	for _, n := range numbers {
		dst = append(dst, byte('0'+n/10), byte('0'+n%10))
	}
	return dst
}

// yearOf looks at nothing but the date, so that all tasks agree. The two days
// allow for the writer's zone, and for a clock that is ahead.
func (s *Scanner) yearOf(month time.Month, day int) int {
	if s.options.Year != 0 {
		return s.options.Year
	}
	year, lastMonth, lastDay := s.options.Now.UTC().Add(48 * time.Hour).Date()
	if month > lastMonth || month == lastMonth && day > lastDay {
		year--
	}
	for month == time.February && day == 29 && time.Date(year, month, day, 0, 0, 0, 0, time.UTC).Day() != day {
		year--
	}
	return year
}
