package clock

import (
	"bytes"
	"cmp"
	"math"
)

// A Unit is what a time that is written as one number counts.
type Unit uint8

// The units.
const (
	Seconds Unit = iota
	Milliseconds
	Microseconds
	Nanoseconds
	Digits // no count, but a date and a time run together, as in 202403011015
)

var perSecond = [...]int64{Seconds: 1, Milliseconds: 1e3, Microseconds: 1e6, Nanoseconds: 1e9}

// A count is a number without an exponent.
type count struct {
	whole      int64 // rounded down
	billionths int32
}

func parseCount(text []byte) (n count, ok bool) {
	r := reader{text: text}
	negative := r.take('-')
	start := r.at
	var whole uint64
	for ; r.atDigit() && whole <= math.MaxInt64/10; r.at++ {
		whole = whole*10 + uint64(text[r.at]-'0')
	}
	if r.at == start || whole > math.MaxInt64 {
		return n, false
	}
	n.whole = int64(whole)
	if r.take('.') {
		n.billionths = r.fraction()
	}
	if negative {
		n.whole = -n.whole
		if n.billionths > 0 {
			n.whole, n.billionths = n.whole-1, 1e9-n.billionths
		}
	}
	return n, r.done()
}

// unitOf tells a number's unit by its size: each takes over where the one before
// would pass the year 5000. The year 9999, which stands for "never", is seconds.
func unitOf(n int64) Unit {
	if earliest <= n && n < 1e11 || latest-366*secondsPerDay <= n && n <= latest {
		return Seconds
	}
	if _, _, ok := splitDigits(n); ok {
		return Digits
	}
	switch {
	case earliest*1e3 <= n && n < 1e14:
		return Milliseconds
	case earliest*1e6 <= n && n < 1e17:
		return Microseconds
	}
	return Nanoseconds
}

// UnitOf returns the unit in which [Clock.Parse] reads text, if that is a number.
func UnitOf(text []byte) (Unit, bool) {
	n, ok := parseCount(bytes.TrimSpace(text))
	return unitOf(n.whole), ok
}

// splitDigits reads a number of 12, 14 or 17 digits as a time on the wall, to
// the minute, the second or the millisecond.
func splitDigits(n int64) (wall int64, nanos int32, ok bool) {
	switch {
	case 1900e8 <= n && n < 2100e8:
		n *= 100
	case 1900e13 <= n && n < 2100e13:
		n, nanos = n/1000, int32(n%1000)*1e6
	case n < 1900e10 || n >= 2100e10:
		return 0, 0, false
	}
	year, month, day := int(n/1e10), int(n/1e8%100), int(n/1e6%100)
	hour, minute, second := n/1e4%100, n/100%100, n%100
	if !isDate(year, month, day) || hour > 23 || minute > 59 || second > 59 {
		return 0, 0, false
	}
	return daysFromCivil(year, month, day)*secondsPerDay + hour*3600 + minute*60 + second, nanos, true
}

func (n count) in(unit Unit) Instant {
	per := perSecond[unit]
	rest := modulo(n.whole, per)
	seconds := n.whole / per
	if n.whole < 0 && rest > 0 {
		seconds--
	}
	return Instant{seconds, int32((rest*1e9 + int64(n.billionths)) / per)}
}

func (c *Clock) fromCount(n count) Instant {
	switch unit := unitOf(n.whole); unit {
	case Seconds:
		return Instant{n.whole, n.billionths}
	case Digits:
		wall, nanos, _ := splitDigits(n.whole)
		return Instant{c.fromWall(wall), cmp.Or(nanos, n.billionths)}
	default:
		return n.in(unit)
	}
}

// Later returns whichever of two whole numbers stands for the later time, each in
// the unit that suits its size. Of two for the same time it is the greater.
func Later(a, b int64) int64 {
	if unit := unitOf(a); unit == unitOf(b) && unit != Digits {
		return max(a, b)
	}
	if cmp.Or(inUTC(a).Compare(inUTC(b)), cmp.Compare(a, b)) > 0 {
		return a
	}
	return b
}

func inUTC(n int64) Instant {
	if wall, nanos, ok := splitDigits(n); ok {
		return Instant{wall, nanos}
	}
	return count{whole: n}.in(unitOf(n))
}

// Compare returns -1, 0 or 1 as at is before, at or after other.
func (at Instant) Compare(other Instant) int {
	return cmp.Or(cmp.Compare(at.Seconds, other.Seconds), cmp.Compare(at.Nanos, other.Nanos))
}
