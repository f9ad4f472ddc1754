package sortmerge

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"io"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/mrbatch/mrbatch/spill"
)

type rankedRecord struct {
	key, value []byte
	rank       uint64
}

func compareRanked(a, b rankedRecord) int {
	return cmp.Or(bytes.Compare(a.key, b.key), cmp.Compare(a.rank, b.rank))
}

// reusedBlocks overwrites each block with the next, as a run on disk does.
type reusedBlocks struct {
	records  []rankedRecord
	perBlock int
	ranked   bool
	block    []byte
}

func (r *reusedBlocks) Block() ([]byte, error) {
	if len(r.records) == 0 {
		return nil, io.EOF
	}
	clear(r.block)
	r.block = r.block[:0]
	n := min(r.perBlock, len(r.records))
	for _, record := range r.records[:n] {
		value := record.value
		if r.ranked {
			value = append(binary.AppendUvarint(nil, record.rank), value...)
		}
		at, size := len(r.block), spill.RecordSize(record.key, value)
		r.block = slices.Grow(r.block, size+blockSlack)[:at+size]
		spill.PutRecord(r.block[at:], record.key, value)
	}
	r.records = r.records[n:]
	return r.block, nil
}

func TestLoserTreeMergesByKeyRankAndSource(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		shape := keyShape{shared: rapid.IntRange(0, 3).Draw(t, "shared"), ranked: rapid.Bool().Draw(t, "ranked")}
		lengths := rapid.SliceOfN(rapid.SampledFrom([]int{0, 1, 7, 8, 9, 11, 12, 13, 14, 15, 40, 200}), 1, 4).Draw(t, "lengths")
		ranks := []uint64{0}
		if shape.ranked {
			ranks = rapid.SliceOfN(rapid.SampledFrom([]uint64{0, 1, 127, 128, 1<<14 - 1, 1 << 14, 1<<21 - 1, 1 << 21, 1<<27 - 1, 1 << 27, 1 << 40}), 1, 4).Draw(t, "ranks")
		}
		filler, perBlock := rapid.SampledFrom([]byte{0, 'a', 0xff}).Draw(t, "filler"), rapid.SampledFrom([]int{1, 5, 1000}).Draw(t, "perBlock")

		var want []rankedRecord
		sources := make([]blocks, rapid.IntRange(0, 40).Draw(t, "sources"))
		for i := range sources {
			records := make([]rankedRecord, random.IntN(100))
			for j := range records {
				key := bytes.Repeat([]byte{filler}, shape.shared+lengths[random.IntN(len(lengths))])
				if len(key) > shape.shared {
					key[max(len(key)-1-random.IntN(3), shape.shared)] = byte(random.IntN(3) * 0x7f)
				}
				records[j] = rankedRecord{key, []byte{byte(i), byte(j)}, ranks[random.IntN(len(ranks))]}
			}
			slices.SortStableFunc(records, compareRanked)
			sources[i], want = &reusedBlocks{records: records, perBlock: perBlock, ranked: shape.ranked}, append(want, records...)
		}
		slices.SortStableFunc(want, compareRanked)

		var tree loserTree
		tree.reset(t.Context(), sources, shape, rapid.SampledFrom([]int{1, queueLen}).Draw(t, "queue"))
		for i, record := range want {
			if tree.at+1 >= tree.count && tree.count > 0 && !tree.stale {
				checkTakeWinners(t, &tree)
			}
			if !tree.next() {
				t.Fatalf("the merge ended at record %d of %d: %v", i, len(want), tree.err)
			}
			if got := tree.current(); !bytes.Equal(got.key(), record.key) || !bytes.Equal(got.value(), record.value) {
				t.Fatalf("record %d is %q %v, want %q %v", i, got.key(), got.value(), record.key, record.value)
			}
		}
		for range 2 {
			if tree.next() {
				t.Fatal("the merge went on past its end")
			}
		}
	})
}

// checkTakeWinners tries both versions on copies of a tree that is between batches.
func checkTakeWinners(t *rapid.T, tree *loserTree) {
	a, b := *tree, *tree
	for _, c := range []*loserTree{&a, &b} {
		c.count, c.nodes, c.heads = 0, slices.Clone(tree.nodes), slices.Clone(tree.heads)
	}
	got, gotAt := takeWinners(&a)
	want, wantAt := takeWinnersPortable(&b)
	if gotAt != wantAt || gotAt > 0 && got != want || a.count != b.count || a.batch != b.batch || a.stale != b.stale ||
		!slices.Equal(a.nodes, b.nodes) || !slices.Equal(a.heads, b.heads) {
		t.Fatalf("took %d winners up to node %d, want %d up to node %d", a.count, gotAt, b.count, wantAt)
	}
}
