package table

import (
	"errors"
	"fmt"
	"slices"

	"github.com/mrbatch/mrbatch/internal/engine/input"
	"github.com/mrbatch/mrbatch/internal/engine/memory"
	"github.com/mrbatch/mrbatch/internal/engine/schedule"
	"github.com/mrbatch/mrbatch/internal/format/columnar"
	"github.com/mrbatch/mrbatch/internal/format/jsonstring"
)

// shortRow is the size of a row that any task has room for.
const shortRow = 32 << 10

// A parquetScanner reads a task's row groups, each of which is a chunk to the engine.
// It decodes only the table's columns, until the job asks for a whole row.
type parquetScanner struct {
	*parquetReader
	row     *Row
	task    *input.Task
	scanner columnar.Scanner
	scan    columnar.Scan
	whole   bool  // the file's columns follow the picks
	current int64 // the last row that the scanner gave, or -1
	texts   [][]byte
	record  []byte
}

func (p *parquetReader) newScanner(r *Row) scanner {
	s := &parquetScanner{parquetReader: p, row: r, task: (*schedule.Task)(r.in.Task).Input()}
	s.scan = r.source.newScan(input.Opened(s.task.File().Parquet), p.picks, s.task.Hold)
	s.scan.Warn = func(message string) { (*schedule.Task)(r.in.Task).Control().Warn(r.source.name + ": " + message) }
	if s.scanner = s.task.TakeScanner(); s.scanner == nil {
		s.scanner = p.decoder.NewScanner()
	}
	s.task.OnEnd(func() {
		s.scanner.Stop()
		s.task.KeepScanner(s.scanner)
	})
	if r.source.table.takesWholeRows.Load() {
		s.pickAll()
	}
	r.parquet = s
	return s
}

func (s *parquetScanner) pickAll() {
	s.whole, s.scan.Picks = true, slices.Clip(s.picks)
	for column := range s.row.source.Width {
		s.scan.Picks = append(s.scan.Picks, columnar.Pick{Column: column})
	}
}

func (s *parquetScanner) reset([]byte) {
	s.scan.Group, s.current = s.task.RowGroup().Index, -1
	s.scanner.Start(s.scan)
}

func (s *parquetScanner) fail(err error) {
	s.row.failed = true
	if _, short := errors.AsType[*memory.Error](err); !short {
		err = fmt.Errorf("cannot read %s: %w", s.row.source.name, err)
	}
	(*schedule.Task)(s.row.in.Task).Control().Fail(err)
}

// seek moves to the first row from the given one on, and reports whether there is one.
func (s *parquetScanner) seek(wanted int64) bool {
	for !s.row.failed {
		switch row, err := s.scanner.Next(); {
		case err != nil:
			s.fail(err)
		case row >= wanted:
			s.current, s.task.Row = row, row
			return true
		case row < 0:
			return false
		}
	}
	return false
}

// next applies the conditions itself, before it writes out the other columns.
func (s *parquetScanner) next() bool {
	const pollEvery = 1 << 12
	r := s.row
	own := len(r.source.table.Columns)
	for s.seek(s.current + 1) {
		if r.records++; r.records%pollEvery == 0 && r.in.Context().Err() != nil {
			r.failed = true
			break
		}
		size := 0
		if len(r.tests) > 0 {
			size = s.scanner.Texts(r.texts[own:], own)
			if !r.passes() {
				r.scratch = r.scratch[:0]
				continue
			}
		}
		size += s.scanner.Texts(r.texts[:own], 0)
		if r.source.table.values.nulls != nil {
			r.clearNulls()
		}
		return size <= shortRow || s.awaitRoom(size)
	}
	return false
}

func (s *parquetScanner) awaitRoom(size int) bool {
	r := s.row
	if int64(size) > s.scan.MaxRecord {
		r.fail(nil, fmt.Errorf("this row is longer than %s (--max-record raises the limit)", memory.Show(s.scan.MaxRecord)))
	}
	r.failed = r.failed || r.in.AwaitRoom(size) != nil
	return !r.failed
}

func (s *parquetScanner) fields(fields [][]byte) ([][]byte, bool) {
	if !s.whole {
		s.row.source.table.takesWholeRows.Store(true)
	}
	s.fillAll(fields)
	return fields, true
}

// fillAll sets every column of the current row. They stay blank if the run has failed.
func (s *parquetScanner) fillAll(fields [][]byte) {
	if !s.whole {
		// What the job has borrowed of this row stays with the old scanner.
		s.scanner.Stop()
		s.scanner = s.decoder.NewScanner()
		s.pickAll()
		if s.scanner.Start(s.scan); !s.seek(s.current) && !s.row.failed {
			s.fail(errors.New("its columns differ in their number of rows; the file is damaged"))
		}
	}
	if s.row.failed {
		return
	}
	if size := s.scanner.Texts(fields, len(s.picks)); size > shortRow {
		s.awaitRoom(size)
	}
}

// raw returns the whole row as a JSON object.
func (s *parquetScanner) raw() []byte {
	columns := s.file.Columns()
	s.texts = slices.Grow(s.texts[:0], len(columns))[:len(columns)]
	clear(s.texts)
	s.fillAll(s.texts)
	s.record = append(s.record[:0], '{')
	for i, text := range s.texts {
		if i > 0 {
			s.record = append(s.record, ',')
		}
		s.record = append(jsonstring.Append(append(s.record, '"'), []byte(columns[i].Name)), `":`...)
		s.record = appendJSON(s.record, &columns[i], text)
	}
	s.record = append(s.record, '}')
	return s.record
}

// reported is the record for a report of a bad row. Only saving it is worth decoding every column.
func (s *parquetScanner) reported() []byte {
	if s.whole || s.task.SavesRejects() {
		return s.raw()
	}
	return nil
}

func appendJSON(dst []byte, c *columnar.Column, text []byte) []byte {
	switch {
	case text == nil:
		return append(dst, "null"...)
	case c.IsLiteral(text):
		return append(dst, text...)
	}
	return append(jsonstring.Append(append(dst, '"'), text), '"')
}
