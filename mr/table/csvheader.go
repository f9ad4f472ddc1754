package table

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/mrbatch/mrbatch/internal/format/clock"
	"github.com/mrbatch/mrbatch/internal/format/decimal"
	"github.com/mrbatch/mrbatch/internal/format/delimited"
)

// names returns the columns that are given by name.
func (s *source) names() (names []string) {
	for _, c := range s.columns {
		if _, numbered := c.position(); !numbered {
			names = append(names, c.name)
		}
	}
	return names
}

// requiredNames returns those of them that only a header can place.
func (s *source) requiredNames() []string {
	return slices.DeleteFunc(s.names(), func(name string) bool { return slices.Contains(s.table.Usual, name) })
}

// seeksHeader reports whether the options or the columns call for a header.
func (s *source) seeksHeader() bool {
	rule := s.table.Header
	return rule == WithHeader || rule == LikelyHeader || rule == 0 && len(s.requiredNames()) > 0
}

// findField is findName, but also finds the first name behind a #, as in #CHROM.
func findField(fields []string, name string) int {
	i := findName(fields, name)
	if i < 0 && len(fields) > 0 && strings.HasPrefix(fields[0], "#") && sameName(strings.TrimLeft(fields[0], "#"), name) {
		return 0
	}
	return i
}

// findHeader returns which of the first rows is the header, or -1.
func (s *source) findHeader(rows []sampleRow) (int, error) {
	required := s.requiredNames()
	switch {
	case s.table.Header == NoHeader && len(required) > 0:
		return 0, fmt.Errorf("with --no-header there is no column %q: give its position, from 1", required[0])
	case len(rows) == 0 && len(required) > 0:
		return 0, fmt.Errorf("no column %q: its first rows are all empty", required[0])
	case s.table.Header == NoHeader || len(rows) == 0:
		return -1, nil
	case len(required) > 0:
		return s.rowHolding(rows, required)
	}
	if usual := s.names(); len(usual) > 0 {
		if header, err := s.rowHolding(rows, usual); err == nil {
			return header, nil
		}
	}
	likely := s.belowTitles(rows)
	switch {
	case s.table.Header == WithHeader:
		return likely, nil
	case !s.looksLikeHeader(rows[likely:]):
		s.couldHaveHeader = s.table.Header == LikelyHeader && !rows[likely].hasValue() && !recurs(rows[likely:])
		if s.couldHaveHeader {
			s.notef("line %d is counted as a row; if it is a header, give --header, and otherwise --no-header", rows[likely].line)
		}
	case len(s.table.Usual) > 0 || s.table.Header == LikelyHeader:
		return likely, nil
	default:
		s.notef("line %d looks like a header, but is read as data; choose with --header or --no-header", rows[likely].line)
	}
	return -1, nil
}

// rowHolding returns the first row that holds every name, under nothing but titles.
func (s *source) rowHolding(rows []sampleRow, names []string) (int, error) {
	holds := func(row sampleRow) bool { return row.holds(names) }
	header := slices.IndexFunc(rows, holds)
	if header < 0 {
		return 0, s.missingName(rows, names)
	}
	// A title may happen to be a column's name.
	if title := rows[header]; title.filled() == 1 || title.isLabelled() {
		if i := slices.IndexFunc(rows[header+1:], holds); i >= 0 && s.belowTitles(rows) == header+1+i {
			header += 1 + i
		}
	}
	if wide := s.tooWideForTitle(rows, header); wide >= 0 {
		return 0, fmt.Errorf("%w (line %d has that name, but line %d is too wide to be a title above a header; --skip %d passes over it)",
			s.missingName(rows[:header], names), rows[header].line, rows[wide].line, rows[header].line-1)
	}
	return header, nil
}

// isLabelled reports whether the row opens as a remark does: "Account:" or "#".
func (r sampleRow) isLabelled() bool {
	return strings.HasSuffix(strings.TrimSpace(r.fields[0]), ":") || surelyComment([]byte(r.fields[0]))
}

