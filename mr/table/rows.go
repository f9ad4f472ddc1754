package table

import (
	"errors"
	"iter"
	"slices"

	"github.com/mrbatch/mrbatch/mr"
)

// roomPerColumn is about what a task holds for each column of a row that it copies.
// Tasks on a very wide table wait their turn, as those with very long records do.
const roomPerColumn = 32

// Rows returns the rows of a map task whose file was framed by [Table.Frame].
// It skips blank lines, reports bad records, and leaves out the rows that fail a
// condition. It yields the same Row each time, with new contents.
func Rows(in *mr.Input) iter.Seq[*Row] {
	return func(yield func(*Row) bool) {
		r := startRows(in)
		for chunk := range in.Chunks() {
			rows := r.begin(chunk)
			if rows == nil {
				return
			}
			// The job's loop is inlined here, so all else is kept out of it.
			for rows.next() {
				if !yield(r) {
					r.count()
					return
				}
				r.scratch = r.scratch[:0]
			}
			r.count()
			if r.failed {
				return
			}
		}
	}
}

// startRows returns a Row without a source if no Table framed the task's file.
func startRows(in *mr.Input) *Row {
	switch s := in.Framing().(type) {
	case *source:
		return s.startRows(in)
	case parquetSource:
		return s.startRows(in)
	}
	in.CountRecords(0)
	return &Row{in: in}
}

func (s *source) startRows(in *mr.Input) *Row {
	in.CountRecords(0)
	r := s.newRow(in)
	for _, note := range s.notes {
		r.warn(note)
	}
	return r
}

// begin returns the scanner of a chunk's rows, or nil if the run has failed.
func (r *Row) begin(chunk []byte) scanner {
	if r.source == nil {
		_ = r.in.Fail(chunk, errors.New("table.Rows needs a job whose Frame is a Table's")) // the engine keeps the error
		return nil
	}
	if r.in.AwaitRoom(r.source.Width*roomPerColumn) != nil {
		return nil
	}
	r.checksUTF8 = r.source.Format != Log && !seemsUTF8(chunk)
	r.scanner.reset(chunk)
	if r.parquet == nil && (r.filters || r.checksUTF8) {
		return &r.screened
	}
	return r.scanner
}

func (r *Row) count() {
	r.in.CountRecords(r.records)
	r.records = 0
}

// sampleRows returns the good rows in the head of a file whose layout is known,
// whatever the conditions say. What is reported of them does not reach the run.
func (s *source) sampleRows(head sample) iter.Seq[*Row] {
	return func(yield func(*Row) bool) {
		text := head.text[s.skip:]
		if head.cut {
			_, _, last := s.reader.Scan(0, text)
			text = text[:max(last, 0)]
		}
		r := s.newRow(nil)
		r.scanner.reset(text)
		for r.scanner.next() {
			if !yield(r) {
				return
			}
			r.scratch = r.scratch[:0]
		}
	}
}

func (s *source) newRow(in *mr.Input) *Row {
	r := &Row{in: in, source: s, texts: make([][]byte, len(s.columns))}
	if len(s.Positions) > 0 {
		r.lastPosition = slices.Max(s.Positions)
	}
	r.written = func(record []byte) []byte { return record }
	r.startValues()
	r.scanner = s.reader.newScanner(r)
	r.screened = screenedScanner{r.scanner, r}
	return r
}

// A screenedScanner leaves out the rows that fail a condition, and looks at the
// encoding of the others.
type screenedScanner struct {
	scanner
	row *Row
}

func (s *screenedScanner) next() bool {
	r := s.row
	for s.scanner.next() {
		if !r.filters || r.passes() {
			if r.checksUTF8 {
				r.checkUTF8()
			}
			return true
		}
		r.scratch = r.scratch[:0]
	}
	return false
}
