package mr_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/mrbatch/mrbatch/codec"
	"github.com/mrbatch/mrbatch/internal/sys/disk"
	"github.com/mrbatch/mrbatch/mr"
)

func TestWorkersHelpAWriterThatIsBehind(t *testing.T) {
	const count, width = 4000, 10_000
	dir := t.TempDir()
	if system := new(unix.Statfs_t); unix.Statfs(dir, system) != nil || system.Type != unix.EXT4_SUPER_MAGIC && system.Type != unix.TMPFS_MAGIC {
		t.Skip("this file system may have one writer")
	}
	var input, want []byte
	for i := range count {
		input, want = fmt.Appendf(input, "%04d%*s\n", i*7919%count, width, ""), fmt.Appendf(want, "%04d%*s\n", i, width, "")
	}
	// Only a file that is being helped is longer than what was written to it.
	var written, ahead atomic.Int64
	ctx := disk.WithHook(t.Context(), func(op disk.Op, name string, data []byte) error {
		if info, err := os.Stat(name); op == disk.OpWrite && err == nil && !info.IsDir() {
			ahead.Store(max(ahead.Load(), info.Size()-written.Add(int64(len(data)))))
			time.Sleep(2 * time.Millisecond)
		}
		return nil
	})
	job := &mr.Job[[]byte, struct{}]{
		Key: codec.Bytes, Value: codec.None,
		Map: func(in *mr.Input, out *mr.Emitter[[]byte, struct{}]) error {
			for line := range in.Records() {
				out.Emit(line, struct{}{})
			}
			return nil
		},
		Reduce: func(groups *mr.Groups[[]byte, struct{}], out *mr.Output) error {
			for line := range groups.Pairs() {
				out.Line(line, '\n')
			}
			return nil
		},
	}
	path := filepath.Join(dir, "out")
	stats, err := mr.Run(ctx, mr.Config{Stdin: bytes.NewReader(input), Output: path, TempDir: dir, Workers: 4}, job.Stage())
	if err != nil {
		t.Fatal(err)
	}
	if got, _ := os.ReadFile(path); !bytes.Equal(got, want) || stats.OutputBytes != int64(len(want)) || ahead.Load() < disk.Window {
		t.Errorf("%d bytes, counted as %d, for %d; up to %d were reserved", len(got), stats.OutputBytes, len(want), ahead.Load())
	}
}
