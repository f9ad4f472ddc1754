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

func TestTimestamp(t *testing.T) {
	var known dates
	rapid.Check(t, func(t *rapid.T) {
		n := rapid.Int64Range(-6e16, 25e16).Draw(t, "n") / 1000 * rapid.SampledFrom([]int64{1000, 999}).Draw(t, "round")
		for want, got := range map[string][]byte{
			time.UnixMicro(n).UTC().Format(time.RFC3339Nano):              new(shortText).timestamp(&known, n, 1e6, true),
			time.Unix(0, n).UTC().Format("2006-01-02 15:04:05.999999999"): new(shortText).timestamp(&known, n, 1e9, false),
		} {
			if string(got) != want {
				t.Fatalf("got %s, want %s", got, want)
			}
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
