package sort

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mrbatch/mrbatch/jobs/internal/jobtest"
)

func writeSeed(t *testing.T, seed int) (flag string) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "seed")
	if err := os.WriteFile(path, fmt.Appendf(nil, "%016d", seed), 0o666); err != nil {
		t.Fatal(err)
	}
	return "--random-source=" + path
}

func TestRandomOrder(t *testing.T) {
	const keys = 500
	random := rand.New(rand.NewPCG(1, 2))
	var lines []string
	for i := range 10 * keys {
		lines = append(lines, fmt.Sprintf("%d %d\n", i%keys, random.IntN(9)))
	}
	shuffle := func(args ...string) string {
		cfg := jobtest.Cramped(random)
		cfg.SplitSize += 1000
		result, err := jobtest.Run(Command(), append(args, "-k1,1R"), cfg, strings.Join(lines, ""))
		if err != nil {
			t.Fatal(err)
		}
		got := slices.Collect(strings.Lines(result.Output))
		if !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(lines))) {
			t.Errorf("%q: the lines are not those of the input", args)
		}
		groups := slices.CompactFunc(got, func(a, b string) bool { return strings.Fields(a)[0] == strings.Fields(b)[0] })
		if len(groups) != keys {
			t.Errorf("%q: %d keys lie in %d places", args, keys, len(groups))
		}
		return result.Output
	}
	if first := shuffle(); shuffle() == first {
		t.Error("two runs without a source gave the same order")
	}
	seeded := shuffle(writeSeed(t, 1))
	for range 3 {
		if shuffle(writeSeed(t, 1)) != seeded {
			t.Error("the same source gave another order under other settings")
		}
	}
	if shuffle(writeSeed(t, 2)) == seeded {
		t.Error("another source gave the same order")
	}
}
