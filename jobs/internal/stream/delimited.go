package stream

import (
	"bytes"
	"strings"
)

// longestDelimiter bounds the states in which a split has to be scanned.
const longestDelimiter = 64

// delimited is the framing of records that end in a given text. Its state is
// how much of that text has just been read.
type delimited struct {
	text []byte
	step [][256]uint8 // by state and byte, the next state
}

func newDelimited(text string) *delimited {
	d := &delimited{text: []byte(text), step: make([][256]uint8, len(text))}
	for state := range d.step {
		for i := range len(text) {
			seen := text[:state] + text[i:i+1]
			for !strings.HasPrefix(text, seen) {
				seen = seen[1:]
			}
			d.step[state][text[i]] = uint8(len(seen))
		}
	}
	return d
}

func (*delimited) Skip() int     { return 0 }
func (d *delimited) States() int { return len(d.text) }

func (d *delimited) Scan(state int, data []byte) (next, first, last int) {
	first, last = -1, -1
	for at := 0; at < len(data); {
		if state == 0 {
			skip := bytes.IndexByte(data[at:], d.text[0])
			if skip < 0 {
				break
			}
			at += skip
		}
		state = int(d.step[state][data[at]])
		if at++; state == len(d.text) {
			if state, last = 0, at; first < 0 {
				first = at
			}
		}
	}
	return state, first, last
}
