// Package linekey turns the keys that GNU sort would compare into bytes.
//
// Each key of a line is cut out, rewritten so that byte order is the order its
// options ask for, and appended as one part of [codec.Bytes]. Lines then
// compare as they do under LC_ALL=C, and each is parsed only once.
package linekey

import (
	"bytes"
	"math"

	"github.com/mrbatch/mrbatch/codec"
)

// Keys says which stretches of a line are compared, and how.
type Keys struct {
	keys      []key
	separator int // a byte, or byBlanks
	seed      Seed
}

// byBlanks starts a field at each blank that follows a non-blank.
const byBlanks = -1

type key struct {
	start, end position
	Ordering
	part codec.Key[[]byte]
}

// A position counts whole fields and then bytes, both from zero. As the end
// of a key, zero bytes stands for the end of the field.
type position struct {
	field, offset int
	skipBlanks    bool
}

var endOfLine = position{field: math.MaxInt}

// PartLen returns the length of the encoded keys that open src.
func (k *Keys) PartLen(src []byte) int {
	end := 0
	for i := range k.keys {
		n := k.keys[i].part.PartLen(src[end:])
		if n < 0 {
			return -1
		}
		end += n
	}
	return end
}

// Copies returns about how many times its length a line's keys can take,
// counting the Encoder's working space.
func (k *Keys) Copies() (copies int64) {
	var ofOneField int64 // keys of one field each share the line between them
	for _, key := range k.keys {
		size := int64(1)
		switch {
		case key.Random:
			size++
		case key.Version:
			size = 2 * versionGrowth
		}
		if key.FoldCase {
			size++
		}
		if key.Dictionary || key.Printable {
			size++
		}
		if key.start.field == key.end.field {
			ofOneField = max(ofOneField, size)
		} else {
			copies += size
		}
	}
	return copies + ofOneField
}

// An Encoder holds the working space of one goroutine.
type Encoder struct {
	*Keys
	filtered, folded, ordered []byte
	floats                    floatParser
}

// NewEncoder returns an Encoder for these keys.
func (k *Keys) NewEncoder() *Encoder { return &Encoder{Keys: k} }

// Append appends the keys of line to dst.
func (e *Encoder) Append(dst, line []byte) []byte {
	for i := range e.keys {
		key := &e.keys[i]
		dst = key.part.AppendPart(dst, e.rewrite(e.cut(line, key), &key.Ordering))
	}
	return dst
}

func (e *Encoder) rewrite(text []byte, order *Ordering) []byte {
	switch {
	case order.Dictionary: // with -i too, a tab is kept
		e.filtered = appendDictionary(e.filtered[:0], text)
		text = e.filtered
	case order.Printable:
		e.filtered = appendPrintable(e.filtered[:0], text)
		text = e.filtered
	}
	if order.FoldCase {
		e.folded = appendUpper(e.folded[:0], text)
		text = e.folded
	}
	switch {
	case order.Numeric:
		e.ordered = readDecimal(text).append(e.ordered[:0])
	case order.Human:
		number := readDecimal(text)
		e.ordered = number.append(append(e.ordered[:0], number.magnitude()))
	case order.General:
		e.ordered = e.floats.append(e.ordered[:0], text)
	case order.Month:
		e.ordered = append(e.ordered[:0], monthRank(text))
	case order.Random: // it overrules -V
		e.ordered = appendRandom(e.ordered[:0], text, &e.seed)
	case order.Version:
		e.ordered = appendVersion(e.ordered[:0], text)
	default:
		return text
	}
	return e.ordered
}

// cut returns the text of one key.
func (k *Keys) cut(line []byte, key *key) []byte {
	field := k.skipFields(line, 0, key.start.field)
	start := key.start.within(line, field)
	if key.end == endOfLine {
		return line[start:]
	}
	if key.end.field >= key.start.field {
		field = k.skipFields(line, field, key.end.field-key.start.field)
	} else {
		field = k.skipFields(line, 0, key.end.field)
	}
	if key.end.offset == 0 {
		return line[start:max(start, k.fieldEnd(line, field))]
	}
	return line[start:max(start, key.end.within(line, field))]
}

// within returns the offset of p in line, given that of its field. It may lie
// in a later field.
func (p position) within(line []byte, field int) int {
	if p.skipBlanks {
		field = skipBlanks(line, field)
	}
	return field + min(p.offset, len(line)-field)
}

func (k *Keys) skipFields(line []byte, at, count int) int {
	for ; count > 0 && at < len(line); count-- {
		at = k.fieldEnd(line, at)
		if k.separator != byBlanks && at < len(line) {
			at++
		}
	}
	return at
}

func (k *Keys) fieldEnd(line []byte, at int) int {
	if k.separator == byBlanks {
		for at = skipBlanks(line, at); at < len(line) && !isBlank(line[at]); {
			at++
		}
		return at
	}
	if n := bytes.IndexByte(line[at:], byte(k.separator)); n >= 0 {
		return at + n
	}
	return len(line)
}

// A line feed is a blank too: under -z, lines can hold one.
func isBlank(c byte) bool  { return c <= ' ' && (c == ' ' || c == '\t' || c == '\n') }
func isDigit(c byte) bool  { return c-'0' < 10 }
func isLetter(c byte) bool { return (c|0x20)-'a' < 26 }

func skipBlanks(text []byte, at int) int {
	for at < len(text) && isBlank(text[at]) {
		at++
	}
	return at
}

// cutDigits splits text after its leading digits.
func cutDigits(text []byte) (digits, rest []byte) {
	n := 0
	for n < len(text) && isDigit(text[n]) {
		n++
	}
	return text[:n], text[n:]
}

func trimLeadingZeros(digits []byte) []byte {
	for len(digits) > 0 && digits[0] == '0' {
		digits = digits[1:]
	}
	return digits
}

func appendUpper(dst, text []byte) []byte {
	start := len(dst)
	dst = append(dst, text...)
	for i, c := range text {
		var shift byte
		if c-'a' < 26 {
			shift = 'a' - 'A'
		}
		dst[start+i] = c - shift
	}
	return dst
}

func invert(b []byte) {
	for i := range b {
		b[i] = ^b[i]
	}
}
