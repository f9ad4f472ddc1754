package main

import (
	"bytes"
	"flag"
	"iter"
	"os"
	"path/filepath"
	"testing"

	"github.com/mrbatch/mrbatch/bench/internal/contest"
	"github.com/mrbatch/mrbatch/bench/internal/dataset"
	"github.com/mrbatch/mrbatch/mr"
	mrtool "github.com/mrbatch/mrbatch/mr/tool"
)

var (
	suiteSize   int64 = 16_000_000
	suiteMemory int64 = 256 * mib
	suiteStore        = dataset.Store{Own: map[string][]string{}}
)

func TestMain(m *testing.M) {
	contest.LaunchIfAsked()
	size := func(into *int64) func(string) error {
		return func(text string) (err error) {
			*into, err = mrtool.ParseSize(text)
			return err
		}
	}
	own := func(in input) func(string) error {
		return func(path string) error {
			suiteStore.Own[in.kind] = append(suiteStore.Own[in.kind], path)
			return nil
		}
	}
	flag.Func("size", "`SIZE` of the benchmarks' inputs (default 16MB)", size(&suiteSize))
	flag.Func("memory", "`SIZE` of the memory for whole jobs (default 256MiB)", size(&suiteMemory))
	flag.Func("novels", "file or `DIR` of your own text, repeated up to the size", own(novels))
	flag.Func("logs", "file or `DIR` of your own access logs, likewise", own(logs))
	flag.StringVar(&suiteStore.Dir, "data", dataset.DefaultDir(), "`DIR` in which the inputs are kept")
	os.Exit(m.Run())
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// onLogsAndNovels runs a benchmark on each of the two.
func onLogsAndNovels(b *testing.B, run func(b *testing.B, in input)) {
	b.Run("logs", func(b *testing.B) { run(b, logs) })
	b.Run("novels", func(b *testing.B) { run(b, novels) })
}

func pathOf(b *testing.B, in input) string {
	path, err := suiteStore.Path(in.kind, in.size(suiteSize))
	must(b, err)
	return path
}

// A corpus is a file in memory, already cut into pieces.
type corpus struct {
	text    []byte
	lengths []uint32 // one byte separates each piece from the next
}

// load cuts an input at each of the separators, and makes its size the benchmark's.
func load(b *testing.B, in input, separators string) corpus {
	text, err := os.ReadFile(pathOf(b, in))
	must(b, err)
	c := corpus{text: text}
	for rest := text; len(rest) > 0; {
		length := bytes.IndexAny(rest, separators)
		c.lengths, rest = append(c.lengths, uint32(length)), rest[length+1:]
	}
	b.SetBytes(int64(len(text)))
	b.ReportAllocs()
	return c
}

func (c corpus) pieces() iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		rest := c.text
		for _, length := range c.lengths {
			if !yield(rest[:length]) {
				return
			}
			rest = rest[length+1:]
		}
	}
}

// runStages times whole runs to a new file, and returns the last one's path.
func runStages(b *testing.B, cfg mr.Config, build mrtool.Build, inputs ...input) (output string) {
	cfg.Memory = suiteMemory
	cfg.Output = filepath.Join(b.TempDir(), contest.Output)
	for _, in := range inputs {
		cfg.Inputs = append(cfg.Inputs, pathOf(b, in))
	}
	b.ReportAllocs()
	for b.Loop() {
		b.StopTimer()
		must(b, os.RemoveAll(cfg.Output))
		b.StartTimer()
		cfg := cfg
		stages, err := build(&cfg, cfg.Inputs)
		must(b, err)
		stats, err := mr.Run(b.Context(), cfg, stages...)
		must(b, err)
		b.SetBytes(stats.InputBytes)
		b.ReportMetric(float64(stats.SpilledBytes)/1e6, "MB-spilled/op")
	}
	return cfg.Output
}
