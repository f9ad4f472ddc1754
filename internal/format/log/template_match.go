package log

import (
	"bytes"
	"encoding/binary"

	"github.com/mrbatch/mrbatch/internal/format/clock"
)

// A span is where a value lies in its line.
type span struct{ start, end int }

// A shortcut finds the end of a step's usual values, and checks them on the way.
type shortcut uint8

const (
	noShortcut shortcut = iota
	toQuote
	overName
	overDigits
	overStatus
	overLogTime
)

// chooseShortcut gives a step one if the text after it can be compared as one word.
func (s *step) chooseShortcut() {
	var word [8]byte
	if len(s.after) == 0 || len(s.after) > len(word) {
		return
	}
	copy(word[:], s.after)
	s.afterWord, s.afterMask = binary.LittleEndian.Uint64(word[:]), ^uint64(0)>>(64-8*len(s.after))
	switch {
	case s.quoted && s.kind <= requestKind:
		s.shortcut = toQuote
	case s.kind == statusKind:
		s.shortcut = overStatus
	case s.kind == logTimeKind && s.isTime:
		s.shortcut = overLogTime
	case nameBytes[s.after[0]]:
	case s.kind == numberKind || s.kind == numbersKind:
		s.shortcut = overDigits
	case s.kind <= clientsKind && s.kind != requestKind:
		s.shortcut = overName
	}
}

// matchEarliest reads a line by ending each field at the first place that it can.
func (p *templateParser) matchEarliest(t *template, line []byte) bool {
	steps, at := t.steps, len(t.lead)
	spans := p.spans[:len(steps)]
	for i := range steps {
		step, end := &steps[i], at
		switch step.shortcut {
		case toQuote:
			end += bytes.IndexByte(line[at:], '"')
			if end > at && line[end-1] == '\\' {
				end = at
			}
		case overName:
			for uint(end) < uint(len(line)) && nameBytes[line[end]] {
				end++
			}
		case overDigits:
			for uint(end) < uint(len(line)) && isDigit(line[end]) {
				end++
			}
		case overStatus:
			if at+3 < len(line) && isStatus(line[at:at+3]) {
				end += 3
			}
		case overLogTime:
			if seconds, ok := p.s.clock.ParseLog(line[at:min(at+clock.LogTimeLength, len(line))]); ok {
				p.s.Time, end = clock.Instant{Seconds: seconds}, at+clock.LogTimeLength
			}
		}
		// What the word holds beyond the line is masked out.
		next := end + len(step.after)
		if end > at && next <= len(line) && end+8 <= cap(line) && binary.LittleEndian.Uint64(line[end:end+8])&step.afterMask == step.afterWord {
			spans[i], at = span{at, end}, next
			continue
		}
		end = at + p.earliestEnd(step, line[at:])
		if end < at {
			return false
		}
		spans[i], at = span{at, end}, end+len(step.after)
		if !hasPrefix(line[end:], step.after) {
			clear(spans[i+1:])
			return t.mayEnd(i, line[end:])
		}
	}
	return at == len(line)
}

// hasPrefix is quicker than a call for the few bytes between two fields.
func hasPrefix(text, prefix []byte) bool {
	if len(text) < len(prefix) {
		return false
	}
	for i, c := range prefix {
		if text[i] != c {
			return false
		}
	}
	return true
}

// mayEnd reports whether a line may end with rest after a step's value: the
// fields from there on are ones that older lines lack.
func (t *template) mayEnd(step int, rest []byte) bool {
	closing, _, _ := bytes.Cut(t.steps[step].after, []byte(" "))
	return step+1 >= t.required && step+1 < len(t.steps) && bytes.Equal(rest, closing)
}

// earliestEnd returns the length of the step's value, or -1 if that is not of its kind.
func (p *templateParser) earliestEnd(step *step, text []byte) (end int) {
	if step.quoted {
		end = closingQuote(text)
	} else {
		end = step.nextEnd(text, 0)
	}
	if end < 0 || step.loose && has(text[:end], ' ') || !p.accepts(step, text[:end]) {
		return -1
	}
	return end
}

// nextEnd returns the first place from an offset on where the value may end, or -1.
// The end of the text is the last such place.
func (s *step) nextEnd(text []byte, from int) int {
	if from > len(text) {
		return -1
	}
	if from == 0 {
		for range s.spaces {
			from += 1 + bytes.IndexByte(text[from:], ' ')
		}
	}
	n := -1
	if len(s.after) > 0 {
		n = bytes.IndexByte(text[from:], s.after[0])
	} else if s.openers != "" {
		n = bytes.IndexAny(text[from:], s.openers)
	}
	if n < 0 {
		return len(text)
	}
	return from + n
}
