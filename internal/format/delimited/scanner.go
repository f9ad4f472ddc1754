package delimited

import (
	"bytes"
	"cmp"
)

// A Fault is what keeps a record from being read.
type Fault uint8

// The faults of a record.
const (
	Sound      Fault = iota
	TooWide          // a filled field lies past the scanner's width
	AfterQuote       // text follows a closing quote
	Unclosed         // a quote opens a field and the data ends inside it
)

// A span is a field's text, without its quotes, as offsets into the window.
type span struct {
	start, end int
	quoted     bool
	coded      bool // it holds doubled quotes or escapes
}

// A Scanner cuts whole records into fields.
//
// It first lists the delimiters, quotes and line ends of a window of text, with
// vector instructions where there are any, and then reads records off that
// list. The odd record that this does not settle is read byte by byte.
type Scanner struct {
	// Record is the current record, without its line end.
	Record []byte
	// Fields is how many fields it has.
	Fields int
	// Fault says what is wrong with it. For a quote, Quote is the offset in
	// Record where the field opens.
	Fault Fault
	Quote int

	dialect Dialect
	width   int
	marking bool     // the dialect is simple enough for marks
	spans   []span   // grows to the width
	plain   []uint16 // instead of spans, the marks that end a plain record's fields
	scratch []byte

	window []byte   // the data from the marked text on
	at     int      // where in window the next record starts
	marks  []uint16 // offsets into window
	next   int      // the first mark of the next record

	// The records before mark plainEnd are plain. None before mark oddEnd is taken to be.
	plainEnd, oddEnd int
	plainHasCR       bool
}

// NewScanner returns a scanner that keeps the first width fields of a record,
// which is at least 1.
func NewScanner(dialect Dialect, width int) *Scanner {
	if dialect.Delimiter == NoDelimiter {
		width = 1
	}
	return &Scanner{dialect: dialect, width: width, marking: !dialect.Padded && dialect.Escape == 0 && dialect.Comment == ""}
}

// Reset starts on data, which holds whole records. The last may lack its end.
func (s *Scanner) Reset(data []byte) {
	s.window, s.at, s.marks, s.next = data, 0, s.marks[:0], 0
	s.plainEnd, s.oddEnd = 0, 0
}

// Rest returns the data that follows the current record and its line end.
func (s *Scanner) Rest() []byte { return s.window[s.at:] }

// findPlain moves plainEnd past the plain records that come next, which have the
// scanner's width and no quote, and reports whether there are any.
func (s *Scanner) findPlain() bool {
	window, marks, width := s.window, s.marks, s.width
	if s.next < s.oddEnd {
		return false
	}
	end, records := s.next, 0
	for end+width <= len(marks) && window[marks[end+width-1]] == '\n' {
		end, records = end+width, records+1
	}
	if records == 0 {
		return false
	}
	// With no quote and no other line end, the other marks are all delimiters.
	text := window[s.at : marks[end-1]+1]
	if quote := s.dialect.Quote; quote != 0 && bytes.IndexByte(text, quote) >= 0 || bytes.Count(text, []byte{'\n'}) != records {
		s.oddEnd = end
		return false
	}
	s.plainEnd, s.plainHasCR = end, bytes.IndexByte(text, '\r') >= 0
	return true
}

// HasQuoteOrCR reports whether the record does, mostly without looking at it.
func (s *Scanner) HasQuoteOrCR() bool {
	if s.plain == nil && s.dialect.Quote != 0 && bytes.IndexByte(s.Record, s.dialect.Quote) >= 0 {
		return true
	}
	return (s.plain == nil || s.plainHasCR) && bytes.IndexByte(s.Record, '\r') >= 0
}

// NextPlain is Next and Pick in one, for most records that are plain. For any
// other it does nothing and returns false.
func (s *Scanner) NextPlain(texts [][]byte, positions []int) bool {
	if s.next >= s.plainEnd && !s.findPlain() {
		return false
	}
	window, start, next := s.window, s.at, s.next+s.width
	marks := s.marks[s.next:next]
	last := len(marks) - 1
	end := int(marks[last])
	s.at, s.next = end+1, next
	for ; end > start && window[end-1] == '\r'; end-- {
		marks[last]--
	}
	s.Record, s.Fields, s.Fault, s.plain = window[start:end], len(marks), Sound, marks
	texts = texts[:len(positions)]
	for i, position := range positions {
		from := start
		if position > 0 {
			from = int(marks[position-1]) + 1
		}
		texts[i] = window[from:marks[position]]
	}
	return true
}

