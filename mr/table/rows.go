package table

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"iter"
	"slices"
	"time"

	"github.com/mrbatch/mrbatch/mr"
	"github.com/mrbatch/mrbatch/mr/table/internal/accesslog"
	"github.com/mrbatch/mrbatch/mr/table/internal/clock"
	"github.com/mrbatch/mrbatch/mr/table/internal/delimited"
	"github.com/mrbatch/mrbatch/mr/table/internal/jsonl"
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

// noteTotal warns of a spreadsheet's last row, which would count everything
// twice. It looks only at the end of each chunk, which costs a row nothing.
func (r *Row) noteTotal(chunk []byte) {
	if r.csv == nil || len(r.tests) > 0 {
		return
	}
	chunk = bytes.TrimRight(chunk, "\r\n\t ,;|")
	label, _, cut := bytes.Cut(chunk[bytes.LastIndexByte(chunk, '\n')+1:], []byte{r.source.Delimiter})
	if label = bytes.Trim(label, `": `); cut && slices.Contains([]string{"Total", "TOTAL", "Totals", "Grand Total", "Grand total"}, string(label)) {
		r.warn("a row labelled " + string(label) + " is read as data; --where can leave it out")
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

// plainDelimited settles most rows at a glance.
func (r *Row) plainDelimited() bool {
	raw := r.raw
	return r.csv.Fault == delimited.Sound && r.csv.Fields > r.lastPosition && len(raw) > 0 &&
		raw[0] > ' ' && raw[0] != r.source.Delimiter && (len(raw) != len(r.header) || raw[0] != r.header[0])
}

func (r *Row) checkDelimited() bool {
	s, row := r.source, r.csv
	if row.Empty() && (row.Fields == 1 || !s.table.Lenient) {
		if row.Fields > 1 && !r.warnedOfEmpty {
			r.warnedOfEmpty = true
			r.warn("skipped rows that hold nothing but delimiters")
		}
		return false
	}
	if len(r.header) > 0 && s.Width > 1 && bytes.Equal(r.raw, r.header) {
		r.header = nil
		r.warn("a later row repeats the header, and is read as data")
	}
	switch {
	case row.Fault == delimited.Unclosed && bytes.IndexByte(bytes.TrimSpace(r.raw[row.Quote:]), '\n') >= 0:
		// It has swallowed the rest of the file, which is more than one bad record.
		r.fail(r.raw[row.Quote:], errors.New("a quote opens a field here and never closes"))
	case row.Fault == delimited.Unclosed:
		r.Reject("a quote opens a field" + r.whereQuoteIs() + " and never closes")
	case row.Fault == delimited.AfterQuote:
		r.Reject("a quote opens a field" + r.whereQuoteIs() + ", but text follows the quote that closes it")
	case row.Fault == delimited.TooWide:
		r.rejectWidth("too many")
	case row.Fields <= r.lastPosition && !s.table.Lenient:
		r.rejectWidth("too few")
	default:
		return true
	}
	r.records++
	return false
}

func (r *Row) whereQuoteIs() string {
	if below := bytes.Count(r.raw[:r.csv.Quote], []byte("\n")); below > 0 {
		return fmt.Sprintf(" in line %d of this row", below+1)
	}
	return ""
}

// rejectWidth keeps its last reason, since a file may have millions of such rows.
func (r *Row) rejectWidth(fault string) {
	if r.oddWidth != r.csv.Fields {
		r.oddWidth = r.csv.Fields
		r.oddWidthReason = fmt.Sprintf("%s fields: %d, where the table has %d", fault, r.oddWidth, r.source.Width)
	}
	r.Reject(r.oddWidthReason)
}

func (r *Row) rejectJSON() {
	switch r.json.Fault {
	case jsonl.NotObject:
		r.Reject("not a JSON object")
	case jsonl.TooDeep:
		r.Reject(fmt.Sprintf("JSON nested more than %d deep", jsonl.MaxDepth))
	default:
		r.Reject("not valid JSON")
	}
}

func (r *Row) takeLog() bool {
	switch {
	case !r.log.Timed:
		r.Reject("not an access log line: it has no time such as [17/May/2015:10:05:03 +0000]")
		return false
	case r.lastPosition > accesslog.Time && !r.source.table.Lenient && !r.log.Whole():
		r.Reject("the line ends before its status")
		return false
	}
	for i, position := range r.source.Positions {
		r.texts[i] = r.log.Field(position)
	}
	return true
}

func (r *Row) fail(place []byte, err error) {
	r.failed = true
	_ = r.in.Fail(place, err) // the engine keeps the error, whatever Map returns
}
