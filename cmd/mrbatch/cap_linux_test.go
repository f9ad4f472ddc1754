package main

import (
	"bytes"
	"compress/gzip"
	"encoding/hex"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"
)

var sortSize = flag.String("sort-size", "100MB", "how much to pipe through a sort at -S 32MiB")

const mib = 1 << 20

// capped prepares a run under a cap in MiB, as if on a machine with 64 CPUs.
func (s site) capped(memory int, args string) *child {
	c := s.mrbatch(fmt.Sprintf("%s -S %dMiB --stats stats.json", args, memory))
	c.Env = append(c.Env, "GOMAXPROCS=64")
	return c
}

// staysInside requires that the run succeeds, and that the kernel's high-water
// mark for it is within its cap. The rusage of a child will not do: it starts
// from the test's own peak.
func (c *child) staysInside() stats {
	s := c.site
	s.Helper()
	c.succeeds()
	figures := s.stats()
	report := fmt.Sprintf("%.1f of %d MiB: %s", float64(figures.Peak)/mib, figures.Cap/mib, c.Args[2])
	if figures.Peak > figures.Cap || figures.Peak < 4*mib || figures.OutputRecords == 0 {
		s.Errorf("%s, with %d rows", report, figures.OutputRecords)
	} else {
		s.Log(report)
	}
	return figures
}

// sortsInside is staysInside for a sort to stdout.
func (c *child) sortsInside(input *lines) stats {
	c.site.Helper()
	got := &lines{}
	c.Stdout = got
	figures := c.staysInside()
	c.site.wantSorted(got, input)
	return figures
}

// leastCap is 32 MiB if that will do. Otherwise the run must be refused before
// it reads a record, and this is the cap that it names.
func (s site) leastCap(args string) int {
	s.Helper()
	c := s.capped(32, args)
	if c.status() == 0 {
		return 32
	}
	named := regexp.MustCompile(`^mrbatch: not enough memory for .*; use -S (\d+)MiB\n$`).FindStringSubmatch(c.stderr.String())
	if named == nil || s.stats().Spills > 0 {
		s.Fatalf("%s: %s", args, &c.stderr)
	}
	memory, _ := strconv.Atoi(named[1])
	return memory
}

func TestCapOnAPipedSort(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	gen, input := s.mrbatch("gen records "+*sortSize), &lines{}
	records, err := gen.StdoutPipe()
	s.must(err)
	s.must(gen.Start())
	c := s.capped(32, "sort")
	c.Stdin = io.TeeReader(records, input)
	figures := c.sortsInside(input)
	gen.succeeds()
	t.Logf("%d lines, %d spills, %d passes, %v of CPU", input.count, figures.Spills, figures.MergePasses, c.ProcessState.UserTime()+c.ProcessState.SystemTime())
}

func TestCapAtEverySetting(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	records := s.generate("records", sized(25, 120)*1_000_000)
	s.write("in", records)
	input := linesOf(records)

	s.capped(64, "sort in in in --workers 64").sortsInside(linesOf(records, records, records))
	s.capped(32, "sort in --sort-buffer 64KiB").sortsInside(input)
	s.capped(32, "sort in --report report.html --profile cpu").sortsInside(input)
	s.capped(32, "sort in --workers 64 --reducers 1000 -O out").staysInside()
	s.wantSorted(s.parts("out"), input)
	for _, flags := range []string{"-o out.gz", "-o out.zst"} {
		s.capped(32, "sort in "+flags).staysInside()
	}
	if *heavy {
		s.capped(256, "sort in in --workers 64").sortsInside(linesOf(records, records))
		s.capped(64, "sort in --workers 64 --reducers 50 -O seq --format seq").staysInside()
		s.capped(32, "wordcount in --by-count --reducers 1000 -O counts").staysInside()
		s.capped(32, "sort in --reducers 65536 -O most").staysInside()
		for _, kind := range []string{"mem", "allocs", "mutex", "block", "trace", "clock"} {
			s.capped(32, "sort in --profile "+kind).sortsInside(input)
		}
	}
	for _, flags := range []string{"--sort-buffer 40MiB", "--max-record 20MiB"} {
		s.capped(s.leastCap("sort in "+flags), "sort in "+flags).sortsInside(input)
	}
}

