package clock

import (
	"testing"
	"time"
)

func TestCutsAgreeWithinAMinuteSpan(t *testing.T) {
	// Each instant is at a change of offset. Monrovia's was not by whole minutes.
	for name, change := range map[string]int64{"Africa/Monrovia": 63593070, "America/St_Johns": 1289097060, "Australia/Lord_Howe": 1712415600} {
		zone, err := time.LoadLocation(name)
		if err != nil {
			t.Fatal(err)
		}
		c := New(zone)
		cuts := func(at int64) [6]int64 {
			return [...]int64{c.Minute(at), c.Hour(at), c.Day(at), c.Interval(at, 300), c.Interval(at, 420), c.Months(at, 1)}
		}
		for at := change - 4000; at < change+4000; at++ {
			from, to := c.MinuteSpan(at)
			if at < from || at >= to || cuts(at) != cuts(from) {
				t.Fatalf("%s: %d has the span from %d to %d, and cuts %v, not %v", name, at, from, to, cuts(at), cuts(from))
			}
		}
	}
}
