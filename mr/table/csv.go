package table

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mrbatch/mrbatch/internal/format/delimited"
)

const (
	// headerRows is how many rows may come before the header, itself included.
	headerRows = 20
	// maxWidth is the most columns of a table, and so bounds the memory for a row.
	maxWidth = 1 << 14
)

// A sampleRow is one of a file's first rows that is not empty.
type sampleRow struct {
	fields     []string
	line       int
	start, end int // in the sample, line end included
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
	if err := s.chooseDialect(head); err != nil {
		return err
	}
	rows, err := s.measure(head)
	if err != nil {
		return err
	}
	header, err := s.findHeader(rows)
	if err != nil {
		return err
	}
	if header >= 0 {
		s.takeHeader(head, rows, header)
	}
	s.reader = csvReader{s.dialect}
	return s.placeColumns(rows)
}

func (s *source) chooseDialect(head sample) error {
	delimiter := s.table.Delimiter
	// A first line such as "sep=;" tells Excel the delimiter.
	if line, _, ok := bytes.Cut(head.text, []byte("\n")); ok {
		if named, ok := bytes.CutPrefix(bytes.TrimSuffix(line, []byte("\r")), []byte("sep=")); ok && len(named) == 1 && named[0] != '"' {
			delimiter, s.skip = cmp.Or(delimiter, named[0]), len(line)+1
		}
	}
	text := head.text[s.skip:]
	if s.table.Format == TSV {
		delimiter = '\t'
	}
	if delimiter == 0 {
		best, err := s.likelyDelimiters(sample{text, head.cut})
		if err != nil {
			return err
		}
		switch len(best) {
		case 0:
			delimiter = delimited.NoDelimiter
		case 1:
			delimiter = best[0]
		default:
			return fmt.Errorf("its fields could be separated by %q or by %q; choose with --delimiter", best[0], best[1])
		}
	}
	s.Format, s.Delimiter, s.dialect = CSV, delimiter, delimited.Dialect{Delimiter: delimiter, Quoted: true}
	switch {
	case delimiter == '\t' && s.table.Format != CSV:
		s.Format, s.dialect.Quoted = TSV, false
	case delimiter == delimited.NoDelimiter:
		s.Delimiter = ','
	case delimiter != ' ':
		s.dialect.Padded = delimited.IsPadded(text, delimiter)
	}
	return nil
}

// eachSampleRow visits the whole rows of the sample from skip on, and returns
// the scanner on the row that the cut runs through, if there is one.
func (s *source) eachSampleRow(head sample, visit func(row *delimited.Scanner)) (cutRow *delimited.Scanner) {
	text := head.text[s.skip:]
	scanner := delimited.NewScanner(s.dialect, maxWidth)
	for scanner.Reset(text); scanner.Next(); {
		if head.cut && len(scanner.Rest()) == 0 && (scanner.Fault == delimited.Unclosed || text[len(text)-1] != '\n') {
			return scanner
		}
		if !scanner.Empty() {
			visit(scanner)
		}
	}
	return nil
}

// measure sets Width to the most common number of fields, the earliest if they
// tie, and returns the first rows.
func (s *source) measure(head sample) (rows []sampleRow, err error) {
	type tally struct{ width, rows int }
	var widths []tally // fewer than 400, as they all fit in the sample
	cutRow := s.eachSampleRow(head, func(row *delimited.Scanner) {
		if i := slices.IndexFunc(widths, func(t tally) bool { return t.width == row.Fields }); i >= 0 {
			widths[i].rows++
		} else {
			widths = append(widths, tally{row.Fields, 1})
		}
		if len(rows) == 2*headerRows {
			return
		}
		start := cap(head.text) - cap(row.Record)
		sampled := sampleRow{line: 1 + bytes.Count(head.text[:start], []byte("\n")), start: start, end: len(head.text) - len(row.Rest())}
		for i := range min(row.Fields, maxWidth) {
			sampled.fields = append(sampled.fields, string(row.Field(i)))
		}
		if row.Fault == delimited.Unclosed && len(rows) == 0 {
			err = fmt.Errorf("a quote opens on line %d and never closes", sampled.line+bytes.Count(row.Record[:row.Quote], []byte("\n")))
		}
		rows = append(rows, sampled)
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
	case cutRow != nil && len(rows) == 0 && (s.table.Header == WithHeader || s.table.Header == 0 && len(s.requiredNames()) > 0):
		return nil, errors.New("its header is longer than 64 KiB, or a quote in line 1 never closes")
	}
	return rows, err
}
