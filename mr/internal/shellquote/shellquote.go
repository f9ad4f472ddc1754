// Package shellquote writes command lines for a POSIX shell, with single quotes
// around each word that needs them.
package shellquote

import (
	"slices"
	"strings"
)

// IsPlain reports whether r needs no quotes.
func IsPlain(r rune) bool {
	return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' || strings.ContainsRune("%+,-./:=@_", r)
}

// Join returns a line that a POSIX shell reads back as exactly those words.
func Join(words []string) string {
	quoted := slices.Clone(words)
	for i, word := range words {
		if word == "" || strings.ContainsFunc(word, func(r rune) bool { return !IsPlain(r) }) {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}
