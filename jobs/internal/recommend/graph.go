package recommend

import (
	"cmp"

	"github.com/mrbatch/mrbatch/codec"
	"github.com/mrbatch/mrbatch/mr"
)

type (
	// An itemID numbers the items from 0 in byte order, so it breaks ties as their text would.
	itemID = uint64

	userItem = codec.Pair[[]byte, []byte]
	// A rank is a user (or an item, under --similar), a score and an item.
	rank = codec.Triple[[]byte, float64, []byte]
)

// A rater is a user's rating of the item that is its key.
type rater struct {
	user     []byte
	rating   float64
	inSample bool
}

// An entry is an element of a sparse vector over the items. Only users' vectors have weights.
type entry struct {
	item          itemID
	value, weight float64
}

// A term is a packed vector, to be multiplied by factor and added to a row. If the
// row is an item's, weight is that item's.
type term struct {
	factor, weight float64
	vector         []byte
}

// A pick is the score that the item in its key has for a user, or for another item.
type pick struct {
	owner []byte
	score float64
}

var (
	raterCodec = codec.StructValue(
		codec.ValueField(codec.FloatBits, func(r *rater) *float64 { return &r.rating }),
		codec.ValueField(codec.Bool, func(r *rater) *bool { return &r.inSample }),
		codec.ValueField(codec.Bytes, func(r *rater) *[]byte { return &r.user }))
	entryCodec = codec.StructValue(
		codec.ValueField(codec.Uvarint, func(e *entry) *itemID { return &e.item }),
		codec.ValueField(codec.FloatBits, func(e *entry) *float64 { return &e.value }),
		codec.ValueField(codec.FloatBits, func(e *entry) *float64 { return &e.weight }))
	termCodec = codec.StructValue(
		codec.ValueField(codec.FloatBits, func(t *term) *float64 { return &t.factor }),
		codec.ValueField(codec.FloatBits, func(t *term) *float64 { return &t.weight }),
		codec.ValueField(codec.Bytes, func(t *term) *[]byte { return &t.vector }))
	pickCodec = codec.StructValue(
		codec.ValueField(codec.FloatBits, func(p *pick) *float64 { return &p.score }),
		codec.ValueField(codec.Bytes, func(p *pick) *[]byte { return &p.owner }))
)

// termsBy returns a dataset of terms, grouped by their row and ordered by their window.
func termsBy[K any](row codec.Key[K]) *mr.Dataset[codec.Pair[K, uint64], term] {
	return &mr.Dataset[codec.Pair[K, uint64], term]{Key: codec.PairKey(row, codec.Uint64), GroupBy: row, Value: termCodec}
}

func byItem[V any](value codec.Value[V]) *mr.Dataset[itemID, V] {
	return &mr.Dataset[itemID, V]{Key: codec.Uint64, Value: value}
}

func (o options) graph(frame mr.FrameFunc) *mr.Graph {
	var (
		rows       = &mr.Dataset[userItem, float64]{Key: codec.PairKey(codec.Bytes, codec.Bytes), GroupBy: codec.Bytes, Value: codec.FloatBits}
		items      = &mr.Dataset[[]byte, rater]{Key: codec.Bytes, Value: raterCodec, WholePartitions: true}
		profiles   = &mr.Dataset[[]byte, entry]{Key: codec.Bytes, Value: entryCodec}
		names      = byItem[[]byte](codec.Bytes)
		raters     = byItem(raterCodec)
		pairs      = termsBy(codec.Uint64)
		neighbours = byItem[[]byte](codec.Bytes) // packed vectors
		candidates = termsBy(codec.Bytes)
		picks      = byItem(pickCodec)
		ranks      = &mr.Dataset[rank, struct{}]{Key: codec.TripleKey(codec.Bytes, codec.Float64.Desc(), codec.Bytes), GroupBy: codec.Bytes, Value: codec.None}
		result     = &mr.Sink{Columns: []string{"user", "item", "score"}}
	)
	g := &mr.Graph{Setup: o.reserve}
	mr.Map(g, "read", mr.Source{Frame: frame}, rows, o.read)
	mr.Reduce(g, "sample", rows, items, o.sample)
	if o.similar {
		o.neighbours = min(cmp.Or(o.neighbours, o.top), cmp.Or(o.top, o.neighbours))
		result.Columns = []string{"item", "neighbour", "score"}
	}
	mr.Reduce(g, "number", items, mr.Both(names, mr.Both(profiles, raters)), func(groups *mr.Groups[[]byte, rater], out numbered) error {
		return o.number(groups, out, items.Counters(groups.Task).Int(sampledCounter))
	})
	mr.Reduce(g, "pair", profiles, pairs, o.pair)
	mr.Reduce(g, "compare", pairs, neighbours, func(groups *mr.Groups[itemWindow, term], out *mr.Emitter[itemID, []byte]) error {
		return o.compare(groups, out, items.Counters(groups.Task).Int(usersCounter))
	})
	if o.similar {
		mr.CoGroup(g, "list", names, neighbours, picks, o.list)
	} else {
		mr.CoGroup(g, "spread", neighbours, raters, candidates, spread)
		mr.Reduce(g, "score", candidates, picks, o.score)
	}
	mr.CoGroup(g, "name", names, picks, ranks, name)
	mr.Reduce(g, "write", ranks, result, write)
	return g
}

// reserve accounts for a task's accumulator and packer, and for the longest list that it selects.
func (o options) reserve(setup *mr.Setup) error {
	const (
		perSelected = 128     // in a heap and in a list, each of which grows by copying
		tooMany     = 1 << 40 // keeps the product from overflowing
	)
	selected := min(int64(max(o.neighbours, o.maxItems, o.top)), tooMany)
	return setup.ReservePerWorker(accumulatorBytes + packerBytes + perSelected*selected)
}

// name replaces the numbers of the picked items with their text.
func name(groups *mr.CoGroups[itemID, []byte, pick], out *mr.Emitter[rank, struct{}]) error {
	for _, sides := range groups.All() {
		for item := range sides.Left.All() {
			for p := range sides.Right.All() {
				out.Emit(rank{First: p.owner, Second: p.score, Third: item}, struct{}{})
			}
		}
	}
	return nil
}

func write(groups *mr.Groups[rank, struct{}], out *mr.Output) error {
	for r := range groups.Pairs() {
		out.Text(r.First).Text(r.Third).Float(r.Second).End()
	}
	return nil
}
