package mr_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/mrbatch/mrbatch/mr"
	"github.com/mrbatch/mrbatch/mr/mrtest"
)

func TestWordsAreThoseOfFields(t *testing.T) {
	eachOnALine := mr.MapOnly{Map: func(in *mr.Input, out *mr.Output) error {
		for word := range in.Words() {
			out.Line(word, '\n')
		}
		return nil
	}}
	pieces := []string{" ", " ", "\t", "\n", "\r\n", "\v\f", "a", "tide", "é", "\xff", "\x00"}
	for seed := range uint64(20) {
		random := rand.New(rand.NewPCG(seed, 0))
		var text strings.Builder
		for range random.IntN(20_000) {
			times := 1
			if random.IntN(2000) == 0 {
				times = 10_000 // longer than a batch
			}
			text.WriteString(strings.Repeat(pieces[random.IntN(len(pieces))], times))
		}
		var want strings.Builder
		for word := range strings.FieldsSeq(text.String()) {
			want.WriteString(word + "\n")
		}
		if result, err := mrtest.Run(text.String(), eachOnALine.Stage()); err != nil || result.Output != want.String() {
			t.Errorf("seed %d: got %d bytes, %v; want %d", seed, len(result.Output), err, want.Len())
		}
	}
}
