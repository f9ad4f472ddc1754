package expr

import (
	"strings"

	"github.com/mrbatch/mrbatch/internal/query/types"
)

func intervalFunctions() []function {
	combine := func(sign int64) impl {
		return spanResult(func(c *call) (types.Span, bool) { return c.span(0).Plus(sign, c.span(1)) })
	}
	list := []function{
		{"+ date_add", "time MOMENT, interval INTERVAL -> MOMENT", "Later. Months and days follow the calendar, and a DATE becomes a TIMESTAMP.", "DATE '2024-01-31' + INTERVAL '1 month'", shift(1)},
		{"+", "interval INTERVAL, time MOMENT -> MOMENT", "The same.", "INTERVAL '1 hour' + TIMESTAMP '2024-03-01 18:30'", swapped()},
		{"-", "a MOMENT, b MOMENT -> INTERVAL", "The days and time from b to a.", "TIMESTAMP '2024-03-01 18:30' - TIMESTAMP '2024-01-01 12:00'", spanResult(difference).bound(bindBetween)},
		{"-", "time MOMENT, interval INTERVAL -> MOMENT", "Earlier.", "DATE '1998-12-01' - INTERVAL '90 days'", shift(-1)},
		{"+", "time TIME, interval INTERVAL -> TIME", "Later, around the clock.", "TIME '23:30' + INTERVAL '1 hour'", shiftTime(1)},
		{"-", "time TIME, interval INTERVAL -> TIME", "Earlier, around the clock.", "TIME '00:30' - INTERVAL '1 hour'", shiftTime(-1)},
		{"age", "a MOMENT, b MOMENT -> INTERVAL", "The years, months, days and time from b to a.", "age(DATE '2024-03-01', DATE '2000-01-15')", spanResult(age).bound(bindBetween)},
		{"+", "a INTERVAL, b INTERVAL -> INTERVAL", "The sum.", "INTERVAL '1 day' + INTERVAL '2 hours'", combine(1)},
		{"-", "a INTERVAL, b INTERVAL -> INTERVAL", "The difference.", "INTERVAL '1 day' - INTERVAL '2 hours'", combine(-1)},
		{"-", "interval INTERVAL -> INTERVAL", "The negative.", "-INTERVAL '2 days'", spanResult(func(c *call) (types.Span, bool) { return types.Span{}.Plus(-1, c.span(0)) })},
		{"*", "interval INTERVAL, factor BIGINT -> INTERVAL", "A multiple.", "INTERVAL '20 minutes' * 4", spanResult(func(c *call) (types.Span, bool) { return types.Span{}.Plus(c.int(1), c.span(0)) })},
		{"*", "interval INTERVAL, factor DOUBLE -> INTERVAL", "The same, with months of 30 days.", "INTERVAL '1 day' * 1.5", spanResult(func(c *call) (types.Span, bool) { return c.span(0).Scaled(c.float(1)) })},
		{"*", "factor NUMBER, interval INTERVAL -> INTERVAL", "The same.", "3 * INTERVAL '1 month'", swapped()},
		{"/", "interval INTERVAL, divisor DOUBLE -> INTERVAL", "A fraction.", "INTERVAL '1 day' / 4", spanResult(func(c *call) (types.Span, bool) {
			if c.float(1) == 0 {
				fail(errDivisionByZero)
			}
			return c.span(0).Scaled(1 / c.float(1))
		})},
	}
	for name := range strings.FieldsSeq("millennia centuries decades years quarters months weeks days hours minutes seconds milliseconds microseconds") {
		_, unit, _ := types.Unit(name)
		f := function{"to_" + name, "count BIGINT -> INTERVAL", "So many " + name + ".", "to_" + name + "(3)", spanResult(func(c *call) (types.Span, bool) {
			return types.Span{}.Plus(c.int(0), unit)
		})}
		if name == "seconds" || name == "milliseconds" {
			f.signature, f.impl = "count DOUBLE -> INTERVAL", spanResult(func(c *call) (types.Span, bool) { return unit.Scaled(c.float(0)) })
		}
		list = append(list, f)
	}
	return list
}

func bindBetween(e *Expr) (*Expr, error) {
	e, err := e.allAs(max(e.Args[0].Type.Kind, e.Args[1].Type.Kind, types.Timestamp).Type())
	e.Type = types.Interval.Type()
	return e, err
}

func shift(sign int64) impl {
	return intResult(func(c *call) int64 {
		span, at := c.span(1), c.int(0)
		if span.Months != 0 || span.Days != 0 {
			days, micros := c.wall(0)
			at = c.moment(addMonths(days, sign*int64(span.Months))+sign*int64(span.Days), micros)
		}
		at = c.elapsed(-sign*span.Micros, at)
		c.check(at/types.Day <= types.MaxDays && at/types.Day >= -types.MaxDays)
		return at
	}).bound(bindTimestamp(0))
}

func shiftTime(sign int64) impl {
	return intResult(func(c *call) int64 { return types.FloorMod(c.int(0)+sign*(c.span(1).Micros%types.Day), types.Day) }).with(total)
}

// difference counts the days of a TIMESTAMPTZ by the zone's calendar, so that
// adding it to the earlier time gives the later.
func difference(c *call) (types.Span, bool) {
	earlier, later, sign := c.ordered(1, 0)
	startDay, startTime := c.wall(earlier)
	endDay, endTime := c.wall(later)
	days, reached := max(endDay-startDay-int64(btoi(endTime < startTime)), 0), c.int(earlier)
	if days > 0 {
		reached, _ = types.Written{Days: startDay + days, Micros: startTime}.As(c.args[0].Type.Kind, c.zone())
	}
	return types.Span{Days: int32(sign * days), Micros: sign * (c.int(later) - reached)}, true
}

func age(c *call) (types.Span, bool) {
	earlier, later, sign := c.ordered(1, 0)
	startDay, startTime := c.wall(earlier)
	endDay, endTime := c.wall(later)
	year, month, day := types.Civil(startDay)
	_, _, lastDay := types.Civil(endDay)
	months, days := monthOf(endDay)-monthOf(startDay), lastDay-day-btoi(endTime < startTime)
	if days < 0 {
		months, days = months-1, days+types.DaysIn(year, month)
	}
	return types.Span{}.Plus(sign, types.Span{Months: int32(months), Days: int32(days), Micros: types.FloorMod(endTime-startTime, types.Day)})
}
