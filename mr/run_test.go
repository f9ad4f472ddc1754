package mr_test

import (
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/mrbatch/mrbatch/codec"
	"github.com/mrbatch/mrbatch/mr"
)

func TestNothingIsAllocatedPerRecord(t *testing.T) {
	type key = codec.Pair[[]byte, int64]
	tuples := mr.Job[key, int64]{
		Key: codec.PairKey(codec.Bytes, codec.Int64), Value: codec.Varint, GroupBy: codec.Bytes,
		Map: func(in *mr.Input, out *mr.Emitter[key, int64]) error {
			for line := range in.Records() {
				out.Emit(key{First: line, Second: 1}, 2)
			}
			return nil
		},
		Reduce: func(groups *mr.Groups[key, int64], out *mr.Output) error {
			for _, values := range groups.All() {
				for k, v := range values.Pairs() {
					out.Text(k.First).Int(v).End()
				}
			}
			return nil
		},
	}
	const records = 100000
	text := strings.ReplaceAll(numberedLines(records), " ", "-")
	for name, stage := range map[string]mr.Stage{"list": listJob().Stage(), "count": countJob().Stage(), "tuples": tuples.Stage()} {
		allocations := testing.AllocsPerRun(1, func() {
			cfg := mr.Config{Stdin: strings.NewReader(text), Stdout: io.Discard, SortBuffer: 1 << 20, TempDir: t.TempDir(), Format: mr.JSONL}
			if stats, err := mr.Run(t.Context(), cfg, stage); err != nil || stats.Spills == 0 || stats.OutputRecords != records {
				t.Fatalf("error %v, %+v", err, stats)
			}
		})
		if allocations > records/100 {
			t.Errorf("%s: %v allocations for %d records", name, allocations, records)
		}
	}
}

func TestWhatCannotFitNamesTheMemoryThatWould(t *testing.T) {
	t.Chdir(t.TempDir())
	plain := []string{writeFile(t, "in", "a 1\n")}
	reserving := countJob()
	reserving.Setup = func(setup *mr.Setup) error { return setup.Reserve(50 << 20) }
	for what, c := range map[string]struct {
		cfg mr.Config
		job *mr.Job[[]byte, int64]
	}{
		"--sort-buffer": {mr.Config{Inputs: plain, SortBuffer: 100 << 20}, countJob()},
		"--max-record":  {mr.Config{Inputs: plain, MaxRecord: 20 << 20}, countJob()},
		"decompressing": {mr.Config{Inputs: []string{writeFile(t, "in.zst", zstdOf("a 1\n", 64<<20))}, MaxRecord: 1 << 20}, countJob()},
		"the job holds": {mr.Config{Inputs: plain, MaxRecord: 1 << 20}, reserving},
	} {
		c.cfg.Memory = 16 << 20
		_, stats, err := output(t, c.cfg, c.job.Stage())
		short, ok := errors.AsType[*mr.MemoryError](err)
		if !ok || !strings.Contains(short.What, what) || stats.Splits > 0 {
			t.Fatalf("%s: error %v", what, err)
		}
		c.cfg.Memory = short.Need
		if got, _, err := output(t, c.cfg, c.job.Stage()); got != "a\t1\n" {
			t.Errorf("%s: with the %d bytes named: %q, error %v", what, short.Need, got, err)
		}
	}
}

func TestFewerWorkersWhenMemoryIsShort(t *testing.T) {
	_, stats, err := output(t, mr.Config{Stdin: strings.NewReader("a"), Memory: 16 << 20, Workers: 64}, countJob().Stage())
	if workers := stats.Plan.Workers; err != nil || workers < 2 || workers > 8 {
		t.Errorf("%d workers, error %v", workers, err)
	}
}

func TestSetupCountersAndSettings(t *testing.T) {
	t.Chdir(t.TempDir())
	side := map[string]bool{}
	job := mr.MapOnly{
		Setup: func(setup *mr.Setup) error {
			if most := setup.Available(); setup.Reserve(most+1) == nil || setup.Reserve(most/2) != nil {
				t.Errorf("%d bytes are said to be available", most)
			}
			return setup.Read([]string{writeFile(t, "side.gz", string(gzipped([]byte("b\nc\n"))))}, nil, func(in *mr.Input) error {
				for line := range in.Records() {
					side[string(line)] = true
				}
				return nil
			})
		},
		Map: func(in *mr.Input, _ *mr.Output) error {
			name, _ := in.Setting("counter")
			found := in.Counter(name)
			for line := range in.Records() {
				if side[string(line)] {
					found.Add(1)
				}
			}
			return nil
		},
	}
	cfg := mr.Config{Inputs: []string{writeFile(t, "in", strings.Repeat("a\nb\nc\n", 500))}, SplitSize: 50, Workers: 3, Settings: map[string]string{"counter": "found"}}
	if _, stats, err := output(t, cfg, job.Stage()); err != nil || stats.Counters["found"] != 1000 {
		t.Errorf("counters %v, error %v", stats.Counters, err)
	}
}
