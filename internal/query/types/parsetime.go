package types

import (
	"math"
	"strings"
	"sync"
	"time"

	"github.com/mrbatch/mrbatch/internal/format/clock"
)

// MaxDays bounds the days of a timestamp, so that adding an offset cannot overflow.
const MaxDays = math.MaxInt64/Day - 2

// cursor reads the parts of a date or a time. A failure is remembered in bad.
type cursor struct {
	s   string
	bad bool
}

func (c *cursor) take(b byte) bool {
	if c.s == "" || c.s[0] != b {
		return false
	}
	c.s = c.s[1:]
	return true
}

func (c *cursor) atDigit() bool { return c.s != "" && isDigit(c.s[0]) }

// number reads from least to most digits, whose value is at most limit.
func (c *cursor) number(least, most int, limit int64) int64 {
	n, i := int64(0), 0
	for ; i < most && i < len(c.s) && isDigit(c.s[i]); i++ {
		n = n*10 + int64(c.s[i]-'0')
	}
	c.s, c.bad = c.s[i:], c.bad || i < least || n > limit
	return n
}

func (c *cursor) date() int64 {
	negative := c.take('-')
	year := int(c.number(2, 7, 5_881_580))
	if c.s == "" || strings.IndexByte(`-/\ `, c.s[0]) < 0 {
		c.bad = true
		return 0
	}
	separator := c.s[0]
	c.take(separator)
	month := int(c.number(1, 2, 12))
	c.bad = !c.take(separator) || c.bad
	day := int(c.number(1, 2, 31))
	rest, bc := strings.CutPrefix(c.s, " (BC)")
	if bc {
		c.s, year = rest, 1-year
	} else if negative {
		year = -year
	}
	c.bad = c.bad || month < 1 || day < 1 || day > DaysIn(year, month) || c.atDigit()
	days := Days(year, month, day)
	c.bad = c.bad || days != int64(int32(days))
	return days
}

func (c *cursor) time(maxHours int64) int64 {
	micros := c.number(1, 10, maxHours) * Hour
	c.bad = !c.take(':') || c.bad
	micros += c.number(1, 2, 59) * Minute
	if !c.take(':') {
		return micros
	}
	micros += c.number(1, 2, 59) * Second
	if c.take('.') {
		for unit := int64(Second / 10); c.atDigit(); unit /= 10 {
			micros += c.number(1, 1, 9) * unit
		}
	}
	return micros
}

// offset reads what follows a time: nothing, Z, an offset or a zone's name.
func (c *cursor) offset(wall int64) (offset int64, found bool) {
	named := c.take(' ')
	switch {
	case c.s == "":
		return 0, false
	case c.take('Z') || c.take('z'):
	case c.s[0] == '+' || c.s[0] == '-':
		negative := c.s[0] == '-'
		c.s = c.s[1:]
		offset = c.number(2, 2, 99) * Hour
		for unit := int64(Minute); unit >= Second && (c.take(':') || c.atDigit()); unit /= 60 {
			offset += c.number(2, 2, 59) * unit
		}
		if negative {
			offset = -offset
		}
	case named:
		zone, err := LoadZone(c.s)
		c.s, c.bad = "", c.bad || err != nil
		offset = wall - Instant(wall, zone)
	}
	c.bad = c.bad || c.s != ""
	return offset, true
}

var zones sync.Map // of names that have been loaded

// LoadZone returns the zone with an IANA name or an offset, and remembers it.
func LoadZone(name string) (*time.Location, error) {
	if strings.EqualFold(name, "UTC") {
		return time.UTC, nil
	}
	if zone, ok := zones.Load(name); ok {
		return zone.(*time.Location), nil
	}
	name = strings.Clone(name)
	zone, err := clock.LoadZone(name)
	if err == nil {
		zones.Store(name, zone)
	}
	return zone, err
}

// Written is a date as it stands in text, with its time and offset if it has them.
type Written struct {
	Days, Micros, Offset int64
	HasTime, HasOffset   bool
}

// ParseWritten reads a date such as 2024-03-01, which may be followed by a
// space or T and a time, and that by Z, an offset or a zone's name.
func ParseWritten(s string) (w Written, ok bool) {
	c := cursor{s: strings.TrimSpace(s)}
	w.Days = c.date()
	if c.s == "" || c.bad {
		return w, !c.bad
	}
	w.HasTime = c.take(' ') || c.take('T')
	c.s = strings.TrimLeft(c.s, " ")
	w.Micros = c.time(24)
	w.Offset, w.HasOffset = c.offset(w.Days*Day + w.Micros)
	return w, w.HasTime && !c.bad && w.Micros <= Day
}

// As returns w as a DATE, a TIME, a TIMESTAMP or a TIMESTAMPTZ in the zone.
// Only the last heeds the offset.
func (w Written) As(k Kind, zone *time.Location) (int64, bool) {
	switch {
	case k == Date:
		return w.Days, true
	case k == Time:
		return w.Micros, w.HasTime
	case w.Days > MaxDays || w.Days < -MaxDays:
		return 0, false
	case k == Timestamp:
		return w.Days*Day + w.Micros, true
	case !w.HasOffset:
		return Instant(w.Days*Day+w.Micros, zone), true
	}
	return w.Days*Day + w.Micros - w.Offset, true
}

