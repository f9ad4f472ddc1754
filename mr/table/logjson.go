package table

import (
	"slices"
	"time"

	"github.com/mrbatch/mrbatch/internal/format/clock"
	"github.com/mrbatch/mrbatch/internal/format/log"
)

// learnPrefixedJSON reads JSON Lines that syslog, Docker or Kubernetes has put a
// prefix before. A name that the objects lack may be one of the prefix's.
func (s *source) learnPrefixedJSON(head sample, prefixes *logReader) error {
	objects, object := sample{cut: head.cut}, log.SelectFirst(1)
	lines, text := log.NewScanner(prefixes.format, clock.New(time.UTC), prefixes.options), make([][]byte, 1)
	for lines.Reset(head.lines()); lines.Next(); {
		if lines.Pick(object, text) == nil {
			objects.text = append(append(objects.text, text[0]...), '\n')
		}
	}
	if s.table.known == nil {
		s.table.known = map[string]bool{}
	}
	columns := slices.Repeat([]int{log.None}, len(s.columns))
	for i, c := range s.columns {
		if column, ok := prefixes.format.Column(c.name); ok {
			columns[i], s.table.known[c.name] = column, true
		}
	}
	if err := s.learnJSON(objects); err != nil {
		return err
	}
	for i, position := range s.Positions {
		if position >= 0 {
			columns[i] = log.None
		}
	}
	s.selectLogColumns(prefixes, columns)
	s.reader = &prefixedJSONReader{reader: s.reader, prefixes: prefixes, columns: columns}
	if s.table.Copied {
		s.notef("its JSON objects are copied without the prefixes of their lines")
	}
	return nil
}

type prefixedJSONReader struct {
	reader
	prefixes *logReader
	columns  []int // the prefix's, or None for the object's
}

func (p *prefixedJSONReader) newScanner(r *Row) scanner {
	return &prefixedJSONScanner{
		scanner: p.reader.newScanner(r), row: r, reader: p,
		lines:  log.NewScanner(p.prefixes.format, r.clock, p.prefixes.options),
		object: log.SelectFirst(1), texts: make([][]byte, len(p.columns)+1),
	}
}

// A prefixedJSONScanner hands the scanner of JSON Lines one object at a time.
type prefixedJSONScanner struct {
	scanner
	row    *Row
	reader *prefixedJSONReader
	lines  *log.Scanner
	object *log.Selection
	texts  [][]byte
}

func (s *prefixedJSONScanner) reset(chunk []byte) { s.lines.Reset(chunk) }

func (s *prefixedJSONScanner) next() bool {
	r := s.row
	for !r.failed && s.lines.Next() {
		if fault := s.lines.Pick(s.object, s.texts); fault != nil {
			r.raw = s.lines.Record
			r.records++
			r.Reject(fault.Reason)
			continue
		}
		s.scanner.reset(s.texts[0])
		if !s.scanner.next() {
			continue
		}
		s.lines.Pick(s.reader.prefixes.selection, s.texts)
		for i, column := range s.reader.columns {
			if column != log.None {
				r.texts[i] = s.texts[i]
			}
		}
		return true
	}
	return false
}
