package types

import "time"

// FloorDiv returns a/b rounded down, for a positive b.
func FloorDiv(a, b int64) int64 { return a/b + (a%b)>>63 }

// FloorMod returns what [FloorDiv] leaves.
func FloorMod(a, b int64) int64 { return a - FloorDiv(a, b)*b }

// Civil returns the year, month and day of a DATE.
func Civil(days int64) (year, month, day int) {
	// Years that start in March have their leap day last. Counting in quarters of
	// a day from a far multiple of 400 years makes each step one unsigned division.
	const cycles = 1 << 20
	quarters := 4*uint64(days+719468+cycles*146097) + 3
	century, inCentury := quarters/146097, quarters%146097|3
	dayOfYear := int(inCentury % 1461 / 4)
	year, month = int(100*century+inCentury/1461)-400*cycles, (5*dayOfYear+2)/153
	day = dayOfYear - (153*month+2)/5 + 1
	if month >= 10 {
		return year + 1, month - 9, day
	}
	return year, month + 3, day
}

// Days returns the DATE of a year, month and day, which may be out of range.
func Days(year, month, day int) int64 {
	return time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC).Unix() / 86400
}

// DaysIn returns the length of a month.
func DaysIn(year, month int) int {
	if month != 2 {
		return 30 + (month+month/8)&1
	}
	if year%4 == 0 && (year%100 != 0 || year%400 == 0) {
		return 29
	}
	return 28
}

// Offset returns how many microseconds the zone's clock is ahead of UTC at an
// instant. A nil zone is UTC, here and throughout.
func Offset(instant int64, zone *time.Location) int64 {
	if zone == nil || zone == time.UTC {
		return 0
	}
	_, seconds := time.UnixMicro(instant).In(zone).Zone()
	return int64(seconds) * Second
}

// Instant returns when the zone's clock shows a TIMESTAMP. Of a time that comes
// twice it is the later, and a time that is skipped is read by the old offset.
func Instant(wall int64, zone *time.Location) int64 {
	after := Offset(wall+Day, zone)
	if Offset(wall-after, zone) == after {
		return wall - after
	}
	return wall - Offset(wall-Day, zone)
}
