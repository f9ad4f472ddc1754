package table

import (
	"bytes"
	"cmp"
	"errors"
	"iter"
	"slices"
	"time"

	"github.com/mrbatch/mrbatch/internal/format/accesslog"
	"github.com/mrbatch/mrbatch/internal/format/clock"
	"github.com/mrbatch/mrbatch/internal/format/delimited"
	"github.com/mrbatch/mrbatch/internal/format/jsonl"
	"github.com/mrbatch/mrbatch/mr"
)

// Rows returns the rows of a map task whose file was framed by [Table.Frame].
// It skips blank lines, reports bad records, and leaves out the rows that fail a
// condition. It yields the same Row each time, with new contents.
func Rows(in *mr.Input) iter.Seq[*Row] {
	return func(yield func(*Row) bool) {
		r := newRow(in)
		in.CountRecords(0)
		for chunk := range in.Chunks() {
			if !r.begin(chunk) {
				return
			}
			for r.next() {
				if !yield(r) {
					r.count()
					return
				}
			}
			if r.count(); r.failed {
				return
			}
			r.noteTotal(chunk)
		}
	}
}

func (r *Row) warn(message string) { r.in.Warn(r.in.File().Name + ": " + message) }

func newRow(in *mr.Input) *Row {
	r := &Row{in: in}
	if r.source, _ = in.Framing().(*source); r.source == nil {
		return r
	}
	s := r.source
	for _, note := range s.notes {
		r.warn(note)
	}
	r.texts, r.types = make([][]byte, len(s.columns)), s.Types
	r.clock, r.doubt = clock.New(cmp.Or(s.table.Zone, time.UTC)), s.doubt
	r.timed = slices.ContainsFunc(s.Types, Type.IsTime)
	for i := range s.table.Where {
		t := test{Condition: &s.table.Where[i], column: len(s.table.Columns) + i}
		t.time, _ = r.clock.Parse(t.value)
		r.tests = append(r.tests, t)
	}
	if len(s.Positions) > 0 {
		r.lastPosition = slices.Max(s.Positions)
	}
	switch s.Format {
	case JSONL:
		r.json = jsonl.NewScanner(s.paths, r.texts)
	case Log:
		r.log = accesslog.NewScanner(r.clock)
	case CSV, TSV:
		width := s.Width
		if s.unbounded {
			width = maxWidth
		}
		r.csv = delimited.NewScanner(s.dialect, width)
		r.header = bytes.TrimRight(s.Header, "\r\n")
	}
	return r
}

// begin starts on a chunk, and reports whether there can be rows in it.
func (r *Row) begin(chunk []byte) bool {
	switch {
	case r.csv != nil:
		r.csv.Reset(chunk)
	case r.json != nil:
		r.json.Reset(chunk)
	case r.log != nil:
		r.log.Reset(chunk)
	case r.source == nil:
		r.fail(chunk, errors.New("table.Rows needs a job whose Frame is a Table's"))
		return false
	default: // the file is blank
		return false
	}
	return true
}

func (r *Row) count() {
	r.in.CountRecords(r.records)
	r.records = 0
}

// next moves to the chunk's next good row.
func (r *Row) next() bool {
	for !r.failed {
		r.scratch = r.scratch[:0]
		var good bool
		switch {
		case r.csv != nil:
			picked := r.csv.NextPlain(r.texts, r.source.Positions)
			if !picked && !r.csv.Next() {
				return false
			}
			r.raw = r.csv.Record
			if good = r.plainDelimited() || r.checkDelimited(); good {
				r.records++
				if !picked {
					r.csv.Pick(r.texts, r.source.Positions)
				}
			}
		case r.json != nil:
			if !r.json.Next() {
				return false
			}
			r.raw = r.json.Record
			r.records++
			if good = r.json.Fault == jsonl.Sound; !good {
				r.rejectJSON()
			}
		default:
			if !r.log.Next() {
				return false
			}
			r.raw = r.log.Record
			r.records++
			good = r.takeLog()
		}
		if good && (len(r.tests) == 0 || r.passes()) {
			return true
		}
	}
	return false
}

func (r *Row) fail(place []byte, err error) {
	r.failed = true
	_ = r.in.Fail(place, err) // the engine keeps the error, whatever Map returns
}
