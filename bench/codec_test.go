package main

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"testing"
	"unicode/utf8"

	"github.com/mrbatch/mrbatch/bench/internal/contest"
	"github.com/mrbatch/mrbatch/codec"
	"github.com/mrbatch/mrbatch/mr"
	"github.com/mrbatch/mrbatch/mr/table"
)

// recordReader returns what a job needs to read an input as records. Lines that
// are not UTF-8 are left out, because JSON cannot hold them.
func recordReader(from input) (mr.FrameFunc, func(in *mr.Input, use func(record))) {
	if from == logs {
		requests := &table.Table{Columns: []string{"client", "path", "time", "status", "bytes"}}
		return requests.Frame, func(in *mr.Input, use func(record)) {
			for row := range table.Rows(in) {
				at, _ := row.Time(2)
				status, _ := row.Int(3)
				size, _ := row.Int(4)
				if utf8.Valid(row.Raw()) {
					use(record{row.Text(0), row.Text(1), at.Unix(), status, size})
				}
			}
		}
	}
	return nil, func(in *mr.Input, use func(record)) {
		var number int64
		for line := range in.Records() {
			if number++; !utf8.Valid(line) {
				continue
			}
			var word, previous []byte
			for rest := line; len(rest) > 0; previous = word {
				column := int64(len(line) - len(rest))
				if word, rest, _ = bytes.Cut(rest, []byte{' '}); len(word) > 0 {
					use(record{word, previous, number, column, int64(len(word))})
				}
			}
		}
	}
}

// sampleRecords returns the first records of a file.
func sampleRecords(tb testing.TB, from input, path string) []record {
	const most = 1 << 16
	var sample []record
	frame, read := recordReader(from)
	collect := mr.MapOnly{Frame: frame, Map: func(in *mr.Input, _ *mr.Output) error {
		if len(sample) == most {
			return nil
		}
		read(in, func(r record) {
			if len(sample) < most {
				r.A, r.B = bytes.Clone(r.A), bytes.Clone(r.B)
				sample = append(sample, r)
			}
		})
		return nil
	}}
	_, err := mr.Run(tb.Context(), mr.Config{Inputs: []string{path}, Workers: 1, Stdout: io.Discard}, collect.Stage())
	if must(tb, err); len(sample) == 0 {
		tb.Fatal("the input has no records")
	}
	return sample
}

func TestEncodingsKeepRecords(t *testing.T) {
	store := suiteStore
	store.Dir = t.TempDir()
	for _, from := range []input{logs, novels} {
		path, err := store.Path(from.kind, 20_000)
		must(t, err)
		for _, want := range sampleRecords(t, from, path) {
			for _, encoding := range encodings {
				got, err := encoding.Decode(encoding.Append(nil, want), nil)
				if err != nil || !bytes.Equal(got.A, want.A) || !bytes.Equal(got.B, want.B) || got.X != want.X || got.Y != want.Y || got.Z != want.Z {
					t.Fatalf("%s turned %v into %v: %v", encoding.name, want, got, err)
				}
			}
		}
	}
}

// onEncodings gives run each encoding of each sample. One operation is one record.
func onEncodings(b *testing.B, run func(b *testing.B, c codec.Value[record], sample []record, encoded [][]byte)) {
	onLogsAndNovels(b, func(b *testing.B, from input) {
		sample := sampleRecords(b, from, pathOf(b, from))
		for _, encoding := range encodings {
			b.Run(encoding.name, func(b *testing.B) {
				encoded, size := make([][]byte, len(sample)), 0
				for i, r := range sample {
					encoded[i] = encoding.Append(nil, r)
					size += len(encoded[i])
				}
				b.ReportAllocs()
				b.SetBytes(int64(size / len(sample)))
				run(b, encoding.Value, sample, encoded)
				b.ReportMetric(float64(size)/float64(len(sample)), "bytes/record")
			})
		}
	})
}

func BenchmarkCodecEncode(b *testing.B) {
	onEncodings(b, func(b *testing.B, c codec.Value[record], sample []record, _ [][]byte) {
		var buf []byte
		for i := 0; b.Loop(); i++ {
			if i == len(sample) {
				i = 0
			}
			buf = c.Append(buf[:0], sample[i])
		}
	})
}

func BenchmarkCodecDecode(b *testing.B) {
	onEncodings(b, func(b *testing.B, c codec.Value[record], _ []record, encoded [][]byte) {
		var scratch codec.Scratch
		for i := 0; b.Loop(); i++ {
			if i == len(encoded) {
				i = 0
			}
			scratch.Reset()
			if _, err := c.Decode(encoded[i], &scratch); err != nil {
				b.Fatal(err)
			}
		}
	})
}

// BenchmarkCodecJob sends every record through the sort as a value, and totals them by their first text.
func BenchmarkCodecJob(b *testing.B) {
	onLogsAndNovels(b, func(b *testing.B, from input) {
		first := filepath.Join(b.TempDir(), contest.Output)
		for _, encoding := range encodings {
			b.Run(encoding.name, func(b *testing.B) {
				output := runStages(b, mr.Config{}, func(*mr.Config, []string) ([]mr.Stage, error) {
					return []mr.Stage{totals(from, encoding.Value)}, nil
				}, from)
				if _, err := os.Stat(first); err != nil {
					must(b, os.Rename(output, first))
				} else {
					must(b, contest.SameBytes(first, output))
				}
			})
		}
	})
}

func totals(from input, value codec.Value[record]) mr.Stage {
	frame, read := recordReader(from)
	job := mr.Job[[]byte, record]{
		Key: codec.Bytes, Value: value, Frame: frame,
		Map: func(in *mr.Input, out *mr.Emitter[[]byte, record]) error {
			read(in, func(r record) { out.Emit(r.A, r) })
			return nil
		},
		Reduce: func(groups *mr.Groups[[]byte, record], out *mr.Output) error {
			for key, values := range groups.All() {
				var total int64
				for r := range values.All() {
					total += int64(len(r.B)) + r.Y + r.Z
				}
				out.Text(key).Int(total).End()
			}
			return nil
		},
	}
	return job.Stage()
}
