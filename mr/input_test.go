package mr_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/mrbatch/mrbatch/mr"
)

// cat writes each line after its file's name, and rejects those that hold "bad".
var cat = mr.MapOnly{Map: func(in *mr.Input, out *mr.Output) error {
	for line := range in.Records() {
		if bytes.Contains(line, []byte("bad")) {
			in.Reject(line, "not good")
		} else {
			out.Raw([]byte(in.File().Name+":")).Line(line, '|')
		}
	}
	return nil
}}

func output(t *testing.T, cfg mr.Config, stages ...mr.Stage) (text string, stats mr.Stats, err error) {
	t.Helper()
	var out strings.Builder
	cfg.Stdout = &out
	stats, err = mr.Run(t.Context(), cfg, stages...)
	return out.String(), stats, err
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("error %v, want one with %q", err, want)
	}
}

func zstdOf(text string, window int) string {
	var packed bytes.Buffer
	w, _ := zstd.NewWriter(&packed, zstd.WithWindowSize(window), zstd.WithEncoderConcurrency(1))
	_, _ = io.WriteString(w, text)
	_ = w.Flush() // so that the frame states its window, not its size
	w.Close()
	return packed.String()
}

// "x\n", by bzip2 1.0.8.
const bzipped = "\x42\x5a\x68\x39\x31\x41\x59\x26\x53\x59\x2b\x3e\xcf\x7f\x00\x00\x00\xc0\x80\x00\x10\x00\x40\x20\x00\x21\x00\x82\xb1\x77\x24\x53\x85\x09\x02\xb3\xec\xf7\xf0"

func TestFilesAsTheyAreSaved(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, c := range []struct{ name, content, encoding, want string }{
		{"empty", "", "", ""},
		{"mark only", "\xef\xbb\xbf", "", ""},
		{"crlf", "\xef\xbb\xbfa\r\n\r\nb\xff\r", "", "a||b\xff|"},
		{"utf16le", "\xff\xfea\x00\n\x00\xe9\x00", "", "a|é|"},
		{"utf16be", "\xfe\xff\x00a\x00\r\x00\n\x00\xe9", "latin1", "a|é|"},
		{"gbk", "\xc4\xe3\xba\xc3\n", "GBK", "你好|"},
		{"latin1.gz", string(gzipped([]byte("caf\xe9\n"))), "latin1", "café|"},
		{"members.GZ", string(gzipped([]byte("\xef\xbb\xbfa\nb"))) + string(gzipped([]byte("c\n"))), "", "a|bc|"},
		{"padded.gz", string(gzipped([]byte("a\n"))) + string(gzipped(nil)) + string(gzipped([]byte("b\n"))) + strings.Repeat("\x00", 70000), "", "a|b|"},
		{"one zero.gz", string(gzipped([]byte("a\n"))) + "\x00", "", "a|"},
		{"empty.gz", "", "", ""},
		{"frames.zst", zstdOf("a\n", 1<<20) + zstdOf("b\n", 8<<20), "", "a|b|"},
		{"long.zst", zstdOf("a\n", 128<<20), "", "a|"},
		{"x.bz2", bzipped, "", "x|"},
	} {
		for _, split := range []int64{0, 1, 2, 5} {
			got, _, err := output(t, mr.Config{Inputs: []string{writeFile(t, c.name, c.content)}, Encoding: c.encoding, SplitSize: split}, cat.Stage())
			if got = strings.ReplaceAll(got, c.name+":", ""); err != nil || got != c.want {
				t.Errorf("%s, split %d: got %q, error %v; want %q", c.name, split, got, err, c.want)
			}
		}
	}
}

func TestUnreadableFilesAreNamed(t *testing.T) {
	t.Chdir(t.TempDir())
	text := numberedLines(30000)
	half := func(s string) string { return s[:len(s)/2] }
	for name, c := range map[string][2]string{
		"cut.gz":    {half(string(gzipped([]byte(text)))), "ends early"},
		"head.gz":   {"\x1f\x8b", "ends early"},
		"next.gz":   {string(gzipped([]byte("a\n"))) + "\x1f", "ends early"},
		"hole.gz":   {string(gzipped([]byte("a\n"))) + strings.Repeat("\x00", 70000) + string(gzipped([]byte("b\n"))), "follows a run of zeros"},
		"cut.zst":   {half(zstdOf(text, 1<<20)), "ends early"},
		"cut.bz2":   {half(bzipped), "ends early"},
		"plain.gz":  {text, "invalid header"},
		"a.XLSX":    {"", "as CSV"},
		"utf32":     {"\xff\xfe\x00\x00a\x00\x00\x00", "UTF-32"},
		"later.zst": {zstdOf("a\n", 1<<20) + zstdOf("b\n", 128<<20), "window"},
	} {
		_, _, err := output(t, mr.Config{Inputs: []string{writeFile(t, name, c[0])}}, cat.Stage())
		wantError(t, err, "cannot read "+name)
		wantError(t, err, c[1])
	}
}

