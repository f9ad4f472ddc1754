package expr

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/mrbatch/mrbatch/internal/query/types"
)

// A moment is a DATE, a TIMESTAMP or a TIMESTAMPTZ, and for its parts also a TIME.

// wall returns the day and the time of day that a clock shows at argument k.
func (c *call) wall(k int) (days, micros int64) {
	n := c.int(k)
	switch c.args[k].Type.Kind {
	case types.Date:
		return n, 0
	case types.Time:
		return 0, n
	case types.TimestampTZ:
		n += types.Offset(n, c.zone())
	}
	return types.FloorDiv(n, types.Day), types.FloorMod(n, types.Day)
}

// datePart is a number that date_part takes from a moment or an interval.
type datePart struct {
	names string
	doc   string
	ofDay func(days int64) int64
	// Parts of the time of day have a unit and a period, in microseconds.
	unit, period int64
}

func dateParts() []datePart {
	date := func(days int64) time.Time { return time.Unix(days*86400, 0).UTC() }
	year := func(days int64) int64 {
		y, _, _ := types.Civil(days)
		return int64(y)
	}
	ordinal := func(years int64) func(int64) int64 {
		return func(days int64) int64 {
			y := year(days)
			if y > 0 {
				return (y-1)/years + 1
			}
			return y/years - 1
		}
	}
	isoWeek := func(yearFactor, weekFactor int) func(int64) int64 {
		return func(days int64) int64 {
			y, w := date(days).ISOWeek()
			return int64(y*yearFactor + w*weekFactor)
		}
	}
	return []datePart{
		{names: "year", doc: "The year.", ofDay: year},
		{names: "quarter", doc: "The quarter, from 1 to 4.", ofDay: func(d int64) int64 { return int64(date(d).Month()+2) / 3 }},
		{names: "month", doc: "The month, from 1 to 12.", ofDay: func(d int64) int64 { return int64(date(d).Month()) }},
		{names: "day dayofmonth", doc: "The day of the month.", ofDay: func(d int64) int64 { return int64(date(d).Day()) }},
		{names: "dayofweek weekday dow", doc: "The day of the week, from Sunday as 0.", ofDay: func(d int64) int64 { return types.FloorMod(d+4, 7) }},
		{names: "isodow", doc: "The day of the week, from Monday as 1.", ofDay: func(d int64) int64 { return types.FloorMod(d+3, 7) + 1 }},
		{names: "dayofyear doy", doc: "The day of the year, from 1.", ofDay: func(d int64) int64 { return int64(date(d).YearDay()) }},
		{names: "week weekofyear", doc: "The ISO week.", ofDay: isoWeek(0, 1)},
		{names: "isoyear", doc: "The year of the ISO week.", ofDay: isoWeek(1, 0)},
		{names: "yearweek", doc: "The ISO year and week as one number.", ofDay: isoWeek(100, 1)},
		{names: "decade", doc: "The year without its last digit.", ofDay: func(d int64) int64 { return year(d) / 10 }},
		{names: "century", doc: "The century.", ofDay: ordinal(100)},
		{names: "millennium", doc: "The millennium.", ofDay: ordinal(1000)},
		{names: "hour", doc: "The hour.", unit: types.Hour, period: math.MaxInt64},
		{names: "minute", doc: "The minute.", unit: types.Minute, period: types.Hour},
		{names: "second", doc: "The whole seconds.", unit: types.Second, period: types.Minute},
		{names: "millisecond", doc: "The milliseconds since the start of the minute.", unit: 1000, period: types.Minute},
		{names: "microsecond", doc: "The microseconds since the start of the minute.", unit: 1, period: types.Minute},
	}
}

func findPart(name string) (datePart, error) {
	usual, _, _ := types.Unit(name)
	for _, p := range dateParts() {
		if slices.Contains(strings.Fields(p.names), cmp.Or(usual, strings.ToLower(name))) {
			return p, nil
		}
	}
	return datePart{}, fmt.Errorf("a date has no part %q", name)
}

// of returns the part of argument k.
func (p *datePart) of(c *call, k int) int64 {
	kind := c.args[k].Type.Kind
	if kind == types.Interval {
		return p.ofSpan(c, c.span(k))
	}
	days, micros := c.wall(k)
	if p.ofDay == nil {
		return micros % p.period / p.unit
	}
	if kind == types.Time {
		c.fail("a TIME has no such part")
	}
	return p.ofDay(days)
}

func (p *datePart) ofSpan(c *call, s types.Span) int64 {
	name, _, _ := strings.Cut(p.names, " ")
	switch name {
	case "day":
		return int64(s.Days)
	case "month":
		return int64(s.Months % 12)
	case "quarter":
		return int64(s.Months%12/3 + 1)
	case "year":
		return int64(s.Months / 12)
	case "decade", "century", "millennium":
		_, unit, _ := types.Unit(name)
		return int64(s.Months / unit.Months)
	}
	if p.ofDay != nil {
		c.fail("an INTERVAL has no %s", name)
	}
	return s.Micros % p.period / p.unit
}

