package mr_test

import (
	"errors"
	"os"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/mrbatch/mrbatch/mr"
)

func TestRotatedInputYieldsNoRecordThatDidNotExist(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("an open file cannot be renamed")
	}
	t.Chdir(t.TempDir())
	old, fresh := numberedLines(100000), strings.Repeat("a line of the new file\n", 200000)
	write := func(text string) error { return os.WriteFile("a.log", []byte(text), 0o666) }
	for name, change := range map[string]func() error{
		"renamed":       func() error { return os.Rename("a.log", "a.log.1") },
		"renamed, anew": func() error { return errors.Join(os.Rename("a.log", "a.log.1"), write(fresh)) },
		"same end":      func() error { return errors.Join(os.Rename("a.log", "a.log.1"), write("new"+old[3:])) },
		"deleted, anew": func() error { return errors.Join(os.Remove("a.log"), write(fresh)) },
		"truncated":     func() error { return write("short\n") },
		"regrown":       func() error { return write(fresh) },
		"grown":         func() error { return write(old + fresh) },
	} {
		for _, when := range []string{"before", "during", "stdin"} {
			cfg := mr.Config{Inputs: []string{writeFile(t, "a.log", old)}, Workers: 1, SplitSize: 100000}
			once := sync.OnceValue(change)
			job := mr.MapOnly{Map: func(in *mr.Input, out *mr.Output) error {
				for chunk := range in.Chunks() {
					out.Raw(chunk)
				}
				return once()
			}}
			shown := "a.log"
			switch when {
			case "before":
				job.Setup = func(*mr.Setup) error { return once() }
			case "stdin":
				f, err := os.Open("a.log")
				if err != nil {
					t.Fatal(err)
				}
				t.Cleanup(func() { f.Close() })
				cfg.Inputs, cfg.Stdin, shown = nil, f, "standard input"
			}
			got, _, err := output(t, cfg, job.Stage())
			if !strings.HasPrefix(old, got) || err == nil && got != old || err != nil && name == "grown" {
				t.Errorf("%s, %s: %d bytes of %d, error %v", name, when, len(got), len(old), err)
			}
			if err != nil {
				wantError(t, err, "cannot read "+shown)
				wantError(t, err, "rotation")
			}
		}
	}
}

func TestFilesThatMisstateTheirSizeAreRead(t *testing.T) {
	for _, name := range []string{"/sys/kernel/mm/transparent_hugepage/enabled", "/sys/devices/system/cpu/online", "/proc/version"} {
		t.Run(name, func(t *testing.T) {
			want, err := os.ReadFile(name)
			if err != nil {
				t.Skip(err)
			}
			f, _ := os.Open(name)
			defer f.Close()
			for _, cfg := range []mr.Config{{Inputs: []string{name}}, {Stdin: f}} {
				if got, _, err := output(t, cfg, cat.Stage()); err != nil || !strings.HasSuffix(got, ":"+strings.TrimSpace(string(want))+"|") {
					t.Errorf("got %q, error %v; want %q", got, err, want)
				}
			}
		})
	}
}

func TestSmallRecordLimitStillReadsWholeChunks(t *testing.T) {
	text, chunks := numberedLines(100000), 0
	job := mr.MapOnly{Map: func(in *mr.Input, _ *mr.Output) error {
		for range in.Chunks() {
			chunks++
		}
		return nil
	}}
	_, _, err := output(t, mr.Config{Stdin: strings.NewReader(text), MaxRecord: 1 << 10, Workers: 1}, job.Stage())
	if err != nil || chunks > len(text)>>15+1 {
		t.Errorf("%d chunks for %d bytes, error %v", chunks, len(text), err)
	}
}
