package log

import (
	"bytes"
	"strconv"
	"unicode/utf8"
	"unsafe"
)

func isEscaped(text []byte, at int) bool {
	start := at
	for start > 0 && text[start-1] == '\\' {
		start--
	}
	return (at-start)%2 == 1
}

// closingQuote returns where the first quote is that no backslash escapes, or -1.
func closingQuote(text []byte) int {
	for at := 0; ; at++ {
		n := bytes.IndexByte(text[at:], '"')
		if n < 0 {
			return -1
		}
		at += n
		if !isEscaped(text, at) {
			return at
		}
	}
}

// unescapeQuoted undoes \" and \\, and under [Options.Unescape] the other escapes.
func (s *Scanner) unescapeQuoted(text []byte) []byte {
	if !has(text, '\\') {
		return text
	}
	return s.unescape(text, s.options.Unescape)
}

// unescapeBare is for a field without quotes, which is otherwise left as it is.
func (s *Scanner) unescapeBare(text []byte) []byte {
	if !s.options.Unescape {
		return text
	}
	return s.unescapeQuoted(text)
}

// unescape undoes \" and \\, or all escapes. Bytes that are not UTF-8, such as a
// TLS handshake's, stay escaped either way.
func (s *Scanner) unescape(text []byte, all bool) []byte {
	start := len(s.scratch)
	for len(text) > 0 {
		char, length := rune(0), 0
		if text[0] == '\\' && len(text) > 1 && (all || text[1] == '"' || text[1] == '\\') {
			char, length = escapedRune(text)
		}
		if length > 0 {
			s.scratch, text = utf8.AppendRune(s.scratch, char), text[length:]
		} else {
			s.scratch, text = append(s.scratch, text[0]), text[1:]
		}
	}
	return s.scratch[start:]
}

// escapedRune reads the escape that opens text. Its length is 0 if there is none.
func escapedRune(text []byte) (char rune, length int) {
	if i := bytes.IndexByte([]byte(`"\ntrbfva`), text[1]); i >= 0 {
		return rune("\"\\\n\t\r\b\f\v\a"[i]), 2
	}
	if code, ok := hexAfter(text, 'u', 4); ok && utf8.ValidRune(rune(code)) {
		return rune(code), 6
	}
	var encoded [utf8.UTFMax]byte
	for n := range encoded {
		code, ok := hexAfter(text[4*n:], 'x', 2)
		if !ok {
			break
		}
		encoded[n] = byte(code)
		if char, size := utf8.DecodeRune(encoded[:n+1]); char != utf8.RuneError || size > 1 {
			return char, 4 * size
		}
	}
	return 0, 0
}

// hexAfter reads an escape such as \xC3, with that letter and so many digits.
func hexAfter(text []byte, letter byte, digits int) (code uint64, ok bool) {
	if len(text) < 2+digits || text[0] != '\\' || text[1] != letter {
		return 0, false
	}
	code, err := strconv.ParseUint(unsafe.String(&text[2], digits), 16, 32)
	return code, err == nil
}