// tooWideForTitle returns a row above a would-be header that shows it to be a row
// of data which happens to hold a name, or -1.
func (s *source) tooWideForTitle(rows []sampleRow, header int) int {
	const mostAlike = 5
	names := rows[header]
	first, alike := -1, 0
	for i, above := range rows[:header] {
		if above.filled() < names.filled() || above.isLabelled() {
			continue
		}
		if first < 0 {
			first = i
		}
		if len(above.fields) == len(names.fields) {
			alike++
		}
	}
	if first < 0 || names.hasValue() || header+1 == len(rows) || len(rows[header+1].fields) != len(names.fields) {
		return first
	}
	if alike == 0 || setApart(rows, header) || alike <= mostAlike && s.looksLikeHeader(rows[header:]) {
		return -1
	}
	return first
}

// setApart reports whether a row, neither the first nor the last, opens a block: an
// empty row comes before it, and none after.
func setApart(rows []sampleRow, i int) bool {
	return rows[i-1].end < rows[i].start && rows[i].end == rows[i+1].start
}

// missingName complains of the row that is most likely meant as the header.
func (s *source) missingName(rows []sampleRow, names []string) error {
	lacking := func(row sampleRow) []string {
		return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return findField(row.fields, name) >= 0 })
	}
	best := rows[s.belowTitles(rows)]
	for _, row := range rows {
		if len(lacking(row)) < len(lacking(best)) {
			best = row
		}
	}
	message := unknownColumn(lacking(best)[0], best.fields)
	if best.isText() {
		message += textAdvice
	} else if best.hasValue() {
		message += s.headerlessAdvice()
	}
	return errors.New(message)
}

// belowTitles returns the first row that is as wide as the table, if it could be
// a header, and otherwise 0.
func (s *source) belowTitles(rows []sampleRow) int {
	for i, row := range rows {
		// A spreadsheet pads a title with delimiters.
		narrow := len(row.fields) < s.Width || row.filled() == 1 && s.Width > 1
		if narrow || row.isLabelled() && row.hasValue() || row.filled() > s.Width {
			continue
		}
		if next := i + 1; next+1 < len(rows) && setApart(rows, next) && s.looksLikeHeader(rows[next:]) {
			return next
		}
		if !row.hasValue() {
			return i
		}
		break
	}
	return 0
}

// looksLikeHeader reports whether the first row is all words, with one of them
// above a column of numbers or times, or among the usual names.
func (s *source) looksLikeHeader(rows []sampleRow) bool {
	first := rows[0].fields
	if rows[0].hasValue() || recurs(rows) {
		return false
	}
	likely := false
	for i, name := range first {
		if strings.TrimSpace(name) == "" {
			continue
		}
		values, words := 0, 0
		for _, row := range rows[1:] {
			switch {
			case i >= len(row.fields) || row.fields[i] == "":
			case isValue(row.fields[i]):
				values++
			default:
				words++
			}
		}
		likely = likely || values > 4*words || findName(s.table.Usual, name) >= 0
	}
	return likely
}

// recurs reports whether a later row has a word of the first in the same column,
// without being that row again, as a header is where files were joined.
func recurs(rows []sampleRow) bool {
	first := rows[0].fields
	return slices.ContainsFunc(rows[1:], func(row sampleRow) bool {
		for i, field := range row.fields[:min(len(row.fields), len(first))] {
			if field == first[i] && strings.TrimSpace(field) != "" {
				return !slices.Equal(row.fields, first)
			}
		}
		return false
	})
}

// isValue reports whether a field is a number or a time.
func isValue(field string) bool {
	text := []byte(field)
	_, point := decimal.Parse(text, '.')
	_, comma := decimal.Parse(text, ',')
	_, written := clock.New(time.UTC).ParseWritten(bytes.TrimSpace(text))
	return point || comma || written
}

