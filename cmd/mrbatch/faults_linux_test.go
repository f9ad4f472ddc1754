package main

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"
)

// withMounts prepares a shell line in a mount namespace of its own.
func (s site) withMounts(line string) *child {
	s.Helper()
	if output, err := exec.Command("unshare", "-rm", "mount", "-t", "tmpfs", "none", s.path("tmp")).CombinedOutput(); err != nil {
		s.Skipf("no tmpfs in a private namespace: %v: %s", err, output)
	}
	return s.shell(line, "unshare", "-rm")
}

func TestFullDisks(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		args  string
		words []string
	}{
		"spills":    {"-T small -o out --sort-buffer 1MiB --spill-codec none", []string{"temporary directory small is full", "no space left", "-T"}},
		"file":      {"-o small/out", []string{"cannot write small/out", "no space left", "the output's disk is full"}},
		"directory": {"-O small/parts --reducers 3", []string{"cannot write small/parts", "no space left"}},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			s.write("in", s.generate("records", 8_000_000))
			s.write("out", []byte("old\n"))
			s.must(os.Mkdir(s.path("small"), 0o777))
			before := s.files()
			run := s.withMounts(`mount -t tmpfs -o size=5m none small && cp out small/out || exit 9
				"$M" sort in ` + c.args + `; status=$?; ls -A small; cat small/out; exit $status`)
			var left strings.Builder
			run.Stdout = &left
			run.fails(c.words...)
			if left.String() != "out\nold\n" {
				t.Errorf("the full disk holds %.200q", left.String())
			}
			s.wantFiles(before)
		})
	}
}

func TestTmpInMemory(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	records := s.generate("records", 2_000_000)
	s.write("in", records)
	// The mounts hide the program and the site, which stay open as 3 and the current directory.
	const open, sort = `exec 3<"$M"; unset TMPDIR; `, ` && /proc/self/fd/3 sort in --sort-buffer 256KiB`
	const onDisk = `mount -c --bind tmp /var/tmp && mount -t tmpfs -o size=64k none /tmp`
	const inMemory = `mount -t tmpfs none /var/tmp && mount -t tmpfs none /tmp`

	var here unix.Statfs_t
	s.must(unix.Statfs(s.dir, &here))
	for mounts, warns := range map[string]bool{onDisk: false, inMemory: true} {
		if !warns && here.Type == unix.TMPFS_MAGIC {
			continue // there is no disk at hand
		}
		c, got := s.withMounts(open+mounts+sort), &lines{}
		c.Stdout = got
		c.succeeds()
		s.wantSorted(got, linesOf(records))
		if said := c.stderr.String(); warns != strings.Contains(said, "-T") || !warns && said != "" {
			t.Errorf("%s: stderr %q", mounts, said)
		}
	}
}

func TestFullDevice(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.write("in", []byte("b\na\n"))
	s.mrbatch("sort in >/dev/full").fails("cannot write standard output", "no space left")
	s.mrbatch("wordcount in >/dev/full").fails("cannot write standard output", "no space left")
	s.mrbatch("gen text 1KB >/dev/full").fails("no space left")
}

func TestFileSizeLimit(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.write("in", s.generate("records", 1_000_000))
	before := s.files()
	s.shell(`ulimit -f 100; exec "$M" sort in -o out`).fails("cannot write out", "too large")
	s.wantFiles(before)
}

func TestFewDescriptors(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	records := s.generate("records", 8_000_000)
	for i := range 100 {
		s.write(fmt.Sprintf("in/%03d", i), records[i*80_000:][:80_000])
	}
	const limited = `ulimit -n 32; exec "$M" `
	for _, flags := range []string{"", "--workers 64 --reducers 1000 --rejects rejects"} {
		s.shell(limited + "sort in -S 256MiB --sort-buffer 64KiB -O out --overwrite --stats stats.json " + flags).succeeds()
		s.wantSorted(s.parts("out"), linesOf(records))
		if spills := s.stats().Spills; spills < 200 {
			t.Errorf("only %d runs", spills)
		}
	}

	// These hold the most: two stages' spills, a spool, or the pipes of a command.
	s.write("events", s.generate("events", 1_000_000))
	for _, job := range []string{
		"wordcount --by-count in/00* --reducers 100 -O out",
		"group --by action --distinct user --median time --top 3 events -O out",
		"stream -input 'in/00*' -output out -mapper cat -combiner cat -reducer cat -numReduceTasks 12",
	} {
		var outputs [2]*lines
		for i, prefix := range []string{`exec "$M" `, limited} {
			s.shell(prefix + job + " --overwrite --workers 64 -S 256MiB --sort-buffer 256KiB --split-size 100KB").succeeds()
			outputs[i] = s.parts("out")
		}
		if outputs[0].count == 0 || outputs[0].sum != outputs[1].sum {
			t.Errorf("%s: %d lines, and %d others under the limit", job, outputs[0].count, outputs[1].count)
		}
	}
}

