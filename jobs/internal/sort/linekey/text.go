package linekey

import "slices"

// appendDictionary appends what -d compares: blanks, letters and digits.
func appendDictionary(dst, text []byte) []byte {
	dst = slices.Grow(dst, len(text))
	for _, c := range text {
		if isLetter(c) || isDigit(c) || isBlank(c) {
			dst = append(dst, c)
		}
	}
	return dst
}

// appendPrintable appends what -i compares: printable ASCII, which a tab is not.
func appendPrintable(dst, text []byte) []byte {
	dst = slices.Grow(dst, len(text))
	for _, c := range text {
		if ' ' <= c && c <= '~' {
			dst = append(dst, c)
		}
	}
	return dst
}

// monthRank orders text by the month that it opens with, as -M does. Other text comes first.
func monthRank(text []byte) byte {
	const (
		names   = "janfebmaraprmayjunjulaugsepoctnovdec"
		noMonth = 2 // a key part has to escape 0 and 1
	)
	text = text[skipBlanks(text, 0):]
	for month := range 12 {
		if hasPrefixFold(text, names[3*month:3*month+3]) {
			return noMonth + 1 + byte(month)
		}
	}
	return noMonth
}