// bindTemporal checks that the last argument is a moment, a TIME or an INTERVAL.
func bindTemporal(e *Expr) (*Expr, error) {
	last := &e.Args[len(e.Args)-1]
	var err error
	switch kind := (*last).Type.Kind; {
	case kind == types.Null || kind == types.TimestampNS || (*last).isTextLiteral():
		*last, err = Cast(*last, types.Timestamp.Type())
	case kind < types.Date || kind > types.Interval:
		err = fmt.Errorf("%s takes a date, a time or an interval, not %s; CAST or strptime makes one of text, and to_timestamp of a number", e.Name, (*last).Type)
	}
	return e, err
}

// bindDatePart turns a call with a constant part into one of that part's own function.
func bindDatePart(e *Expr) (*Expr, error) {
	if !e.Args[0].isConst() || e.Args[0].Value.Null {
		return bindTemporal(e)
	}
	name := e.Args[0].Value.Str
	if strings.EqualFold(name, "epoch") {
		return Call(name, e.Args[1])
	}
	p, err := findPart(name)
	if err != nil {
		return nil, err
	}
	return Call(strings.Fields(p.names)[0], e.Args[1])
}

func datePartFunctions() []function {
	const sample = "(TIMESTAMP '2024-03-01 18:30:05.25')"
	list := []function{
		{"date_part datepart", "part VARCHAR, time ANY -> BIGINT", "A part of a moment, a TIME or an INTERVAL, as `extract(part FROM time)` gives: `epoch` or one of those below.", "date_part('month', DATE '2024-03-01')", intResult(func(c *call) int64 {
			return remember(c, c.str(0), func(name string) *datePart {
				p, err := findPart(name)
				if err != nil {
					fail(err)
				}
				return &p
			}).of(c, 1)
		}).bound(bindDatePart)},
	}
	for _, p := range dateParts() {
		name, _, _ := strings.Cut(p.names, " ")
		list = append(list, function{p.names, "time ANY -> BIGINT", p.doc, name + sample, intResult(func(c *call) int64 { return p.of(c, 0) }).bound(bindTemporal).with(total)})
	}
	return append(list, []function{
		{"epoch", "time ANY -> DOUBLE", "The seconds since 1970, or in an INTERVAL.", "epoch" + sample, floatResult(func(c *call) float64 {
			n := c.sinceEpoch()
			if c.args[0].Type.Kind == types.Interval { // whole years have 365.25 days here
				extra, _ := types.Wide(int64(c.span(0).Months / 12)).Mul(types.Wide(5*types.Day + 6*types.Hour))
				n, _ = n.Add(extra)
			}
			return types.DecimalFloat(n, 6)
		}).bound(bindTemporal).with(total)},
		{"epoch_ms", "time ANY -> BIGINT", "The milliseconds since 1970.", "epoch_ms" + sample, epochIn(3)},
		{"epoch_us", "time ANY -> BIGINT", "The microseconds since 1970.", "epoch_us" + sample, epochIn(6)},
		{"epoch_ns", "time ANY -> BIGINT", "The nanoseconds since 1970.", "epoch_ns" + sample, epochIn(9)},
		{"dayname", "time MOMENT -> VARCHAR", "The day of the week in English.", "dayname(DATE '2024-03-01')", partResult(func(c *call) string { return c.time(0).Weekday().String() }).with(total)},
		{"monthname", "time MOMENT -> VARCHAR", "The month in English.", "monthname(DATE '2024-03-01')", partResult(func(c *call) string { return c.time(0).Month().String() }).with(total)},
	}...)
}

// sinceEpoch returns the first argument in microseconds.
func (c *call) sinceEpoch() types.Int128 {
	switch c.args[0].Type.Kind {
	case types.Interval:
		return c.span(0).Length()
	case types.Date:
		return types.Span{Days: int32(c.int(0))}.Length()
	}
	return c.wide(0)
}

func epochIn(digits int) impl {
	return exactResult(func(c *call) (types.Int128, bool) { return types.Rescale(c.sinceEpoch(), 6, digits) }).bound(bindTemporal)
}

// time returns a moment in the zone that it is read in.
func (c *call) time(k int) time.Time {
	switch c.args[k].Type.Kind {
	case types.Date:
		return time.Unix(c.int(k)*86400, 0).UTC()
	case types.TimestampTZ:
		return time.UnixMicro(c.int(k)).In(c.zone())
	}
	return time.UnixMicro(c.int(k)).UTC()
}