func TestClosedPipe(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	var numbers []byte
	for i := range 400_000 {
		numbers = fmt.Appendln(numbers, i*7919%400_000+5)
	}
	s.write("in", numbers)
	c := s.shell(`{ "$M" sort -n in --sort-buffer 1MiB --stats stats.json; echo $? >status; } | head -n 1`)
	first, err := c.Output()
	s.must(err)
	if status := s.read("status"); string(first) != "5\n" || c.stderr.Len() > 0 || string(status) != "0\n" {
		t.Errorf("output %q, stderr %q, status %s", first, &c.stderr, status)
	}
	if written := s.stats().OutputRecords; written >= 400_000 {
		t.Errorf("it went on to write %d lines", written)
	}
}

func TestOutputAmongTheInputs(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	records := s.generate("records", 2_000_000)
	s.write("dir/in", records)
	s.mrbatch("sort dir/in -o dir/in --sort-buffer 256KiB").succeeds()
	s.wantSorted(linesOf(s.read("dir/in")), linesOf(records))

	for range 2 {
		s.mrbatch("sort dir -O dir/out --overwrite --sort-buffer 256KiB").succeeds()
		s.wantSorted(s.parts("dir/out"), linesOf(records))
	}

	// The shell makes this output before the run lists its input, and the run writes it while it reads.
	s.write("left/a", bytes.Repeat([]byte("k,1\n"), 200_000))
	s.write("right", []byte("k,2\n"))
	s.shell(`ulimit -f 20000; exec "$M" join left right --on 1 --type semi --broadcast --workers 1 >left/z`).succeeds()
	if got, want := s.read("left/z"), s.read("left/a"); !bytes.Equal(got, want) {
		t.Errorf("%d bytes of output, want %d", len(got), len(want))
	}
}

func TestBadOutputFailsBeforeTheWork(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	const noParent = "its parent directory"
	for flag, cause := range map[string]string{"-o": noParent, "-O": noParent, "--rejects": noParent, "--stats": "no such file or directory"} {
		c := s.mrbatch("sort " + flag + " missing/out")
		c.Stdin, _ = s.pipe() // which never ends
		c.fails("missing/out", cause)
	}
}

func TestInputThatShrinks(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.write("log", s.generate("log", 1_000_000))
	s.write("out", []byte("old\n"))
	s.must(syscall.Mkfifo(s.path("first"), 0o666))
	c := s.mrbatch("sort first log -o out")
	s.must(c.Start())
	// The run opens its first input once it has listed them all.
	first, err := os.OpenFile(s.path("first"), os.O_WRONLY, 0)
	s.must(err)
	s.must(os.Truncate(s.path("log"), 500_000))
	before := s.withoutStaging(s.files())
	first.Close()
	c.fails("cannot read log", "became shorter")
	s.wantFiles(before)
}

func TestMergePassesGiveTheirSpaceBack(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.write("probe", make([]byte, 8192))
	probe, err := os.OpenFile(s.path("probe"), os.O_WRONLY, 0)
	s.must(err)
	defer probe.Close()
	if err := unix.Fallocate(int(probe.Fd()), unix.FALLOC_FL_PUNCH_HOLE|unix.FALLOC_FL_KEEP_SIZE, 0, 4096); err != nil {
		t.Skip("this file system cannot punch holes:", err)
	}
	const size = 12_000_000
	records := s.generate("records", size)
	s.write("in", records)
	c := s.mrbatch("sort in -S 64MiB --workers 2 --sort-buffer 1MiB --merge-factor 2 --spill-codec none")
	reader, writer := s.pipe()
	c.Stdout = writer
	s.must(c.Start())
	writer.Close()

	// Output starts after the last pass, and the run then waits for its reader.
	got := &lines{}
	_, err = io.CopyN(got, reader, 1)
	s.must(err)
	if written, held := c.spills(); written < 4*size || held > size*5/4 {
		t.Errorf("of %d bytes written for an input of %d, %d are still held", written, size, held)
	}
	_, err = io.Copy(got, reader)
	s.must(err)
	c.succeeds()
	s.wantSorted(got, linesOf(records))
}
