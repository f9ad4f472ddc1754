package mr_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"go.uber.org/goleak"

	"github.com/mrbatch/mrbatch/codec"
	"github.com/mrbatch/mrbatch/internal/sys/disk"
	"github.com/mrbatch/mrbatch/mr"
)

func writeFile(t *testing.T, name, text string) string {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o777), os.WriteFile(name, []byte(text), 0o666)); err != nil {
		t.Fatal(err)
	}
	return name
}

// tree is everything under the current directory.
func tree(t *testing.T) map[string]string {
	t.Helper()
	found := map[string]string{}
	err := filepath.WalkDir(".", func(path string, entry fs.DirEntry, err error) error {
		var text []byte
		if err == nil && !entry.IsDir() {
			text, err = os.ReadFile(path)
		}
		found[filepath.ToSlash(path)] = string(text)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return found
}

func descriptors() int {
	open, _ := os.ReadDir("/dev/fd")
	return len(open)
}

func numberedLines(count int) string {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, "k%d %d\n", i*31%97, i)
	}
	return text.String()
}

// faultyRuns use, between them, every kind of file that the engine has.
func faultyRuns() map[string]func() (mr.Config, mr.Stage) {
	base := mr.Config{Inputs: []string{"a", "b.gz"}, TempDir: "tmp", SortBuffer: 32 << 10, MergeFactor: 3, SplitSize: 9000, Workers: 2, Memory: 12 << 20}
	return map[string]func() (mr.Config, mr.Stage){
		"file": func() (mr.Config, mr.Stage) {
			cfg := base
			cfg.Output = "old.txt"
			return cfg, listJob().Stage()
		},
		"directory": func() (mr.Config, mr.Stage) {
			cfg := base
			cfg.OutputDir, cfg.Overwrite, cfg.Reducers = "old", true, 3
			return cfg, listJob().Stage()
		},
		"spool to gzip": func() (mr.Config, mr.Stage) {
			cfg := base
			cfg.Output, cfg.SplitSize = "new.gz", 0
			job := mr.MapOnly{Map: func(in *mr.Input, out *mr.Output) error {
				spool := in.NewSpool()
				for line := range in.Records() {
					spool.Add(fmt.Appendf(nil, "%300s", line))
				}
				for line := range spool.All() {
					out.Line(line[290:], '\n')
				}
				return nil
			}}
			return cfg, job.Stage()
		},
	}
}

// checkEveryFault calls fault for the Nth operation that it applies to, for
// every N. The run must fail and leave all as it was, or give the right answer.
func checkEveryFault(t *testing.T, applies func(disk.Op, string) bool, fault func(n int64, data []byte) error, wantInError string) {
	for name, build := range faultyRuns() {
		t.Run(name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			reset := func() {
				os.Remove("new.gz")
				os.RemoveAll("old")
				writeFile(t, "old.txt", "before\n")
				writeFile(t, "old/part-r-00007", "before\n")
			}
			writeFile(t, "a", numberedLines(2500))
			writeFile(t, "b.gz", string(gzipped([]byte(numberedLines(500)))))
			writeFile(t, "tmp/.keep", "")
			reset()
			before := tree(t)
			cfg, stage := build()
			if _, err := mr.Run(t.Context(), cfg, stage); err != nil {
				t.Fatal(err)
			}
			after, open, failures := tree(t), descriptors(), 0
			reset()

			for n := int64(1); ; n++ {
				var seen atomic.Int64
				ctx := disk.WithHook(t.Context(), func(op disk.Op, name string, data []byte) error {
					if applies(op, name) && seen.Add(1) == n {
						return fault(n, data)
					}
					return nil
				})
				_, err := mr.Run(ctx, cfg, stage)
				want := after
				if err != nil {
					want = before
					failures++
					if !strings.Contains(err.Error(), wantInError) || strings.Contains(err.Error(), "\n") || !strings.Contains(err.Error(), ": ") {
						t.Fatalf("fault %d: unclear error %q", n, err)
					}
				}
				if got := tree(t); !maps.Equal(got, want) {
					t.Fatalf("fault %d, error %v: the files are wrong: %.40q", n, err, got)
				}
				if now := descriptors(); now != open {
					t.Fatalf("fault %d, error %v: %d descriptors are open, not %d", n, err, now, open)
				}
				if seen.Load() < n {
					break
				}
				if err == nil {
					reset()
				}
			}
			goleak.VerifyNone(t)
			if failures < 10 {
				t.Errorf("only %d faults failed the run", failures)
			}
		})
	}
}

func isSpillRead(op disk.Op, name string) bool { return op == disk.OpRead && name == "tmp" }

func TestEveryFileOperationMayFail(t *testing.T) {
	checkEveryFault(t, func(disk.Op, string) bool { return true },
		func(int64, []byte) error { return errors.New("injected fault") }, "injected fault")
}

func TestEveryReadOfARunMayBeFlipped(t *testing.T) {
	checkEveryFault(t, isSpillRead, func(n int64, data []byte) error {
		data[n*7919%int64(len(data))] ^= 1 << (n % 8)
		return nil
	}, "damaged")
}

func TestEveryReadOfARunMayBeCut(t *testing.T) {
	checkEveryFault(t, isSpillRead, func(int64, []byte) error { return io.EOF }, "cut short")
}

