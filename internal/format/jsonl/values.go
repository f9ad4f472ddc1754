package jsonl

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"unicode/utf16"
	"unicode/utf8"
)

// The functions here take the offset where something starts and return the
// offset past it, or one of these.
const (
	broken  = -1
	tooDeep = -2
)

// MaxDepth is how deep objects and arrays may nest.
const MaxDepth = 500

const ones, highs = 0x0101010101010101, 0x8080808080808080

// skipSpace does not skip LF, which no record holds.
func skipSpace(data []byte, at int) int {
	for at < len(data) && (data[at] == ' ' || data[at] == '\t' || data[at] == '\r') {
		at++
	}
	return at
}

// stringStops marks the quotes, backslashes and control bytes among eight.
// Only the lowest mark can be trusted.
func stringStops(w uint64) uint64 {
	return (((w ^ ones*2) - ones*0x21) | ((w ^ ones*'\\') - ones)) &^ w & highs
}

// belowSpace is not 0 if there is a control byte among eight.
func belowSpace(w uint64) uint64 { return (w - ones*' ') &^ w & highs }

// skipString starts after the opening quote.
func skipString(data []byte, at int) int {
	for at < len(data) {
		if at+8 <= len(data) {
			stops := stringStops(binary.LittleEndian.Uint64(data[at:]))
			if stops == 0 {
				at += 8
				continue
			}
			at += bits.TrailingZeros64(stops) / 8
		}
		switch c := data[at]; {
		case c == '"':
			return at + 1
		case c == '\\':
			_, size := unescapeOne(data[at:])
			if size == 0 {
				return broken
			}
			at += size
		case c < ' ':
			return broken
		default:
			at++
		}
	}
	return broken
}

// unescapeOne reads the escape that opens text. Its size is 0 if it is wrong.
func unescapeOne(text []byte) (r rune, size int) {
	if len(text) < 2 || text[0] != '\\' {
		return 0, 0
	}
	if i := bytes.IndexByte([]byte(`"\/bfnrt`), text[1]); i >= 0 {
		return rune("\"\\/\b\f\n\r\t"[i]), 2
	}
	if text[1] != 'u' || len(text) < 6 {
		return 0, 0
	}
	for _, c := range text[2:6] {
		switch {
		case c-'0' <= 9:
			r = r<<4 | rune(c-'0')
		case c|0x20-'a' <= 5:
			r = r<<4 | rune(c|0x20-'a'+10)
		default:
			return 0, 0
		}
	}
	return r, 6
}

// appendUnescaped takes the inside of a valid string. Half a surrogate pair stays
// as it is written, since U+FFFD would make different texts the same.
func appendUnescaped(dst, text []byte) []byte {
	for {
		at := bytes.IndexByte(text, '\\')
		if at < 0 {
			return append(dst, text...)
		}
		r, size := unescapeOne(text[at:])
		escape := text[at : at+size]
		dst, text = append(dst, text[:at]...), text[at+size:]
		if utf16.IsSurrogate(r) {
			low, size := unescapeOne(text)
			r = utf16.DecodeRune(r, low)
			if r == utf8.RuneError {
				dst = append(dst, escape...)
				continue
			}
			text = text[size:]
		}
		dst = utf8.AppendRune(dst, r)
	}
}

// nonDigits marks the bytes among eight that are not digits. Only the lowest
// mark can be trusted.
func nonDigits(w uint64) uint64 {
	w ^= ones * '0'
	return (w | (w + ones*0x76)) & highs
}

// skipDigits needs at least one.
func skipDigits(data []byte, at int) int {
	start := at
	for at < len(data) && data[at]-'0' <= 9 {
		at++
	}
	if at == start {
		return broken
	}
	return at
}

func skipNumber(data []byte, at int) int {
	if data[at] == '-' {
		at++
	}
	if at < len(data) && data[at] == '0' {
		at++
	} else if at = skipDigits(data, at); at < 0 {
		return broken
	}
	if at < len(data) && data[at] == '.' {
		if at = skipDigits(data, at+1); at < 0 {
			return broken
		}
	}
	if at < len(data) && data[at]|0x20 == 'e' {
		if at++; at < len(data) && (data[at] == '+' || data[at] == '-') {
			at++
		}
		return skipDigits(data, at)
	}
	return at
}

