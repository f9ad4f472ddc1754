package sort

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/mrbatch/mrbatch/jobs/internal/jobtest"
	"github.com/mrbatch/mrbatch/mr"
)

// This needs no GNU sort, and has enough lines to spill many times.
func TestLinesMatchPlainSort(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var lines []string
	for range 20_000 {
		lines = append(lines, fmt.Sprintf("%d,%c\n", random.IntN(3000), 'a'+random.IntN(26)))
	}
	byLetter := func(a, b string) int { return int(a[len(a)-2]) - int(b[len(b)-2]) }
	whole := slices.Sorted(slices.Values(lines))
	reversed := slices.Clone(whole)
	slices.Reverse(reversed)
	stable := slices.SortedStableFunc(slices.Values(lines), byLetter)
	for args, want := range map[string][]string{
		"":           whole,
		"-r":         reversed,
		"-u":         slices.Compact(slices.Clone(whole)),
		"-t, -k2":    slices.SortedStableFunc(slices.Values(whole), byLetter),
		"-t, -k2 -s": stable,
		"-t, -k2 -u": slices.CompactFunc(slices.Clone(stable), func(a, b string) bool { return byLetter(a, b) == 0 }),
	} {
		cfg := jobtest.Cramped(random)
		cfg.SplitSize += 1000
		got, err := jobtest.Run(Command(), strings.Fields(args), cfg, strings.Join(lines[:7000], ""), strings.Join(lines[7000:], ""))
		if want := strings.Join(want, ""); err != nil || got.Output != want {
			t.Errorf("sort %s: %v, %s", args, err, firstDifference(got.Output, want))
		}
	}
}

func TestEqualKeysShareAPart(t *testing.T) {
	var input strings.Builder
	for i := range 3000 {
		fmt.Fprintf(&input, "%d %d\n", i%3, i)
	}
	for _, partitioner := range []mr.Partitioner{mr.Range, mr.Hash} {
		got, err := jobtest.Run(Command(), []string{"-k1,1nr"}, mr.Config{Reducers: 5, Partitioner: partitioner}, input.String())
		if err != nil {
			t.Fatal(err)
		}
		for key := range 3 {
			holds := func(part string) bool { return strings.Count("\n"+part, fmt.Sprintf("\n%d ", key)) == 1000 }
			if !slices.ContainsFunc(got.Parts, holds) {
				t.Errorf("partitioner %v: no part has all lines with the key %d", partitioner, key)
			}
		}
	}
}
