package main

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/mrbatch/mrbatch/examples/internal/exampletest"
	"github.com/mrbatch/mrbatch/mr"
)

func TestAgreesWithPlainGo(t *testing.T) {
	const count, length, top = 5, 200, 4
	random := rand.New(rand.NewPCG(3, 4))
	files, spread := map[string]string{"empty": ""}, map[string]int{}
	var counts [count]map[string]int
	for file := range counts {
		counts[file] = map[string]int{}
		for i := range length {
			word := fmt.Sprint("w", random.IntN(1+random.IntN(300)))
			files[fmt.Sprint(file)] += word + []string{"\n", " ", " "}[i%3]
			if counts[file][word]++; counts[file][word] == 1 {
				spread[word]++
			}
		}
	}
	want := ""
	for file, in := range counts {
		weight := func(word string) float64 { return float64(in[word]) * math.Log(count/float64(spread[word])) }
		words := slices.SortedFunc(maps.Keys(in), func(a, b string) int { return cmp.Or(cmp.Compare(weight(b), weight(a)), cmp.Compare(a, b)) })
		for _, word := range words[:top] {
			want += fmt.Sprintf("mem://%d\t%s\t%v\n", file, word, weight(word)/length)
		}
	}
	if got := exampletest.Run(t, files, func() mr.Stage { return tfidf(top) }).Output; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
