package table

import (
	"bytes"
	"unicode"
)

// endsLinesInCR reports whether most lines end in CR alone, as on old Macs.
func endsLinesInCR(text []byte) bool {
	if bytes.Count(text, []byte("\r")) == bytes.Count(text, []byte("\r\n")) {
		return false
	}
	loneCRs, lineFeeds, quoted := 0, 0, false
	previous := byte('\n')
	for i, c := range text {
		switch {
		case c == '"':
			// A quote inside a word, as in 5" pipe, opens nothing.
			quoted = !quoted && !unicode.IsLetter(rune(previous)) && !unicode.IsDigit(rune(previous))
		case quoted:
		case c == '\n':
			lineFeeds++
		case c == '\r' && i+1 < len(text) && text[i+1] != '\n' && text[i+1] != '\r':
			loneCRs++
		}
		previous = c
	}
	return loneCRs > 0 && loneCRs >= lineFeeds
}

// appendWithLF appends text with an LF for each CR.
func appendWithLF(dst, text []byte) []byte {
	dst = append(dst, text...)
	for rest := dst[len(dst)-len(text):]; ; {
		at := bytes.IndexByte(rest, '\r')
		if at < 0 {
			return dst
		}
		rest[at], rest = '\n', rest[at+1:]
	}
}

// A crReader shows another reader a copy of the text in which lines end in LF.
type crReader struct{ reader }

func (c crReader) Scan(state int, data []byte) (next, first, last int) {
	const pieceSize = 8 << 10
	first, last = -1, -1
	var piece []byte
	for at := 0; at < len(data); at += pieceSize {
		piece = appendWithLF(piece[:0], data[at:min(at+pieceSize, len(data))])
		var from, to int
		state, from, to = c.reader.Scan(state, piece)
		if from >= 0 && first < 0 {
			first = at + from
		}
		if to >= 0 {
			last = at + to
		}
	}
	return state, first, last
}

func (c crReader) newScanner(r *Row) scanner {
	s := &crScanner{scanner: c.reader.newScanner(r), row: r}
	inner := r.written
	r.written = func(record []byte) []byte { return s.original(inner(record)) }
	return s
}

type crScanner struct {
	scanner
	row         *Row
	chunk, copy []byte
}

func (s *crScanner) reset(chunk []byte) {
	s.chunk, s.copy = chunk, appendWithLF(s.copy[:0], chunk)
	s.scanner.reset(s.copy)
}

func (s *crScanner) next() bool {
	r := s.row
	if !s.scanner.next() {
		return false
	}
	if r.csv != nil && bytes.IndexByte(r.raw, '\n') >= 0 {
		// A CR inside a field is the field's own.
		copy(r.raw, s.original(r.raw))
		r.csv.Pick(r.texts, r.source.Positions)
	}
	return true
}

// original returns the part of the chunk that a part of the copy was made from.
func (s *crScanner) original(part []byte) []byte {
	at := cap(s.copy) - cap(part)
	if at < 0 || at+len(part) > len(s.chunk) {
		return part
	}
	return s.chunk[at : at+len(part)]
}
