package table

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mrbatch/mrbatch/internal/format/delimited"
	"github.com/mrbatch/mrbatch/mr"
)

const (
	// firstRows is how many rows show whether there is a header.
	firstRows = 40
	// headerRows is how many rows are searched for one that has the columns' names.
	headerRows = 200
	// sampledFields bounds the memory for those rows.
	sampledFields = 4 * maxWidth
	// maxWidth is the most columns of a table, and so bounds the memory for a row.
	maxWidth = 1 << 14
)

// A sampleRow is one of a file's first rows that is not empty.
type sampleRow struct {
	fields     []string
	line       int
	start, end int // in the sample, line end included
}

func newSampleRow(row *delimited.Scanner) sampleRow {
	fields := make([]string, min(row.Fields, maxWidth))
	for i := range fields {
		fields[i] = string(row.Field(i))
	}
	return sampleRow{fields: fields}
}

func (r sampleRow) hasValue() bool { return slices.ContainsFunc(r.fields, isValue) }

func (r sampleRow) holds(names []string) bool {
	return !slices.ContainsFunc(names, func(name string) bool { return findField(r.fields, name) < 0 })
}

func (r sampleRow) filled() (n int) {
	for _, field := range r.fields {
		if strings.TrimSpace(field) != "" {
			n++
		}
	}
	return n
}

// detectDelimited claims what no other format has.
func (s *source) detectDelimited(head sample) (learner, error) {
	if s.table.detects() && head.blank() {
		return nil, errors.New("its first 64 KiB hold no text, so its format is not known; give --input-format")
	}
	return s.learnDelimited, nil
}

func (l *Layout) isDelimited() bool { return l.Format == CSV || l.Format == TSV }

func (s *source) learnDelimited(head sample) error {
	delimiter := s.readSepLine(head)
	start := s.skip
	hashLines, err := s.hashLines(sample{head.text[start:], head.cut})
	if err != nil {
		return err
	}
	s.skip += hashLines
	if err := s.chooseDialect(head, delimiter); err != nil {
		return err
	}
	rows, err := s.measure(head)
	if hashLines > 0 {
		s.skip = start
		s.passComments(head.text[start:start+hashLines], rows)
		rows, err = s.measure(head)
	}
	if err != nil {
		return err
	}
	header, err := s.findHeader(rows)
	if err != nil && s.longRowIsCut(head, rows) {
		return shortHead{err}
	} else if err != nil {
		return err
	}
	if header >= 0 {
		s.takeHeader(head, rows, header)
	}
	s.reader = csvReader{s.dialect.Framer()}
	return s.placeColumns(rows)
}

// longRowIsCut reports whether the head ends in a row that could be a long header
// below its titles.
func (s *source) longRowIsCut(head sample, rows []sampleRow) bool {
	if !head.cut || len(rows) == 0 {
		return false
	}
	end := rows[len(rows)-1].end
	return len(rows) < firstRows && len(head.text)-end > end && len(rows[0].fields) < firstRows
}

// eachSampleRow visits the whole rows of the sample from skip on, while visit
// returns true. It returns the scanner on the row that the cut runs through, if it gets there.
func (s *source) eachSampleRow(head sample, visit func(row *delimited.Scanner) bool) (cutRow *delimited.Scanner) {
	text := head.text[s.skip:]
	scanner := delimited.NewScanner(s.dialect, maxWidth)
	for scanner.Reset(text); scanner.Next(); {
		if head.cut && len(scanner.Rest()) == 0 && (scanner.Fault == delimited.Unclosed || text[len(text)-1] != '\n') {
			return scanner
		}
		if !scanner.Empty() && !visit(scanner) {
			break
		}
	}
	return nil
}

// averagesWidth reports whether the sample has just the delimiters that lines of
// this width need. If its first rows all have that width, the rest need not be cut.
func (s *source) averagesWidth(head sample, width int) bool {
	text := sample{head.text[s.skip:], head.cut}.lines()
	return bytes.Count(text, []byte{s.dialect.Delimiter}) == (width-1)*bytes.Count(text, []byte("\n"))
}

// measure sets Width to the most common number of fields, the earliest if they
// tie, and returns the first rows.
func (s *source) measure(head sample) (rows []sampleRow, err error) {
	type tally struct{ width, rows int }
	var widths []tally // few, as they all fit in the sample
	names, fields, found := s.requiredNames(), 0, false
	s.unbounded = false
	cutRow := s.eachSampleRow(head, func(row *delimited.Scanner) bool {
		i := slices.IndexFunc(widths, func(t tally) bool { return t.width == row.Fields })
		if i < 0 {
			i, widths = len(widths), append(widths, tally{width: row.Fields})
		}
		widths[i].rows++
		if len(rows) == headerRows || fields > sampledFields || len(rows) >= firstRows && found {
			return len(widths) > 1 || widths[0].rows != len(rows)+1 || !s.averagesWidth(head, row.Fields)
		}
		sampled := newSampleRow(row)
		sampled.start, sampled.end = cap(head.text)-cap(row.Record), len(head.text)-len(row.Rest())
		sampled.line = s.above.told + 1 + bytes.Count(head.text[:sampled.start], []byte("\n"))
		fields, found = fields+len(sampled.fields), found || sampled.holds(names)
		if row.Fault == delimited.Unclosed && len(rows) == 0 {
			err = fmt.Errorf("a quote opens on line %d and never closes", sampled.line+bytes.Count(row.Record[:row.Quote], []byte("\n")))
		}
		rows = append(rows, sampled)
		return true
	})
	switch {
	case len(widths) > 0:
		s.Width = slices.MaxFunc(widths, func(a, b tally) int { return a.rows - b.rows }).width
	case cutRow != nil:
		s.Width, s.unbounded = cutRow.Fields, true
	default:
		s.unbounded = true
	}
	switch {
	case s.Width > maxWidth:
		return nil, fmt.Errorf("it has %d columns, and at most %d can be read", s.Width, maxWidth)
	case cutRow != nil && len(rows) == 0 && s.seeksHeader():
		return nil, shortHead{errors.New("its first row is too long, or a quote in it never closes")}
	case cutRow != nil && len(rows) == 1 && s.table.Header == LikelyHeader && len(head.text) < 2*rows[0].end+mr.HeadSize && rows[0].end > mr.HeadSize/2:
		return nil, shortHead{errors.New("its first rows are too long")}
	}
	return rows, err
}
