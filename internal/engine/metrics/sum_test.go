package metrics

import (
	"math/big"
	"testing"

	"pgregory.net/rapid"
)

func TestASumIsRoundedOnce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var halves [2]Sum
		exact := new(big.Rat)
		for i, x := range rapid.SliceOf(rapid.Float64()).Draw(t, "terms") {
			halves[i%2].Add(x)
			exact.Add(exact, new(big.Rat).SetFloat64(x))
		}
		halves[0].Merge(&halves[1])
		if want, _ := exact.Float64(); halves[0].Value() != want {
			t.Fatalf("got %v, want %v", halves[0].Value(), want)
		}
	})
}