// parseNanoseconds reads a TIMESTAMP_NS.
func parseNanoseconds(s string) (int64, bool) {
	micros, ok := ParseMoment(s, Timestamp, nil)
	nanos, _ := Wide(micros).Mul(Wide(1000))
	_, fraction, _ := strings.Cut(s, ".")
	c := cursor{s: fraction}
	c.number(0, 6, Second)
	for unit := int64(100); c.atDigit(); unit /= 10 {
		nanos, _ = nanos.Add(Wide(c.number(1, 1, 9) * unit))
	}
	return nanos.Int64(), ok && nanos.IsInt64()
}

// ParseMoment reads a DATE, a TIME, a TIMESTAMP or a TIMESTAMPTZ.
func ParseMoment(s string, k Kind, zone *time.Location) (int64, bool) {
	if k == Time {
		c := cursor{s: strings.TrimSpace(s)}
		micros := c.time(24)
		c.offset(0)
		if !c.bad {
			return micros, micros <= Day
		}
	}
	w, ok := ParseWritten(s)
	if !ok {
		return 0, strings.EqualFold(s, "epoch")
	}
	return w.As(k, zone)
}

// units has the names of the lengths of time, between commas.
var units = [...]struct {
	names string
	span  Span
}{
	{",microsecond,microseconds,us,usec,usecs,usecond,useconds,", Span{Micros: 1}},
	{",millisecond,milliseconds,ms,msec,msecs,msecond,mseconds,", Span{Micros: 1000}},
	{",second,seconds,s,sec,secs,", Span{Micros: Second}},
	{",minute,minutes,m,min,mins,", Span{Micros: Minute}},
	{",hour,hours,h,hr,hrs,", Span{Micros: Hour}},
	{",day,days,d,dayofmonth,", Span{Days: 1}},
	{",week,weeks,w,weekofyear,", Span{Days: 7}},
	{",month,months,mon,mons,", Span{Months: 1}},
	{",quarter,quarters,", Span{Months: 3}},
	{",year,years,y,yr,yrs,", Span{Months: 12}},
	{",decade,decades,dec,decs,", Span{Months: 120}},
	{",century,centuries,cent,", Span{Months: 1200}},
	{",millennium,millennia,millenniums,mil,mils,", Span{Months: 12000}},
}

// Unit returns the usual name and the length of a unit of time such as "hrs".
func Unit(name string) (usual string, length Span, ok bool) {
	for _, u := range units {
		for spelling := range strings.SplitSeq(u.names[1:len(u.names)-1], ",") {
			if strings.EqualFold(spelling, name) {
				usual, _, _ = strings.Cut(u.names[1:], ",")
				return usual, u.span, true
			}
		}
	}
	return "", Span{}, false
}

// Plus returns s + n*t, and false if that overflows.
func (s Span) Plus(n int64, t Span) (Span, bool) {
	part := func(a, b int64) Int128 {
		product, _ := Wide(n).Mul(Wide(b))
		sum, _ := product.Add(Wide(a))
		return sum
	}
	months, days, micros := part(int64(s.Months), int64(t.Months)), part(int64(s.Days), int64(t.Days)), part(s.Micros, t.Micros)
	ok := Integer.Type().Holds(months) && Integer.Type().Holds(days) && micros.IsInt64()
	return Span{int32(months.Lo), int32(days.Lo), micros.Int64()}, ok
}

// Scaled returns s times f. Fractions of months become days, and of days time.
func (s Span) Scaled(f float64) (Span, bool) {
	months, rest := math.Modf(float64(s.Months) * f)
	days, rest := math.Modf(float64(s.Days)*f + math.Round(rest*30e6)/1e6)
	micros := math.RoundToEven(float64(s.Micros)*f + rest*Day)
	return Span{int32(months), int32(days), int64(micros)}, math.Abs(months) < 0x1p31 && math.Abs(days) < 0x1p31 && math.Abs(micros) < 0x1p63
}

// ParseSpan reads an INTERVAL such as "1 year 2.5 days 03:00:00" or "2h ago".
func ParseSpan(s string) (total Span, ok bool) {
	s, ago := strings.CutSuffix(strings.TrimPrefix(strings.TrimSpace(s), "@"), " ago")
	for s != "" {
		var term Span
		term, s, ok = spanTerm(strings.TrimLeft(s, spaces))
		if !ok {
			return total, false
		}
		total, ok = total.Plus(1, term)
		if !ok {
			return total, false
		}
	}
	if ago && ok {
		return Span{}.Plus(-1, total)
	}
	return total, ok
}

func spanTerm(s string) (term Span, rest string, ok bool) {
	c := cursor{s: s}
	sign := int64(1)
	if c.take('-') {
		sign = -1
	}
	start := c
	whole := c.number(1, 18, math.MaxInt64)
	if c.take(':') {
		micros := start.time(math.MaxInt64/Hour - 1)
		return Span{Micros: sign * micros}, start.s, !start.bad
	}
	fraction := 0.0
	if c.take('.') {
		before := len(c.s)
		digits := c.number(0, 18, math.MaxInt64)
		fraction = float64(digits) / math.Pow10(before-len(c.s))
	}
	name := strings.TrimLeft(c.s, spaces)
	rest = strings.TrimLeftFunc(name, func(r rune) bool { return r < 0x80 && isLetter(byte(r)) })
	_, unit, ok := Unit(name[:len(name)-len(rest)])
	if name == "" {
		unit, ok = Span{Micros: Second}, true
	}
	term, _ = unit.Scaled(float64(sign) * fraction)
	if unit.Months >= 12 {
		term = Span{Months: term.Months}
	} else if unit.Months > 0 {
		term.Micros = 0
	}
	term, fits := term.Plus(sign*whole, unit)
	return term, rest, ok && fits && !c.bad
}
