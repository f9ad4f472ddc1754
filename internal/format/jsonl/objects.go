package jsonl

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"slices"
	"strings"
)

// The state of ScanObjects is these flags, and above them the depth in braces.
const (
	inString = 1 << iota
	afterBackslash
	oneLevel
)

// ScanObjects finds the ends of the outermost objects in JSON that is cut
// anywhere. From a state that is 0 between objects, it returns the state after
// data, and the offsets just past the first and the last end, or -1.
func ScanObjects(state int, data []byte) (next, first, last int) {
	first, last = -1, -1
	for at := 0; at < len(data); {
		var closed bool
		state, at, closed = scanToClose(state, data, at)
		if closed {
			last = at
			if first < 0 {
				first = at
			}
		}
	}
	return state, first, last
}

var isStructural = [256]bool{'{': true, '}': true, '"': true}

// scanToClose stops after a brace that closes an outermost object, or at the end of data.
func scanToClose(state int, data []byte, at int) (next, end int, closed bool) {
	for {
		if state&inString != 0 {
			state, at = scanString(state, data, at)
		}
		for at < len(data) && !isStructural[data[at]] {
			at++
		}
		if at == len(data) {
			return state, at, false
		}
		c := data[at]
		at++
		switch {
		case c == '"':
			state |= inString
		case c == '{':
			state += oneLevel
		case state == oneLevel:
			return 0, at, true
		case state > 0:
			state -= oneLevel
		}
	}
}

// scanString ends a string at LF too, so that a lost quote spoils only its line.
func scanString(state int, data []byte, at int) (next, end int) {
	for at < len(data) {
		if state&afterBackslash != 0 {
			state, at = state&^afterBackslash, at+1
			continue
		}
		if at+8 <= len(data) {
			stops := stringStops(binary.LittleEndian.Uint64(data[at:]))
			if stops == 0 {
				at += 8
				continue
			}
			at += bits.TrailingZeros64(stops) / 8
		}
		c := data[at]
		at++
		switch c {
		case '"', '\n':
			return state &^ inString, at
		case '\\':
			state |= afterBackslash
		}
	}
	return state, at
}

// Objects cuts JSON into its outermost objects, and passes over the commas and
// brackets between them. Anything else there is a record too, though a bad one.
type Objects struct {
	// Written is the current record, as it stands in the data.
	Written []byte
	// Unclosed reports that it is an object in which the data ends.
	Unclosed bool

	rest []byte
	line []byte
}

// Reset starts on data, which begins between objects.
func (o *Objects) Reset(data []byte) { o.rest = data }

var isBetween = [256]bool{' ': true, '\t': true, '\r': true, '\n': true, 0: true, ',': true, '[': true, ']': true}

// Next moves to the next record.
func (o *Objects) Next() bool {
	data := o.rest
	for {
		for len(data) > 0 && isBetween[data[0]] {
			data = data[1:]
		}
		if !bytes.HasPrefix(data, []byte(byteOrderMark)) {
			break
		}
		data = data[len(byteOrderMark):]
	}
	if len(data) == 0 {
		return false
	}
	end, closed := 0, true
	if data[0] == '{' {
		_, end, closed = scanToClose(0, data, 0)
	} else {
		end = strayLength(data)
	}
	o.Written, o.Unclosed, o.rest = data[:end], !closed, data[end:]
	return true
}

// strayLength measures text that is outside any object.
func strayLength(data []byte) int {
	at := 0
	for at < len(data) && strings.IndexByte("{,]\r\n", data[at]) < 0 {
		at++
		if data[at-1] == '"' {
			_, at = scanString(inString, data, at)
		}
	}
	return at
}

// Line returns the current record as one line for a [Scanner], valid until the
// next. An object that runs over several lines loses the space between its tokens.
// Blank lines follow, as the scanner is slower near the end of its data.
func (o *Objects) Line() []byte {
	o.line = slices.Grow(o.line[:0], len(o.Written)+len(padding))
	if bytes.IndexByte(o.Written, '\n') < 0 && bytes.IndexByte(o.Written, 0) < 0 {
		o.line = append(o.line, o.Written...)
	} else {
		o.line = appendCompact(o.line, o.Written)
	}
	o.line = append(o.line, padding...)
	return o.line
}

var padding = strings.Repeat("\n", reach)

// appendCompact keeps invalid JSON invalid, and puts no LF or NUL in dst.
func appendCompact(dst, text []byte) []byte {
	for at := 0; at < len(text); {
		c := text[at]
		switch c {
		case '"':
			end := skipString(text, at+1)
			if end < 0 {
				return append(dst, c)
			}
			dst, at = append(dst, text[at:end]...), end
		case ' ', '\t', '\r', '\n':
			for at < len(text) && isSpace[text[at]] {
				at++
			}
			if at < len(text) && len(dst) > 0 && !isPunctuation[text[at]] && !isPunctuation[dst[len(dst)-1]] {
				dst = append(dst, ' ') // 1 2 is not 12
			}
		default:
			dst, at = append(dst, max(c, 1)), at+1
		}
	}
	return dst
}

var (
	isSpace       = [256]bool{' ': true, '\t': true, '\r': true, '\n': true}
	isPunctuation = [256]bool{'{': true, '}': true, '[': true, ']': true, ',': true, ':': true}
)
