package linekey

import "slices"

// versionGrowth is how many bytes a byte of text can take: "a1" takes four.
const versionGrowth = 2

// What -V sees first is the kind of name.
const (
	emptyName = 2 + iota
	currentDirectory
	parentDirectory
	hiddenName
	plainName
)

// The order of characters: a tilde, the end of a run, letters, all others.
const (
	tildeRank = 2 + iota
	endRank
	firstLetterRank
	firstOtherRank = firstLetterRank + 52
)

// appendVersion encodes text for -V, which compares names without their
// extensions, and only then with them.
func appendVersion(dst, text []byte) []byte {
	switch {
	case len(text) == 0:
		return append(dst, emptyName)
	case string(text) == ".":
		return append(dst, currentDirectory)
	case string(text) == "..":
		return append(dst, parentDirectory)
	case text[0] == '.':
		dst = append(dst, hiddenName)
	default:
		dst = append(dst, plainName)
	}
	stem := stemLen(text)
	dst = appendRuns(slices.Grow(dst, versionGrowth*len(text)+16), text[:stem])
	if stem == len(text) {
		return dst // of equal stems, one with no extension is first
	}
	// Equal stems can differ only in zeros, so this is where whole names would
	// first differ: "a0.x" ends a run where "a.x" goes on with a point.
	if isDigit(text[stem-1]) {
		dst = append(dst, endRank)
	}
	return appendRuns(dst, text[stem:])
}

// stemLen returns the length of text without the longest ending that matches
// (\.[A-Za-z~][A-Za-z0-9~]*)*. The first byte always stays, as in coreutils 9.11.
func stemLen(text []byte) int {
	stem := len(text)
	for i := len(text) - 1; i > 0; i-- {
		switch c := text[i]; {
		case c == '.' && i+1 < stem && !isDigit(text[i+1]):
			stem = i
		case !isLetter(c) && !isDigit(c) && c != '~':
			return stem
		}
	}
	return stem
}

// appendRuns encodes text as alternating runs of other characters and digits.
// Digits compare as a number, and a missing number is zero.
func appendRuns(dst, text []byte) []byte {
	for {
		for ; len(text) > 0 && !isDigit(text[0]); text = text[1:] {
			dst = append(dst, characterRank(text[0]))
		}
		var digits []byte
		digits, text = cutDigits(trimLeadingZeros(text))
		dst = appendDigitPairs(appendDigitCount(append(dst, endRank), 2, len(digits)), digits)
		if len(text) == 0 {
			return append(dst, endRank)
		}
	}
}

// characterRank numbers the bytes that are not digits, without gaps.
func characterRank(c byte) byte {
	const digits, letters = 10, 26
	switch {
	case c < '0':
		return firstOtherRank + c
	case c < 'A':
		return firstOtherRank + (c - digits)
	case c <= 'Z':
		return firstLetterRank + (c - 'A')
	case c < 'a':
		return firstOtherRank + (c - digits - letters)
	case c <= 'z':
		return firstLetterRank + letters + (c - 'a')
	case c == '~':
		return tildeRank
	default:
		return firstOtherRank + (c - digits - 2*letters)
	}
}
