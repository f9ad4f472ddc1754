package log

import (
	"bytes"
	"net/netip"
	"strconv"
	"unicode/utf8"
	"unsafe"
)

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

func isBlank(c byte) bool { return c == ' ' || c == '\t' }

// trimBlanks keeps the capacity of what is left, which tells its place in a line.
func trimBlanks(text []byte) []byte {
	for len(text) > 0 && isBlank(text[0]) {
		text = text[1:]
	}
	for len(text) > 0 && isBlank(text[len(text)-1]) {
		text = text[:len(text)-1]
	}
	return text
}

func has(text []byte, c byte) bool { return bytes.IndexByte(text, c) >= 0 }
func isDash(text []byte) bool      { return len(text) == 1 && text[0] == '-' }
func isDigit(c byte) bool          { return c-'0' <= 9 }
func isLetter(c byte) bool         { return c|0x20-'a' <= 'z'-'a' }

func undash(text []byte) []byte {
	if isDash(text) {
		return nil
	}
	return text
}

func leadingDigits(text []byte) int {
	for i, c := range text {
		if !isDigit(c) {
			return i
		}
	}
	return len(text)
}

func isDigits(text []byte) bool { return len(text) > 0 && leadingDigits(text) == len(text) }

func isStatus(word []byte) bool {
	return len(word) == 3 && isDigit(word[0]) && isDigit(word[1]) && isDigit(word[2])
}

// isNumber allows a sign, which HAProxy uses to say "at least", and a fraction.
func isNumber(text []byte) bool {
	if len(text) > 1 && (text[0] == '-' || text[0] == '+') {
		text = text[1:]
	}
	whole := leadingDigits(text)
	return whole > 0 && (whole == len(text) || text[whole] == '.' && isDigits(text[whole+1:]))
}

// nameBytes has the bytes of host names, and the star that masks part of one.
var nameBytes = func() (set [256]bool) {
	for c := range set {
		set[c] = c >= 0x80 || isLetter(byte(c)) || isDigit(byte(c)) || has([]byte("-._*"), byte(c))
	}
	return set
}()

func leadingName(text []byte) int {
	for i, c := range text {
		if !nameBytes[c] {
			return i
		}
	}
	return len(text)
}

func isName(text []byte) bool { return len(text) > 0 && leadingName(text) == len(text) }

// isHost reports whether text is a host name or an address, with or without a port.
func isHost(text []byte) bool {
	n := leadingName(text)
	if n == len(text) {
		return n > 0
	}
	return n > 0 && text[n] == ':' && isDigits(text[n+1:]) || bytes.HasPrefix(text, []byte("unix:")) || isIPv6(text)
}

func isIPv6(text []byte) bool {
	if len(text) > 0 && text[0] == '[' {
		var port []byte
		var closed bool
		text, port, closed = bytes.Cut(text[1:], []byte("]"))
		if !closed || len(port) > 0 && (port[0] != ':' || !isDigits(port[1:])) {
			return false
		}
	}
	colons := bytes.Count(text, []byte(":"))
	// A port may follow without brackets, and then makes a ninth group or a long one.
	if last := bytes.LastIndexByte(text, ':'); colons > 2 && text[last-1] != ':' && isDigits(text[last+1:]) &&
		(colons == 8 || bytes.Contains(text, []byte("::"))) {
		text = text[:last]
	}
	if colons < 2 || has(text, ' ') {
		return false
	}
	_, err := netip.ParseAddr(unsafe.String(&text[0], len(text)))
	return err == nil
}

// isAddress reports whether text is an IP address.
func isAddress(text []byte) bool {
	rest := text
	for range 3 {
		n := leadingDigits(rest)
		if n == 0 || n == len(rest) || rest[n] != '.' {
			return has(text, ':') && isIPv6(text)
		}
		rest = rest[n+1:]
	}
	n := leadingDigits(rest)
	return n > 0 && (n == len(rest) || rest[n] == ':' && isDigits(rest[n+1:]))
}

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
