package sortmerge

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestASliceHasNoKeyAfterItsEnd(t *testing.T) {
	s := mustNew(t, Options{Memory: MinMemory, TempDir: t.TempDir()})
	defer s.Close()
	s.Writer(0).Add([]byte("a"), nil)
	merge, err := s.Merge(MergeOptions{})
	if err != nil {
		t.Fatal(err)
	}
	slice, err := merge.Next(0)
	if err != nil || !slice.Next() || slice.Next() {
		t.Fatalf("the slice has not just one record: %v", err)
	}
	// Package mr relies on the panic, so as not to blame a key for what follows the last.
	defer func() { _ = recover() }()
	t.Errorf("got the key %q", slice.Key())
}

func TestHashPartsUnderALimit(t *testing.T) {
	const records, limit = 5000, 3000
	// With many parts, most batches hold nothing of the one that is read.
	for _, parts := range []int{2, 300} {
		s := mustNew(t, Options{Memory: MinMemory, SortBuffer: 16 << 10, TempDir: t.TempDir(), Partitioner: Hash, Parts: parts, Limit: limit, Ranked: true})
		var all []pair
		for i := range records {
			p := pair{fmt.Sprintf("%-*d", i%3*10, i*7919%400), fmt.Sprint(i)}
			s.Writer(0).SetRank(i / 10)
			s.Writer(0).Add([]byte(p.key), []byte(p.value))
			all = append(all, p)
		}
		slices.SortStableFunc(all, func(a, b pair) int { return strings.Compare(a.key, b.key) })
		want := make([][]pair, parts)
		for _, p := range all[:limit] {
			part := s.opts.hashPart([]byte(p.key))
			want[part] = append(want[part], p)
		}
		if !slices.EqualFunc(drain(t, s, 0), want, slices.Equal) {
			t.Errorf("%d parts: the records differ", parts)
		}
		s.Close()
	}
}
