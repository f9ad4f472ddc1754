package recommend

import (
	"math"

	"github.com/mrbatch/mrbatch/codec"
	"github.com/mrbatch/mrbatch/mr"
)

type userWindow = codec.Pair[[]byte, uint64]

// spread sends each item's neighbours to each of its users.
func spread(groups *mr.CoGroups[itemID, []byte, rater], out *mr.Emitter[userWindow, term]) error {
	vectors := groups.NewSpool()
	for _, sides := range groups.All() {
		vectors.Reset()
		for vector := range sides.Left.All() {
			vectors.Add(vector)
		}
		for r := range sides.Right.All() {
			for vector := range vectors.All() {
				out.Emit(userWindow{First: r.user, Second: windowOf(vector)}, term{factor: r.rating, vector: vector})
			}
		}
	}
	return nil
}

// score picks each user's best items. Those that the user has add up to NaN.
func (o options) score(groups *mr.Groups[userWindow, term], out *mr.Emitter[itemID, pick]) error {
	var user []byte
	best := newSelection(o.top, func(s scored) { out.Emit(s.item, pick{owner: user, score: s.score}) })
	offer := func(e entry) {
		if !math.IsNaN(e.value) {
			best.add(e.item, e.value)
		}
	}
	scores := accumulators.Get().(*accumulator)
	for key, terms := range groups.All() {
		user = key.First
		scores.sum(terms.All(), o.windowBits, nil, offer)
		best.endRow()
	}
	accumulators.Put(scores)
	return nil
}
