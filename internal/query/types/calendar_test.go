package types

import (
	"math"
	"testing"
	"time"
)

func TestCivilAgreesWithTime(t *testing.T) {
	for _, start := range []int64{math.MinInt32, -800_000, -50_000, math.MaxInt32 - 150_000} {
		for days := start; days <= start+150_000; days++ {
			year, month, day := Civil(days)
			y, m, d := time.Unix(days*86400, 0).UTC().Date()
			if year != y || month != int(m) || day != d || day > DaysIn(year, month) {
				t.Fatalf("day %d is %d-%d-%d, want %d-%d-%d", days, year, month, day, y, m, d)
			}
		}
	}
}
