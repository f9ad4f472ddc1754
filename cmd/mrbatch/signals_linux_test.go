package main

import (
	"bytes"
	"errors"
	"flag"
	"io"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

var kills = flag.Int("kills", 6, "how often to kill a run at a random moment, for each kind of output")

// holdBeforeCommit returns a flag under which a run cannot commit: it first has
// to end its compressed rejects, which go to a pipe that is full.
func (s site) holdBeforeCommit() string {
	name := s.path("held.gz")
	s.must(syscall.Mkfifo(name, 0o666))
	fd, err := syscall.Open(name, syscall.O_RDWR|syscall.O_NONBLOCK|syscall.O_CLOEXEC, 0)
	s.must(err)
	s.Cleanup(func() { syscall.Close(fd) })
	for page := make([]byte, 4096); !errors.Is(err, syscall.EAGAIN); {
		s.must(err)
		_, err = syscall.Write(fd, page)
	}
	return " --rejects held.gz"
}

// staged is the size of the output file that is being built.
func (s site) staged() int {
	names, _ := filepath.Glob(s.path(".mrbatch-*/new"))
	for _, name := range names {
		if info, err := os.Stat(name); err == nil {
			return int(info.Size())
		}
	}
	return 0
}

// withoutStaging leaves out the one hidden entry that SIGKILL may leave.
func (s site) withoutStaging(files map[string]uint64) map[string]uint64 {
	s.Helper()
	if staging, _ := filepath.Glob(s.path(".mrbatch-*")); len(staging) > 1 {
		s.Fatalf("more than one staging entry: %q", staging)
	}
	maps.DeleteFunc(files, func(name string, _ uint64) bool { return strings.HasPrefix(name, ".mrbatch-") })
	return files
}

type endless []byte

func (e endless) Read(p []byte) (int, error) { return copy(p, e[:min(len(p), len(e))/100*100]), nil }

func TestSignalsInEachPhase(t *testing.T) {
	t.Parallel()
	records := newSite(t).generate("records", 3_000_000)
	const sort = "sort -S 64MiB --workers 2 --sort-buffer 128KiB "
	spilled := func(c *child) bool { written, _ := c.spills(); return written > 0 }

	// Each starts a run, and returns when that is in the phase.
	phases := map[string]func(s site, hold string) *child{
		"blocked on stdin": func(s site, _ string) *child {
			c := s.mrbatch(sort + "-o out")
			reader, writer := s.pipe()
			c.Stdin = reader
			s.must(c.Start())
			reader.Close()
			_, err := writer.Write(records)
			s.must(err)
			c.await("a spill", func() bool { return spilled(c) })
			return c
		},
		"map": func(s site, _ string) *child {
			c := s.mrbatch(sort + "-O parts --overwrite")
			c.Stdin = endless(records)
			s.must(c.Start())
			c.await("a spill", func() bool { return spilled(c) })
			return c
		},
		"merge pass": func(s site, hold string) *child {
			c := s.mrbatch(sort + "--merge-factor 2 --spill-codec none in -o out" + hold)
			s.must(c.Start())
			c.await("a merge pass", func() bool { written, _ := c.spills(); return written > int64(len(records))*3/2 || s.staged() > 0 })
			return c
		},
		"reduce": func(s site, hold string) *child {
			c := s.mrbatch(sort + "in -o out" + hold)
			s.must(c.Start())
			c.await("its output", func() bool { return s.staged() > 0 })
			return c
		},
		"blocked on stdout": func(s site, _ string) *child {
			c := s.mrbatch(sort + "in")
			reader, writer := s.pipe()
			c.Stdout = writer
			s.must(c.Start())
			writer.Close()
			_, err := io.CopyN(io.Discard, reader, 1)
			s.must(err)
			return c
		},
		"commit": func(s site, hold string) *child {
			c := s.mrbatch(sort + "in -o out" + hold)
			s.must(c.Start())
			c.await("the commit", func() bool { return s.staged() == len(records) && !spilled(c) })
			return c
		},
	}
	for phase, reach := range phases {
		for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGKILL} {
			t.Run(phase+"/"+signal.String(), func(t *testing.T) {
				t.Parallel()
				s := newSite(t)
				s.write("in", records)
				s.write("out", []byte("old\n"))
				s.write("parts/part-r-00000", []byte("old\n"))
				hold := s.holdBeforeCommit()
				before := s.files()

				c := reach(s, hold)
				s.must(c.Process.Signal(signal))
				sent := time.Now()
				defer time.AfterFunc(hang, func() { _ = c.Process.Signal(syscall.SIGQUIT) }).Stop()
				if status := c.status(); status != 128+int(signal) || c.stderr.Len() > 0 {
					t.Errorf("status %d: %s", status, &c.stderr)
				}
				t.Logf("ended after %v", time.Since(sent))
				if signal != syscall.SIGKILL {
					s.wantFiles(before)
				} else if after := s.withoutStaging(s.files()); !maps.Equal(after, before) {
					t.Errorf("the files are %v, want %v", after, before)
				}
			})
		}
	}
}

