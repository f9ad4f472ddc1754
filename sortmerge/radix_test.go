package sortmerge

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

// drawEntries have prefixes that differ only in some bits, and their places as offsets.
func drawEntries(t *rapid.T) []entry {
	random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
	differing := rapid.SampledFrom([]uint64{1, 1<<63 | 3, 0x0f0f0f0f0f0f0f00, 0x8040201008040201, 1<<64 - 1}).Draw(t, "differing")
	shared := rapid.SampledFrom([]uint64{0, 1<<64 - 1}).Draw(t, "shared") &^ differing
	entries := make([]entry, rapid.OneOf(rapid.IntRange(1, 300), rapid.IntRange(1, 5000)).Draw(t, "count"))
	for i := range entries {
		entries[i] = entry{prefix: shared | random.Uint64()&differing, offset: uint32(i)}
	}
	return entries
}

func byPrefix(a, b entry) int { return cmp.Compare(a.prefix, b.prefix) }

func TestDistributingAgreesWithThePortableLoops(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		entries := drawEntries(t)
		differing := differingBitsPortable(entries, entries[0].prefix)
		if got := differingBits(entries); got != differing {
			t.Fatalf("the bits %x differ, want %x", got, differing)
		}
		d := chooseDigit(differing, rapid.IntRange(1, maxDigitBits).Draw(t, "width"))

		var ends, wantEnds [1 << maxDigitBits]uint32
		got, want, values := make([]entry, len(entries)), make([]entry, len(entries)), make([]uint16, len(entries))
		takeDigitsPortable(values, entries, &d)
		for _, value := range values {
			wantEnds[value]++
		}
		wantLargest := sumCountsPortable(wantEnds[:1<<d.width])
		scatterPortable(want, entries, values, &wantEnds)

		largest := d.distribute(got, entries, &ends)
		if largest != wantLargest || !slices.Equal(got, want) || !slices.Equal(ends[:1<<d.width], wantEnds[:1<<d.width]) {
			t.Fatalf("the buckets differ; the largest has %d, want %d", largest, wantLargest)
		}
	})
}

func TestSortNearIsStable(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		src, reach := drawEntries(t), rapid.IntRange(1, fewEntries).Draw(t, "reach")
		slices.SortStableFunc(src, byPrefix)
		for bucket := range slices.Chunk(src, reach) {
			slices.SortFunc(bucket, func(a, b entry) int { return cmp.Compare(b.offset, a.offset) })
		}
		want := append(slices.Clone(src), entry{})
		slices.SortStableFunc(want[:len(src)], byPrefix)
		got := make([]entry, len(src)+1) // the last must stay as it is
		if sortNear(got[:len(src)], src, reach); !slices.Equal(got, want) {
			t.Fatalf("%d entries are out of order", len(src))
		}
	})
}