func TestUndecodableBytesAreReported(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, c := range []struct{ name, content, encoding string }{
		{"early", "k,v\n\xe9,1\n", "gbk"},
		{"late", strings.Repeat(numberedLines(30000)+"\xe9,1\n", 2), "gbk"},
		{"surrogate", "\xff\xfea\x00\x00\xd8\n\x00", ""},
	} {
		var warnings []string
		cfg := mr.Config{Inputs: []string{writeFile(t, c.name, c.content)}, Encoding: c.encoding, Warn: func(w string) { warnings = append(warnings, w) }}
		_, _, err := output(t, cfg, cat.Stage())
		if err != nil || len(warnings) != 1 || !strings.HasPrefix(warnings[0], c.name+": ") || !strings.Contains(warnings[0], "--encoding") {
			t.Errorf("%s: error %v, warnings %q", c.name, err, warnings)
		}
		cfg.Strict = true
		_, _, err = output(t, cfg, cat.Stage())
		wantError(t, err, "cannot read "+c.name+": its decoded text holds U+FFFD")
	}
}

func TestDirectoriesAreReadInNameOrder(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, name := range []string{"d/b", "d/a/z", "d/c", "d/_SUCCESS", "d/_mine", "d/.hidden", "d/out/part-r-00000"} {
		writeFile(t, name, "x")
	}
	var warnings []string
	cfg := mr.Config{Inputs: []string{"d", "d/_mine"}, OutputDir: "./d/out", Overwrite: true, Warn: func(w string) { warnings = append(warnings, w) }}
	if _, err := mr.Run(t.Context(), cfg, cat.Stage()); err != nil {
		t.Fatal(err)
	}
	if got, want := tree(t)["d/out/part-r-00000"], "d/a/z:x|d/b:x|d/c:x|d/_mine:x|"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if len(warnings) != 1 || !strings.Contains(warnings[0], "d/_mine") {
		t.Errorf("warnings %q", warnings)
	}
}

func TestOutputFoundInADirectoryIsReadWithAWarning(t *testing.T) {
	t.Chdir(t.TempDir())
	for input, want := range map[string]int{"d": 1, "d/out": 0} {
		writeFile(t, "d/out", "x")
		var warnings []string
		cfg := mr.Config{Inputs: []string{input}, Output: "./d/out", Warn: func(w string) { warnings = append(warnings, w) }}
		if _, err := mr.Run(t.Context(), cfg, cat.Stage()); err != nil {
			t.Fatal(err)
		}
		if got := tree(t)["d/out"]; got != "d/out:x|" || strings.Count(fmt.Sprint(warnings), "d/out is the output") != want {
			t.Errorf("%s: got %q, warnings %q", input, got, warnings)
		}
	}
}

func TestRedirectedStdinIsReadFromItsOffset(t *testing.T) {
	f, err := os.Open(writeFile(t, t.TempDir()+"/in", "read\na\nb\n"))
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	_, _ = f.Seek(5, io.SeekStart)
	if got, _, err := output(t, mr.Config{Stdin: f, SplitSize: 1}, cat.Stage()); got != "-:a|-:b|" {
		t.Errorf("got %q, error %v", got, err)
	}
}

