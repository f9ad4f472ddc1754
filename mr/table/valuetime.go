package table

import (
	"bytes"
	"time"

	"github.com/mrbatch/mrbatch/internal/format/clock"
)

const secondsPerDay = 86400

// Time returns column i, if it is a time that can be read in only one way, or
// that --time-format describes. The result is in the table's zone, and is cut down
// as the column's type says.
func (r *Row) Time(i int) (time.Time, bool) {
	at, ok := r.instant(i)
	return r.clock.Time(at), ok
}

func (r *Row) timeText(i int) []byte {
	if as := r.values[i].as; as.IsTime() {
		if at, ok := r.instant(i); ok {
			return r.printTime(as, at)
		}
	}
	return r.texts[i]
}

func (r *Row) printTime(as Type, at clock.Instant) []byte {
	start := len(r.scratch)
	r.scratch = as.AppendTime(r.scratch, r.clock.Time(at), r.source.table.Zone)
	return r.scratch[start:]
}

func (r *Row) instant(i int) (at clock.Instant, ok bool) {
	v := &r.values[i]
	switch {
	case r.parsedTime != nil && r.source.Positions[i] == r.parsedPosition:
		at, ok = *r.parsedTime, true
	case v.formats != nil:
		at, ok = r.parseByFormat(r.texts[i], v.formats)
	default:
		at, ok = r.clock.ParseOrdered(r.texts[i], v.orders)
		if v.as >= Day && ok && at.NearEpoch() && clock.IsYearOrMonth(r.texts[i]) {
			at, ok = readPeriod(r.clock, r.texts[i], v.as)
		}
	}
	if !ok {
		return at, false
	}
	if !v.timesSettled {
		r.settleTimes(i)
	}
	if v.as > Time || v.length != 0 {
		if at.Seconds < v.cutFrom || at.Seconds >= v.cutTo {
			v.lastCut = v.cut(r.clock, at.Seconds)
			if v.length%60 == 0 {
				v.cutFrom, v.cutTo = r.clock.MinuteSpan(at.Seconds)
			}
		}
		at = clock.Instant{Seconds: v.lastCut}
	}
	return at, true
}

func (r *Row) settleTimes(i int) {
	v := &r.values[i]
	v.timesSettled = true
	if v.timeDoubt != "" {
		r.warn(v.timeDoubt)
	}
	r.noteRead(i)
}

// parseByFormat still reads ISO 8601, as the formats may be meant for another
// column or file.
func (r *Row) parseByFormat(text []byte, formats []*clock.Format) (clock.Instant, bool) {
	for _, format := range formats {
		if at, ok := r.clock.ParseFormat(text, format); ok {
			return at, true
		}
	}
	return r.clock.ParseWritten(bytes.TrimSpace(text))
}

// readPeriod reads 2024 as a year and 202403 as a month, under a cut that is no
// finer than that.
func readPeriod(c *clock.Clock, text []byte, as Type) (clock.Instant, bool) {
	text = bytes.TrimSpace(text)
	date := [...]byte{'0', '0', '0', '0', '-', '0', '1', '-', '0', '1'}
	copy(date[:4], text)
	copy(date[5:7], text[4:])
	at, ok := c.ParseWritten(date[:])
	return at, ok && (as == Year || as >= Month && len(text) > 4)
}

func (v *valueReader) cut(c *clock.Clock, seconds int64) int64 {
	if v.length != 0 {
		return c.Interval(seconds, v.length)
	}
	switch v.as {
	case Minute:
		return c.Minute(seconds)
	case Hour:
		return c.Hour(seconds)
	case Day:
		return c.Day(seconds)
	case Week:
		return c.Interval(seconds, 7*secondsPerDay)
	case Month:
		return c.Months(seconds, 1)
	case Quarter:
		return c.Months(seconds, 3)
	case Year:
		return c.Months(seconds, 12)
	}
	return seconds
}

// isDate reports whether column i, if it is a time, is more than a count of seconds.
func (r *Row) isDate(i int) bool {
	_, isCount := clock.UnitOf(r.texts[i])
	return !isCount || r.values[i].formats != nil
}
