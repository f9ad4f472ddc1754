package table

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/mrbatch/mrbatch/internal/format/delimited"
)

// A csvReader reads CSV and TSV.
type csvReader struct{ delimited.Framer }

func (csvReader) newScanner(r *Row) scanner {
	s := r.source
	width := s.Width
	if s.unbounded {
		width = maxWidth
	}
	c := &csvScanner{row: r, csv: *delimited.NewScanner(s.dialect, width), texts: r.texts, positions: s.Positions, header: bytes.TrimRight(s.Header, "\r\n")}
	r.csv = &c.csv
	c.seeksQuotes = s.Format == TSV && !s.table.syntax.hasQuote
	c.seeksComments = s.table.findsComments()
	for first := range byte(' ' + 1) {
		c.odd[first] = true
	}
	c.odd[s.Delimiter], c.odd['#'], c.odd[byteOrderMark[0]] = true, true, true
	return c
}

type csvScanner struct {
	row       *Row
	csv       delimited.Scanner
	texts     [][]byte // the row's
	positions []int
	chunk     []byte
	odd       [256]bool // the first bytes of rows that need a second look

	// What is left to warn of, and the last reason, which saves making it again.
	header         []byte
	warnedOfEmpty  bool
	joined         bool
	seeksQuotes    bool
	seeksComments  bool
	oddWidth       int
	oddWidthReason string
}

func (c *csvScanner) reset(chunk []byte) {
	c.chunk = chunk
	c.csv.Reset(chunk)
	if c.seeksQuotes && hasQuotedField(chunk) {
		c.seeksQuotes = false
		c.row.warn(`quotes in TSV are read as text; if they enclose fields, give --quote '"', and otherwise --quote none`)
	}
}

func (c *csvScanner) next() bool {
	if c.row.failed || !c.csv.NextPlain(c.texts, c.positions) {
		return c.nextOdd(false)
	}
	r, raw := c.row, c.csv.Record
	r.raw = raw
	if !c.opensPlainly(raw) {
		return c.nextOdd(true)
	}
	r.records++
	return true
}

// nextOdd is next for any row. If picked, NextPlain has read the first one.
func (c *csvScanner) nextOdd(picked bool) bool {
	r := c.row
	for !r.failed {
		if !picked && !c.csv.Next() {
			c.noteTotal(c.chunk)
			return false
		}
		r.raw = c.csv.Record
		if c.csv.Fault == delimited.Sound && c.csv.Fields > r.lastPosition && c.opensPlainly(r.raw) || c.check() {
			r.records++
			if !picked {
				c.csv.Pick(r.texts, c.positions)
			}
			return true
		}
		picked = false
	}
	return false
}

func (c *csvScanner) fields(fields [][]byte) ([][]byte, bool) {
	width := len(fields)
	for i := range min(c.csv.Fields, width) {
		fields[i] = c.csv.Field(i)
	}
	// Only the width of a table with a very long first row is in doubt.
	for i := width; c.row.source.unbounded && i < min(c.csv.Fields, maxWidth); i++ {
		fields = append(fields, c.csv.Field(i))
	}
	return fields, true
}

// opensPlainly settles most rows at a glance.
func (c *csvScanner) opensPlainly(raw []byte) bool {
	return len(raw) > 0 && !c.odd[raw[0]] && (len(raw) != len(c.header) || raw[0] != c.header[0])
}

