package index

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/mrbatch/mrbatch/internal/gen"
	"github.com/mrbatch/mrbatch/jobs/internal/jobtest"
)

func plainIndex(files []string) string {
	entries := map[string][]string{}
	for i, text := range files {
		counts := map[string]int{}
		for word := range strings.FieldsSeq(text) {
			counts[word]++
		}
		for word, count := range counts {
			entries[word] = append(entries[word], fmt.Sprintf("%s:%d", jobtest.Name(i), count))
		}
	}
	var rows strings.Builder
	for _, word := range slices.Sorted(maps.Keys(entries)) {
		fmt.Fprintf(&rows, "%s\t%s\n", word, strings.Join(entries[word], ","))
	}
	return rows.String()
}

func TestMatchesPlainIndex(t *testing.T) {
	// With the most files, a common word's list is written in several pieces.
	for seed, count := range []int{1, 2, 11, 300, 2000} {
		random := rand.New(rand.NewPCG(uint64(seed), 0))
		files := make([]string, count)
		for i := range files {
			var text strings.Builder
			if err := gen.Write(&text, "log", random.Int64N(200_000/int64(count)), random.Uint64()); err != nil {
				t.Fatal(err)
			}
			files[i] = strings.ReplaceAll(text.String(), "-", "\x00") // a byte that keys escape
		}
		cfg := jobtest.Cramped(random)
		cfg.SplitSize += 100
		got, err := jobtest.Run(Command(), nil, cfg, files...)
		if want := plainIndex(files); err != nil || got.Output != want {
			t.Errorf("%d files: error %v, got %d bytes, want %d", count, err, len(got.Output), len(want))
		}
	}
}
