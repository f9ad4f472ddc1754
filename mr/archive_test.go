package mr_test

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/pierrec/lz4/v4"
	"github.com/ulikunitz/xz"

	"github.com/mrbatch/mrbatch/mr"
)

func packedBy(text string, open func(io.Writer) io.WriteCloser) string {
	var packed bytes.Buffer
	w := open(&packed)
	_, _ = io.WriteString(w, text)
	w.Close()
	return packed.String()
}

func gzipOf(text string) string { return string(gzipped([]byte(text))) }

func lz4Of(text string) string {
	return packedBy(text, func(w io.Writer) io.WriteCloser { return lz4.NewWriter(w) })
}

func xzOf(text string, dictionary int) string {
	return packedBy(text, func(w io.Writer) io.WriteCloser {
		packer, _ := xz.WriterConfig{DictCap: dictionary, BlockSize: 1 << 16}.NewWriter(w)
		return packer
	})
}

// tarOf and zipOf take names and contents in turn.
func tarOf(files ...string) string {
	var packed bytes.Buffer
	w := tar.NewWriter(&packed)
	for file := range slices.Chunk(files, 2) {
		_ = w.WriteHeader(&tar.Header{Name: file[0], Size: int64(len(file[1]))})
		_, _ = io.WriteString(w, file[1])
	}
	w.Close()
	return packed.String()
}

func zipOf(files ...string) string {
	var packed bytes.Buffer
	w := zip.NewWriter(&packed)
	for file := range slices.Chunk(files, 2) {
		member, _ := w.Create(file[0])
		_, _ = io.WriteString(member, file[1])
	}
	w.Close()
	return packed.String()
}

// readBothWays gives the same content as the file "in" and through a pipe.
func readBothWays(t *testing.T, content string, check func(got string, err error)) {
	t.Helper()
	got, _, err := output(t, mr.Config{Inputs: []string{writeFile(t, "in", content)}}, cat.Stage())
	check(got, err)
	got, _, err = output(t, mr.Config{Stdin: iotest.HalfReader(strings.NewReader(content))}, cat.Stage())
	check(strings.NewReplacer("-:", "in:", "-/", "in/").Replace(got), err)
}

func TestFirstBytesSayWhatAFileIs(t *testing.T) {
	t.Chdir(t.TempDir())
	commented := packedBy("x\n", func(w io.Writer) io.WriteCloser {
		packer := gzip.NewWriter(w)
		packer.Name, packer.Comment, packer.Extra = "x", strings.Repeat("c", 600), []byte("ab\x00\x00")
		return packer
	})
	skippable := "\x50\x2a\x4d\x18\x00\x01\x00\x00" + strings.Repeat("s", 256)
	files := []string{"b", "1", "./a.txt", "2\n", "a/z.gz", gzipOf("3"), "a/", "", "e", "", ".h", "no", "a/_SUCCESS", "no", "__MACOSX/a/b", "no", "c", zipOf("d", "4")}
	const all, x, twice = "in/a/z.gz:3|in/a.txt:2|in/b:1|in/c/d:4|", "in:x|", "in:x|in:x|"
	for name, c := range map[string][2]string{
		"gzip":           {gzipOf("x\n"), x},
		"gzip, comment":  {commented + commented, twice},
		"gzip twice":     {gzipOf(gzipOf("x\n")), x},
		"zstd":           {zstdOf("x\n", 1<<20), x},
		"zstd, skipping": {skippable + zstdOf("x\n", 32<<20), x},
		"bzip2":          {bzipped + bzipped, twice},
		"bzip2, zeros":   {bzipped + strings.Repeat("\x00", 1001), x},
		"xz":             {xzOf("x\n", 1<<16) + "\x00\x00\x00\x00" + xzOf("x\n", 1<<12), twice},
		"lz4":            {skippable + lz4Of("x\n") + lz4Of("x\n"), twice},
		"tar":            {tarOf(files...), all},
		"tar.gz":         {gzipOf(tarOf(files...)), all},
		"tar.xz":         {xzOf(tarOf(files...), 1<<16), all},
		"tar.lz4":        {lz4Of(tarOf(files...)), all},
		"tars joined":    {tarOf("b", "old", "a", "1") + tarOf("b", "2"), "in/a:1|in/b:2|"},
		"zip":            {zipOf(files...), all},
		"zip.zst":        {zstdOf(zipOf(files...), 1<<20), all},
		"empty zip":      {zipOf(), ""},
	} {
		readBothWays(t, c[0], func(got string, err error) {
			if err != nil || got != c[1] {
				t.Errorf("%s: got %q, error %v; want %q", name, got, err, c[1])
			}
		})
	}
}

