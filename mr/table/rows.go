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
		in.CountRecords(0)
		s, framed := in.Framing().(*source)
		if !framed {
			for chunk := range in.Chunks() {
				_ = in.Fail(chunk, errors.New("table.Rows needs a job whose Frame is a Table's")) // the engine keeps the error
				break
			}
			return
		}
		r := s.newRow(in)
		for _, note := range s.notes {
			r.warn(note)
		}
		for chunk := range in.Chunks() {
			more := true
			if in.AwaitRoom(s.Width*roomPerColumn) != nil {
				return
			}
			r.checksUTF8 = s.Format != Log && !seemsUTF8(chunk)
			r.scanner.reset(chunk)
			screens := r.filters || r.checksUTF8
			for more && r.next() {
				more = screens && !r.screen() || yield(r)
			}
			in.CountRecords(r.records)
			r.records = 0
			if !more || r.failed {
				return
			}
		}
	}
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
		for r.next() {
			if !yield(r) {
				return
			}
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
	return r
}

func (r *Row) next() bool {
	r.scratch = r.scratch[:0]
	return r.scanner.next()
}

// screen reports whether the row passes the conditions, and looks at its encoding if so.
func (r *Row) screen() bool {
	if r.filters && !r.passes() {
		return false
	}
	if r.checksUTF8 {
		r.checkUTF8()
	}
	return true
}
