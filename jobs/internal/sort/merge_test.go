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
	"github.com/mrbatch/mrbatch/mr"
)

// The files are sorted or not, and few enough to be open at once or not.
func TestMergeEqualsGNUSort(t *testing.T) {
	if version, _, _ := runGNU([]string{"--version"}, ""); !strings.Contains(version, "GNU coreutils") {
		t.Skip("GNU sort is not installed")
	}
	kinds, disputes, dir := vocabularies(), findDisputes(), t.TempDir()
	for seed := range *gnuCases / 3 {
		m := caseMaker{rand.New(rand.NewPCG(uint64(seed), 1)), kinds[seed%len(kinds)]}
		args, input := m.make()
		for _, d := range disputes {
			input = d.text.ReplaceAllString(input, "_")
		}
		args, err := rewrite(append(args, writeSeed(t, seed)))
		if err != nil {
			continue // an ambiguous short form
		}
		terminator := "\n"
		if slices.Contains(args, "-z") {
			terminator = "\x00"
		}
		texts, sorted := make([]string, 1+m.IntN(12)), !m.oneIn(3)
		for _, line := range strings.SplitAfter(input, terminator) {
			texts[m.IntN(len(texts))] += line
		}
		var paths []string
		for i := range texts {
			if sorted {
				texts[i], _, _ = runGNU(args, texts[i])
			}
			if texts[i] != "" && texts[i][0] >= 0xfe { // which could pass for a byte-order mark
				texts[i] = "a" + terminator + texts[i]
			}
			paths = append(paths, filepath.Join(dir, fmt.Sprint(i)))
			if err := os.WriteFile(paths[i], []byte(texts[i]), 0o666); err != nil {
				t.Fatal(err)
			}
		}
		args = append(args, "-m")
		want, complaint, status := runGNU(slices.Concat(args, paths), "")
		for _, memory := range []int64{4 << 20, 256 << 20} {
			got, err := jobtest.Run(Command(), args, mr.Config{Memory: memory, MaxRecord: 4 << 10, TempDir: dir}, texts...)
			switch {
			case (err != nil) != (status != 0):
				t.Errorf("seed %d, sort %q: we say %v, GNU sort says %q", seed, args, err, complaint)
			case got.Output != want:
				t.Errorf("seed %d, sort %q in %d bytes: %s", seed, args, memory, firstDifference(got.Output, want))
			}
		}
	}
}

func TestMergeSortsOnlyWhatCannotBeOpenAtOnce(t *testing.T) {
	text := strings.Repeat("a\n", 100_000) + strings.Repeat("b", 3*mergeBuffer)
	for files, wantSorted := range map[int]bool{2: false, 40: true} {
		cfg := mr.Config{Memory: 16 << 20, SortBuffer: 1 << 20, TempDir: t.TempDir()}
		got, err := jobtest.Run(Command(), []string{"-m"}, cfg, slices.Repeat([]string{text}, files)...)
		want := strings.Repeat("a\n", files*100_000) + strings.Repeat(strings.Repeat("b", 3*mergeBuffer)+"\n", files)
		if err != nil || got.Output != want || (got.Stats.Spills > 0) != wantSorted || got.Stats.InputRecords != int64(files*100_001) {
			t.Errorf("%d files: %d bytes from %d records after %d spills, error %v", files, len(got.Output), got.Stats.InputRecords, got.Stats.Spills, err)
		}
	}
}
