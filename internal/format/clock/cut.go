package clock

import "time"

// Minute returns the start of the minute that holds an instant.
func (c *Clock) Minute(seconds int64) int64 {
	return c.back(seconds, modulo(seconds+c.offsetAt(seconds), 60))
}

// MinuteSpan returns the instants around one that have its minute and its offset.
// Any cut by whole minutes gives the same for them all.
func (c *Clock) MinuteSpan(seconds int64) (from, to int64) {
	start := seconds - modulo(seconds+c.offsetAt(seconds), 60)
	return max(start, c.from), min(start+60, c.to)
}

// Hour returns the start of the hour that holds an instant. An hour that the
// zone's clocks show twice is two hours.
func (c *Clock) Hour(seconds int64) int64 {
	return c.back(seconds, modulo(seconds+c.offsetAt(seconds), 3600))
}

// back goes back from the instant last looked up, but not past a change of
// offset.
func (c *Clock) back(seconds, by int64) int64 {
	if from, offset := c.from, c.offset; seconds-by < from && c.offsetAt(seconds-by) != offset {
		return from
	}
	return seconds - by
}

// Day returns the start of the day that holds an instant.
func (c *Clock) Day(seconds int64) int64 {
	wall := seconds + c.offsetAt(seconds)
	if day := wall - modulo(wall, secondsPerDay); day != c.day {
		c.day, c.dayStart = day, c.fromWall(day)
	}
	return c.dayStart
}

// firstMonday is 2000-01-03, from which lengths are counted, as they are by the
// time_bucket of SQL databases.
const firstMonday = 946857600

// Interval returns the start of the interval that holds an instant, when the
// zone's clock is divided into intervals of so many seconds. Those of seven days
// start on Mondays.
func (c *Clock) Interval(seconds, length int64) int64 {
	wall := seconds + c.offsetAt(seconds)
	past := modulo(wall-firstMonday, length)
	if 3600%length == 0 {
		return c.back(seconds, past)
	}
	return c.firstShowing(wall - past)
}

// Months returns the start of the month, quarter or year that holds an instant,
// for a count of 1, 3 or 12.
func (c *Clock) Months(seconds int64, count int) int64 {
	year, month, _ := time.Unix(seconds+c.offsetAt(seconds), 0).UTC().Date()
	return c.firstShowing(daysFromCivil(year, int(month)-(int(month)-1)%count, 1) * secondsPerDay)
}

// firstShowing returns the first instant at which the zone's clocks show wall or
// a later time.
func (c *Clock) firstShowing(wall int64) int64 {
	seconds := c.fromWall(wall)
	if seconds+c.offsetAt(seconds) != wall {
		return c.from
	}
	return seconds
}