func (s *source) takeHeader(head sample, rows []sampleRow, header int) {
	row := rows[header]
	s.Header, s.skip = bytes.Clone(head.text[row.start:row.end]), row.end
	s.Names, s.Width, s.above.titles, s.headerLine = row.fields, len(row.fields), header, row.line
	if title := quote(string(bytes.TrimRight(head.text[rows[0].start:rows[0].end], "\r\n"))); header == 1 {
		s.notef("skipped the title row above the header on line %d: %s", row.line, title)
	} else if header > 1 {
		s.notef("skipped %d title rows above the header on line %d, the first being %s", header, row.line, title)
	}
}

// nameInFirstFile returns the name that an earlier file has for column i, if that
// is given as a position, and how many columns before it have the same name.
func (s *source) nameInFirstFile(i int) (name string, earlier int, ok bool) {
	first := s.table.First()
	if _, numbered := s.columns[i].position(); !numbered || first == nil {
		return "", 0, false
	}
	position := first.Positions[i]
	if position < 0 || position >= len(first.Names) {
		return "", 0, false
	}
	name = first.Names[position]
	for _, before := range first.Names[:position] {
		if before == name {
			earlier++
		}
	}
	return name, earlier, true
}

// placeColumns sets Positions.
func (s *source) placeColumns(rows []sampleRow) error {
	names := newNameIndex(s.Names)
	for i := range s.columns {
		position, err := s.placeColumn(i, names, rows)
		if err != nil {
			return err
		}
		s.Positions = append(s.Positions, position)
	}
	for i, name := range s.Names {
		s.Names[i] = strings.TrimSpace(name)
	}
	return nil
}

func (s *source) placeColumn(i int, names *nameIndex, rows []sampleRow) (position int, err error) {
	c := s.columns[i]
	position, numbered := c.position()
	named := names.find(c.name)
	if named < 0 && len(s.Names) > 0 {
		named = findField(s.Names[:1], c.name)
	}
	name, earlier, inherited := s.nameInFirstFile(i)
	switch {
	case inherited && s.Names != nil:
		if position = names.findRepeat(name, earlier); position < 0 {
			return 0, fmt.Errorf("%s (%s stands for that name, as in the first file)", unknownColumn(name, s.Names), c.name)
		}
	case named >= 0 && (!numbered || position >= s.Width):
		position = named
		if len(names.exact[s.Names[named]]) > 1 {
			s.notef("several columns are named %s; reading the first, column %d", quote(s.Names[named]), named+1)
		}
	case named >= 0 && named != position:
		s.notef("taking %s for a position, the column named %s; the one named %s is column %d",
			c.name, quote(s.Names[position]), quote(s.Names[named]), named+1)
	case !numbered:
		position = slices.Index(s.table.Usual, c.name)
		if position < len(s.Names) && position >= 0 && !strings.Contains(strings.ToLower(s.Names[position]), c.name) {
			s.notef("its header has no %q; reading column %d, %s, for it", c.name, position+1, quote(s.Names[position]))
		}
	}
	switch {
	case s.unbounded && position < maxWidth && (s.dialect.Delimiter != delimited.NoDelimiter || position == 0):
		s.Width = max(s.Width, position+1)
	case position >= s.Width && !numbered && s.Names != nil:
		return 0, errors.New(unknownColumn(c.name, s.Names))
	case position >= s.Width && s.table.Header == 0 && len(rows) > 0 && findName(rows[0].fields, c.name) >= 0:
		return 0, fmt.Errorf("no column %d by position; if %s is a name in line %d, give --header", position+1, c.name, rows[0].line)
	case position >= s.Width && s.Width <= 1:
		return 0, fmt.Errorf("no column %d: its rows have one field; if they should have more, give --delimiter, or --input-format fields to cut at blanks", position+1)
	case position >= s.Width:
		return 0, fmt.Errorf("no column %d: its rows have %d fields, separated by %q", position+1, s.Width, s.Delimiter)
	}
	return position, nil
}