func TestBadRecordsHaveTheirLinesAtAnySplit(t *testing.T) {
	t.Chdir(t.TempDir())
	text := "a\nbad 1\n\n" + strings.Repeat("good\n", 100) + "bad 2\r\nbad 3"
	inputs := []string{writeFile(t, "a", text), writeFile(t, "b.gz", string(gzipped([]byte(text))))}
	for _, split := range []int64{0, 1, 13} {
		cfg := mr.Config{Inputs: inputs, SplitSize: split, Workers: 4, Rejects: "rejects"}
		_, stats, err := output(t, cfg, cat.Stage())
		var places []string
		for _, bad := range stats.BadSamples {
			places = append(places, fmt.Sprint(bad.File, ":", bad.Line))
		}
		if want := []string{"a:2", "a:104", "a:105", "b.gz:2", "b.gz:104", "b.gz:105"}; err != nil || stats.BadRecords != 6 || !slices.Equal(places, want) {
			t.Errorf("split %d: %d bad records at %q, error %v", split, stats.BadRecords, places, err)
		}
		if got := tree(t)["rejects"]; got != strings.Repeat("bad 1\nbad 2\nbad 3\n", 2) {
			t.Errorf("split %d: the rejects are %q", split, got)
		}
		cfg.Strict = true
		_, _, err = output(t, cfg, cat.Stage())
		wantError(t, err, "a:2: not good")
	}
	_, _, err := output(t, mr.Config{Stdin: strings.NewReader("\nbad\n\r\nbad\n")}, cat.Stage())
	wantError(t, err, "every record is bad (2 in all); the first is -:2")
	_, _, err = output(t, mr.Config{Inputs: inputs, Rejects: "./a"}, cat.Stage())
	wantError(t, err, "--rejects would replace it")
	absolute, _ := filepath.Abs("new")
	_, err = mr.Run(t.Context(), mr.Config{Inputs: inputs, Output: "new", Rejects: absolute}, cat.Stage())
	wantError(t, err, "are the same file")

	// A side file is judged apart from the input.
	withSide := cat
	withSide.Setup = func(s *mr.Setup) error {
		return s.Read([]string{"side"}, nil, func(in *mr.Input) error {
			for line := range in.Records() {
				if string(line) == "bad" {
					in.Reject(line, "not good")
				}
			}
			return nil
		})
	}
	for _, c := range [][3]string{{"bad\ngood\n", "bad\n", "-:1"}, {"\nbad\n", "good\n", "side:2"}} {
		if err := os.WriteFile("side", []byte(c[0]), 0o666); err != nil {
			t.Fatal(err)
		}
		_, _, err = output(t, mr.Config{Stdin: strings.NewReader(c[1])}, withSide.Stage())
		wantError(t, err, "every record is bad (1 in all); the first is "+c[2])
	}
}

func TestMaxRecordIsExact(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, limit := range []int{10, 3 << 20} {
		for _, split := range []int64{0, int64(limit / 7)} {
			for _, end := range []string{"", "\n", "\nc\n"} {
				for _, over := range []int{0, 1, 2, limit} {
					name := writeFile(t, "in", "a\nb\n"+strings.Repeat("x", limit+over)+end)
					got, _, err := output(t, mr.Config{Inputs: []string{name}, MaxRecord: int64(limit), SplitSize: split, Memory: 40 << 20, Workers: 3}, cat.Stage())
					if over > 0 {
						wantError(t, err, "in:3: the record that starts here is longer")
					} else if err != nil || strings.Count(got, "x") != limit {
						t.Errorf("limit %d, split %d, end %q: error %v", limit, split, end, err)
					}
				}
			}
		}
	}
}

// quoted is a framing whose records end at a line break outside quotes.
type quoted struct{ skip int }

func (q quoted) Skip() int { return q.skip }
func (quoted) States() int { return 2 }

func (quoted) Scan(state int, data []byte) (next, first, last int) {
	first, last = -1, -1
	for i, c := range data {
		if c == '"' {
			state = 1 - state
		} else if c == '\n' && state == 0 {
			if last = i + 1; first < 0 {
				first = last
			}
		}
	}
	return state, first, last
}

func TestFramingWithStatesSurvivesAnySplit(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	var body strings.Builder
	for range 150 {
		body.WriteString([]string{"a\n", "\"\n\"\n", "\"x\n\ny\",\"\"\n", "\"\n\n\n\n\n\n\n\n\n\"z\n"}[random.IntN(4)])
	}
	const header = "\"head\ner\"\n"
	name := writeFile(t, t.TempDir()+"/in", "\xef\xbb\xbf"+header+body.String())
	job := mr.MapOnly{
		Frame: func(mr.File, []byte) (mr.Framing, error) { return quoted{len(header)}, nil },
		Map: func(in *mr.Input, out *mr.Output) error {
			for chunk := range in.Chunks() {
				if state, _, last := in.Framing().Scan(0, chunk); state != 0 || last != len(chunk) {
					return errors.New("a chunk is not whole records")
				}
				out.Raw(chunk)
			}
			return nil
		},
	}
	for split := range int64(40) {
		for _, cfg := range []mr.Config{{Inputs: []string{name}}, {Stdin: strings.NewReader(header + body.String())}} {
			cfg.SplitSize, cfg.Workers = split, 4
			if got, _, err := output(t, cfg, job.Stage()); err != nil || got != body.String() {
				t.Fatalf("split %d of %q: error %v, output %.50q", split, cfg.Inputs, err, got)
			}
		}
	}
}