func TestCapWithASlowReader(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	records := s.generate("records", sized(60, 200)*1_000_000)
	s.write("in", records)
	c, got := s.capped(48, "sort in --workers 8"), &lines{}
	out, err := c.StdoutPipe()
	s.must(err)
	s.must(c.Start())
	_, err = io.CopyN(got, out, 1)
	s.must(err)
	time.Sleep(300 * time.Millisecond) // for the other workers to fill all that they may
	_, err = io.Copy(got, out)
	s.must(err)
	c.staysInside()
	s.wantSorted(got, linesOf(records))
}

func TestCapWithManyFiles(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	count, input := sized(10_000, 100_000), &lines{}
	for i := range count {
		const originals = 100 // a link is far cheaper to make than a file
		line := fmt.Appendf(nil, "%0300d\n", i%originals)
		_, _ = input.Write(line)
		if name := fmt.Sprint("d/", i); i < originals {
			s.write(name, line)
		} else {
			s.must(os.Link(s.path(fmt.Sprint("d/", i%originals)), s.path(name)))
		}
	}
	s.capped(32, "sort d").sortsInside(input)
	s.capped(s.leastCap("sort d/*"), "sort d/*").sortsInside(input)
	if *heavy {
		s.capped(32, "index d").staysInside()
		s.capped(32, "group --by 1 --top 5 d").staysInside()
		s.capped(s.leastCap("sort d d d d d"), "sort d d d d d").staysInside()
	}
}

func (s site) writeCompressed(name string, text []byte, options ...zstd.EOption) {
	var packed bytes.Buffer
	var w io.WriteCloser
	var err error
	if strings.HasSuffix(name, ".gz") {
		w, err = gzip.NewWriterLevel(&packed, gzip.HuffmanOnly)
	} else {
		w, err = zstd.NewWriter(&packed, append(options, zstd.WithEncoderLevel(zstd.SpeedFastest))...)
	}
	s.must(err)
	_, err = w.Write(text)
	s.must(err)
	s.must(w.Close())
	s.write(name, packed.Bytes())
}

func TestCapWithCompressedInput(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	records := s.generate("records", sized(12, 150)*1_000_000)
	// What decoding takes depends on the window alone. These are those of zstd -3, -19 and --long.
	for _, c := range []struct{ window, most int }{{2, 32}, {8, 36}, {128, 200}} {
		s.writeCompressed("in.zst", records, zstd.WithWindowSize(c.window*mib))
		memory := s.leastCap("sort in.zst")
		if memory > c.most {
			t.Errorf("a window of %d MiB needs -S %dMiB", c.window, memory)
		}
		s.capped(memory, "sort in.zst").sortsInside(linesOf(records))
	}

	// Files of rising size, each of which would like a larger window than the last, between others.
	input := &lines{}
	encoder, err := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithSingleSegment(true))
	s.must(err)
	defer encoder.Close()
	for i := range sized(4, 20) {
		text := records[:7_000_000+i*50_000]
		s.write(fmt.Sprintf("days/%02d.zst", i), encoder.EncodeAll(text, nil))
		s.writeCompressed(fmt.Sprintf("days/%02d.gz", i), text[:500_000])
		_, _ = input.Write(text)
		_, _ = input.Write(text[:500_000])
	}
	s.capped(s.leastCap("sort days"), "sort days").sortsInside(input)

	if _, err := exec.LookPath("bzip2"); err == nil {
		s.write("text", records[:1_000_000])
		s.shell("bzip2 text").succeeds()
		s.capped(s.leastCap("sort text.bz2 text.bz2 text.bz2"), "sort text.bz2 text.bz2 text.bz2").sortsInside(linesOf(records[:1_000_000], records[:1_000_000], records[:1_000_000]))
	}
}

