package sortmerge

import (
	"encoding/binary"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestAddSpansLosesNoCount(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	// The table holds them all; fills up; and steps aside.
	for _, distinct := range []int{50, 10000, 1 << 30} {
		s := mustNew(t, Options{Memory: MinMemory, TempDir: t.TempDir(), Combine: addCounts})
		table, want, got := newCountTable(s.Writer(0)), map[string]uint64{}, map[string]uint64{}
		for value := range uint64(1000) {
			var text []byte
			spans := make([]Span, random.IntN(5*batchLen))
			for i := range spans {
				n := random.IntN(distinct)
				key := fmt.Sprintf("%*d", n%(maxInline+2), n)
				spans[i] = Span{Start: uint32(len(text)), End: uint32(len(text) + len(key))}
				text = append(text, key...)
				want[key] += value
			}
			table.AddSpans(slices.Clip(text), spans, value)
			table.Add(nil, 1)
			want[""]++
		}
		for _, p := range drain(t, s, 0)[0] {
			got[p.key] += binary.BigEndian.Uint64([]byte(p.value))
		}
		if !maps.Equal(got, want) {
			t.Errorf("%d distinct: got %d keys, want %d, or other counts", distinct, len(got), len(want))
		}
		s.Close()
	}
}

func TestTableLosesNoLongKey(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	// With the most keys, the table steps aside in the middle of a batch.
	for _, distinct := range []int{2 * cachedKeys, 20 * cachedKeys, 1 << 30} {
		s := mustNew(t, Options{Memory: 6 * MinMemory, TempDir: t.TempDir(), Combine: addCounts})
		table, want, got := newCountTable(s.Writer(0)), map[string]uint64{}, map[string]uint64{}
		for value := range uint64(200_001) {
			n := random.IntN(distinct)
			length := maxInline + n%40
			if n%100 == 0 {
				length = longestWaiting + n%3 - 1
			}
			key := fmt.Appendf(nil, "%*d", length, n)
			table.Add(key, value)
			want[string(key)] += value
		}
		for _, p := range drain(t, s, 0)[0] {
			got[p.key] += binary.BigEndian.Uint64([]byte(p.value))
		}
		if !maps.Equal(got, want) {
			t.Errorf("%d distinct: got %d keys, want %d, or other counts", distinct, len(got), len(want))
		}
		s.Close()
	}
}
