package seqfile

import (
	"bytes"
	"fmt"
	"io"

	"github.com/mrbatch/mrbatch/codec/writable"
	"github.com/mrbatch/mrbatch/internal/compress/hadoopcodec"
	"github.com/mrbatch/mrbatch/mr"
)

// Output is the mr.OutputFormat that writes each row as a record of two Texts:
// the key is the first column, and the value the others with their tabs. The
// file is compressed in blocks, with Snappy.
type Output struct {
	// MaxRecord, unless it is 0, is the longest row that may be held in memory.
	MaxRecord int64
}

// OutputFor returns the Output for a run, in the form that tool.WithOutputFormat takes.
func OutputFor(cfg *mr.Config) (mr.OutputFormat, error) {
	return Output{MaxRecord: cfg.MaxRecord}, nil
}

// Extension is empty: Hadoop gives SequenceFiles none.
func (Output) Extension() string { return "" }

// Wrap returns the writer of one file. Closing it leaves w open.
func (o Output) Wrap(w io.Writer) (io.WriteCloser, error) {
	records, err := NewWriter(w, Header{
		KeyClass: writable.Text.Class(), ValueClass: writable.Text.Class(),
		Compression: PerBlock, Codec: string(hadoopcodec.Snappy),
	})
	return &rowWriter{records: records, maxRecord: o.MaxRecord}, err
}

type rowWriter struct {
	records    *Writer
	maxRecord  int64
	unfinished []byte // a row whose end is yet to come
	key, value []byte
}

func (w *rowWriter) Write(p []byte) (int, error) {
	for rest := p; len(rest) > 0; {
		row, after, ended := bytes.Cut(rest, []byte{'\n'})
		rest = after
		if w.maxRecord > 0 && int64(len(w.unfinished)+len(row)) > w.maxRecord {
			return 0, fmt.Errorf("a row is longer than %d bytes, and a SequenceFile needs it whole: raise --max-record", w.maxRecord)
		}
		if !ended || len(w.unfinished) > 0 {
			w.unfinished = append(w.unfinished, row...)
			row = w.unfinished
		}
		if ended {
			if err := w.writeRow(row); err != nil {
				return 0, err
			}
		}
	}
	return len(p), nil
}

func (w *rowWriter) writeRow(row []byte) error {
	key, value, _ := bytes.Cut(row, []byte{'\t'})
	w.key, w.value = writable.Text.Append(w.key[:0], key), writable.Text.Append(w.value[:0], value)
	w.unfinished = w.unfinished[:0]
	return w.records.Append(w.key, w.value)
}

func (w *rowWriter) Close() error {
	if len(w.unfinished) > 0 {
		if err := w.writeRow(w.unfinished); err != nil {
			return err
		}
	}
	return w.records.Close()
}
