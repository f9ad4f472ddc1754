// Package delimited reads and writes CSV and TSV.
//
// A quote is special only where it opens a field, so `5" pipe` is plain text.
// Three parts agree on that grammar: a [Framer] finds where records end from
// any byte of a file, [Scanner] cuts whole records into fields, and [Detect]
// tells the dialect from a file's first rows.
package delimited

import "bytes"

// NoDelimiter is the delimiter of a table that has one column.
const NoDelimiter = '\n'

// A Dialect says how a file separates its fields.
type Dialect struct {
	Delimiter byte
	Quote     byte   // encloses fields as in RFC 4180, or is 0
	Escape    byte   // takes the meaning from the byte after it, or is 0
	Padded    bool   // spaces that open a field are not part of it
	Comment   string // opens a line that is no record, or is empty
}

// A Framer finds the ends of records. It is in state 0 at a record's start.
type Framer interface {
	States() int
	// Scan returns the state after data, and the offsets just past the first and
	// the last record end, or -1.
	Scan(state int, data []byte) (next, first, last int)
}

// Framer returns the fastest framer for the dialect.
func (d Dialect) Framer() Framer {
	switch {
	case d.Escape != 0 || d.Quote != 0 && d.Comment != "":
		return newMachine(d)
	case d.Quote != 0:
		return quotedFramer{d}
	}
	return lineFramer{}
}

type lineFramer struct{}

func (lineFramer) States() int { return 1 }

func (lineFramer) Scan(_ int, data []byte) (next, first, last int) {
	if first = bytes.IndexByte(data, '\n'); first < 0 {
		return 0, -1, -1
	}
	return 0, first + 1, bytes.LastIndexByte(data, '\n') + 1
}

type quotedFramer struct{ Dialect }

func (quotedFramer) States() int { return inQuotes + 1 }

// The states of a quotedFramer. Just after a closing quote the grammar is the
// same as at a field's start: another quote there goes back inside.
const (
	atField = iota
	inBare
	inQuotes
)

// tailSize is how much of its data Scan searches for a place to resume from.
const tailSize = 4096

// Scan looks only at quotes, and at few of those: the state is known, whatever
// came before, after a quote that follows plain text and ends its field.
func (d quotedFramer) Scan(state int, data []byte) (next, first, last int) {
	if len(data) > 2*tailSize {
		if resume := d.pastClosedField(data, len(data)-tailSize); resume >= 0 {
			if next, _, last = d.walk(atField, data[resume:], false); last >= 0 {
				_, first, _ = d.walk(state, data, true)
				return next, first, resume + last
			}
		}
	}
	return d.walk(state, data, false)
}

// pastClosedField returns an offset after from where a field or a line end
// begins outside quotes in every state, or -1.
func (d quotedFramer) pastClosedField(data []byte, from int) int {
	for {
		n := bytes.IndexByte(data[from:len(data)-1], d.Quote)
		if n < 0 {
			return -1
		}
		from += n + 1
		before, after := data[from-2], data[from]
		plain := before != d.Delimiter && before != '\n' && before != d.Quote && before != ' '
		if plain && (after == d.Delimiter || after == '\n' || after == '\r') {
			return from
		}
	}
}

// walk is Scan without the short cut. It can stop at the first record end.
func (d quotedFramer) walk(state int, data []byte, firstOnly bool) (next, first, last int) {
	first, last = -1, -1
	for at := 0; at < len(data); {
		quote := bytes.IndexByte(data[at:], d.Quote)
		if state == inQuotes {
			if quote < 0 {
				break
			}
			state, at = atField, at+quote+1
			continue
		}
		outside := data[at:]
		if quote >= 0 {
			outside = outside[:quote]
		}
		if end := bytes.IndexByte(outside, '\n'); end >= 0 {
			if first < 0 {
				first = at + end + 1
			}
			if firstOnly {
				return atField, first, first
			}
			last = at + bytes.LastIndexByte(outside, '\n') + 1
		}
		state = d.after(state, outside)
		if quote < 0 {
			break
		}
		if state == atField {
			state = inQuotes
		}
		at += quote + 1
	}
	return state, first, last
}

// after returns the state that follows text without quotes.
func (d quotedFramer) after(state int, text []byte) int {
	if d.Padded {
		text = bytes.TrimRight(text, " ")
	}
	if len(text) == 0 {
		return state
	}
	if c := text[len(text)-1]; c == d.Delimiter || c == '\n' {
		return atField
	}
	return inBare
}