// check reports whether any other row is good, and rejects it if it is bad.
func (c *csvScanner) check() bool {
	r := c.row
	s, row := r.source, &c.csv
	if bytes.HasPrefix(r.raw, []byte(byteOrderMark)) {
		// Another file was joined on here.
		row.Reset(c.chunk[cap(c.chunk)-cap(r.raw)+len(byteOrderMark):])
		c.joined = true
		return false
	}
	if row.Empty() && (row.Fields == 1 || !s.table.Lenient) && (!s.keepsEmptyRows || row.Fields != s.Width) {
		if row.Fields > 1 && !c.warnedOfEmpty {
			c.warnedOfEmpty = true
			r.warn("skipped rows that hold nothing but delimiters")
		}
		return false
	}
	if len(c.header) > 0 && (s.Width > 1 || c.joined) && bytes.Equal(r.raw, c.header) {
		c.header = nil
		r.warn("a later row repeats the header, and is read as data")
	}
	if c.seeksComments && surelyComment(r.raw) {
		c.seeksComments = false
		r.warn("a line that opens with # is read as a row; if it is a comment, give --comment '#'")
	}
	switch {
	case row.Fault == delimited.Unclosed && bytes.IndexByte(bytes.TrimSpace(r.raw[row.Quote:]), '\n') >= 0:
		// It has swallowed the rest of the file, which is more than one bad record.
		r.fail(r.raw[row.Quote:], errors.New("a quote opens a field here and never closes"+c.advice()))
	case row.Fault == delimited.Unclosed:
		r.Reject("a quote opens a field" + c.whereQuoteIs() + " and never closes" + c.advice())
	case row.Fault == delimited.AfterQuote:
		reason := "a quote opens a field" + c.whereQuoteIs() + ", but text follows the quote that closes it"
		if breaks := bytes.Count(r.raw, []byte("\n")); breaks > 0 {
			reason += fmt.Sprintf(" (the row takes in %d lines)", breaks+1)
		}
		r.Reject(reason + c.advice())
	case row.Fault == delimited.TooWide:
		c.rejectWidth("too many")
	case row.Fields <= r.lastPosition && !s.table.Lenient:
		c.rejectWidth("too few")
	default:
		return true
	}
	r.records++
	return false
}

func (c *csvScanner) whereQuoteIs() string {
	if below := bytes.Count(c.row.raw[:c.csv.Quote], []byte("\n")); below > 0 {
		return fmt.Sprintf(" in line %d of this row", below+1)
	}
	return ""
}

// rejectWidth keeps its last reason, since a file may have millions of such rows.
func (c *csvScanner) rejectWidth(fault string) {
	if c.oddWidth != c.csv.Fields {
		c.oddWidth = c.csv.Fields
		c.oddWidthReason = fmt.Sprintf("%s fields: %d, where the table has %d", fault, c.oddWidth, c.row.source.Width)
	}
	c.row.Reject(c.oddWidthReason + c.advice())
}

// noteTotal warns of a spreadsheet's last row, which would count everything
// twice. It looks only at the end of each chunk, which costs a row nothing.
func (c *csvScanner) noteTotal(chunk []byte) {
	r := c.row
	if len(r.tests) > 0 {
		return
	}
	chunk = bytes.TrimRight(chunk, "\r\n\t ,;|")
	label, _, cut := bytes.Cut(chunk[bytes.LastIndexByte(chunk, '\n')+1:], []byte{r.source.Delimiter})
	if label = bytes.Trim(label, `": `); cut && slices.Contains([]string{"Total", "TOTAL", "Totals", "Grand Total", "Grand total"}, string(label)) {
		r.warn("a row labelled " + string(label) + " is read as data; --where can leave it out")
	}
}

// advice ends the reason for a bad row with the flag that may read it.
func (c *csvScanner) advice() string {
	s, raw := c.row.source, c.row.raw
	escapes := bytes.Contains(raw, []byte{'\\', s.dialect.Quote}) || bytes.Contains(raw, []byte{'\\', s.Delimiter}) || bytes.HasSuffix(raw, []byte(`\`))
	if escapes && !s.table.syntax.hasEscape {
		return `; if a backslash escapes the next character, give --escape '\'`
	}
	if s.Format == TSV && !s.table.syntax.hasQuote && bytes.IndexByte(raw, '"') >= 0 {
		return `; if quotes enclose fields, give --quote '"'`
	}
	return ""
}

// hasQuotedField reports whether a field of TSV opens with a quote, and either ends with
// one or has no other, as when it runs on into the next field or line.
func hasQuotedField(text []byte) bool {
	for {
		at := bytes.IndexByte(text, '"')
		if at < 0 {
			return false
		}
		opens := at == 0 || text[at-1] == '\t' || text[at-1] == '\n'
		field := text[at+1:]
		text = nil
		if end := slices.IndexFunc(field, func(c byte) bool { return c == '\t' || c == '\n' }); end >= 0 {
			field, text = field[:end], field[end:]
		}
		if opens && (bytes.HasSuffix(bytes.TrimRight(field, "\r"), []byte(`"`)) || bytes.Count(field, []byte(`"`))%2 == 0) {
			return true
		}
	}
}
