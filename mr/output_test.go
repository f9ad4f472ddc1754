package mr_test

import (
	"bytes"
	"compress/gzip"
	"encoding/csv"
	"encoding/json"
	"io"
	"maps"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"pgregory.net/rapid"

	"github.com/mrbatch/mrbatch/internal/sys/disk"
	"github.com/mrbatch/mrbatch/mr"
)

func rows(t *testing.T, format mr.Format, columns []string, write func(*mr.Output)) (text string, warnings []string) {
	t.Helper()
	job := mr.MapOnly{Columns: columns, Map: func(_ *mr.Input, out *mr.Output) error { write(out); return nil }}
	text, _, err := output(t, mr.Config{Stdin: strings.NewReader("x"), Format: format, Warn: func(w string) { warnings = append(warnings, w) }}, job.Stage())
	if err != nil {
		t.Fatal(err)
	}
	return text, warnings
}

func TestRowFormats(t *testing.T) {
	for format, want := range map[mr.Format]string{
		mr.TSV:   "a\\tb\\n\\\t-7\t\n=1+1,\"x\"\t1.5\t-2.5\n",
		mr.CSV:   "@name,n,c3\n\"a\tb\n\\\",-7,\n\"=1+1,\"\"x\"\"\",1.5,-2.5\n",
		mr.Excel: "\xef\xbb\xbf'@name,n,c3\n\"a\tb\n\\\",-7,\n\"'=1+1,\"\"x\"\"\",1.5,-2.5\n",
		mr.JSONL: `{"@name":"a\tb\n\\","n":-7,"c3":null}` + "\n" + `{"@name":"=1+1,\"x\"","n":1.5,"c3":"-2.5"}` + "\n",
	} {
		got, warnings := rows(t, format, []string{"@name", "n"}, func(out *mr.Output) {
			out.String("a\tb\n\\").Int(-7).Blank().End()
			out.String(`=1+1,"x"`).Number([]byte("1.5")).String("-2.5").End()
		})
		if got != want || (len(warnings) == 1) != (format == mr.TSV) {
			t.Errorf("format %d: got %q, want %q; warnings %q", format, got, want, warnings)
		}
	}
}

func TestAnyTextReadsBackFromCSVAndJSON(outer *testing.T) {
	rapid.Check(outer, func(t *rapid.T) {
		pieces := rapid.SliceOfN(rapid.OneOf(rapid.StringOf(rapid.SampledFrom([]rune("a,\"\n\t\\é\x00 "))), rapid.Just(strings.Repeat("long", 3000))), 0, 40).Draw(t, "pieces")
		whole := strings.Join(pieces, "")
		write := func(out *mr.Output) {
			out.String(whole).End()
			out.BeginText()
			for _, piece := range pieces {
				out.Piece([]byte(piece))
			}
			out.EndText().End()
		}
		text, _ := rows(outer, mr.CSV, nil, write)
		if got, err := csv.NewReader(strings.NewReader(text)).ReadAll(); err != nil || !slices.Equal(slices.Concat(got...), []string{"c1", whole, whole}) {
			t.Fatalf("CSV %.80q, error %v", text, err)
		}
		text, _ = rows(outer, mr.JSONL, nil, write)
		for line := range strings.Lines(text) {
			var row struct{ C1 string }
			if err := json.Unmarshal([]byte(line), &row); err != nil || row.C1 != whole || strings.Count(text, "\n") != 2 {
				t.Fatalf("JSON %.80q, error %v", line, err)
			}
		}
	})
}

