package table

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/mrbatch/mrbatch/internal/format/delimited"
	"github.com/mrbatch/mrbatch/mr"
)

// A csvReader reads CSV and TSV.
type csvReader struct{ dialect delimited.Dialect }

func (c csvReader) States() int {
	if c.dialect.Quoted {
		return delimited.States
	}
	return 1
}

func (c csvReader) Scan(state int, data []byte) (next, first, last int) {
	if c.dialect.Quoted {
		return c.dialect.Scan(state, data)
	}
	return mr.Lines.Scan(state, data)
}

func (c csvReader) newScanner(r *Row) scanner {
	width := r.source.Width
	if r.source.unbounded {
		width = maxWidth
	}
	r.csv = delimited.NewScanner(c.dialect, width)
	return &csvScanner{row: r, csv: r.csv, header: bytes.TrimRight(r.source.Header, "\r\n")}
}

type csvScanner struct {
	row   *Row
	csv   *delimited.Scanner
	chunk []byte

	// What is left to warn of, and the last reason, which saves making it again.
	header         []byte
	warnedOfEmpty  bool
	oddWidth       int
	oddWidthReason string
}

func (c *csvScanner) reset(chunk []byte) {
	c.chunk = chunk
	c.csv.Reset(chunk)
}

func (c *csvScanner) next() bool {
	r := c.row
	for !r.failed {
		picked := c.csv.NextPlain(r.texts, r.source.Positions)
		if !picked && !c.csv.Next() {
			c.noteTotal(c.chunk)
			return false
		}
		r.raw = c.csv.Record
		if c.plain() || c.check() {
			r.records++
			if !picked {
				c.csv.Pick(r.texts, r.source.Positions)
			}
			return true
		}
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

// plain settles most rows at a glance.
func (c *csvScanner) plain() bool {
	r := c.row
	raw := r.raw
	return c.csv.Fault == delimited.Sound && c.csv.Fields > r.lastPosition && len(raw) > 0 &&
		raw[0] > ' ' && raw[0] != r.source.Delimiter && (len(raw) != len(c.header) || raw[0] != c.header[0])
}

// check reports whether any other row is good, and rejects it if it is bad.
func (c *csvScanner) check() bool {
	r := c.row
	s, row := r.source, c.csv
	if row.Empty() && (row.Fields == 1 || !s.table.Lenient) {
		if row.Fields > 1 && !c.warnedOfEmpty {
			c.warnedOfEmpty = true
			r.warn("skipped rows that hold nothing but delimiters")
		}
		return false
	}
	if len(c.header) > 0 && s.Width > 1 && bytes.Equal(r.raw, c.header) {
		c.header = nil
		r.warn("a later row repeats the header, and is read as data")
	}
	switch {
	case row.Fault == delimited.Unclosed && bytes.IndexByte(bytes.TrimSpace(r.raw[row.Quote:]), '\n') >= 0:
		// It has swallowed the rest of the file, which is more than one bad record.
		r.fail(r.raw[row.Quote:], errors.New("a quote opens a field here and never closes"))
	case row.Fault == delimited.Unclosed:
		r.Reject("a quote opens a field" + c.whereQuoteIs() + " and never closes")
	case row.Fault == delimited.AfterQuote:
		reason := "a quote opens a field" + c.whereQuoteIs() + ", but text follows the quote that closes it"
		if breaks := bytes.Count(r.raw, []byte("\n")); breaks > 0 {
			reason += fmt.Sprintf(" (the row takes in %d lines)", breaks+1)
		}
		r.Reject(reason)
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
	c.row.Reject(c.oddWidthReason)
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