func TestKillsAtRandomMoments(t *testing.T) {
	t.Parallel()
	for output, oldFiles := range map[string][]string{
		"-o out": {"out"},
		"-O out --overwrite --reducers 5 --partitioner hash": {"out/part-r-00000", "out/part-r-00007", "out/_SUCCESS"},
	} {
		t.Run(output, func(t *testing.T) {
			t.Parallel()
			s := newSite(t)
			records := s.generate("records", 1_000_000)
			s.write("in", records)
			restore := func() {
				s.must(os.RemoveAll(s.path("out")))
				for _, name := range oldFiles {
					s.write(name, []byte("old\n"))
				}
			}
			var took time.Duration
			args := "sort in --sort-buffer 128KiB --merge-factor 4 " + output
			rerun := func() {
				c := s.mrbatch(args)
				s.must(c.Start())
				start := time.Now()
				c.succeeds()
				took = time.Since(start)
			}
			restore()
			old := s.files()
			rerun()
			fresh := s.files()
			if len(oldFiles) == 1 {
				s.wantSorted(linesOf(s.read("out")), linesOf(records))
			} else if s.parts("out").sum != linesOf(records).sum {
				t.Fatal("the parts do not hold the input's lines")
			}

			outcomes := map[string]int{}
			for killed := 0; killed < *kills; {
				restore()
				c := s.mrbatch(args)
				s.must(c.Start())
				time.Sleep(rand.N(took))
				s.must(c.Process.Kill())
				if c.status() != 0 {
					killed++
				}
				all := s.files()
				left := s.withoutStaging(maps.Clone(all))
				outcome := "old"
				if maps.Equal(left, fresh) {
					outcome = "new"
				} else if !maps.Equal(left, old) {
					t.Fatalf("neither the old output nor the new: %v", left)
				}
				if len(all) > len(left) {
					outcome += " and staging"
				}
				outcomes[outcome]++
				rerun()
				s.wantFiles(fresh)
			}
			t.Log("left behind:", outcomes)
		})
	}
}

// A script reads the status, so it must not say "stopped" of a run that replaced its output.
func TestInterruptsAtRandomMoments(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.write("in", s.generate("records", 300_000))
	start := time.Now()
	s.mrbatch("sort in -o out").succeeds()
	took := time.Since(start)
	for range *kills {
		s.write("out", []byte("old\n"))
		c := s.mrbatch("sort in -o out")
		s.must(c.Start())
		time.Sleep(rand.N(took))
		s.must(c.Process.Signal(syscall.SIGINT))
		status, kept := c.status(), bytes.Equal(s.read("out"), []byte("old\n"))
		if files := s.files(); len(files) != 4 || kept != (status == 130) || !kept && status != 0 {
			t.Fatalf("status %d, old output kept: %v, files %v", status, kept, files)
		}
	}
}