func TestCompressedOutputIsTheSameForAnyWorkers(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, text := range []string{"", numberedLines(150000)} {
		writeFile(t, "in", text)
		want, _, _ := output(t, mr.Config{Inputs: []string{"in"}}, cat.Stage())
		for name, open := range map[string]func(io.Reader) (io.Reader, error){
			"out.gz":  func(r io.Reader) (io.Reader, error) { return gzip.NewReader(r) },
			"out.zst": func(r io.Reader) (io.Reader, error) { return zstd.NewReader(r, zstd.WithDecoderConcurrency(1)) },
		} {
			var files [2][]byte
			for i := range files {
				if _, err := mr.Run(t.Context(), mr.Config{Inputs: []string{"in"}, Output: name, Workers: 1 + 2*i}, cat.Stage()); err != nil {
					t.Fatal(err)
				}
				files[i], _ = os.ReadFile(name)
			}
			r, err := open(bytes.NewReader(files[0]))
			if err != nil {
				t.Fatal(err)
			}
			if got, err := io.ReadAll(r); err != nil || string(got) != want || !bytes.Equal(files[0], files[1]) || len(files[0]) == 0 {
				t.Errorf("%s holds %d bytes, want %d; error %v", name, len(got), len(want), err)
			}
		}
	}
}

func TestReplacedFileKeepsItsModeAndLinks(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("no modes or plain symbolic links")
	}
	t.Chdir(t.TempDir())
	_ = os.Chmod(writeFile(t, "d/f", "b 1\na 2\n"), 0o640)
	_ = os.Symlink("d/f", "link")
	_ = os.Symlink("d/new", "dangling")
	var synced bool
	ctx := disk.WithHook(t.Context(), func(op disk.Op, _ string, _ []byte) error {
		if synced = synced || op == disk.OpSync; op == disk.OpRename && !synced {
			t.Error("a file was replaced before the new one was synced")
		}
		return nil
	})
	for _, out := range []string{"link", "dangling"} {
		if _, err := mr.Run(ctx, mr.Config{Inputs: []string{"d/f"}, Output: out}, countJob().Stage()); err != nil {
			t.Fatal(err)
		}
	}
	info, _ := os.Lstat("d/f")
	if files := tree(t); files["d/f"] != "a\t1\nb\t1\n" || files["d/new"] != "a\\t1\t1\nb\\t1\t1\n" || info.Mode() != 0o640 {
		t.Errorf("mode %v, files %q", info.Mode(), files)
	}
}

func TestOutputsThatWouldLoseDataAreRefused(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, name := range []string{"in", "parts/part-00000", "mine/part-r-00000", "mine/notes.txt", "nested/part-r-00000/data", "like/part-list.txt"} {
		writeFile(t, name, "x")
	}
	before := tree(t)
	for want, cfg := range map[string]mr.Config{
		"already exists":           {OutputDir: "parts"},
		`holds "notes.txt"`:        {OutputDir: "mine", Overwrite: true},
		`holds "part-r-00000"`:     {OutputDir: "nested", Overwrite: true},
		`holds "part-list.txt"`:    {OutputDir: "like", Overwrite: true},
		"is not a directory":       {OutputDir: "in", Overwrite: true},
		"it is a directory":        {Output: "parts"},
		"cannot write missing/out": {Output: "missing/out"},
		"cannot be written":        {Output: "out.xlsx"},
	} {
		cfg.Inputs = []string{"in"}
		stats, err := mr.Run(t.Context(), cfg, cat.Stage())
		wantError(t, err, want)
		if stats.Splits > 0 || !maps.Equal(tree(t), before) {
			t.Errorf("%s: the run did some work", want)
		}
	}
}

func TestTwoRunsCannotShareAnOutput(t *testing.T) {
	t.Chdir(t.TempDir())
	job := mr.MapOnly{Map: func(_ *mr.Input, out *mr.Output) error {
		_, err := mr.Run(t.Context(), mr.Config{Stdin: strings.NewReader("x"), Output: "out"}, cat.Stage())
		wantError(t, err, "another run is writing")
		out.String("first").End()
		return nil
	}}
	if _, err := mr.Run(t.Context(), mr.Config{Stdin: strings.NewReader("x"), Output: "out"}, job.Stage()); err != nil || tree(t)["out"] != "first\n" {
		t.Errorf("error %v, files %q", err, tree(t))
	}
}
