package log

import "bytes"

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
