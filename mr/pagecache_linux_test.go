package mr

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/mrbatch/mrbatch/codec"
)

func TestInputLeavesTheCacheOnlyForLargeRuns(t *testing.T) {
	const size = 32 << 20
	f, err := os.Create(filepath.Join(t.TempDir(), "in"))
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	_, err = f.WriteString(strings.Repeat(strings.Repeat("a", 1023)+"\n", size>>10))
	if err := errors.Join(err, f.Sync()); err != nil {
		t.Fatal(err)
	}
	mostlyCached := func() bool {
		var pages unix.Cachestat_t
		err := unix.Cachestat(uint(f.Fd()), &unix.CachestatRange{}, &pages, 0)
		return err != nil || int(pages.Cache)*os.Getpagesize() > size/2
	}
	if err := unix.Fadvise(int(f.Fd()), 0, 0, unix.FADV_DONTNEED); err != nil || mostlyCached() {
		t.Skip("the page cache cannot be seen or changed here")
	}
	defer func(actual func() int64) { machineMemory = actual }(machineMemory)

	for _, c := range []struct {
		name         string
		memory       int64
		spills, kept bool
	}{
		{"large runs", 2 * size, true, false},
		{"a large machine", 8 * size, true, true},
		{"an unknown machine", 0, true, true},
		{"no runs", 1, false, true},
	} {
		machineMemory = func() int64 { return c.memory }
		var keptAtLastTask bool
		job := Job[[]byte, []byte]{
			Key: codec.Bytes, Value: codec.Bytes,
			Map: func(in *Input, out *Emitter[[]byte, []byte]) error {
				keptAtLastTask = mostlyCached()
				for line := range in.Records() {
					if c.spills {
						out.Emit(line, nil)
					}
				}
				return nil
			},
			Reduce: func(*Groups[[]byte, []byte], *Output) error { return nil },
		}
		cfg := Config{Inputs: []string{f.Name()}, Stdout: io.Discard, Workers: 1, SortBuffer: 1 << 20, RawSpills: true, TempDir: t.TempDir()}
		if _, err := Run(t.Context(), cfg, job.Stage()); err != nil {
			t.Fatal(err)
		}
		if kept := mostlyCached(); kept != c.kept || keptAtLastTask != c.kept {
			t.Errorf("%s: cached at the last task %v, and after it %v", c.name, keptAtLastTask, kept)
		}
	}
}
