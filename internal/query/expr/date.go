package expr

import (
	"fmt"
	"math"
	"time"

	"github.com/mrbatch/mrbatch/internal/query/types"
)

func dateFunctions() []function {
	now := func(k types.Kind) impl {
		return valueResult(func(c *call) types.Value {
			v, _ := types.Convert(types.IntValue(types.TimestampTZ.Type(), c.ev.env.Now.UnixMicro()), k.Type(), c.zone())
			return v
		}).with(total)
	}
	return append([]function{
		{"now current_timestamp get_current_timestamp transaction_timestamp", "-> TIMESTAMPTZ", "When the query began.", "typeof(now())", now(types.TimestampTZ)},
		{"today current_date", "-> DATE", "The day on which it began.", "typeof(today())", now(types.Date)},
		{"localtimestamp current_localtimestamp", "-> TIMESTAMP", "What the clock showed then.", "typeof(current_localtimestamp())", now(types.Timestamp)},
		{"+ date_add", "date DATE, days BIGINT -> DATE", "Some days later.", "DATE '2024-02-28' + 2", addDays(1)},
		{"+", "days BIGINT, date DATE -> DATE", "The same.", "2 + DATE '2024-02-28'", swapped()},
		{"-", "date DATE, days BIGINT -> DATE", "Some days earlier.", "DATE '2024-03-01' - 1", addDays(-1)},
		{"-", "a DATE, b DATE -> BIGINT", "The days from b to a.", "DATE '2024-03-01' - DATE '2024-01-01'", intResult(func(c *call) int64 { return c.int(0) - c.int(1) }).with(total)},
		{"+", "date DATE, time TIME -> TIMESTAMP", "A time on a day.", "DATE '2024-03-01' + TIME '18:30'", intResult(func(c *call) int64 { return c.moment(c.int(0), c.int(1)) })},
		{"date_trunc datetrunc", "unit VARCHAR, time MOMENT -> MOMENT", "The start of the year, quarter, month, week, day, hour, minute or second. An hour that comes twice is two hours.", "date_trunc('month', TIMESTAMP '2024-03-15 18:30')", intResult(truncate).bound(bindUnit(bindTimestamp(1)))},
		{"time_bucket", "width INTERVAL, time MOMENT, origin MOMENT? -> MOMENT", "The start of the bucket. Buckets count from the origin, or from Monday 2000-01-03 (months from 2000-01-01), for a TIMESTAMPTZ in UTC.", "time_bucket(INTERVAL '15 minutes', TIMESTAMP '2024-03-01 18:40')", intResult(timeBucket).bound(bindMoments(1))},
		{"time_bucket", "width INTERVAL, time MOMENT, offset INTERVAL -> MOMENT", "The same with the buckets moved by an offset.", "time_bucket(INTERVAL '1 day', TIMESTAMP '2024-03-01 05:00', INTERVAL '6 hours')", macro(offsetBucket)},
		{"date_diff datediff", "unit VARCHAR, start MOMENT, end MOMENT -> BIGINT", "How many boundaries of the unit lie between.", "date_diff('month', DATE '2024-01-31', DATE '2024-02-01')", intResult(boundaries).bound(bindUnit(bindCount))},
		{"date_sub datesub", "unit VARCHAR, start MOMENT, end MOMENT -> BIGINT", "How many whole units lie between.", "date_sub('month', DATE '2024-01-31', DATE '2024-02-01')", intResult(wholeUnits).bound(bindUnit(bindCount))},
		{"last_day", "time MOMENT -> DATE", "The last day of the month.", "last_day(DATE '2024-02-10')", intResult(func(c *call) int64 {
			days, _ := c.wall(0)
			return monthStart(monthOf(days)+1) - 1
		}).with(total)},
		{"make_date", "year BIGINT, month BIGINT, day BIGINT -> DATE", "A date from its parts.", "make_date(2024, 3, 1)", intResult(makeDate)},
		{"make_time", "hour BIGINT, minute BIGINT, second DOUBLE -> TIME", "A time from its parts.", "make_time(18, 30, 5.25)", intResult(func(c *call) int64 { return makeTime(c, 0) })},
		{"make_timestamp", "year BIGINT, month BIGINT, day BIGINT, hour BIGINT, minute BIGINT, second DOUBLE -> TIMESTAMP", "A timestamp from its parts.", "make_timestamp(2024, 3, 1, 18, 30, 0)", intResult(func(c *call) int64 { return c.moment(makeDate(c), makeTime(c, 3)) })},
		{"make_timestamp", "microseconds BIGINT -> TIMESTAMP", "The time so long after 1970.", "make_timestamp(1709317800000000)", fromEpoch(1)},
		{"epoch_ms make_timestamp_ms", "milliseconds WHOLE -> TIMESTAMP", "The time so long after 1970.", "epoch_ms(1709317800000)", fromEpoch(1000)},
		{"to_timestamp", "seconds DOUBLE -> TIMESTAMPTZ", "The instant so long after 1970.", "to_timestamp(1709317800)", intResult(func(c *call) int64 {
			c.check(math.Abs(c.float(0)) < types.MaxDays*86400)
			return int64(math.RoundToEven(c.float(0) * types.Second))
		})},
		{"timezone", "zone VARCHAR, time TIMESTAMP -> TIMESTAMPTZ", "`time AT TIME ZONE zone`: the instant when clocks there show the time.", "timezone('Asia/Tokyo', TIMESTAMP '2024-03-01 09:00')", intResult(func(c *call) int64 { return types.Instant(c.int(1), c.namedZone()) })},
		{"timezone", "zone VARCHAR, time TIMESTAMPTZ -> TIMESTAMP", "What clocks there show at the instant.", "timezone('Asia/Tokyo', TIMESTAMPTZ '2024-03-01 00:00:00Z')", intResult(func(c *call) int64 { return c.int(1) + types.Offset(c.int(1), c.namedZone()) })},
		{"date", "time ANY -> DATE", "The same as `time::DATE`.", "date('2024-03-01 18:30:00')", macro(func(args []*Expr) (*Expr, error) { return Cast(args[0], types.Date.Type()) })},
	}, datePartFunctions()...)
}

