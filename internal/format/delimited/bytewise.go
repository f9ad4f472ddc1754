package delimited

import (
	"bytes"
	"slices"
	"strings"
)

// skipComments moves past the comment lines that come next.
func (s *Scanner) skipComments() {
	for bytes.HasPrefix(s.Rest(), []byte(s.dialect.Comment)) {
		_, rest, _ := bytes.Cut(s.Rest(), []byte("\n"))
		s.at = len(s.window) - len(rest)
	}
}

// nextByBytes reads any record.
func (s *Scanner) nextByBytes() {
	window, start := s.window, s.at
	s.Fields, s.Fault = 0, Sound
	at := start
	for {
		var field span
		field, at = s.fieldByBytes(at)
		switch {
		case s.Fields < len(s.spans):
			s.spans[s.Fields] = field
		case s.Fields < s.width:
			if len(s.spans) == cap(s.spans) { // in few steps, and no further than a wide table needs
				s.spans = append(make([]span, 0, min(8*s.Fields+32, s.width)), s.spans...)
			}
			s.spans = append(s.spans, field)
		case s.Fault == Sound && len(bytes.TrimSpace(window[field.start:field.end])) > 0:
			s.Fault = TooWide
		}
		s.Fields++
		if at == len(window) || window[at] == '\n' {
			break
		}
		at++
	}
	s.Record, s.at = bytes.TrimRight(window[start:at], "\r"), min(at+1, len(window))
	for s.next < len(s.marks) && int(s.marks[s.next]) < s.at {
		s.next++
	}
}

// fieldByBytes reads the field at from, and returns the offset of the
// delimiter or line end after it.
func (s *Scanner) fieldByBytes(from int) (field span, end int) {
	window := s.window
	from = s.pastPadding(from)
	if s.dialect.Quote == 0 || from == len(window) || window[from] != s.dialect.Quote {
		return s.bare(from)
	}
	field.start, field.quoted = from+1, true
	sound := true
	for at := from; ; {
		field.end = s.closingQuote(&field, at+1)
		if field.end < 0 {
			s.Fault, s.Quote = Unclosed, from-s.at
			field.end = len(window)
			return field, len(window)
		}
		if at = s.pastPadding(field.end + 1); at == len(window) || window[at] != s.dialect.Quote {
			break
		}
		field.coded = true
		sound = sound && at == field.end+1
	}
	trailing, end := s.bare(field.end + 1)
	if !sound || len(bytes.TrimLeft(window[trailing.start:trailing.end], " ")) > 0 {
		s.Fault, s.Quote = AfterQuote, from-s.at
	}
	return field, end
}

func (s *Scanner) pastPadding(at int) int {
	for s.dialect.Padded && at < len(s.window) && s.window[at] == ' ' {
		at++
	}
	return at
}

func (s *Scanner) bare(from int) (field span, end int) {
	window, delimiter, escape := s.window, s.dialect.Delimiter, s.dialect.Escape
	field.start = from
	kept := from // an escaped CR is no part of the line end
	for end = from; end < len(window) && window[end] != '\n'; end++ {
		switch c := window[end]; {
		case c == delimiter:
			field.end = end
			return field, end
		case c == escape && c != 0 && end+1 < len(window):
			end++
			field.coded, kept = true, end+1
		}
	}
	field.end = kept + len(bytes.TrimRight(window[kept:end], "\r"))
	return field, end
}

// closingQuote returns the offset of the first quote from at on that is not
// escaped, or -1.
func (s *Scanner) closingQuote(field *span, at int) int {
	window, quote, escape := s.window, s.dialect.Quote, s.dialect.Escape
	if escape == 0 {
		if n := bytes.IndexByte(window[at:], quote); n >= 0 {
			return at + n
		}
		return -1
	}
	for ; at < len(window); at++ {
		switch window[at] {
		case quote:
			return at
		case escape:
			field.coded = true
			at++
		}
	}
	return -1
}

// decode undoes a field's doubled quotes and escapes.
func (s *Scanner) decode(field *span) []byte {
	start, d := len(s.scratch), &s.dialect
	for text := s.window[field.start:field.end]; len(text) > 0; {
		var at int
		if d.Escape == 0 {
			at = bytes.IndexByte(text, d.Quote)
		} else {
			at = slices.IndexFunc(text, func(c byte) bool { return c == d.Escape || c == d.Quote && field.quoted })
		}
		if at < 0 || at == len(text)-1 {
			s.scratch = append(s.scratch, text...)
			break
		}
		s.scratch = append(s.scratch, text[:at+1]...)
		if text[at] == d.Escape {
			s.scratch = d.appendUnescaped(s.scratch[:len(s.scratch)-1], text[at+1])
		}
		text = text[at+2:]
	}
	return s.scratch[start:]
}

// appendUnescaped appends what the escape and c stand for. Before a byte that
// needs no escape it is text, as in C:\Users or a database's null, \N.
func (d *Dialect) appendUnescaped(dst []byte, c byte) []byte {
	if i := strings.IndexByte("nrt0", c); i >= 0 && d.Escape == '\\' {
		return append(dst, "\n\r\t\x00"[i])
	}
	if c == d.Escape || c == d.Delimiter || c == d.Quote || strings.IndexByte("\"'\t\r\n", c) >= 0 {
		return append(dst, c)
	}
	return append(dst, d.Escape, c)
}
