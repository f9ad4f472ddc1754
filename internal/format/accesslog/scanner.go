// Package accesslog reads the Common and Combined formats of web servers:
//
//	[vhost] client ident user [time] "request" status bytes "referer" "agent" extra...
//
// A line is anchored on its time in brackets, and then on the quote that a
// status follows. Spaces in a user or a URL, and quotes that the server did not
// escape, therefore shift nothing. The other fields are cut only when asked for.
package accesslog

import (
	"bytes"
	"encoding/binary"
	"math/bits"

	"github.com/mrbatch/mrbatch/internal/format/clock"
)

// A Scanner reads lines that end in LF or NUL, and skips blank ones. A log that
// was truncated in place, or cut by a crash, holds long runs of NUL.
type Scanner struct {
	// Record is the current line, without its end.
	Record []byte
	// Timed reports whether it has a time. Without one it has no fields.
	Timed bool
	// Time is that time.
	Time clock.Instant

	clock   *clock.Clock
	text    []byte // the unread data, up to a NUL
	rest    []byte // the data from that NUL on
	scratch []byte

	open, close int // the brackets around the time

	cutRequest      bool
	request, status []byte
	tail            []byte // what follows the status
	whole           bool   // there is a request, and something in the status's place
}

// NewScanner returns a scanner that reads times with c.
func NewScanner(c *clock.Clock) *Scanner { return &Scanner{clock: c} }

// Reset starts on data, which holds whole lines. The last may lack its end.
func (s *Scanner) Reset(data []byte) { s.text, s.rest = nil, data }

// Next moves to the next line that is not blank.
func (s *Scanner) Next() bool {
	for len(s.text) > 0 || s.skipNULs() {
		line := s.text
		if end := bytes.IndexByte(line, '\n'); end >= 0 {
			line, s.text = line[:end], line[end+1:]
		} else {
			s.text = nil
		}
		for len(line) > 0 && line[len(line)-1] == '\r' {
			line = line[:len(line)-1]
		}
		s.Record, s.cutRequest, s.scratch = line, false, s.scratch[:0]
		if s.Timed = s.findTime(line); s.Timed || len(bytes.TrimSpace(line)) > 0 {
			return true
		}
	}
	return false
}

func (s *Scanner) skipNULs() bool {
	s.text, s.rest = bytes.TrimLeft(s.rest, "\x00"), nil
	if end := bytes.IndexByte(s.text, 0); end >= 0 {
		s.text, s.rest = s.text[:end], s.text[end:]
	}
	return len(s.text) > 0
}

// longestTime is more than any time takes.
const longestTime = 48

func (s *Scanner) findTime(line []byte) bool {
	for from := 0; ; {
		n := bytes.IndexByte(line[from:], '[')
		if n < 0 {
			return false
		}
		from += n + 1
		if end := from + clock.LogTimeLength; end < len(line) && line[end] == ']' {
			if seconds, ok := s.clock.ParseLog(line[from:end]); ok {
				s.open, s.close, s.Time = from-1, end, clock.Instant{Seconds: seconds}
				return true
			}
		}
		if n = bytes.IndexByte(line[from:min(from+longestTime, len(line))], ']'); n >= 0 {
			if at, ok := s.clock.ParseWritten(line[from : from+n]); ok {
				s.open, s.close, s.Time = from-1, from+n, at
				return true
			}
		}
	}
}

// Whole reports whether the line goes on as far as its status.
func (s *Scanner) Whole() bool {
	if !s.cutRequest {
		s.findRequest()
	}
	return s.whole
}

// RunsOn reports whether another line starts in this one's count of bytes, as
// when a line end was lost. It follows a call of Whole.
func (s *Scanner) RunsOn() bool {
	if len(s.tail) < clock.LogTimeLength {
		return false
	}
	// Nearly always a space is the first of eight bytes that is not a digit.
	w := binary.LittleEndian.Uint64(s.tail[1:])
	digits := bits.TrailingZeros64(w&0x1010101010101010^0x1010101010101010|w&0x4040404040404040) / 8
	return s.tail[1+digits] != ' ' && s.tailHoldsLine()
}

func (s *Scanner) tailHoldsLine() bool {
	size, _ := cutWord(s.tail)
	if string(size) == "-" || len(bytes.TrimLeft(size, "0123456789")) == 0 {
		return false
	}
	second := Scanner{clock: s.clock, Record: s.tail}
	second.Timed = second.findTime(s.tail)
	return second.Typical()
}

// Typical reports whether the line could hardly be anything but a request in an
// access log, and not, say, a row of a table that quotes one.
func (s *Scanner) Typical() bool {
	return s.Timed && s.Whole() && !bytes.ContainsAny(s.Record[:s.open], "\t\"") && bytes.Count(s.Record[:s.open], []byte(" ")) >= 2
}

func (s *Scanner) findRequest() {
	s.cutRequest = true
	text := s.Record[s.close+1:]
	if len(text) > 2 && text[0] == ' ' && text[1] == '"' {
		text = text[2:]
	} else if _, text, s.whole = bytes.Cut(text, []byte(`"`)); !s.whole {
		s.request, s.status, s.tail = nil, nil, nil
		return
	}
	end := bytes.IndexByte(text, '"')
	if end > 0 && end+4 < len(text) && text[end-1] != '\\' {
		if after := (*[5]byte)(text[end:]); after[1] == ' ' && isStatus(after[2:]) && (end+5 == len(text) || text[end+5] == ' ') {
			s.request, s.status, s.tail, s.whole = text[:end], after[2:], text[end+5:], true
			return
		}
	}
	end = requestEnd(text)
	s.request = text[:end]
	s.status, s.tail = cutWord(text[min(end+1, len(text)):])
	s.whole = len(s.status) > 0
}

// requestEnd finds the quote that closes a request: the first that follows a
// protocol or that a status follows, and an escaped one only if there is no other.
func requestEnd(text []byte) int {
	fallback := len(text)
	for at, c := range text {
		if c != '"' {
			continue
		}
		after := text[at+1:]
		spaced := len(after) > 0 && after[0] == ' '
		// A status is short: looking no further keeps this loop linear.
		word, _ := cutWord(after[:min(len(after), 8)])
		switch {
		case spaced && (isStatus(word) || string(word) == "-"):
			if !isEscaped(text, at) {
				return at
			}
			fallback = min(fallback, at)
		case (spaced || len(after) == 0) && at >= 8 && string(text[at-8:at-3]) == "HTTP/":
			return at
		}
	}
	return fallback
}

func isStatus(word []byte) bool {
	return len(word) == 3 && word[0]-'0' <= 9 && word[1]-'0' <= 9 && word[2]-'0' <= 9
}

func isEscaped(text []byte, at int) bool {
	return (at-len(bytes.TrimRight(text[:at], `\`)))%2 == 1
}

// cutWord returns the first word of text, and what follows it.
func cutWord(text []byte) (word, rest []byte) {
	start := 0
	for start < len(text) && text[start] == ' ' {
		start++
	}
	end := start
	for end < len(text) && text[end] != ' ' {
		end++
	}
	return text[start:end], text[end:]
}