// swapped is a function that is written with its two arguments the other way round.
func swapped() impl {
	return impl{bind: func(e *Expr) (*Expr, error) { return Call(e.Name, e.Args[1], e.Args[0]) }}
}

// bindTimestamp gives a call the type of argument k, after making a DATE there a TIMESTAMP.
func bindTimestamp(k int) func(*Expr) (*Expr, error) {
	return func(e *Expr) (*Expr, error) {
		var err error
		e.Type = max(e.Args[k].Type.Kind, types.Timestamp).Type()
		e.Args[k], err = Cast(e.Args[k], e.Type)
		return e, err
	}
}

// bindMoments gives a call and its arguments from k on their common type.
func bindMoments(k int) func(*Expr) (*Expr, error) {
	return func(e *Expr) (*Expr, error) {
		moments, err := Unify(e.Args[k:]...)
		copy(e.Args[k:], moments)
		e.Type = e.Args[k].Type
		return e, err
	}
}

func bindCount(e *Expr) (*Expr, error) {
	e, err := bindMoments(1)(e)
	e.Type = types.BigInt.Type()
	return e, err
}

func findUnit(name string) (types.Span, error) {
	_, unit, ok := types.Unit(name)
	if !ok {
		return unit, fmt.Errorf("%q is not a unit of time, such as 'year', 'month', 'week', 'day' or 'hour'", name)
	}
	return unit, nil
}

// bindUnit refuses an unknown constant unit before any work.
func bindUnit(next func(*Expr) (*Expr, error)) func(*Expr) (*Expr, error) {
	return func(e *Expr) (*Expr, error) {
		if unit := e.Args[0]; unit.isConst() && !unit.Value.Null {
			if _, err := findUnit(unit.Value.Str); err != nil {
				return nil, err
			}
		}
		return next(e)
	}
}

func (c *call) unit() types.Span {
	return remember(c, c.str(0), func(name string) types.Span {
		unit, err := findUnit(name)
		if err != nil {
			fail(err)
		}
		return unit
	})
}

func (c *call) namedZone() *time.Location {
	return remember(c, c.str(0), func(name string) *time.Location {
		zone, err := types.LoadZone(name)
		if err != nil {
			c.fail("%v", err)
		}
		return zone
	})
}

// moment returns a day and a time of day as a value of the call's type.
func (c *call) moment(days, micros int64) int64 {
	n, ok := types.Written{Days: days, Micros: micros}.As(c.out.Type.Kind, c.zone())
	c.check(ok)
	return n
}

// monthOf returns the months from the year 0 to a day.
func monthOf(days int64) int64 {
	year, month, _ := types.Civil(days)
	return int64(year*12 + month - 1)
}

// monthStart returns the first day of such a month.
func monthStart(months int64) int64 { return types.Days(0, int(months)+1, 1) }

func addDays(sign int64) impl {
	return intResult(func(c *call) int64 {
		days := c.int(0) + sign*clamp(c.int(1))
		c.check(days == int64(int32(days)))
		return days
	})
}

func truncate(c *call) int64 {
	unit := c.unit()
	days, micros := c.wall(1)
	switch {
	case unit.Micros > 0:
		return c.int(1) - micros%unit.Micros
	case unit.Months > 0:
		days = monthStart(types.FloorDiv(monthOf(days), int64(unit.Months)) * int64(unit.Months))
	default:
		days -= types.FloorMod(days+3, int64(unit.Days))
	}
	return c.moment(days, 0)
}

// micros returns a moment as microseconds since 1970.
func (c *call) micros(k int) int64 {
	if c.args[k].Type.Kind != types.Date {
		return c.int(k)
	}
	c.check(max(c.int(k), -c.int(k)) <= types.MaxDays)
	return c.int(k) * types.Day
}

