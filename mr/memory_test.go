package mr_test

import (
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/mrbatch/mrbatch/codec"
	"github.com/mrbatch/mrbatch/mr"
)

// Whatever the plan accepts must not run out of memory in the merge.
func TestLongestRecordsMergeInTheLeastMemory(t *testing.T) {
	const longest = 2 << 20
	job := mr.Job[[]byte, []byte]{
		Key: codec.Bytes, Value: codec.Bytes,
		Map: func(in *mr.Input, out *mr.Emitter[[]byte, []byte]) error {
			for line := range in.Records() {
				out.Emit(line, line)
			}
			return nil
		},
		Reduce: func(groups *mr.Groups[[]byte, []byte], out *mr.Output) error {
			for key, value := range groups.Pairs() {
				out.Text(key[:1]).Text(value[len(value)-1:]).End()
			}
			return nil
		},
	}
	var text strings.Builder
	for _, c := range "daebc" {
		text.WriteString(strings.Repeat(string(c), longest-1) + "\n")
	}
	var heaps []int64
	cfg := mr.Config{Stdin: strings.NewReader(text.String()), Memory: 1, MaxRecord: longest, TempDir: t.TempDir()}
	cfg.Planned = func(plan mr.Plan) { heaps = append(heaps, plan.HeapBytes) }
	_, _, err := output(t, cfg, job.Stage())
	short, ok := errors.AsType[*mr.MemoryError](err)
	if !ok {
		t.Fatal(err)
	}
	cfg.Memory = short.Need
	if got, _, err := output(t, cfg, job.Stage()); got != "a\ta\nb\tb\nc\tc\nd\td\ne\te\n" {
		t.Fatalf("%q, error %v", got, err)
	}
	if len(heaps) != 3 || heaps[1] >= heaps[2] || heaps[2] >= heaps[0] {
		t.Errorf("the heap's share was %d; it should pay for the passes, and less for the last merge", heaps)
	}
}

func TestSlowTasksShareOneDecompressor(t *testing.T) {
	t.Chdir(t.TempDir())
	const workers, window = 4, 16 << 20
	inputs := slices.Repeat([]string{writeFile(t, "in.zst", zstdOf("a\n", window))}, workers)
	var reading sync.WaitGroup
	reading.Add(workers)
	job := mr.MapOnly{Map: func(in *mr.Input, _ *mr.Output) error {
		for range in.Records() {
			reading.Done()
			reading.Wait() // until every file has been opened
		}
		return nil
	}}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, _, err := output(t, mr.Config{Inputs: inputs, Workers: workers}, job.Stage())
	runtime.ReadMemStats(&after)
	if allocated := after.TotalAlloc - before.TotalAlloc; err != nil || allocated > 2*window {
		t.Errorf("%d bytes were allocated; error %v", allocated, err)
	}
}

func TestLongListOfFilesNamesTheMemoryThatWouldDo(t *testing.T) {
	t.Chdir(t.TempDir())
	for i := range 100 {
		writeFile(t, fmt.Sprintf("d/%0200d", i), "")
	}
	cfg := mr.Config{Inputs: slices.Repeat([]string{"d"}, 100), Memory: 3 << 20, Stdout: io.Discard}
	job := mr.MapOnly{Map: func(*mr.Input, *mr.Output) error { return nil }}
	_, err := mr.Run(t.Context(), cfg, job.Stage())
	short, ok := errors.AsType[*mr.MemoryError](err)
	if !ok || short.What != "the list of input files" {
		t.Fatalf("error %v", err)
	}
	cfg.Memory = short.Need
	if stats, err := mr.Run(t.Context(), cfg, job.Stage()); err != nil || stats.Splits != 100*100 {
		t.Errorf("with the %d bytes named: %d files, error %v", short.Need, stats.Splits, err)
	}
}

type bareFormat struct{}

func (bareFormat) Extension() string                        { return "" }
func (bareFormat) Wrap(w io.Writer) (io.WriteCloser, error) { return unclosed{w}, nil }

type unclosed struct{ io.Writer }

func (unclosed) Close() error { return nil }

func TestEveryWorkerMayWriteAContainer(t *testing.T) {
	cfg := mr.Config{
		Stdin: strings.NewReader("a"), OutputDir: t.TempDir() + "/out", OutputFormat: bareFormat{},
		Reducers: 20, Workers: 64, Memory: 40 << 20,
	}
	stats, err := mr.Run(t.Context(), cfg, countJob().Stage())
	const container, sorter = 2 << 20, 3 << 19
	if workers := int64(stats.Plan.Workers); err != nil || workers*(container+sorter) > cfg.Memory {
		t.Errorf("%d workers, error %v", workers, err)
	}
}
