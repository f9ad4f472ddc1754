package log

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestOutlinesEqualThePortableVersions(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		data, rarity := make([]byte, random.IntN(3000)), 1+random.IntN(1+random.IntN(80))
		for i := range data {
			data[i] = 'x'
			if random.IntN(rarity) == 0 {
				data[i] = "\n\x00[\""[random.IntN(4)]
			}
		}
		other := "\n\x00"[random.IntN(2)]
		all := func(find func(*[maxEnds]int, []byte, int, byte) (int, int)) (list []int) {
			var ends [maxEnds]int
			for count, from := 0, 0; from < len(data); list = append(list, ends[:count]...) {
				count, from = find(&ends, data, from, other)
			}
			return list
		}
		ends := all(findEnds)
		if want := all(findEndsPortable); !slices.Equal(ends, want) {
			t.Fatalf("%q: got ends %v, want %v", data, ends, want)
		}
		inReach, _ := slices.BinarySearch(ends, len(data)-outlineReach)
		ends = ends[:min(inReach, maxEnds)]
		var got, want [maxEnds]outline
		outlineLines(&got, ends, data, 0)
		outlinePortable(&want, ends, data, 0)
		if got != want {
			t.Fatalf("%q: got outlines %v, want %v", data, got, want)
		}
	}
}