func skipWord(data []byte, at int, word string) int {
	if end := at + len(word); end <= len(data) && string(data[at:end]) == word {
		return end
	}
	return broken
}

// skipValue checks any value, inside depth others.
func skipValue(data []byte, at, depth int) int {
	if at >= len(data) {
		return broken
	}
	switch data[at] {
	case '"':
		return skipString(data, at+1)
	case '{':
		return skipObject(data, at, depth+1)
	case '[':
		return skipArray(data, at, depth+1)
	case 't':
		return skipWord(data, at, "true")
	case 'f':
		return skipWord(data, at, "false")
	case 'n':
		if end := skipWord(data, at, "null"); end >= 0 {
			return end
		}
	}
	if end := skipNumber(data, at); end >= 0 {
		return end
	}
	return skipNonFinite(data, at)
}

// skipNonFinite reads the words that Python and others write for the floats
// that JSON lacks.
func skipNonFinite(data []byte, at int) int {
	if data[at] == '-' || data[at] == '+' {
		at++
	}
	for _, word := range [...]string{"NaN", "Infinity", "Inf", "nan", "inf"} {
		if end := skipWord(data, at, word); end >= 0 {
			return end
		}
	}
	return broken
}

// nextMember reads from an object's opening brace, if first, or else from the
// end of a value. It returns the next name, in its quotes, and where its value
// starts; or no name, and the offset past the object.
func nextMember(data []byte, at int, first bool) (name []byte, next int) {
	if first {
		at++
	}
	if at = skipSpace(data, at); at < len(data) && data[at] == '}' {
		return nil, at + 1
	}
	if !first {
		if at == len(data) || data[at] != ',' {
			return nil, broken
		}
		at = skipSpace(data, at+1)
	}
	if at == len(data) || data[at] != '"' {
		return nil, broken
	}
	end := skipString(data, at+1)
	if end < 0 {
		return nil, broken
	}
	colon := skipSpace(data, end)
	if colon == len(data) || data[colon] != ':' {
		return nil, broken
	}
	return data[at:end], skipSpace(data, colon+1)
}

func skipObject(data []byte, at, depth int) int {
	if depth > MaxDepth {
		return tooDeep
	}
	for first := true; at >= 0; first = false {
		name, next := nextMember(data, at, first)
		if name == nil {
			return next
		}
		at = skipValue(data, next, depth)
	}
	return at
}

func skipArray(data []byte, at, depth int) int {
	if depth > MaxDepth {
		return tooDeep
	}
	if at = skipSpace(data, at+1); at < len(data) && data[at] == ']' {
		return at + 1
	}
	for {
		if at = skipValue(data, at, depth); at < 0 {
			return at
		}
		switch at = skipSpace(data, at); {
		case at < len(data) && data[at] == ']':
			return at + 1
		case at == len(data) || data[at] != ',':
			return broken
		}
		at = skipSpace(data, at+1)
	}
}

// Text returns a valid value as a column's text: a string without its quotes
// and escapes, nothing for null, and anything else as it is written. It appends
// to scratch where it must.
func Text(value []byte, scratch *[]byte) []byte {
	switch {
	case value[0] == 'n' && value[1] == 'u':
		return nil
	case value[0] != '"':
		return value
	}
	value = value[1 : len(value)-1]
	if bytes.IndexByte(value, '\\') < 0 {
		return value
	}
	start := len(*scratch)
	*scratch = appendUnescaped(*scratch, value)
	return (*scratch)[start:]
}

// EachMember visits the names and values of a valid object, as they are written.
func EachMember(object []byte, visit func(name, value []byte)) {
	for at, first := skipSpace(object, 0), true; ; first = false {
		name, start := nextMember(object, at, first)
		if name == nil {
			return
		}
		at = skipValue(object, start, 0)
		visit(name, object[start:at])
	}
}