// Next moves to the next record. An empty line is a record of one empty field.
func (s *Scanner) Next() bool {
	s.scratch, s.plain = s.scratch[:0], nil
	window, marks, spans := s.window, s.marks, s.spans
	from, n := s.at, 0
	k, quote := s.next, s.dialect.Quote
	for ; k < len(marks) && n < len(spans); k++ {
		at := int(marks[k])
		field := span{start: from, end: at}
		c := window[at]
		if c == quote {
			if at != from {
				continue
			}
			if field, k = s.quotedByMarks(k); k < 0 || k >= len(marks) {
				break
			}
			at = int(marks[k])
			c = window[at]
		}
		if c == '\n' {
			for at > from && window[at-1] == '\r' {
				at--
			}
			field.end = min(field.end, at)
			spans[n] = field
			s.Record, s.Fields, s.Fault = window[s.at:at], n+1, Sound
			s.at, s.next = int(marks[k])+1, k+1
			return true
		}
		spans[n] = field
		from, n = at+1, n+1
	}
	if s.dialect.Comment != "" {
		s.skipComments()
	}
	if s.at >= len(window) {
		return false
	}
	if k >= len(marks) && s.marking && (s.at > 0 || len(marks) == 0) && s.slide() {
		return s.Next()
	}
	s.nextByBytes()
	return true
}

// quotedByMarks reads the field that the quote at mark k opens, and returns the
// mark that ends it: len(s.marks) if they run out, or -1 if the field is odd.
func (s *Scanner) quotedByMarks(k int) (span, int) {
	window, marks := s.window, s.marks
	field := span{start: int(marks[k]) + 1, quoted: true}
	for k++; k+1 < len(marks); k++ {
		field.end = int(marks[k])
		if window[field.end] != s.dialect.Quote {
			continue
		}
		k++
		following := int(marks[k])
		switch c := window[following]; {
		case following == field.end+1 && c == s.dialect.Quote:
			field.coded = true
		case following == field.end+1, following == field.end+2 && c == '\n' && window[following-1] == '\r':
			return field, k
		default:
			return field, -1
		}
	}
	return field, len(marks)
}

// slide marks the window that starts at the next record, and reports whether
// it holds any mark.
func (s *Scanner) slide() bool {
	s.window, s.at, s.next = s.window[s.at:], 0, 0
	s.plainEnd, s.oddEnd = 0, 0
	text := s.window[:min(len(s.window), windowSize)]
	if cap(s.marks) < len(text)+markSlack {
		s.marks = make([]uint16, min(2*len(text), windowSize)+markSlack)
	}
	s.marks = mark(s.marks, text, s.dialect.Delimiter, cmp.Or(s.dialect.Quote, s.dialect.Delimiter))
	return len(s.marks) > 0
}

// Field returns the text of field i, which is below both Fields and the
// scanner's width. It is valid until the next record.
func (s *Scanner) Field(i int) []byte {
	switch {
	case s.plain == nil:
	case i == 0:
		start := int(s.plain[len(s.plain)-1]) - len(s.Record)
		return s.window[start:s.plain[0]]
	default:
		return s.window[s.plain[i-1]+1 : s.plain[i]]
	}
	field := &s.spans[i]
	if field.coded {
		return s.decode(field)
	}
	return s.window[field.start:field.end]
}

// Pick follows Next. It sets texts[i] to field positions[i], or to nothing if
// the record has no such field.
func (s *Scanner) Pick(texts [][]byte, positions []int) {
	texts = texts[:len(positions)]
	for i, position := range positions {
		if position >= s.Fields {
			texts[i] = nil
		} else if field := &s.spans[position]; field.coded {
			texts[i] = s.decode(field)
		} else {
			texts[i] = s.window[field.start:field.end]
		}
	}
}

// Empty reports whether the record holds nothing but delimiters and spaces.
func (s *Scanner) Empty() bool {
	for _, c := range s.Record {
		if c != s.dialect.Delimiter && c != ' ' && c != '\t' {
			return false
		}
	}
	return true
}

// Quoted reports whether field i, as for Field, was written in quotes.
func (s *Scanner) Quoted(i int) bool { return s.plain == nil && s.spans[i].quoted }