func TestFullDiskSaysWhich(t *testing.T) {
	if !disk.IsFull(syscall.ENOSPC) {
		t.Skip("this system has another error for it")
	}
	t.Chdir(t.TempDir())
	writeFile(t, "a", numberedLines(5000))
	writeFile(t, "tmp/.keep", "")
	for temp, want := range map[bool]string{true: "temporary directory tmp is full", false: "cannot write out: no space left on device (the output's disk is full"} {
		ctx := disk.WithHook(t.Context(), func(op disk.Op, name string, _ []byte) error {
			if op == disk.OpWrite && (name == "tmp") == temp {
				return syscall.ENOSPC
			}
			return nil
		})
		_, err := mr.Run(ctx, mr.Config{Inputs: []string{"a"}, Output: "out", TempDir: "tmp", SortBuffer: 1}, listJob().Stage())
		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "-T") {
			t.Errorf("error %v, want %q", err, want)
		}
	}
}

func TestShrinkingInputFails(t *testing.T) {
	name := writeFile(t, filepath.Join(t.TempDir(), "log"), numberedLines(50000))
	job := mr.MapOnly{Map: func(*mr.Input, *mr.Output) error { return os.Truncate(name, 100000) }}
	_, err := mr.Run(t.Context(), mr.Config{Inputs: []string{name}, Stdout: io.Discard, SplitSize: 10000}, job.Stage())
	if err == nil || !strings.Contains(err.Error(), name+": it became shorter") {
		t.Fatalf("error %v", err)
	}
}

func TestPanicsBecomeErrors(t *testing.T) {
	t.Chdir(t.TempDir())
	writeFile(t, "in", numberedLines(3000))
	type job = mr.Job[[]byte, int64]
	for want, breakJob := range map[string]func(*job){
		`in:2001: on the record "k17 2000", the mapper panicked: runtime error: index out of range [9] with length 8 (in faults_test.go:`: func(j *job) {
			j.Map = func(in *mr.Input, _ *mr.Emitter[[]byte, int64]) error {
				for line := range in.Records() {
					if strings.HasSuffix(string(line), " 2000") || strings.HasSuffix(string(line), " 2900") {
						_ = line[9]
					}
				}
				return nil
			}
		},
		`the reducer, at the key "k42", panicked: two lines`: func(j *job) {
			j.Reduce = func(groups *mr.Groups[[]byte, int64], _ *mr.Output) error {
				for key := range groups.All() {
					if string(key) == "k42" {
						panic("two\nlines")
					}
				}
				return nil
			}
		},
		"panicked: no sum": func(j *job) { j.Combine = func(int64, int64) int64 { panic("no sum") } },
		"panicked: frame":  func(j *job) { j.Frame = func(mr.File, []byte) (mr.Framing, error) { panic("frame") } },
		"panicked: setup":  func(j *job) { j.Setup = func(*mr.Setup) error { panic("setup") } },
		"chose part 3":     func(j *job) { j.Partition = func([]byte, int64, int) int { return 3 } },
		"cannot decode": func(j *job) {
			j.Value = lopsided{codec.Varint}
		},
	} {
		broken := countJob()
		breakJob(broken)
		_, err := mr.Run(t.Context(), mr.Config{Inputs: []string{"in"}, Output: "out", SplitSize: 500, Workers: 4}, broken.Stage())
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error %v\nwant %s", err, want)
		}
		if files := tree(t); len(files) != 2 {
			t.Errorf("%s: left %.10q", want, files)
		}
	}
}

type lopsided struct{ codec.Value[int64] }

func (lopsided) Append(dst []byte, _ int64) []byte { return dst }

func TestCancellingEndsARunThatIsBlocked(t *testing.T) {
	t.Chdir(t.TempDir())
	stdin, feed := io.Pipe()
	defer feed.Close()
	ctx, cancel := context.WithCancelCause(t.Context())
	cause := errors.New("enough")
	go func() {
		_, _ = io.WriteString(feed, numberedLines(50000))
		cancel(cause)
	}()
	if _, err := mr.Run(ctx, mr.Config{Stdin: stdin, OutputDir: "out"}, listJob().Stage()); !errors.Is(err, cause) {
		t.Errorf("error %v", err)
	}
	if files := tree(t); len(files) != 1 {
		t.Errorf("left %.10q", files)
	}
}

// slowCommit is a file system whose commit is cancelled too late to undo.
type slowCommit struct {
	mr.FileSystem
	io.Writer
	cancel  func()
	aborted chan struct{}
}

func (s slowCommit) CreateFile(context.Context, string, mr.CreateOptions) (mr.PendingFile, error) {
	return s, nil
}

func (s slowCommit) Commit() error { s.cancel(); <-s.aborted; return nil }
func (s slowCommit) Abort()        { close(s.aborted) }

func TestARunThatCommittedSucceeds(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	systems := map[string]mr.FileSystem{"slow": slowCommit{Writer: io.Discard, cancel: cancel, aborted: make(chan struct{})}}
	cfg := mr.Config{Stdin: strings.NewReader("a 1"), Output: "slow://out", FileSystems: systems}
	if _, err := mr.Run(ctx, cfg, listJob().Stage()); err != nil {
		t.Error(err)
	}
}
