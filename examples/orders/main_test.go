package main

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"testing"

	"github.com/mrbatch/mrbatch/examples/internal/exampletest"
	"github.com/mrbatch/mrbatch/mr"
)

func TestAgreesWithPlainGo(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	files := map[string]string{"customers.csv": "id,name\n"}
	var amounts [100][]int
	for range 600 {
		id, cents := 10+random.IntN(80), random.IntN(5000)
		amounts[id] = append(amounts[id], cents)
		files["orders.jsonl"] += fmt.Sprintf(`{"customer":{"id":%d},"cents":%d}`+"\n", id, cents)
	}
	want := map[string]string{}
	for id := 10; id < len(amounts); id++ {
		total := 0
		for _, cents := range amounts[id] {
			if total += cents; id%4 == 0 {
				want["unmatched"] += fmt.Sprintf("%d\t%d\n", id, cents)
			}
		}
		if id%4 != 0 {
			files["customers.csv"] += fmt.Sprintf("%d,shop %d\n", id, id)
			want["totals"] += fmt.Sprintf("%d\tshop %d\t%d\n", id, id, total)
		}
	}
	stage := func() mr.Stage { return orders([]string{"mem://customers.csv"}, []string{"mem://orders.jsonl"}) }
	if got := exampletest.Run(t, files, stage).Outputs; !maps.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
