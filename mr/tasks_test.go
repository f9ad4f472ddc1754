package mr_test

import (
	"bytes"
	"compress/zlib"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/mrbatch/mrbatch/codec/writable"
	"github.com/mrbatch/mrbatch/mr"
	"github.com/mrbatch/mrbatch/mr/seqfile"
)

func TestEachForetoldSplitWritesItsOwnPart(t *testing.T) {
	var deflated bytes.Buffer
	z := zlib.NewWriter(&deflated)
	fmt.Fprint(z, "one\nwhole\ntask\n")
	z.Close()
	in, out := filepath.Join(t.TempDir(), "in"), filepath.Join(t.TempDir(), "out")
	err := os.CopyFS(in, fstest.MapFS{
		"a":         {Data: []byte("\uFEFFab\ncde\nfg\nhijklmn\no\n")},
		"b.deflate": {Data: deflated.Bytes()},
		"empty":     {},
	})
	if err != nil {
		t.Fatal(err)
	}

	var splits []mr.Split
	job := mr.MapOnly{
		SplitSize: 10,
		Setup:     func(s *mr.Setup) error { splits = slices.Collect(s.Splits()); return nil },
		Part: func(in *mr.Input) int {
			start, length := in.Span()
			return 10 * slices.Index(splits, mr.Split{File: in.File(), Start: start, Length: length})
		},
		Map: func(in *mr.Input, out *mr.Output) error {
			for chunk := range in.Chunks() {
				out.Int(in.Offset(0)).Text(bytes.ReplaceAll(chunk, []byte("\n"), []byte(" "))).End()
			}
			return nil
		},
	}
	cfg := mr.Config{Inputs: []string{in}, OutputDir: out, SkipEmptyParts: true, ExtraFiles: fstest.MapFS{"notes": {Data: []byte("kept")}}}
	if _, err := mr.Run(t.Context(), cfg, job.Stage()); err != nil {
		t.Fatal(err)
	}
	got := map[string]string{}
	entries, _ := os.ReadDir(out)
	for _, entry := range entries {
		data, _ := os.ReadFile(filepath.Join(out, entry.Name()))
		got[entry.Name()] = string(data)
	}
	want := map[string]string{
		"part-r-00000": "0\tab cde fg \n",
		"part-r-00010": "13\thijklmn \n",
		"part-r-00020": "21\to \n",
		"part-r-00030": "0\tone whole task \n",
		"notes":        "kept",
		"_SUCCESS":     "",
	}
	if !maps.Equal(got, want) || len(splits) != 5 {
		t.Errorf("the splits %v wrote %q, want %q", splits, got, want)
	}
}

func TestReservingPerWorkerRunsFewerWorkers(t *testing.T) {
	job := mr.MapOnly{
		Setup: func(s *mr.Setup) error { return s.ReservePerWorker(20 << 20) },
		Map:   func(*mr.Input, *mr.Output) error { return nil },
	}
	cfg := mr.Config{Stdin: strings.NewReader(""), Stdout: &bytes.Buffer{}, Memory: 64 << 20, Workers: 8}
	if stats, err := mr.Run(t.Context(), cfg, job.Stage()); err != nil || stats.Plan.Workers != 2 {
		t.Errorf("%d workers, %v", stats.Plan.Workers, err)
	}
}

func TestAContainersFirstKeyIsNoByteOrderMark(t *testing.T) {
	var file, out bytes.Buffer
	w, _ := seqfile.NewWriter(&file, seqfile.Header{KeyClass: writable.Text.Class(), ValueClass: writable.Null.Class()})
	if err := w.Append(writable.Text.Append(nil, []byte("\xff\xfeab")), nil); err != nil || w.Close() != nil {
		t.Fatal(err)
	}
	job := mr.MapOnly{Map: func(in *mr.Input, out *mr.Output) error {
		for line := range in.Records() {
			out.Line(line, '\n')
		}
		return nil
	}}
	cfg := mr.Config{Stdin: &file, Stdout: &out, InputFormats: []mr.InputFormat{seqfile.Input{}}}
	if _, err := mr.Run(t.Context(), cfg, job.Stage()); err != nil || out.String() != "\xff\xfeab\n" {
		t.Errorf("%q, %v", out.String(), err)
	}
}
