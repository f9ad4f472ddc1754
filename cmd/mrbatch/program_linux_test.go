package main

import (
	"bytes"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/cespare/xxhash/v2"
)

var heavy = flag.Bool("heavy", false, "test the memory cap at full size, which takes some minutes")

// sized chooses by -heavy.
func sized(usual, full int) int {
	if *heavy {
		return full
	}
	return usual
}

// built is mrbatch as users get it. The test binary will not do where memory
// counts, as it has more code, and perhaps the race detector.
var built = sync.OnceValues(func() (string, error) {
	standIn, err := exec.LookPath("mrbatch") // in a directory that TestMain removes
	if err != nil {
		return "", err
	}
	path := standIn + "-built"
	if output, err := exec.Command("go", "build", "-buildvcs=false", "-o", path, ".").CombinedOutput(); err != nil {
		return "", fmt.Errorf("go build: %w\n%s", err, output)
	}
	return path, nil
})

// A site is a directory to run the program in. It starts with only "tmp", for spills.
type site struct {
	*testing.T
	dir string
}

func newSite(t *testing.T) site {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	s := site{t, dir}
	s.must(err)
	s.must(os.Mkdir(s.path("tmp"), 0o777))
	return s
}

func (s site) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s site) path(name string) string { return filepath.Join(s.dir, name) }

func (s site) write(name string, data []byte) {
	s.Helper()
	s.must(os.MkdirAll(filepath.Dir(s.path(name)), 0o777))
	s.must(os.WriteFile(s.path(name), data, 0o666))
}

func (s site) read(name string) []byte {
	s.Helper()
	data, err := os.ReadFile(s.path(name))
	s.must(err)
	return data
}

// files has the hash of every file at the site, and 0 for anything else.
func (s site) files() map[string]uint64 {
	found := map[string]uint64{}
	s.must(fs.WalkDir(os.DirFS(s.dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if found[name] = 0; err == nil && entry.Type().IsRegular() {
			found[name] = xxhash.Sum64(s.read(name))
		}
		return err
	}))
	return found
}

func (s site) wantFiles(want map[string]uint64) {
	s.Helper()
	if got := s.files(); !maps.Equal(got, want) {
		s.Fatalf("the files are %v, want %v", got, want)
	}
}

// A child is a shell line that runs the program.
type child struct {
	*exec.Cmd
	site   site
	stderr bytes.Buffer
}

// shell prepares a line in which $M is the program. wrapper, if any, runs the shell.
func (s site) shell(line string, wrapper ...string) *child {
	s.Helper()
	path, err := built()
	s.must(err)
	argv := append(wrapper, "sh", "-c", line) //nolint:gocritic // the caller keeps no wrapper
	c := &child{Cmd: exec.CommandContext(s.Context(), argv[0], argv[1:]...), site: s}
	c.Dir, c.Stderr, c.Env = s.dir, &c.stderr, append(os.Environ(), "M="+path, "TMPDIR="+s.path("tmp"))
	return c
}

// mrbatch prepares a child whose process is the program's own.
func (s site) mrbatch(args string) *child { return s.shell(`exec "$M" ` + args) }

func (s site) generate(kind string, size int) []byte {
	s.Helper()
	data, err := s.mrbatch(fmt.Sprintf("gen %s %dB", kind, size)).Output()
	s.must(err)
	return data
}

// status runs the child to its end, and returns its status as a shell would.
func (c *child) status() int {
	c.site.Helper()
	if c.Process == nil {
		c.site.must(c.Start())
	}
	if err := c.Wait(); c.ProcessState == nil {
		c.site.Fatal(err)
	}
	if ended := c.ProcessState.Sys().(syscall.WaitStatus); ended.Signaled() {
		return 128 + int(ended.Signal())
	}
	return c.ProcessState.ExitCode()
}

func (c *child) succeeds() {
	c.site.Helper()
	if status := c.status(); status != 0 {
		c.site.Fatalf("%s: status %d: %s", c.Args[len(c.Args)-1], status, &c.stderr)
	}
}

// fails requires status 1, and one line that holds all the words.
func (c *child) fails(words ...string) {
	c.site.Helper()
	status, message := c.status(), c.stderr.String()
	if status != 1 || strings.Count(message, "\n") != 1 || slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(message, word) }) {
		c.site.Fatalf("status %d and %q; want 1 and one line with %q", status, message, words)
	}
}

// hang is how long a test waits for what should take a moment.
const hang = time.Minute

func (c *child) await(what string, reached func() bool) {
	c.site.Helper()
	ctx, cancel := context.WithTimeout(c.site.Context(), hang)
	defer cancel()
	for !reached() {
		if ctx.Err() != nil {
			_ = c.Process.Kill()
			c.site.Fatalf("the run never got to %s: status %d: %s", what, c.status(), &c.stderr)
		}
		time.Sleep(time.Millisecond)
	}
}

// spills returns what the child has written to its nameless files, and how much of that is still on disk.
func (c *child) spills() (written, held int64) {
	descriptors, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", c.Process.Pid))
	for _, descriptor := range descriptors {
		var file syscall.Stat_t
		if name, _ := os.Readlink(descriptor); strings.HasPrefix(name, c.site.path("tmp")+"/") && syscall.Stat(descriptor, &file) == nil {
			written, held = written+file.Size, held+512*file.Blocks
		}
	}
	return written, held
}

// stats are some of what "--stats stats.json" wrote.
type stats struct {
	Peak          int64 `json:"peak_rss_bytes"`
	Cap           int64 `json:"memory_bytes"`
	Spills        int64 `json:"spills"`
	MergePasses   int64 `json:"merge_passes"`
	BadRecords    int64 `json:"bad_records"`
	OutputRecords int64 `json:"output_records"`
}

func (s site) stats() (figures stats) {
	s.Helper()
	s.must(json.Unmarshal(s.read("stats.json"), &figures))
	return figures
}

// lines takes in text, and keeps what tells whether one text is another, sorted.
type lines struct {
	count, sum uint64
	disordered bool
	last, open []byte
}

func linesOf(texts ...[]byte) *lines {
	l := &lines{}
	for _, text := range texts {
		_, _ = l.Write(text)
	}
	return l
}

func (l *lines) Write(text []byte) (int, error) {
	for piece := range bytes.Lines(text) {
		piece, ended := bytes.CutSuffix(piece, []byte("\n"))
		if l.open = append(l.open, piece...); ended {
			l.count, l.sum = l.count+1, l.sum+xxhash.Sum64(l.open)
			l.disordered = l.disordered || bytes.Compare(l.last, l.open) > 0
			l.last, l.open = l.open, l.last[:0]
		}
	}
	return len(text), nil
}

func (s site) wantSorted(got, input *lines) {
	s.Helper()
	if got.count == 0 || got.count != input.count || got.sum != input.sum || got.disordered || len(got.open) > 0 {
		s.Fatalf("%d lines with sum %x, out of order: %v; want %d with sum %x", got.count, got.sum, got.disordered, input.count, input.sum)
	}
}

// parts joins an output directory's part files.
func (s site) parts(dir string) *lines {
	s.Helper()
	l := &lines{}
	entries, err := os.ReadDir(s.path(dir))
	s.must(err)
	for _, entry := range entries {
		_, _ = l.Write(s.read(dir + "/" + entry.Name()))
	}
	return l
}

// pipe returns both ends of a pipe that is closed after the test.
func (s site) pipe() (reader, writer *os.File) {
	reader, writer, err := os.Pipe()
	s.must(err)
	s.Cleanup(func() { reader.Close(); writer.Close() })
	return reader, writer
}
