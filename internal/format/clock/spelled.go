package clock

import "strings"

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
	period          bool // no day was named

	hour, minute, second int
	nanos                int32
	offset               int
	zoned                bool
	zoneName             word
}

// IsPeriod reports whether text names a month, a quarter or a week, and no day in it.
func IsPeriod(text []byte) bool {
	var s spelling
	return s.read(text) && s.period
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
