package words

import (
	"unicode"
	"unicode/utf8"
)

type class int

const (
	separator  class = iota
	letter           // or a mark or a digit
	apostrophe       // part of a word only between two letters
	han              // a word by itself
	invalid          // a byte that is not UTF-8, which separates
)

func isAlphanumeric(c byte) bool { return c-'0' < 10 || (c|0x20)-'a' < 26 }

// needsDecoding reports whether c may or may not be part of a word.
func needsDecoding(c byte) bool { return c == '\'' || c >= utf8.RuneSelf }

// opensHan reports whether c is the first byte of U+4000 to U+9FFF. Those are
// Han but for a few symbols, so none continues the word before it.
func opensHan(c byte) bool { return 0xe4 <= c && c <= 0xe9 }

// classify returns the class and size of the character that opens text.
func classify(text []byte) (class, int) {
	r, size := utf8.DecodeRune(text)
	switch {
	case isAlphanumeric(text[0]):
		return letter, 1
	case r == '\'' || r == '’':
		return apostrophe, size
	case r == utf8.RuneError && size == 1:
		return invalid, 1
	case r < utf8.RuneSelf || '\u2010' <= r && r <= '\u2027': // the usual dashes and quotes
		return separator, size
	case '\u4e00' <= r && r <= '\u9fff' || r >= '\u2e80' && unicode.Is(unicode.Han, r):
		return han, size
	case unicode.IsLetter(r) || unicode.IsMark(r) || unicode.IsDigit(r):
		return letter, size
	}
	return separator, size
}

// appendUnicodeWords appends the words in a run of text to words. It rewrites
// a word with a curly apostrophe in place. It reports whether the run is UTF-8.
func appendUnicodeWords(words []span, text []byte, run span) (_ []span, valid bool) {
	text, valid = text[:run.End], true
	for at := int(run.Start); at < len(text); {
		switch class, size := classify(text[at:]); class {
		case letter:
			start := at
			var end int
			end, at = readWord(text, start)
			words = append(words, span{Start: uint32(start), End: uint32(end)})
		case han:
			words = append(words, span{Start: uint32(at), End: uint32(at + size)})
			at += size
		default:
			valid = valid && class != invalid
			at += size
		}
	}
	return words, valid
}

// readWord reads the word at text[start:] and straightens its apostrophes. It
// returns where the word now ends, and where it ended before.
func readWord(text []byte, start int) (end, next int) {
	end, next = start, start
	for next < len(text) {
		if c := text[next]; isAlphanumeric(c) {
			text[end] = c
			end, next = end+1, next+1
			continue
		}
		class, size := classify(text[next:])
		switch {
		case class == letter:
			end += copy(text[end:], text[next:next+size])
		case class == apostrophe && opensLetter(text[next+size:]):
			text[end] = '\''
			end++
		default:
			return end, next
		}
		next += size
	}
	return end, next
}

func opensLetter(text []byte) bool {
	if len(text) == 0 {
		return false
	}
	class, _ := classify(text)
	return class == letter
}
