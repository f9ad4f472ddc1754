package mr_test

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"testing"

	"pgregory.net/rapid"

	"github.com/mrbatch/mrbatch/mr"
)

type topPage struct {
	path []byte
	hits int
}

func newTopPages(n int) *mr.Top[topPage] {
	return &mr.Top[topPage]{
		N:       n,
		Compare: func(a, b topPage) int { return cmp.Compare(b.hits, a.hits) },
		Copy:    func(spare, p topPage) topPage { return topPage{append(spare.path[:0], p.path...), p.hits} },
	}
}

func ExampleTop() {
	type word struct {
		text  []byte
		count int
	}
	top := mr.Top[word]{
		N:       2,
		Compare: func(a, b word) int { return cmp.Compare(b.count, a.count) },
		Copy: func(spare, w word) word {
			w.text = append(spare.text[:0], w.text...)
			return w
		},
	}
	var borrowed []byte // overwritten for each word, as a reducer's key is
	for i, text := range []string{"and", "but", "not", "the"} {
		borrowed = append(borrowed[:0], text...)
		top.Add(word{borrowed, []int{7, 2, 7, 9}[i]})
	}
	for w := range top.All() {
		fmt.Printf("%s %d\n", w.text, w.count)
	}
	// Output:
	// the 9
	// and 7
}

func TestTopAgreesWithStableSort(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		top := newTopPages(rapid.SampledFrom([]int{0, 1, 2, 3, 7, 20, math.MaxInt}).Draw(t, "n"))
		var all []topPage
		var borrowed []byte
		for range 4 {
			if rapid.Bool().Draw(t, "reset") {
				top.Reset()
				all = nil
			}
			for _, hits := range rapid.SliceOfN(rapid.IntRange(0, 9), 0, 60).Draw(t, "hits") {
				borrowed = strconv.AppendInt(borrowed[:0], int64(len(all)), 10)
				top.Add(topPage{borrowed, hits})
				all = append(all, topPage{bytes.Clone(borrowed), hits})
			}
			slices.SortStableFunc(all, top.Compare)
			got, want := slices.Collect(top.All()), all[:min(top.N, len(all))]
			if fmt.Sprint(got) != fmt.Sprint(want) {
				t.Fatalf("got %v, want %v", got, want)
			}
			for range top.All() {
				break
			}
		}
	})
}

func TestTopDoesNotAllocate(t *testing.T) {
	top, path := newTopPages(10), []byte("/index.html")
	total := 0
	allocs := testing.AllocsPerRun(10, func() {
		top.Reset()
		for hits := range 100 {
			top.Add(topPage{path, hits})
		}
		total = 0
		for page := range top.All() {
			total += page.hits
		}
	})
	if allocs != 0 || total != 945 {
		t.Errorf("a group takes %v allocations, and its best hits add up to %d", allocs, total)
	}
}
