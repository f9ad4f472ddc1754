package table

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/mrbatch/mrbatch/internal/format/accesslog"
	"github.com/mrbatch/mrbatch/internal/format/delimited"
	"github.com/mrbatch/mrbatch/internal/format/jsonl"
)

// plainDelimited settles most rows at a glance.
func (r *Row) plainDelimited() bool {
	raw := r.raw
	return r.csv.Fault == delimited.Sound && r.csv.Fields > r.lastPosition && len(raw) > 0 &&
		raw[0] > ' ' && raw[0] != r.source.Delimiter && (len(raw) != len(r.header) || raw[0] != r.header[0])
}

// checkDelimited reports whether any other row is good, and rejects it if it is bad.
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
		reason := "a quote opens a field" + r.whereQuoteIs() + ", but text follows the quote that closes it"
		if breaks := bytes.Count(r.raw, []byte("\n")); breaks > 0 {
			reason += fmt.Sprintf(" (the row takes in %d lines)", breaks+1)
		}
		r.Reject(reason)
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

// takeLog cuts the columns out of a log line, or rejects it.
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
	if r.lastPosition > accesslog.Time && r.log.RunsOn() {
		r.Flag("two lines have run together, in the first one's bytes; only the first is read")
	}
	return true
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