func timeBucket(c *call) int64 {
	const monday = 10959 * types.Day // 2000-01-03
	width, at, origin := c.span(0), c.micros(1), int64(monday)
	if c.has(2) {
		origin = c.micros(2)
	}
	length := width.Length()
	switch {
	case length.Sign() <= 0 || !length.IsInt64() || width.Months != 0 && width != types.Span{Months: width.Months}:
		c.fail("the width must be positive, and either months or days and time")
	case width.Months == 0:
		n := length.Int64()
		at -= types.FloorMod(types.FloorMod(at, n)-types.FloorMod(origin, n), n)
	default:
		month := monthOf(types.FloorDiv(at, types.Day))
		month -= types.FloorMod(month-monthOf(types.FloorDiv(origin, types.Day)), int64(width.Months))
		at = monthStart(month) * types.Day
	}
	if c.out.Type.Kind == types.Date {
		return types.FloorDiv(at, types.Day)
	}
	return at
}

func offsetBucket(args []*Expr) (*Expr, error) {
	if args[1].Type.Kind == types.TimestampTZ { // the offset too counts in UTC
		utc := Const(types.TextValue("UTC"))
		e, err := Call("timezone", utc, args[1])
		if err == nil {
			e, err = offsetBucket([]*Expr{args[0], e, args[2]})
		}
		if err != nil {
			return nil, err
		}
		return Call("timezone", utc, e)
	}
	e, err := Call("-", args[1], args[2])
	if err == nil {
		e, err = Call("time_bucket", args[0], e)
	}
	if err == nil {
		e, err = Call("+", e, args[2])
	}
	if err != nil {
		return nil, err
	}
	return Cast(e, args[1].Type)
}

func boundaries(c *call) int64 {
	unit := c.unit()
	startDay, startTime := c.wall(1)
	endDay, endTime := c.wall(2)
	switch {
	case unit.Micros > 0:
		return c.elapsed(c.micros(1)-startTime%unit.Micros, c.micros(2)-endTime%unit.Micros) / unit.Micros
	case unit.Months > 0:
		return types.FloorDiv(monthOf(endDay), int64(unit.Months)) - types.FloorDiv(monthOf(startDay), int64(unit.Months))
	}
	return (endDay - startDay) / int64(unit.Days)
}

func (c *call) elapsed(start, end int64) int64 {
	n, _ := types.Wide(end).Sub(types.Wide(start))
	c.check(n.IsInt64())
	return n.Int64()
}

// ordered returns the arguments j and k, the earlier first, and -1 if that exchanged them.
func (c *call) ordered(j, k int) (earlier, later int, sign int64) {
	if c.int(j) > c.int(k) {
		return k, j, -1
	}
	return j, k, 1
}

func wholeUnits(c *call) int64 {
	unit := c.unit()
	if unit.Micros > 0 {
		return c.elapsed(c.micros(1), c.micros(2)) / unit.Micros
	}
	earlier, later, sign := c.ordered(1, 2)
	startDay, startTime := c.wall(earlier)
	endDay, endTime := c.wall(later)
	endDay -= int64(btoi(endTime < startTime))
	if unit.Days > 0 {
		return sign * max(endDay-startDay, 0) / int64(unit.Days)
	}
	months := monthOf(endDay) - monthOf(startDay)
	months -= int64(btoi(addMonths(startDay, months) > endDay))
	return sign * max(months, 0) / int64(unit.Months)
}

// addMonths keeps the day of the month, or takes the last if the month is too short.
func addMonths(days, months int64) int64 {
	if months == 0 {
		return days
	}
	year, month, day := types.Civil(days)
	months += int64(year*12 + month - 1)
	year, month = int(types.FloorDiv(months, 12)), int(types.FloorMod(months, 12))+1
	return types.Days(year, month, min(day, types.DaysIn(year, month)))
}

func makeDate(c *call) int64 {
	year, month, day := int(c.int(0)), int(c.int(1)), int(c.int(2))
	c.check(year > -5e6 && year < 5e6 && month >= 1 && month <= 12 && day >= 1 && day <= types.DaysIn(year, month))
	return types.Days(year, month, day)
}

func makeTime(c *call, k int) int64 {
	hour, minute, second := c.int(k), c.int(k+1), c.float(k+2)
	micros := hour*types.Hour + minute*types.Minute + int64(math.Round(second*types.Second))
	c.check(uint64(hour) <= 24 && uint64(minute) < 60 && second >= 0 && second <= 60 && micros <= types.Day)
	return micros
}

func fromEpoch(unit int64) impl {
	return intResult(func(c *call) int64 {
		limit := types.MaxDays * types.Day / unit
		c.check(c.wide(0).IsInt64() && c.int(0) >= -limit && c.int(0) <= limit)
		return c.int(0) * unit
	})
}
