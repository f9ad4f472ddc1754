package exec

import (
	"encoding/binary"
	"math"

	"github.com/mrbatch/mrbatch/internal/query/types"
	"github.com/mrbatch/mrbatch/internal/query/vector"
)

// A right row is one record, on disk and in a table:
//
//	| next in the chain (7) | flags (1) | word (8) | key's length, key | row |
//
// The word is the hash of the keys. If there is just one integer key, the word
// is that integer, and the key is left out.
const (
	flagsAt, wordAt, keyAt = 7, 8, 16

	flagMatched = 1
	flagNullKey = 2 // the row matches nothing, and has no key
)

func recordWord(record []byte) uint64 { return binary.LittleEndian.Uint64(record[wordAt:]) }

// splitRecord returns the key of a record, and what follows it.
func (j *hashJoin) splitRecord(record []byte) (key, row []byte) {
	if j.intKey {
		return nil, record[keyAt:]
	}
	size, n := binary.Uvarint(record[keyAt:])
	record = record[keyAt+n:]
	return record[:size], record[size:]
}

// joinKeys are the keys of one worker's current batch.
type joinKeys struct {
	cols  []*vector.Vector
	rows  []int32
	words [vector.MaxRows]uint64
}

// pick takes the keys of b, and returns the rows that no NULL keeps from matching.
func (k *joinKeys) pick(j *hashJoin, side *joinSide, b *vector.Batch) []int32 {
	rows := b.Rows()
	k.cols = k.cols[:0]
	for i, at := range side.keys {
		v := b.Cols[at]
		k.cols = append(k.cols, v)
		if v.HasNulls() && !j.Keys[i].NullEqual {
			k.rows = v.NotNull(rows, k.rows)
			rows = k.rows
		}
	}
	return rows
}

// hash returns the word of each of rows.
func (k *joinKeys) hash(j *hashJoin, rows []int32) []uint64 {
	words := k.words[:len(rows)]
	if !j.intKey {
		vector.Hash(words, k.cols, rows)
		return words
	}
	ints := k.cols[0].Ints
	for n, i := range rows {
		words[n] = uint64(ints[i])
	}
	return words
}

// A keyRange has the extremes of an integer key. It is empty if min is above max.
type keyRange struct{ min, max int64 }

func emptyRanges(n int) []keyRange {
	ranges := make([]keyRange, n)
	for i := range ranges {
		ranges[i] = keyRange{math.MaxInt64, math.MinInt64}
	}
	return ranges
}

// A joinBuilder is one worker's part in collecting the right rows.
type joinBuilder struct {
	joinKeys
	ranges      []keyRange
	seen, nulls uint64 // rows, and those with a NULL key
	record, key []byte
}

// collect adds the right input to a store, and returns the range of each key.
func (j *hashJoin) collect(store *Store) ([]keyRange, error) {
	builders := make([]*joinBuilder, j.query.Workers())
	err := j.query.transform(j.Right, j.build.exprs, (*Projection).Eval, &Consumer{Open: func(w *Worker, _ Push) (Operator, error) {
		builder := &joinBuilder{ranges: emptyRanges(len(j.Keys))}
		builders[w.Index] = builder
		return Operator{Push: func(b *vector.Batch) error { return builder.add(j, w, store, b) }}, nil
	}})
	ranges := emptyRanges(len(j.Keys))
	for _, b := range builders {
		if b == nil {
			continue
		}
		j.hasRows, j.hasNullKey = j.hasRows || b.seen > 0, j.hasNullKey || b.nulls > 0
		for i, r := range b.ranges {
			ranges[i] = keyRange{min(ranges[i].min, r.min), max(ranges[i].max, r.max)}
		}
	}
	return ranges, err
}

func (jb *joinBuilder) add(j *hashJoin, w *Worker, store *Store, b *vector.Batch) error {
	// Only a small table keeps the order of its rows, which costs a segment for each task.
	if jb.seen < parallelBuildRows {
		if err := store.SetRank(w, w.Rank()); err != nil {
			return err
		}
	}
	rows := jb.pick(j, &j.build, b)
	words := jb.hash(j, rows)
	jb.seen += uint64(b.Len())
	for c, v := range jb.cols {
		if v.Physical() == types.Ints {
			r := jb.ranges[c]
			for _, i := range rows {
				r = keyRange{min(r.min, v.Ints[i]), max(r.max, v.Ints[i])}
			}
			jb.ranges[c] = r
		}
	}
	le, payload := binary.LittleEndian, b.Cols[:len(j.build.columns)]
	record, key := jb.record, jb.key
	for _, i := range b.Rows() {
		key = key[:0]
		if len(rows) > 0 && rows[0] == i {
			record = le.AppendUint64(le.AppendUint64(record[:0], 0), words[0])
			rows, words = rows[1:], words[1:]
			if !j.intKey {
				key = vector.AppendKey(key, jb.cols, nil, int(i))
			}
		} else {
			jb.nulls++
			if !j.keepsRight() {
				continue
			}
			// Any word will do that spreads such rows over the partitions.
			record = le.AppendUint64(le.AppendUint64(record[:0], flagNullKey<<(8*flagsAt)), jb.nulls)
		}
		if !j.intKey {
			record = append(binary.AppendUvarint(record, uint64(len(key))), key...)
		}
		record = vector.AppendRow(record, payload, int(i))
		if err := store.Add(w, record); err != nil {
			return err
		}
	}
	if cap(record) <= firstChunk {
		jb.record, jb.key = record, key
	}
	return nil
}
