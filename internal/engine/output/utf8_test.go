package output

import (
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"
)

func TestPiecesAreCheckedAsTheirWholeIs(outer *testing.T) {
	rapid.Check(outer, func(t *rapid.T) {
		characters := rapid.SampledFrom([]string{"a", "é", "中", "😀", "é", "中", "😀", "\xe9", "\x80", "\xf0\x9f"})
		text := []byte(strings.Join(rapid.SliceOfN(characters, 0, 6).Draw(t, "text"), "") + "\n")
		var stream utf8Stream
		valid := true
		for rest := text; len(rest) > 0; {
			n := rapid.IntRange(1, len(rest)).Draw(t, "length")
			valid, rest = stream.continues(rest[:n]) && valid, rest[n:]
		}
		if valid != utf8.Valid(text) {
			t.Fatalf("%q: valid is %v", text, valid)
		}
	})
}
