package catalog

import (
	"fmt"
	"math/big"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/mrbatch/mrbatch/internal/query/types"
	"github.com/mrbatch/mrbatch/internal/query/vector"
)

func TestParseDateAgreesWithPackageTime(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := []byte(fmt.Sprintf("%04d-%02d-%02d", rapid.IntRange(1, 9999).Draw(t, "y"), rapid.IntRange(0, 13).Draw(t, "m"), rapid.IntRange(0, 32).Draw(t, "d")))
		if rapid.Bool().Draw(t, "spoilt") {
			text[rapid.IntRange(0, 9).Draw(t, "at")] = rapid.Byte().Draw(t, "byte")
		}
		want, err := time.Parse(time.DateOnly, string(text))
		if days, ok := parseDate(string(text)); ok != (err == nil && want.Year() > 0) || ok && days*86400 != want.Unix() {
			t.Fatalf("%q: got %d, %t; want %v, %v", text, days, ok, want, err)
		}
	})
}

// Whatever was sampled, a number is either refused or exact, and none is refused once all have been seen.
func TestNumbersAreExactOrRefused(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		texts := rapid.SliceOfN(rapid.StringMatching(`-?(0|[1-9][0-9]{0,19})(\.[0-9]{1,18})?`), 1, 4).Draw(t, "cells")
		c, seen := &column{}, rapid.IntRange(1, len(texts)).Draw(t, "seen")
		for _, text := range texts[:seen] {
			c.shape.see(plainReader().read(text))
		}
		converter := (&fileTable{}).newConverter(c, nil)
		v := vector.New(converter.to)
		v.Reset(len(texts))
		refused := converter.convert(v, texts, vector.All(len(texts)))
		if refused >= 0 && refused < seen {
			t.Fatalf("%s refuses %s", converter.to, texts[refused])
		} else if refused >= 0 {
			texts = texts[:refused]
		}
		for i, text := range texts {
			printed := string(types.AppendText(nil, v.Value(i), nil))
			got, _ := new(big.Rat).SetString(printed)
			if want, _ := new(big.Rat).SetString(text); got.Cmp(want) != 0 {
				t.Fatalf("%s as %s is %s", text, converter.to, printed)
			}
		}
	})
}

func BenchmarkConvert(b *testing.B) {
	for _, cell := range []string{"1551894", "33078.94", "1996-03-13", "2024-03-01T10:00:00Z"} {
		b.Run(cell, func(b *testing.B) {
			c := &column{}
			c.shape.see(plainReader().read(cell))
			converter, cells := (&fileTable{}).newConverter(c, nil), slices.Repeat([]string{cell}, vector.MaxRows)
			v := vector.New(converter.to)
			for b.Loop() {
				v.Reset(len(cells))
				converter.convert(v, cells, vector.All(len(cells)))
			}
		})
	}
}
