package wordcount

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/mrbatch/mrbatch/internal/gen"
	"github.com/mrbatch/mrbatch/jobs/internal/jobtest"
	"github.com/mrbatch/mrbatch/mr"
)

func prose(t *testing.T, size int64, seed uint64) string {
	var text strings.Builder
	if err := gen.Write(&text, "text", size, seed); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

// plainCount returns the rows by word, or else the top rows by count.
func plainCount(words []string, top int) string {
	counts := map[string]int{}
	for _, word := range words {
		counts[word]++
	}
	order := slices.Sorted(maps.Keys(counts))
	if top > 0 {
		slices.SortStableFunc(order, func(a, b string) int { return counts[b] - counts[a] })
		order = order[:min(top, len(order))]
	}
	var rows strings.Builder
	for _, word := range order {
		fmt.Fprintf(&rows, "%s\t%d\n", word, counts[word])
	}
	return rows.String()
}

func TestMatchesPlainCount(t *testing.T) {
	letters := regexp.MustCompile(`\p{Han}|[a-zé]+`)
	for seed := range uint64(8) {
		random := rand.New(rand.NewPCG(seed, 0))
		text := strings.NewReplacer(", ", "，山水", "ee", "É").Replace(prose(t, 1000<<seed, seed))
		fields := strings.Fields(text)
		for args, want := range map[string]string{
			"":                  plainCount(fields, 0),
			"--by-count":        plainCount(fields, len(fields)),
			"--top 37":          plainCount(fields, 37),
			"--words --lower":   plainCount(letters.FindAllString(strings.ToLower(text), -1), 0),
			"--pattern [^\\s]+": plainCount(fields, 0),
		} {
			cfg := jobtest.Cramped(random)
			cfg.SplitSize += int64(len(text) / 1000)
			got, err := jobtest.Run(Command(), strings.Fields(args), cfg, text)
			if err != nil || got.Output != want {
				t.Errorf("seed %d, %q: error %v, got %d bytes, want %d", seed, args, err, len(got.Output), len(want))
			}
		}
	}
}

func TestLineLongerThanAnyRecord(t *testing.T) {
	for _, c := range []struct{ flags, repeated, want string }{
		{"", "tide moon ", "moon\t30000\ntide\t30000\n"},
		{"--words", "tide,", "tide\t30000\n"},
		{"--words", "山高，", "山\t30000\n高\t30000\n"},
	} {
		line := strings.Repeat(c.repeated, 30_000)
		got, err := jobtest.Run(Command(), strings.Fields(c.flags), mr.Config{MaxRecord: 1000, SplitSize: 7001}, line)
		if err != nil || got.Output != c.want || len(got.Warnings) > 0 {
			t.Errorf("%q: got %q, %q, %v", c.repeated, got.Output, got.Warnings, err)
		}
	}
}
