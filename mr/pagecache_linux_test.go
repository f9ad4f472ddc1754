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

// cachedBytes counts what the page cache holds of a file, or held until memory ran short.
func cachedBytes(path string) (int, error) {
	f, err := os.Open(path)
	if err != nil {
		return 0, err
	}
	defer f.Close()
	var pages unix.Cachestat_t
	err = unix.Cachestat(uint(f.Fd()), &unix.CachestatRange{}, &pages, 0)
	return int(pages.Cache+pages.Evicted) * os.Getpagesize(), err
}

func TestFilesLeaveTheCacheOnlyForLargeSpills(t *testing.T) {
	const size = 48 << 20
	dir := t.TempDir()
	input, output := filepath.Join(dir, "in"), filepath.Join(dir, "out")
	f, err := os.Create(input)
	if err != nil {
		t.Fatal(err)
	}
	_, err = io.WriteString(f, strings.Repeat(strings.Repeat("a", 1023)+"\n", size>>10))
	before, _ := cachedBytes(input)
	if err := errors.Join(err, f.Sync(), unix.Fadvise(int(f.Fd()), 0, 0, unix.FADV_DONTNEED), f.Close()); err != nil {
		t.Fatal(err)
	}
	if after, _ := cachedBytes(input); before < size || after > 0 {
		t.Skip("the page cache cannot be seen or changed here")
	}
	defer func(actual func() int64) { machineMemory = actual }(machineMemory)

	for _, c := range []struct {
		name         string
		memory       int64
		spills, kept bool
	}{
		{"large spills", 2 * size, true, false},
		{"a large machine", 8 * size, true, true},
		{"an unknown machine", 0, true, true},
		{"no spills", 1, false, true},
	} {
		machineMemory = func() int64 { return c.memory }
		var atLastTask int
		job := Job[[]byte, []byte]{
			Key: codec.Bytes, Value: codec.Bytes,
			Map: func(in *Input, out *Emitter[[]byte, []byte]) (err error) {
				for line := range in.Records() {
					if c.spills {
						out.Emit(line, nil)
					}
				}
				atLastTask, err = cachedBytes(input)
				return err
			},
			Reduce: func(groups *Groups[[]byte, []byte], out *Output) error {
				for line := range groups.Pairs() {
					out.Line(line, '\n')
				}
				return nil
			},
		}
		cfg := Config{Inputs: []string{input}, Output: output, Workers: 1, SortBuffer: 1 << 20, RawSpills: true, TempDir: dir}
		if _, err := Run(t.Context(), cfg, job.Stage()); err != nil {
			t.Fatal(err)
		}
		atEnd, inErr := cachedBytes(input)
		written, outErr := cachedBytes(output)
		if err := errors.Join(inErr, outErr); err != nil {
			t.Fatal(err)
		}
		if (atLastTask > size/2) != c.kept || (atEnd > 0) != c.kept || c.spills && (written == size) != c.kept {
			t.Errorf("%s: cached input %d at the last task and %d at the end, and output %d", c.name, atLastTask, atEnd, written)
		}
	}
}
