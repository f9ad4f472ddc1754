package tool

import (
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"
	"testing"

	"github.com/mrbatch/mrbatch/mr/tool/internal/terminal"
)

func TestParseSize(t *testing.T) {
	for text, want := range map[string]int64{
		"1B": 1, "0b": 0, "64K": 64 << 10, "256M": 256 << 20, "256m": 256 << 20, "2G": 2 << 30, "1T": 1 << 40,
		"64KiB": 64 << 10, "256mib": 256 << 20, "1.5GiB": 3 << 29, ".5M": 1 << 19, "32 MiB": 32 << 20,
		"1KB": 1e3, "1kB": 1e3, "256MB": 256e6, "2GB": 2e9, "1TB": 1e12,
	} {
		if got, err := ParseSize(text); got != want || err != nil {
			t.Errorf("%q: got %d, %v; want %d", text, got, err, want)
		}
	}
	for text, cause := range map[string]string{
		"256": "needs a unit", "1,5G": "such as 2 or 1.5", "1,024M": "such as 2 or 1.5", "1e3M": "then B", "25%": "then B", "3Mi": "then B",
		"": "a number and a unit", "M": "a number and a unit", "-1M": "a number and a unit", "1.2.3M": "a number and a unit",
		"9000000T": "too large", "99999999999999999999B": "too large",
	} {
		if got, err := ParseSize(text); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%q: got %d, %v; want an error with %q", text, got, err, cause)
		}
	}
}

func TestDefaultMemory(t *testing.T) {
	for limit, want := range map[int64]int64{
		0: 512 * mib, 64 * mib: 32 * mib, 256 * mib: 64 * mib, 4 << 30: 1 << 30, 512 << 30: 2 << 30,
	} {
		if got := defaultMemory(limit); got != want {
			t.Errorf("under a limit of %d: got %d, want %d", limit, got, want)
		}
	}
}

func TestChooseMemory(t *testing.T) {
	for _, c := range []struct {
		given, most, high, want int64
		warning                 string
	}{
		{0, 0, 0, 1024 * mib, ""},
		{0, 0, 512 * mib, 128 * mib, ""},
		{0, 0, 8192 * mib, 1024 * mib, ""},
		{300 * mib, 0, 256 * mib, 300 * mib, ""},
		{256 * mib, 256 * mib, 0, 256 * mib, ""},
		{300 * mib, 256 * mib, 0, 300 * mib, "demo: warning: -S 300 MiB is more than the 256 MiB that this cgroup allows (memory.max)"},
	} {
		stderr, err := os.Create(filepath.Join(t.TempDir(), "stderr"))
		if err != nil {
			t.Fatal(err)
		}
		limit := func(bytes int64) func() int64 { return func() int64 { return bytes } }
		p := newProcess("demo", nil, limit(4096*mib))
		p.memoryMax, p.memoryHigh, p.screen = limit(c.most), limit(c.high), terminal.New(stderr)
		got := p.chooseMemory(c.given)
		stderr.Close()
		said, _ := os.ReadFile(stderr.Name())
		if warning, _, _ := strings.Cut(string(said), ","); got != c.want || warning != c.warning {
			t.Errorf("%+v: got %d and %q", c, got, said)
		}
	}
}

func TestCodeThatIsNotRunTakesNothingFromASmallCap(t *testing.T) {
	small, large := newBudget(leastMemory, 24*mib, 2, nil, profileKind{}), newBudget(leastMemory, 36*mib, 2, nil, profileKind{})
	if small.engine() != large.engine() {
		t.Errorf("the engine gets %d in a small program, and %d in a large one", small.engine(), large.engine())
	}
}

func TestCodeBeyondItsShareLowersTheHeapLimit(t *testing.T) {
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(-1))
	const share = 1024 * mib
	var c collector
	c.setShare(share)
	for _, step := range [][2]int64{{-mib, 0}, {2 * mib, 2 * mib}, {mib, 2 * mib}, {20 * mib, mostOverrun}} {
		if c.allowFor(step[0]); debug.SetMemoryLimit(-1) != share-step[1] || c.setShare(share) != share-step[1] {
			t.Errorf("after an overrun of %d the limit is %d", step[0], debug.SetMemoryLimit(-1))
		}
	}
}

func TestBudget(t *testing.T) {
	const image = 18 * mib
	previous := int64(14 * mib)
	for memory := int64(leastMemory); memory < 512*mib; memory += mib {
		b := newBudget(memory, image, 128, []string{"mrbatch", "sort"}, profileKind{})
		if b.engine() <= previous || b.engine()+b.image+b.heap > memory || memory >= 48*mib && b.image != image {
			t.Fatalf("at %d MiB the engine gets %d, after %d: %+v", memory/mib, b.engine(), previous, b)
		}
		previous = b.engine()
	}
}
