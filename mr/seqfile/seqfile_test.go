package seqfile_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/mrbatch/mrbatch/codec/writable"
	"github.com/mrbatch/mrbatch/internal/compress/hadoopcodec"
	"github.com/mrbatch/mrbatch/mr/seqfile"
)

const maxRecord = 1 << 20

func layouts() map[string]seqfile.Header {
	header := seqfile.Header{KeyClass: writable.Long.Class(), ValueClass: writable.Text.Class()}
	all := map[string]seqfile.Header{"uncompressed": header}
	for _, c := range []hadoopcodec.Codec{hadoopcodec.Default, hadoopcodec.Gzip, hadoopcodec.Snappy, hadoopcodec.ZStandard} {
		header.Codec = string(c)
		header.Compression = seqfile.PerRecord
		all["record"+c.Extension()] = header
		header.Compression = seqfile.PerBlock
		all["block"+c.Extension()] = header
	}
	return all
}

// sample returns a file of random records, and the lines that they stand for.
func sample(tb testing.TB, header seqfile.Header, records, longest int) (file []byte, lines string) {
	tb.Helper()
	random := rand.New(rand.NewPCG(1, 2))
	var out, text bytes.Buffer
	w, err := seqfile.NewWriter(&out, header)
	if err != nil {
		tb.Fatal(err)
	}
	for i := range int64(records) {
		value := make([]byte, random.IntN(longest))
		for j := range value {
			value[j] = "ab \xff"[random.IntN(4)]
		}
		fmt.Fprintf(&text, "%d\t%s\n", i-3, value)
		if err := w.Append(writable.Long.Append(nil, i-3), writable.Text.Append(nil, value)); err != nil {
			tb.Fatal(err)
		}
	}
	if err := w.Close(); err != nil {
		tb.Fatal(err)
	}
	return out.Bytes(), text.String()
}

// readLines reads file as a job would, in splits of the given size.
func readLines(file []byte, splitSize int) (string, error) {
	var text strings.Builder
	for start := 0; start < len(file); start += splitSize {
		lines, err := seqfile.Input{}.Open(file[:min(len(file), 64<<10)], bytes.NewReader(file[start:]),
			int64(start), int64(min(start+splitSize, len(file))), maxRecord)
		if err != nil {
			return "", err
		}
		if _, err := io.Copy(&text, lines); err != nil {
			return "", err
		}
		lines.(io.Closer).Close()
	}
	return text.String(), nil
}

func TestEverySplitSizeGivesEachRecordOnce(t *testing.T) {
	for name, header := range layouts() {
		t.Run(name, func(t *testing.T) {
			for _, shape := range []struct{ records, longest int }{{0, 1}, {4, 9}, {300, 6000}} {
				file, want := sample(t, header, shape.records, shape.longest)
				sizes := []int{len(file), len(file)/7 + 1}
				if len(file) < 1000 {
					sizes = append(sizes, 1)
				} else if at := bytes.LastIndex(file, []byte("\xff\xff\xff\xff"+marker(t, file))); at > 0 {
					sizes = append(sizes, at-1, at, at+1)
				}
				for _, size := range sizes {
					if got, err := readLines(file, size); err != nil || got != want {
						t.Fatalf("%d records in splits of %d: %d bytes of text, want %d; %v", shape.records, size, len(got), len(want), err)
					}
				}
			}
		})
	}
}

// marker returns the last 16 bytes of file's header.
func marker(t *testing.T, file []byte) string {
	r, err := seqfile.NewReader(bytes.NewReader(file), maxRecord)
	if err != nil {
		t.Fatal(err)
	}
	empty, _ := sample(t, r.Header(), 0, 1)
	return string(file[len(empty)-16 : len(empty)])
}

// The files in testdata were written by Hadoop 3.4.2, through WriteSamples.java.
func TestReadsHadoopsFiles(t *testing.T) {
	names, _ := filepath.Glob("testdata/*.seq")
	if len(names) == 0 {
		t.Fatal("no files")
	}
	want := "-1\t\n7\tcafé\n300\t" + strings.Repeat("tide ", 60) + "\n"
	for _, name := range names {
		file, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := readLines(file, 50); err != nil || got != want {
			t.Errorf("%s: %q, %v", name, got, err)
		}
	}
}

func TestHeaderSurvives(t *testing.T) {
	want := layouts()["block.gz"]
	want.Metadata = map[string]string{"made by": "a test", "": "é"}
	file, _ := sample(t, want, 1, 5)
	r, err := seqfile.NewReader(iotest.OneByteReader(bytes.NewReader(file)), maxRecord)
	if err != nil || !reflect.DeepEqual(r.Header(), want) {
		t.Fatalf("%+v, %v", r, err)
	}
}

func TestAFileCutInARecordFails(t *testing.T) {
	for name, header := range layouts() {
		file, lines := sample(t, header, 3, 40)
		empty, _ := sample(t, header, 0, 1)
		clean := 0 // the format has no trailer, so a cut after a record or a sync cannot be seen
		for size := len(empty) + 1; size < len(file); size++ {
			got, err := readLines(file[:size], size)
			if err == nil && strings.HasPrefix(lines, got) {
				clean++
			} else if err == nil || !strings.Contains(err.Error(), "ends early") {
				t.Errorf("%s cut at %d of %d: %q, %v", name, size, len(file), got, err)
			}
		}
		if want := map[bool]int{true: 1, false: 2}[header.Compression == seqfile.PerBlock]; clean != want {
			t.Errorf("%s: %d cuts went unnoticed, want %d", name, clean, want)
		}
	}
}

