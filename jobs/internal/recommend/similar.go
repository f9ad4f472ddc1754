package recommend

import (
	"cmp"
	"math"
	"slices"

	"github.com/mrbatch/mrbatch/codec"
	"github.com/mrbatch/mrbatch/mr"
)

type itemWindow = codec.Pair[itemID, uint64]

// pair sends each user's vector to each of the items in it.
func (o options) pair(groups *mr.Groups[[]byte, entry], out *mr.Emitter[itemWindow, term]) error {
	// A spool cannot be read inside a loop over itself, so there are two of the same.
	vectors, rows := groups.NewSpool(), groups.NewSpool()
	pack := packer{windowBits: o.windowBits, emit: func(vector []byte) {
		vectors.Add(vector)
		rows.Add(vector)
	}}
	var items unpacked
	for _, entries := range groups.All() {
		vectors.Reset()
		rows.Reset()
		for e := range entries.All() {
			pack.add(e)
		}
		pack.flush()
		for row := range rows.All() {
			items.read(row, true)
			for vector := range vectors.All() {
				window := windowOf(vector)
				for i := range items.count {
					e := items.entry(i, o.windowBits)
					out.Emit(itemWindow{First: e.item, Second: window}, term{factor: e.value, weight: e.weight, vector: vector})
				}
			}
		}
	}
	return nil
}

// compare emits each item's vector of neighbours. The item itself is in it as NaN,
// which any score that it is added to becomes: that marks the items that a user has.
func (o options) compare(groups *mr.Groups[itemWindow, term], out *mr.Emitter[itemID, []byte], users int64) error {
	var (
		item   itemID
		weight float64
		kept   []scored
	)
	pack := packer{windowBits: o.windowBits, emit: func(vector []byte) { out.Emit(item, vector) }}
	packKept := func() {
		slices.SortFunc(kept, func(a, b scored) int { return cmp.Compare(a.item, b.item) })
		for _, s := range kept {
			pack.add(entry{item: s.item, value: s.score})
		}
		kept = kept[:0]
	}
	keep := func(s scored) {
		kept = append(kept, s)
		if o.neighbours == 0 {
			packKept() // they already come window by window
		}
	}
	best, similarity := newSelection(o.neighbours, keep), o.measure.among(users)
	offer := func(e entry) {
		if e.item == item {
			keep(scored{item, math.NaN()})
		} else {
			best.add(e.item, similarity(e.value, weight, e.weight))
		}
	}
	dots := accumulators.Get().(*accumulator)
	for key, terms := range groups.All() {
		item = key.First
		dots.sum(terms.All(), o.windowBits, &weight, offer)
		best.endRow()
		packKept()
		pack.flush()
	}
	accumulators.Put(dots)
	return nil
}

// list makes each item's neighbours its picks.
func (o options) list(groups *mr.CoGroups[itemID, []byte, []byte], out *mr.Emitter[itemID, pick]) error {
	var neighbours unpacked
	for item, sides := range groups.All() {
		for name := range sides.Left.All() {
			for vector := range sides.Right.All() {
				neighbours.read(vector, false)
				for i := range neighbours.count {
					if e := neighbours.entry(i, o.windowBits); e.item != item {
						out.Emit(e.item, pick{owner: name, score: e.value})
					}
				}
			}
		}
	}
	return nil
}
