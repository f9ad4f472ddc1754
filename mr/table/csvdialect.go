package table

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"

	"github.com/mrbatch/mrbatch/internal/format/delimited"
)

// readSepLine skips a first line such as "sep=;", which tells Excel the
// delimiter, and returns that, or 0.
func (s *source) readSepLine(head sample) byte {
	line, _, ended := bytes.Cut(head.text, []byte("\n"))
	named, ok := bytes.CutPrefix(bytes.TrimSuffix(line, []byte("\r")), []byte("sep="))
	if !ended || !ok || len(named) != 1 || named[0] == '"' {
		return 0
	}
	s.skip = len(line) + 1
	return named[0]
}

// chooseDialect sets the Format, Delimiter and dialect from the head past skip.
// named is the delimiter that the file names for itself.
func (s *source) chooseDialect(head sample, named byte) (err error) {
	options := s.table.syntax
	d := delimited.Dialect{Delimiter: cmp.Or(s.table.Delimiter, named), Quote: '"', Escape: options.escape, Comment: s.table.Comment}
	if options.hasQuote {
		d.Quote = options.quote
	}
	if d.Escape == d.Quote {
		d.Escape = 0 // quotes are doubled
	}
	text := sample{head.text[s.skip:], head.cut}
	standard := sample{d.Standard(text.text), head.cut}
	if s.table.Format == TSV {
		d.Delimiter = '\t'
	}
	if d.Delimiter == 0 {
		d.Delimiter, err = s.detectDelimiter(standard)
		if err != nil {
			return err
		}
	}
	s.Format, s.Delimiter = CSV, d.Delimiter
	switch {
	case d.Delimiter == d.Quote || d.Delimiter == d.Escape:
		return fmt.Errorf("%q cannot be both the delimiter and the --quote or --escape", d.Delimiter)
	case d.Delimiter == '\t' && s.table.Format != CSV:
		if !options.hasQuote && (s.table.Format == TSV || !plainlyQuoted(text, d)) {
			d.Quote = 0
		}
		if d.Quote == 0 {
			s.Format = TSV
		}
	case d.Delimiter == delimited.NoDelimiter:
		s.Delimiter = ','
	case d.Delimiter != ' ':
		d.Padded = delimited.IsPadded(standard.text, d.Delimiter)
	}
	s.dialect = d
	s.noteOtherSyntax(text)
	return nil
}

func (s *source) detectDelimiter(text sample) (byte, error) {
	best, err := s.likelyDelimiters(text)
	if !slices.Contains(best, '\t') && s.namedForTabs(text) {
		if len(best) > 0 && !bytes.Contains(text.text, []byte{best[0], ' '}) {
			s.notef("its name says that tabs separate its fields, so %q is read as text; choose with --delimiter", best[0])
		}
		if len(best) > 0 || err != nil {
			return '\t', nil
		}
	}
	switch {
	case err != nil:
		return 0, err
	case len(best) == 0:
		return delimited.NoDelimiter, nil
	case len(best) > 1:
		return 0, fmt.Errorf("its fields could be separated by %q or by %q; choose with --delimiter", best[0], best[1])
	}
	return best[0], nil
}

var tabbedName = lazyPattern(`(?i)\.(tsv|tab)(\.(gz|zst|bz2|xz|lz4))?$`)

// namedForTabs reports whether the file's name says TSV, and its text and the job's
// columns allow that. A misnamed CSV file is still read by its header.
func (s *source) namedForTabs(text sample) bool {
	if s.table.Format == CSV || !tabbedName().MatchString(s.name) {
		return false
	}
	first, _, _ := bytes.Cut(bytes.TrimLeft(text.text, "\r\n"), []byte("\n"))
	return bytes.IndexByte(first, '\t') >= 0 || !slices.ContainsFunc(s.columns, func(c column) bool {
		position, numbered := c.position()
		return (!numbered || position > 0) && !sameName(c.name, string(first))
	})
}

// A trial is what came of reading a sample in some dialect.
type trial struct {
	faults int
	ragged bool // its rows differ in width
	width  int
}

// try reads the whole rows of text, and shows each sound one to visit.
func try(text sample, d delimited.Dialect, visit func(*delimited.Scanner)) (t trial) {
	probe := source{Layout: Layout{dialect: d}}
	probe.eachSampleRow(text, func(row *delimited.Scanner) bool {
		t.ragged = t.ragged || t.width > 0 && row.Fields != t.width
		t.width = row.Fields
		if row.Fault != delimited.Sound {
			t.faults++
		} else if visit != nil {
			visit(row)
		}
		return true
	})
	return t
}

// plainlyQuoted reports whether the quotes in text that is separated by tabs
// enclose fields, as spreadsheets write them, and are not part of the values.
func plainlyQuoted(text sample, d delimited.Dialect) bool {
	if bytes.IndexByte(text.text, '"') < 0 {
		return false
	}
	var needed, strays, spansLines bool
	var filled, quoted []int // for each column, below the first row
	rows, namesQuoted := 0, true
	result := try(text, d, func(row *delimited.Scanner) {
		for i := range min(row.Fields, maxWidth) {
			field := row.Field(i)
			if i == len(filled) {
				filled, quoted = append(filled, 0), append(quoted, 0)
			}
			if row.Quoted(i) {
				needed = needed || bytes.ContainsAny(field, ",;\t\r\n\"")
				spansLines = spansLines || bytes.IndexByte(field, '\n') >= 0
			} else {
				strays = strays || bytes.IndexByte(field, '"') >= 0
			}
			switch {
			case rows == 0:
				namesQuoted = namesQuoted && (row.Quoted(i) || len(field) == 0)
			case row.Quoted(i):
				quoted[i]++
			case len(field) > 0:
				filled[i]++
			}
		}
		rows++
	})
	if result.faults > 0 || strays || rows == 0 {
		return false
	}
	if d.Quote = 0; spansLines && result.width > 1 && !try(text, d, nil).ragged {
		return false // such as ditto marks, in rows that are whole as they stand
	}
	for i := range quoted {
		needed = needed || quoted[i] > 1 && filled[i] == 0
	}
	return needed || namesQuoted
}

// noteOtherSyntax warns of quotes and escapes that are read as text without any fault to show it.
func (s *source) noteOtherSyntax(text sample) {
	d, options := s.dialect, s.table.syntax
	if !options.hasQuote && bytes.HasPrefix(text.text, []byte("'")) && bytes.Contains(text.text, []byte{'\'', s.Delimiter}) {
		s.notef(`single quotes are read as text; if they enclose fields, give --quote "'"`)
	}
	if !options.hasEscape && d.Quote != 0 && bytes.Contains(text.text, []byte{'\\', d.Quote}) {
		plain := try(text, d, nil)
		d.Escape = '\\'
		if escaped := try(text, d, nil); plain.faults == 0 && escaped.faults == 0 && !escaped.ragged {
			s.notef(`a backslash before a quote is read as text; if it escapes the quote, give --escape '\'`)
		}
	}
}
