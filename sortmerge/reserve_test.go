package sortmerge

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/mrbatch/mrbatch/codec"
)

// testPool is an Options.Reserve of size bytes.
type testPool struct {
	mu               sync.Mutex
	size, used, peak int64
}

func (p *testPool) reserve(least, most int64) int64 {
	p.mu.Lock()
	defer p.mu.Unlock()
	granted := max(min(most, p.size-p.used), least)
	p.used += granted
	p.peak = max(p.peak, p.used)
	return granted
}

// fill adds records with repeated keys to the first writer, closes all writers, and returns the records.
func fill(t *testing.T, s *Sorter, tag string, count int) (added []pair) {
	t.Helper()
	for i := range count {
		record := pair{fmt.Sprintf("%05d", i*7919%5003), fmt.Sprint(tag, i)}
		s.Writer(0).Add([]byte(record.key), []byte(record.value))
		added = append(added, record)
	}
	for _, w := range s.writers {
		if err := w.Close(); err != nil {
			t.Fatal(err)
		}
	}
	return added
}

func byKey(records []pair) []pair {
	return slices.SortedStableFunc(slices.Values(records), func(a, b pair) int { return strings.Compare(a.key, b.key) })
}

func readSlice(t *testing.T, slice *Slice) (records []pair) {
	t.Helper()
	for slice != nil && slice.Next() {
		records = append(records, pair{string(slice.Key()), string(slice.Value())})
	}
	if slice != nil && slice.Err() != nil {
		t.Fatal(slice.Err())
	}
	return records
}

// mergeSides returns the records of both sides, and checks that no key is in two slices.
func mergeSides(t *testing.T, s *Sorter, opts MergeOptions) (left, right []pair) {
	t.Helper()
	opts.SliceBytes = 16 << 10
	merge, err := s.Merge(opts)
	if err != nil {
		t.Fatal(err)
	}
	defer merge.Close()
	for last := ""; ; {
		slice, err := merge.Next(0)
		if err != nil {
			t.Fatal(err)
		}
		if slice == nil {
			return left, right
		}
		own, other := readSlice(t, slice), readSlice(t, slice.Other())
		left, right = append(left, own...), append(right, other...)
		if both := byKey(slices.Concat(own, other)); len(both) > 0 {
			if both[0].key <= last {
				t.Fatalf("a slice starts at %q, after one that ended at %q", both[0].key, last)
			}
			last = both[len(both)-1].key
		}
	}
}

func TestReopenSpillAndKeepLoseNoRecordAndNoMemory(t *testing.T) {
	pool := &testPool{size: 16 << 20}
	s := mustNew(t, Options{Workers: 2, Reserve: pool.reserve, TempDir: t.TempDir()})
	defer s.Close()
	want := fill(t, s, "a", 30_000)
	held := pool.used
	if err := s.Spill(held); err != nil || s.Stats().Spills != 1 || pool.used >= held {
		t.Fatalf("%d spills took the reservation from %d to %d, error %v", s.Stats().Spills, held, pool.used, err)
	}
	if err := s.Reopen(4 << 20); err != nil {
		t.Fatal(err)
	}
	want = byKey(append(want, fill(t, s, "b", 10_000)...))
	for _, keep := range []bool{true, true, false} {
		if got, _ := mergeSides(t, s, MergeOptions{Keep: keep}); !slices.Equal(got, want) {
			t.Fatalf("%d records differ from the %d added", len(got), len(want))
		}
		if err := s.Spill(pool.used); err != nil {
			t.Fatal(err)
		}
	}
	if _, err := s.Merge(MergeOptions{}); err == nil || s.Reopen(4<<20) == nil {
		t.Error("a spent sorter was used again")
	}
	s.Close()
	if pool.used != 0 || pool.peak > pool.size {
		t.Errorf("%d bytes are still reserved, after a peak of %d", pool.used, pool.peak)
	}
}

func TestMergeWithCutsBothSortersAtTheSameKeys(t *testing.T) {
	s, other := mustNew(t, Options{}), mustNew(t, Options{SortBuffer: 64 << 10, TempDir: t.TempDir()})
	defer s.Close()
	defer other.Close()
	want, wantOther := byKey(fill(t, s, "a", 3000)), byKey(fill(t, other, "b", 20_000))
	if left, right := mergeSides(t, s, MergeOptions{With: other, Keep: true}); !slices.Equal(left, want) || !slices.Equal(right, wantOther) {
		t.Errorf("the sides have %d and %d records, which differ from those added", len(left), len(right))
	}
	if left, right := mergeSides(t, other, MergeOptions{With: other}); !slices.Equal(left, wantOther) || !slices.Equal(right, wantOther) {
		t.Error("a sorter differs from itself")
	}
	for _, opts := range []Options{{Workers: 2}, {Partitioner: Hash, Parts: 2}, {Partitioner: Hash, Parts: 2, Limit: 1}} {
		if _, err := s.Merge(MergeOptions{With: mustNew(t, opts), Keep: true}); err == nil {
			t.Fatalf("merged with a sorter of %+v", opts)
		}
	}
}

func TestSortSharesAPool(t *testing.T) {
	const count = 200_000
	pool := &testPool{size: 2 << 20}
	records := func(yield func(int64, int64) bool) {
		for i := range int64(count) {
			if !yield(i*7919%count, i) {
				return
			}
		}
	}
	next, spills := int64(0), 0
	observe := func(e Event) {
		if e.Kind == Spilled {
			spills++
		}
	}
	for record, err := range Sort(t.Context(), records, codec.Int64, codec.Varint, Options{Reserve: pool.reserve, Observe: observe, TempDir: t.TempDir()}) {
		if err != nil || record.First != next {
			t.Fatalf("key %d, want %d; error %v", record.First, next, err)
		}
		next++
	}
	// A full pool still grants the least that a merge needs.
	if next != count || spills == 0 || pool.used != 0 || pool.peak > pool.size+MinMemory/2 {
		t.Errorf("%d records after %d spills; %d bytes are still reserved, after a peak of %d", next, spills, pool.used, pool.peak)
	}
}