func TestTextThatStartsLikeABinaryFormatIsText(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, start := range []string{"PAR1", "ORC", "ORC\x00", "Obj", "Obj\x01", "BZh", "BZh91AY&SY", "PK", "LZIP\x01", "SQLite format 3", strings.Repeat(" ", 257) + "ustar"} {
		line := start + strings.Repeat(",caf\xe9", 200)
		readBothWays(t, line, func(got string, err error) {
			if err != nil || got != "in:"+line+"|" {
				t.Errorf("%q: got %.30q, error %v", start, got, err)
			}
		})
	}
}

func TestOtherBinaryFormatsAreRefusedByName(t *testing.T) {
	t.Chdir(t.TempDir())
	nested := "x"
	for range 9 {
		nested = zipOf("z", nested)
	}
	for want, content := range map[string]string{
		"LZO files":           "\x89LZO\x00\r\n\x1a\n\x10\x40",
		".Z files":            "\x1f\x9d\x90x\x14\x00",
		"ORC files":           "ORC\x11\x00\x00\x0a\x06\x12\x04\x08",
		"Avro files":          gzipOf("Obj\x01\x04\x14avro.codec\x08null"),
		"is a Parquet file":   "PAR1\x15\x04\x15\x10\x00",
		"/a: it is a Parquet": tarOf("a", "PAR1\x15\x04\x15\x10\x00"),
		"sheet as CSV":        zipOf("[Content_Types].xml", "<Types/>", "xl/workbook.xml", ""),
		"more than 8 deep":    nested,
	} {
		readBothWays(t, content, func(_ string, err error) { wantError(t, err, want) })
	}
}

func TestPackedFilesThatAreCutShortFail(t *testing.T) {
	t.Chdir(t.TempDir())
	const text = "one\ntwo\n"
	for name, whole := range map[string]string{
		"xz": xzOf(text, 1<<12), "lz4": lz4Of(text), "zip": zipOf("a", text), "tar.gz": gzipOf(tarOf("a", text)), "tar": tarOf("a", text)[:512+len(text)],
	} {
		first := 8
		if name == "tar" {
			first = 512
		}
		for size := first; size < len(whole); size++ {
			if got, _, err := output(t, mr.Config{Stdin: strings.NewReader(whole[:size]), Workers: 1}, cat.Stage()); err == nil {
				t.Errorf("%s, %d bytes of %d: got %q", name, size, len(whole), got)
			}
		}
	}
}

func TestCompressedFileOfNoBytesIsReported(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, name := range []string{"a.gz", "a.zst"} {
		var warnings []string
		cfg := mr.Config{Inputs: []string{writeFile(t, name, "")}, Warn: func(w string) { warnings = append(warnings, w) }}
		if _, _, err := output(t, cfg, cat.Stage()); err != nil || len(warnings) != 1 || !strings.HasPrefix(warnings[0], name+": it has no bytes") {
			t.Errorf("error %v, warnings %q", err, warnings)
		}
		cfg.Strict = true
		_, _, err := output(t, cfg, cat.Stage())
		wantError(t, err, name+": it has no bytes")
	}
}

func TestDecompressorOfAPipeIsPlanned(t *testing.T) {
	for _, content := range []string{zstdOf("x\n", 32<<20), xzOf(tarOf("a", "x\n"), 8<<20)} {
		_, _, err := output(t, mr.Config{Stdin: strings.NewReader(content), Memory: 12 << 20}, cat.Stage())
		short, ok := errors.AsType[*mr.MemoryError](err)
		if !ok {
			t.Fatalf("error %v, want a lack of memory", err)
		}
		if got, _, err := output(t, mr.Config{Stdin: strings.NewReader(content), Memory: short.Need}, cat.Stage()); err != nil || !strings.HasSuffix(got, ":x|") {
			t.Errorf("in %d bytes: got %q, error %v", short.Need, got, err)
		}
	}
}

func TestFilesOfArchivesAreNumberedAndFramedApart(t *testing.T) {
	t.Chdir(t.TempDir())
	inputs := []string{writeFile(t, "e.tar", tarOf()), writeFile(t, "p", "h\n0"), writeFile(t, "z", zipOf("c", "h\n3", "b", "h\n2", "a", "h\n1")), writeFile(t, "q", "h\n4")}
	job := mr.MapOnly{
		Frame: func(mr.File, []byte) (mr.Framing, error) { return quoted{2}, nil },
		Map: func(in *mr.Input, out *mr.Output) error {
			for line := range in.Records() {
				file := in.File()
				out.Raw(fmt.Appendf(in.AppendFileName(nil, file.Index), ",%d,%d,%s ", file.Index, file.Arg, line))
			}
			return nil
		},
	}
	got, _, err := output(t, mr.Config{Inputs: inputs, SplitSize: 1}, job.Stage())
	if want := "p,0,1,0 z/a,1,2,1 z/b,2,2,2 z/c,3,2,3 q,4,3,4 "; err != nil || got != want {
		t.Errorf("got %q, error %v; want %q", got, err, want)
	}
}
