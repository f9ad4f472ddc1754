package parquet

import (
	"math/big"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func TestScaled(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n, scale := rapid.Int64().Draw(t, "n"), rapid.IntRange(0, 38).Draw(t, "scale")
		want := new(big.Rat).SetFrac(big.NewInt(n), new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(scale)), nil)).FloatString(scale)
		if got := new(shortText).scaled(n, scale); string(got) != want {
			t.Fatalf("got %s, want %s", got, want)
		}
	})
}

func TestDates(t *testing.T) {
	var known dates
	for _, day := range []int64{0, 4096, 0, -1, 4095, -719163, -719162, 2932896, 2932897} {
		at := time.Unix(day*86400, 0).UTC()
		got := known.text(day)
		if ordinary := at.Year() >= 1 && at.Year() <= 9999; ordinary != (got != nil) || ordinary && string(got[:]) != at.Format(time.DateOnly) {
			t.Errorf("day %d: got %q for %s", day, got, at)
		}
	}
}
