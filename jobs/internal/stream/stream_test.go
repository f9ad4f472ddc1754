package stream

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/pflag"
	"go.uber.org/goleak"
	"pgregory.net/rapid"

	"github.com/mrbatch/mrbatch/mr"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// runJob runs the command on one file, and returns its output.
func runJob(dir, input string, cfg mr.Config, args ...string) (string, error) {
	path := filepath.Join(dir, "input")
	if err := os.WriteFile(path, []byte(input), 0o666); err != nil {
		return "", err
	}
	var out bytes.Buffer
	cfg.Inputs, cfg.Stdout, cfg.TempDir, cfg.Warn = []string{path}, &out, dir, func(string) {}
	cfg.Memory, cfg.MaxRecord = 32<<20, 1<<20
	command, flags := Command(), pflag.NewFlagSet("", pflag.ContinueOnError)
	build := command.Define(flags)
	flags.Bool("split-size", false, "")
	if err := flags.Parse(append(args, "--split-size")); err != nil {
		return "", err
	}
	stages, err := build(&cfg, nil)
	if err == nil {
		_, err = mr.Run(context.Background(), cfg, stages...)
	}
	return out.String(), command.Finish(mr.Stats{}, err)
}

func needCat(t *testing.T) {
	if _, err := exec.LookPath("cat"); err != nil {
		t.Skip(err)
	}
}

var lineEnd = regexp.MustCompile("\r\n|\r|\n")

func plainRecords(text string, end *regexp.Regexp) []string {
	records := end.Split(text, -1)
	if last := len(records) - 1; records[last] == "" {
		return records[:last]
	}
	return records
}

func drawText(t *rapid.T, most int, pieces ...string) string {
	return strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, most).Draw(t, "text"), "")
}

func TestLineCutterIgnoresHowItsInputIsCut(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := drawText(t, 30, "a", "b", "\r", "\n")
		got := []string{}
		c := lineCutter{limit: 100, use: func(line []byte) error { got = append(got, string(line)); return nil }}
		for piece := range slices.Chunk([]byte(text), rapid.IntRange(1, 9).Draw(t, "size")) {
			_ = c.write(piece)
		}
		_ = c.finish()
		if want := plainRecords(text, lineEnd); !slices.Equal(got, want) {
			t.Fatalf("%q, want %q", got, want)
		}
	})
}

func TestRecordsAndOffsetsAtAnySplitSize(t *testing.T) {
	dir := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		text := drawText(t, 40, "a", "b", "ab", "\r", "\r\n", "\n")
		if rapid.Bool().Draw(t, "CR first") {
			text = strings.Repeat("y", mr.HeadSize/2) + "\r" + strings.Repeat("z", mr.HeadSize/2) + text
		}
		cfg := mr.Config{SplitSize: int64(len(text)/rapid.IntRange(1, 40).Draw(t, "splits") + 1)}
		end := lineEnd
		if delimiter := rapid.SampledFrom([]string{"", "", "b", "aa", "aba", "\n\n"}).Draw(t, "delimiter"); delimiter != "" {
			cfg.Settings, end = map[string]string{"textinputformat.record.delimiter": delimiter}, regexp.MustCompile(delimiter)
		}
		var want strings.Builder
		ends := append([][]int{{0, 0}}, end.FindAllStringIndex(text, -1)...)
		for i, record := range plainRecords(text, end) {
			fmt.Fprintf(&want, "%d\t%s\n", ends[i][1], record)
		}
		if got, err := runJob(dir, text, cfg); err != nil || got != want.String() {
			t.Fatalf("%v\n%.300q, want\n%.300q", err, got, want.String())
		}
	})
}

func TestScriptsGiveAStableSortUnderAnySettings(t *testing.T) {
	needCat(t)
	dir := t.TempDir()
	var input strings.Builder
	var lines []string
	for i := range 30_000 {
		line := fmt.Sprintf("%x\t%d", i*i%1009, i)
		if i%9000 == 1 {
			line += strings.Repeat("long", 200_000)
		}
		lines = append(lines, line+"\n")
		input.WriteString(line + []string{"\n", "\n", "\r\n"}[i/10_000])
	}
	key := func(line string) string { return line[:strings.IndexByte(line, '\t')] }
	inOrder := strings.Join(lines, "")
	slices.SortStableFunc(lines, func(a, b string) int { return cmp.Compare(key(a), key(b)) })

	for _, cfg := range []mr.Config{{}, {Workers: 4, SplitSize: 100_000, SortBuffer: 64 << 10, MergeFactor: 2}} {
		for reducer, want := range map[string]string{"cat": strings.Join(lines, ""), "NONE": inOrder} {
			for _, combiner := range []string{"", "cat"} {
				got, err := runJob(dir, input.String(), cfg, "--mapper=cat", "--combiner="+combiner, "--reducer="+reducer)
				if err != nil || got != want {
					t.Errorf("%+v, combiner %q, reducer %s: %v; %d bytes, want %d", cfg, combiner, reducer, err, len(got), len(want))
				}
			}
		}
	}
}

func TestHistogramOfMoreCountsThanOnePassHolds(t *testing.T) {
	const items = 3*countsPerPass + 1
	var input strings.Builder
	for i := range items {
		fmt.Fprintf(&input, "ValueHistogram:h\titem%d\t%d\n", i, i*7%items)
	}
	// The counts are 0 to n-1, whose variance is (n²-1)/12.
	const want = "h\t98305\t0\t49152\t98304\t49152.0\t28378.20910"
	got, err := runJob(t.TempDir(), input.String(), mr.Config{}, "--inputformat=KeyValueTextInputFormat", "--reducer=aggregate")
	if err != nil || !strings.HasPrefix(got, want) {
		t.Errorf("%q, %v; want %q", got, err, want)
	}
}

func TestNoAllocationPerRecord(t *testing.T) {
	needCat(t)
	const records = 50_000
	dir, input := t.TempDir(), strings.Repeat("LongValueSum:a\t1\r\nUniqValueCount:b\tx\n", records/2)
	for _, args := range [][]string{
		{"--mapper=cat", "--combiner=cat", "--reducer=cat"},
		{"--mapper=cat", "--reducer=aggregate"},
		{"--mapper=sh -c 'sed s/.*/reporter:counter:g,n,1/ >&2'"},
		{"--outputformat=SequenceFileOutputFormat"},
	} {
		allocations := testing.AllocsPerRun(1, func() {
			if _, err := runJob(dir, input, mr.Config{}, args...); err != nil {
				t.Fatal(err)
			}
		})
		if allocations > records/10 {
			t.Errorf("%q: %v allocations for %d records", args, allocations, records)
		}
	}
}