func TestCapWithManyBadRecords(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	bad := s.generate("records", sized(40, 300)*1_000_000)
	s.write("bad", bad)
	s.write("log", s.generate("log", 100_000))
	figures := s.capped(32, "logstats log bad --rejects rejects").staysInside()
	if !bytes.Equal(s.read("rejects"), bad) || figures.BadRecords != int64(len(bad)/100) {
		t.Errorf("%d bad records, and the rejects are not the %d bad lines", figures.BadRecords, len(bad)/100)
	}
}

// longLines makes lines of nearly the longest size that a cap allows, with short ones between them.
func longLines(memory, count int, line func(field string) string) []byte {
	var text []byte
	random, noise := rand.NewChaCha8([32]byte{}), make([]byte, (memory*mib/32-200)/2)
	for i := range count {
		_, _ = random.Read(noise)
		text = append(text, strings.Repeat(line(strconv.Itoa(i)), 3)...)
		text = append(text, line(hex.EncodeToString(noise))...)
	}
	return text
}

func TestCapWithLongRecords(t *testing.T) {
	t.Parallel()
	plain := func(field string) string { return field + "\n" }
	table := func(field string) string { return field + ",x,click,7\n" }
	for _, c := range []struct {
		line  func(field string) string
		usual []string
		full  []string
	}{
		{plain, []string{"sort in", "sort -s -k1,1 in", "wordcount --by-count --format jsonl in"}, []string{"sort -f in", "wordcount --format csv in", "index in", "stream -input in -output out --overwrite -mapper cat -reducer cat"}},
		{table, []string{"join in in --on 1 --format excel"}, []string{"sort --by 1,4:num in", "group --by 1 --max 1:text in", "group --by 2 --distinct 1 in", "group --by 1 --top 3 --format csv in", "behavior in"}},
		{func(field string) string { return "1 http://" + field + "/ 2 3\n" }, nil, []string{"traffic in"}},
		{func(field string) string { return field + ":A\nB" + field[:1] + ":" + field + "\nC:" + field + "\n" }, nil, []string{"friends --max-degree 2 in"}},
		{func(field string) string {
			return `192.0.2.7 - - [04/Mar/2024:10:15:00 +0000] "GET /` + field + ` HTTP/1.1" 200 1` + "\n"
		}, nil, []string{"logstats in", "group --by path --format jsonl in"}},
	} {
		jobs, caps := c.usual, map[int]int{32: 12}
		if *heavy {
			jobs, caps = append(jobs, c.full...), map[int]int{32: 200, 128: 10}
		}
		for memory, count := range caps {
			s := newSite(t)
			if len(jobs) > 0 {
				s.write("in", longLines(memory, count, c.line))
			}
			for _, job := range jobs {
				s.capped(memory, job).staysInside()
			}
		}
	}
}

// The heap's room for records is lent to the merge, as two of them do not fit in what is left.
func TestCapWithTheLongestRecordsThatFit(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	text := longLines(4*32, sized(6, 30), func(field string) string { return field + "\n" })
	s.write("in", text)
	const args = "sort -s -k1,1 in --max-record 4MiB"
	s.capped(s.leastCap(args), args).sortsInside(linesOf(text))
}

func TestCapOnAJoinOfOneKey(t *testing.T) {
	t.Parallel()
	const rows = 10_000_000
	s := newSite(t)
	s.write("many", bytes.Repeat([]byte("k,123456\n"), rows))
	s.write("one", []byte("k,x\n"))
	for order, row := range map[string]string{"many one": "k,123456,x\n", "one many": "k,x,123456\n"} {
		c, got := s.capped(64, "join --on 1 "+order), &lines{}
		c.Stdout = got
		c.staysInside()
		if got.count != rows || got.sum != rows*linesOf([]byte(row)).sum {
			t.Errorf("%s: %d rows, the last %q", order, got.count, got.last)
		}
	}
}
