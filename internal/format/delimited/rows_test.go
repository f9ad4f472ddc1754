package delimited

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestPlainRowsAgreesWithNext(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		pieces := rapid.SampledFrom([]string{"a,b,c\n", "a,,\r\n", "long,row,here\n", ",", "\n", `"`, `"x,y"`, "\r", "z"})
		text := strings.Repeat(strings.Join(rapid.SliceOf(pieces).Draw(t, "text"), ""), rapid.IntRange(1, 300).Draw(t, "copies"))
		read := func(bulk bool) (got []string) {
			s := NewScanner(Dialect{Delimiter: ',', Quote: '"'}, 3)
			rows := Rows{Positions: []int{2, 0}, Columns: [][]string{make([]string, 5), make([]string, 5)}, Records: make([][]byte, 5), Odd: &[256]bool{'z': true}}
			texts := make([][]byte, 2)
			for s.Reset([]byte(text)); ; {
				if bulk {
					for i := range s.PlainRows(&rows, 0) {
						got = append(got, string(rows.Records[i]), rows.Columns[0][i], rows.Columns[1][i])
					}
				}
				if !s.Next() {
					return got
				}
				s.Pick(texts, rows.Positions)
				got = append(got, string(s.Record), string(texts[0]), string(texts[1]))
			}
		}
		if got, want := read(true), read(false); !slices.Equal(got, want) {
			t.Fatalf("got %q, want %q", got, want)
		}
	})
}
