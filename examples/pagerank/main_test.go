package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/mrbatch/mrbatch/examples/internal/exampletest"
	"github.com/mrbatch/mrbatch/mr"
)

func TestRanksConvergeToThoseOfPlainGo(t *testing.T) {
	const pages = 60
	number := func(page int) int { return (page - 7) * blockSize / 9 } // in several blocks
	random, text := rand.New(rand.NewPCG(1, 2)), ""
	var links [pages][]int
	for i := range 300 {
		from, to := random.IntN(pages*3/4), random.IntN(1+random.IntN(pages))
		if i < pages {
			to = i
		}
		links[from], text = append(links[from], to), text+fmt.Sprintf("%d\t%d\n", number(from), number(to))
	}
	var ranks [pages]float64
	for page := range ranks {
		ranks[page] = 1.0 / pages
	}
	for range 200 {
		var next [pages]float64
		for page, targets := range links {
			for _, target := range targets {
				next[target] += damping * ranks[page] / float64(len(targets))
			}
			for other := range next {
				if next[other] += (1 - damping) / pages / pages; len(targets) == 0 {
					next[other] += damping * ranks[page] / pages
				}
			}
		}
		ranks = next
	}

	result := exampletest.Run(t, map[string]string{"links": text}, func() mr.Stage { return pageRank(100, 1e-7) })
	rows := strings.NewReader(result.Output)
	for want := range pages {
		var page int
		var rank float64
		if _, err := fmt.Fscan(rows, &page, &rank); err != nil || page != number(want) || math.Abs(rank-ranks[want]) > 1e-7 {
			t.Fatalf("page %d has %v, error %v; want page %d with %v", page, rank, err, number(want), ranks[want])
		}
	}
	if rounds := result.Stats.Stages[3].Rounds; rounds < 5 || rounds == 100 {
		t.Errorf("it took %d rounds", rounds)
	}
}
