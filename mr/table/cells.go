package table

import (
	"fmt"
	"iter"
	"slices"
	"strconv"
	"unsafe"

	"github.com/mrbatch/mrbatch/internal/format/cells"
	"github.com/mrbatch/mrbatch/internal/format/delimited"
	"github.com/mrbatch/mrbatch/mr"
)

// Queries read files through the methods here, which they find on the framing
// of a Table without columns.

// CellLayout names the file's columns.
func (s *source) CellLayout() cells.Layout {
	layout := cells.Layout{Names: s.Names, Width: s.Width, JSON: s.Format == JSONL, Log: s.Format == Log}
	layout.MayHaveHeader = s.couldHaveHeader
	if l, ok := s.reader.(*logReader); ok {
		layout.Others = l.format.OtherColumns()
	}
	return layout
}

// PickCells returns the framing of the same file, with these columns and conditions.
func (s *source) PickCells(head []byte, picks []cells.Pick, where []Condition) (mr.Framing, error) {
	if s.Format == 0 {
		return s, nil
	}
	t := &Table{Options: s.table.Options, Lenient: s.table.Lenient, known: map[string]bool{}}
	t.Where = where
	var columns []column
	for _, pick := range picks {
		name := pick.Name
		if s.Format != JSONL && s.Format != Log {
			name = strconv.Itoa(pick.Position + 1)
		}
		columns, t.Columns, t.known[name] = append(columns, wholeName(name)), append(t.Columns, name), true
	}
	for _, condition := range t.Where {
		columns = append(columns, condition.column)
	}
	picked := t.newSource(mr.File{Name: s.name}, columns)
	if err := picked.learn(newSample(head)); err != nil {
		return nil, fmt.Errorf("%s: %w", s.name, err)
	}
	if picked.Format == JSONL {
		copy(picked.paths, t.Columns) // names that differ in case are different columns
	}
	if picked.isDelimited() && len(where) == 0 {
		picked.notes = s.notes // without those on positions, which the user did not give
	}
	picked.keepsEmptyRows = true
	return picked, nil
}

// CellBatches fills b with the rows of a map task, again and again.
func (s *source) CellBatches(in *mr.Input, b *cells.Batch) iter.Seq[*cells.Batch] {
	return func(yield func(*cells.Batch) bool) {
		r := s.startRows(in)
		f := newCellFiller(r, b)
		for chunk := range in.Chunks() {
			rows := r.begin(chunk)
			more := rows != nil && f.fill(chunk, rows, yield)
			r.count()
			if !more {
				return
			}
		}
	}
}

// SampleCells is CellBatches for whole records that no task reads. It reports nothing.
func (s *source) SampleCells(text []byte, b *cells.Batch) iter.Seq[*cells.Batch] {
	return func(yield func(*cells.Batch) bool) {
		r := s.newRow(nil)
		r.scanner.reset(text)
		newCellFiller(r, b).fill(text, &r.screened, yield)
	}
}

type cellFiller struct {
	row    *Row
	batch  *cells.Batch
	picks  int
	chunk  []byte
	copies []byte // of the batch's text that is not in the chunk
}

func newCellFiller(r *Row, b *cells.Batch) *cellFiller {
	s := r.source
	f := &cellFiller{row: r, batch: b, picks: len(s.table.Columns)}
	if s.isDelimited() && !s.unbounded {
		f.row.lastPosition = s.Width - 1 // so that which rows are good does not depend on the query
	}
	b.Reset(f.picks)
	b.Spelling = &cellSpelling{row: s.newRow(r.in)}
	if at := slices.Index(s.Positions[:f.picks], f.row.parsedPosition); f.row.parsedTime != nil && at >= 0 {
		b.Timed, b.Instants = at, slices.Grow(b.Instants[:0], b.MaxRows)[:b.MaxRows]
	}
	return f
}

// fill yields the rows of a chunk, and reports whether to go on.
func (f *cellFiller) fill(chunk []byte, rows scanner, yield func(*cells.Batch) bool) bool {
	r, b := f.row, f.batch
	f.chunk = chunk
	csv, isPlainCSV := rows.(*csvScanner)
	for more := true; more; {
		b.N, f.copies = 0, f.copies[:0]
		for b.N < b.MaxRows && more {
			if isPlainCSV && f.addPlain(csv) {
				break
			}
			if r.json != nil {
				clear(r.texts)
			}
			r.scratch = r.scratch[:0]
			more = rows.next()
			if more {
				f.add()
			}
		}
		if r.failed || b.N > 0 && !yield(b) {
			return false
		}
	}
	return true
}

// addPlain adds the rows that need no second look, and reports whether they have filled the batch.
func (f *cellFiller) addPlain(c *csvScanner) (full bool) {
	b, before := f.batch, f.batch.N
	rows := delimited.Rows{Positions: c.positions, Columns: b.Columns, Records: b.Records, Odd: &c.odd, Header: c.header}
	b.N = c.csv.PlainRows(&rows, b.N)
	f.row.records += int64(b.N - before)
	return b.N == b.MaxRows
}

func (f *cellFiller) add() {
	r, b := f.row, f.batch
	n := b.N
	b.N++
	b.Records[n] = r.written(r.raw)
	if b.Timed >= 0 {
		b.Instants[n] = r.parsedTime.Seconds*1e6 + int64(r.parsedTime.Nanos/1e3)
	}
	if r.json != nil && b.KeepObjects {
		b.Objects[n] = f.keep(r.json.Record)
	}
	for i, text := range r.texts[:f.picks] {
		switch {
		case r.json != nil:
			b.Columns[i][n] = view(f.jsonCell(text))
		case len(text) > 0:
			b.Columns[i][n] = view(f.keep(text))
		case r.csv != nil && f.isQuotedEmpty(r.source.Positions[i]):
			b.Columns[i][n] = cells.Empty()
		default:
			b.Columns[i][n] = ""
		}
	}
}

func (f *cellFiller) isQuotedEmpty(position int) bool {
	row := f.row.csv
	return position < row.Fields && row.Quoted(position) && len(row.Field(position)) == 0
}

// jsonCell puts the quotes back around the text of a string.
func (f *cellFiller) jsonCell(text []byte) []byte {
	record := f.row.json.Record
	at, inside := offsetIn(record, text)
	switch {
	case inside && record[at-1] == '"' && record[at+len(text)] == '"':
		return f.keep(record[at-1 : at+len(text)+1])
	case inside || len(text) == 0:
		return f.keep(text)
	}
	start := len(f.copies)
	f.copies = append(append(append(f.copies, '"'), text...), '"')
	return f.copies[start:]
}

// keep returns text in memory that lasts as long as the batch.
func (f *cellFiller) keep(text []byte) []byte {
	if _, inside := offsetIn(f.chunk, text); inside {
		return text
	}
	start := len(f.copies)
	f.copies = append(f.copies, text...)
	return f.copies[start:]
}

func offsetIn(whole, part []byte) (at int, inside bool) {
	offset := uintptr(unsafe.Pointer(unsafe.SliceData(part))) - uintptr(unsafe.Pointer(unsafe.SliceData(whole)))
	return int(offset), offset < uintptr(len(whole))
}

func view(text []byte) string { return unsafe.String(unsafe.SliceData(text), len(text)) }