func TestADamagedSyncFails(t *testing.T) {
	for _, name := range []string{"uncompressed", "block.snappy"} {
		file, _ := sample(t, layouts()[name], 300, 6000)
		at := bytes.LastIndex(file, []byte(marker(t, file)))
		file[at+3]++
		if _, err := readLines(file, at-1000); err == nil || !strings.Contains(err.Error(), "damaged") {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func allocated(f func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	f()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func TestAHugeLengthAllocatesLittle(t *testing.T) {
	for _, name := range []string{"uncompressed", "record.snappy", "block.snappy"} {
		file, _ := sample(t, layouts()[name], 2, 20)
		for at := range file {
			for _, huge := range []string{"\x7f\xff\xff\xf0", "\x8c\x7f\xff\xff\xf0", "\xf0\xff\xff\xff\x07"} {
				damaged := bytes.Clone(file)
				copy(damaged[at:], huge)
				size := allocated(func() {
					r, err := seqfile.NewReader(bytes.NewReader(damaged), 1<<40)
					for err == nil {
						_, _, err = r.Next()
					}
				})
				if size > 1<<20 {
					t.Fatalf("%s with %x at %d: allocated %d bytes", name, huge, at, size)
				}
			}
		}
	}
}

func TestRefusals(t *testing.T) {
	file, _ := sample(t, layouts()["record.gz"], 2, 20)
	long, _ := sample(t, layouts()["block.snappy"], 2, 5*maxRecord)
	for want, file := range map[string][]byte{
		`"org.apache.hadoop.io.Tweet"`: bytes.Replace(file, []byte("\x19org.apache.hadoop.io.Text"), []byte("\x1aorg.apache.hadoop.io.Tweet"), 1),
		"LzopCodec":                    bytes.Replace(file, []byte("Gzip"), []byte("Lzop"), 1),
		"version 5":                    bytes.Replace(file, []byte("SEQ\x06"), []byte("SEQ\x05"), 1),
		"--max-record":                 long,
	} {
		if _, err := readLines(file, len(file)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %s", err, want)
		}
	}
	if (seqfile.Input{}).Recognizes([]byte("SEQ\tNAME\n1\tAnn\n")) {
		t.Error("took a table for a SequenceFile")
	}
}

func TestOutputCutsRowsAtTheFirstTab(t *testing.T) {
	var file bytes.Buffer
	w, err := seqfile.Output{MaxRecord: 8}.Wrap(&file)
	if err != nil {
		t.Fatal(err)
	}
	for _, piece := range []string{"a\t1\t2\nb", "b\t", "3\nbare\n\nlast"} {
		if _, err := io.WriteString(w, piece); err != nil {
			t.Fatal(err)
		}
	}
	if _, err := io.WriteString(w, " is too long"); err == nil {
		t.Error("held a row longer than MaxRecord")
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	r, err := seqfile.NewReader(&file, maxRecord)
	var got []string
	for err == nil {
		var key, value []byte
		if key, value, err = r.Next(); err == nil {
			got = append(got, string(key[1:])+"|"+string(value[1:]))
		}
	}
	if want := "a|1\t2,bb|3,bare|,|,last|"; strings.Join(got, ",") != want || !errors.Is(err, io.EOF) {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}

func TestNoAllocationPerRecord(t *testing.T) {
	for _, name := range []string{"uncompressed", "record.snappy", "record.deflate", "block.snappy", "block.zst"} {
		header := layouts()[name]
		file, _ := sample(t, header, 2000, 30)
		if n := testing.AllocsPerRun(1, func() { _, _ = readLines(file, len(file)) }); n > 200 {
			t.Errorf("%s: %v allocations to read 2,000 records", name, n)
		}
		w, _ := seqfile.NewWriter(io.Discard, header)
		if n := testing.AllocsPerRun(500, func() { _ = w.Append(file[:8], file[:30]) }); n > 0 {
			t.Errorf("%s: %v allocations to write a record", name, n)
		}
	}
}

// FuzzInput checks that no file crashes the reader, and that splits never add a record.
func FuzzInput(f *testing.F) {
	for _, header := range layouts() {
		file, _ := sample(f, header, 3, 30)
		f.Add(file)
	}
	names, _ := filepath.Glob("testdata/*.seq")
	for _, name := range names {
		file, _ := os.ReadFile(name)
		f.Add(file)
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		whole, err := readLines(file, len(file))
		if err != nil || bytes.Count(file, []byte("\xff\xff\xff\xff")) > 1 {
			return // a second sync may lie inside a record, where only a split would see it
		}
		if got, err := readLines(file, len(file)/3+1); err == nil && got != whole {
			t.Errorf("split: %q, whole: %q", got, whole)
		}
	})
}

func BenchmarkInput(b *testing.B) {
	for _, name := range []string{"uncompressed", "record.deflate", "block.snappy"} {
		file, lines := sample(b, layouts()[name], 50_000, 200)
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(lines)))
			for b.Loop() {
				text, _ := seqfile.Input{}.Open(file, bytes.NewReader(file), 0, int64(len(file)), maxRecord)
				if _, err := io.Copy(io.Discard, text); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func ExampleWriter() {
	var file bytes.Buffer
	w, _ := seqfile.NewWriter(&file, seqfile.Header{KeyClass: writable.Text.Class(), ValueClass: writable.Double.Class()})
	_ = w.Append(writable.Text.Append(nil, []byte("tide")), writable.Double.Append(nil, 2.5))
	_ = w.Close()

	r, _ := seqfile.NewReader(&file, 1<<20)
	key, value, _ := r.Next()
	name, _ := writable.Text.Decode(key, nil)
	height, _ := writable.Double.Decode(value, nil)
	fmt.Println(string(name), height)
	// Output: tide 2.5
}
