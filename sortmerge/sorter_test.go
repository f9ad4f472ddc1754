package sortmerge

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

type pair struct{ key, value string }

func drawKeys(t *rapid.T, most int) []string {
	random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
	alphabet := rapid.SampledFrom([]string{"\x00", "\x00\x01", "0123456789", "ab\xff", "aeiou AEIOU,.\x80\xc3"}).Draw(t, "alphabet")
	stems := make([]string, rapid.SampledFrom([]int{1, 3, 200}).Draw(t, "stems"))
	word := func(most int) string {
		w := make([]byte, random.IntN(most+1))
		for i := range w {
			w[i] = alphabet[random.IntN(len(alphabet))]
		}
		return string(w)
	}
	stemLen, tailLen := rapid.SampledFrom([]int{0, 9, 70}).Draw(t, "stem"), rapid.SampledFrom([]int{0, 2, 12, 40, 700}).Draw(t, "tail")
	for i := range stems {
		stems[i] = word(stemLen)
	}
	keys := make([]string, rapid.SampledFrom([]int{0, 2, 33, most / 10, most}).Draw(t, "count")/(1+tailLen/100))
	for i := range keys {
		keys[i] = stems[random.IntN(len(stems))] + word(tailLen)
	}
	if order := rapid.IntRange(0, 5).Draw(t, "order"); order >= 4 {
		if slices.Sort(keys); order == 5 {
			slices.Reverse(keys)
		}
	}
	return keys
}

type fataler interface{ Fatal(...any) }

// drain reads every slice, and returns the records of each part.
func drain(t fataler, s *Sorter, sliceBytes int64) [][]pair {
	merge, err := s.Merge(MergeOptions{SliceBytes: sliceBytes})
	if err != nil {
		t.Fatal(err)
	}
	parts := make([][]pair, s.opts.Parts)
	for {
		slice, err := merge.Next(0)
		if err != nil {
			t.Fatal(err)
		}
		if slice == nil {
			return parts
		}
		for slice.Next() {
			parts[slice.Part] = append(parts[slice.Part], pair{string(slice.Key()), string(slice.Value())})
		}
		if slice.Err() != nil {
			t.Fatal(slice.Err())
		}
	}
}

func mustNew(t fataler, opts Options) *Sorter {
	s, err := New(context.Background(), opts)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestSortsStablyAtEverySetting(t *testing.T) {
	dir := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		workers := rapid.IntRange(1, 3).Draw(t, "workers")
		s := mustNew(t, Options{
			Memory: int64(workers) * rapid.SampledFrom([]int64{MinMemory, 8 << 20}).Draw(t, "memory"), Workers: workers, TempDir: dir, Ranked: true,
			SortBuffer:  rapid.SampledFrom([]int64{0, 1, 100 << 10}).Draw(t, "buffer"),
			MergeFactor: rapid.SampledFrom([]int{0, 2, 5}).Draw(t, "factor"),
			Parts:       rapid.SampledFrom([]int{1, 4, 50}).Draw(t, "parts"),
			Limit:       rapid.SampledFrom([]int64{0, 0, 0, 1, 700}).Draw(t, "limit"),
		})
		defer s.Close()
		s.budget.large = rapid.SampledFrom([]int64{0, largeMerge}).Draw(t, "large")
		var want []pair
		for i, key := range drawKeys(t, 20000) {
			w := s.Writer(i / 50 % workers)
			w.SetRank(i / 50)
			w.Add([]byte(key), []byte(strconv.Itoa(i)))
			want = append(want, pair{key, strconv.Itoa(i)})
		}
		slices.SortStableFunc(want, func(a, b pair) int { return cmp.Compare(a.key, b.key) })
		if limit := int(s.opts.Limit); limit > 0 {
			want = want[:min(limit, len(want))]
		}
		parts := drain(t, s, rapid.SampledFrom([]int64{0, 1, 40 << 10}).Draw(t, "slice"))
		if !slices.Equal(slices.Concat(parts...), want) {
			t.Fatal("the records are not those of a stable sort")
		}
		parts = slices.DeleteFunc(parts, func(part []pair) bool { return len(part) == 0 })
		for i := 1; i < len(parts); i++ {
			if parts[i][0].key == parts[i-1][len(parts[i-1])-1].key {
				t.Fatalf("the key %q is in two parts", parts[i][0].key)
			}
		}
	})
}

// watchedRun remembers how far it was discarded.
type watchedRun struct {
	run
	discarded int64
}

func (r *watchedRun) DiscardBefore(position int64) {
	r.discarded = position
	r.run.DiscardBefore(position)
}

func TestALargeMergeDiscardsOnlyWhatEverySliceHasRead(t *testing.T) {
	const count, stalls = 300_000, 20
	for _, partitioner := range []Partitioner{Range, Hash} {
		s := mustNew(t, Options{Memory: 8 << 20, Workers: 2, SortBuffer: 6 << 20, RawSpills: true, Parts: 3, Partitioner: partitioner, TempDir: t.TempDir()})
		s.budget.large = 0
		w := s.Writer(0)
		for i := range count {
			w.Add(fmt.Appendf(nil, "%040d", i*7919%count), nil)
		}
		watched := &watchedRun{run: w.runs[0]}
		w.runs[0] = watched
		merge, err := s.Merge(MergeOptions{SliceBytes: 100 << 10})
		if err != nil {
			t.Fatal(err)
		}
		seen := map[string]bool{}
		read := func(slice *Slice) {
			for slice.Next() {
				seen[string(slice.Key())] = true
			}
			if slice.Err() != nil {
				t.Fatal(slice.Err())
			}
		}
		// One worker holds a slice unread while the other goes far ahead.
		for stalled, _ := merge.Next(0); stalled != nil; stalled, _ = merge.Next(0) {
			for range stalls {
				if slice, _ := merge.Next(1); slice != nil {
					read(slice)
				}
			}
			read(stalled)
		}
		if len(seen) != count || watched.discarded < watched.Bytes()*3/4 {
			t.Errorf("%d of %d records were read, and %d of %d bytes discarded", len(seen), count, watched.discarded, watched.Bytes())
		}
		s.Close()
	}
}

func TestLimitOnRecordsThatFitNeedsNoFile(t *testing.T) {
	s := mustNew(t, Options{Memory: 6 << 20, Workers: 2, Limit: 2, TempDir: filepath.Join(t.TempDir(), "missing")})
	defer s.Close()
	for i, key := range []string{"d", "c", "a", "b"} {
		s.Writer(i%2).Add([]byte(key), nil)
	}
	if got := drain(t, s, 0)[0]; !slices.Equal(got, []pair{{key: "a"}, {key: "b"}}) {
		t.Errorf("got %q", got)
	}
}

func addCounts(_ int, dst, a, b []byte) ([]byte, error) {
	return binary.BigEndian.AppendUint64(dst, binary.BigEndian.Uint64(a)+binary.BigEndian.Uint64(b)), nil
}

func newCountTable(w *Writer) *Table[uint64] {
	return NewTable(w, func(a, b uint64) uint64 { return a + b }, binary.BigEndian.AppendUint64)
}

func TestTableLosesNoCount(t *testing.T) {
	dir := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		s := mustNew(t, Options{Memory: MinMemory, TempDir: dir, Combine: addCounts, SortBuffer: rapid.SampledFrom([]int64{0, 1}).Draw(t, "buffer")})
		defer s.Close()
		table, want, got := newCountTable(s.Writer(0)), map[string]uint64{}, map[string]uint64{}
		for i, key := range drawKeys(t, 20000) {
			// What follows a key within its capacity must not matter.
			table.Add(fmt.Appendf(nil, "%s%*d", key, i%2*20, i)[:len(key)], uint64(i))
			want[key] += uint64(i)
		}
		for _, p := range drain(t, s, 0)[0] {
			got[p.key] += binary.BigEndian.Uint64([]byte(p.value))
		}
		if !maps.Equal(got, want) {
			t.Fatalf("got %d keys, want %d, or other counts", len(got), len(want))
		}
	})
}

func TestTableStepsAsideOnlyForKeysThatDoNotRepeat(t *testing.T) {
	for distinct, wantAside := range map[int]bool{500: false, 1 << 30: true} {
		s := mustNew(t, Options{Memory: MinMemory, TempDir: t.TempDir(), Combine: addCounts})
		table := newCountTable(s.Writer(0))
		for i := range 20000 {
			table.Add([]byte(strconv.Itoa(i%distinct)), 1)
		}
		if aside := table.aside > 0; aside != wantAside {
			t.Errorf("with %d distinct keys, aside is %v", distinct, aside)
		}
		s.Close()
	}
}

func TestTableStepsAsideBeforeItIsFull(t *testing.T) {
	s := mustNew(t, Options{Memory: 64 << 20, TempDir: t.TempDir(), Combine: addCounts})
	defer s.Close()
	table, random := newCountTable(s.Writer(0)), rand.New(rand.NewPCG(5, 6))
	for range table.maxSlots / 8 {
		table.Add([]byte(strconv.Itoa(random.IntN(10*table.maxSlots))), 1)
	}
	if table.aside <= 0 {
		t.Error("the table goes on with ten times the keys that it can hold")
	}
}

// The keys repeat in some stretches and not in others, so the table comes and goes.
func TestTableAndWriterShareTheirMemory(t *testing.T) {
	for _, memory := range []int64{MinMemory, 64 << 20} {
		s := mustNew(t, Options{Memory: memory, TempDir: t.TempDir(), Combine: addCounts})
		w := s.Writer(0)
		table, borrowed, returned := newCountTable(w), false, false
		table.maxSlots = min(table.maxSlots, 1<<15) // so that it is soon back
		const count = 1_700_000
		for i := range count {
			table.Add(strconv.AppendInt(nil, int64(i*7919%[]int{count, 100}[i/900_000]), 10), 1)
			held := len(w.buffer.arena) + w.budget.fixed
			for _, r := range w.runs {
				held += r.resident()
			}
			if table.aside == 0 {
				held += w.budget.table
			}
			if int64(held) > memory {
				t.Fatalf("record %d: %d bytes are held, of %d", i, held, memory)
			}
			borrowed = borrowed || int64(len(w.buffer.arena)+w.budget.kept) > memory/3
			returned = returned || borrowed && len(table.slots) > 0
		}
		var total uint64
		for _, p := range drain(t, s, 0)[0] {
			total += binary.BigEndian.Uint64([]byte(p.value))
		}
		if !borrowed || !returned || total != count {
			t.Errorf("in %d bytes: borrowed %v, returned %v, counted %d", memory, borrowed, returned, total)
		}
		s.Close()
	}
}

func TestRangePartsAreEvenUnderSkew(t *testing.T) {
	const parts, count = 8, 120000
	random := rand.New(rand.NewPCG(1, 2))
	zipf := rand.NewZipf(random, 1.05, 40, 1<<30)
	for name, key := range map[string]func(i int) string{
		"zipf":        func(int) string { return strconv.FormatUint(zipf.Uint64(), 10) },
		"sorted":      func(i int) string { return fmt.Sprintf("%09d", i) },
		"long prefix": func(int) string { return strings.Repeat("x", 200) + strconv.Itoa(random.IntN(1e6)) },
		"hot key":     func(i int) string { return strconv.Itoa(max(i%2*random.IntN(1e6), 0) + (1-i%2)*5) },
	} {
		for _, buffer := range []int64{0, 256 << 10} {
			s := mustNew(t, Options{Memory: 64 << 20, SortBuffer: buffer, Parts: parts, TempDir: t.TempDir()})
			for i := range count {
				s.Writer(0).Add([]byte(key(i)), nil)
			}
			var sizes, largestKey [parts]int
			total := 0
			for part, records := range drain(t, s, 1<<20) {
				perKey := map[string]int{}
				for _, p := range records {
					perKey[p.key] += len(p.key) + 1
					sizes[part], total = sizes[part]+len(p.key)+1, total+len(p.key)+1
					largestKey[part] = max(largestKey[part], perKey[p.key])
				}
			}
			for part, size := range sizes {
				if size > max(total/parts, largestKey[part])*11/10 {
					t.Errorf("%s, buffer %d: the parts are %v", name, buffer, sizes)
				}
			}
			s.Close()
		}
	}
}

func TestRunListStaysShort(t *testing.T) {
	s := mustNew(t, Options{Memory: MinMemory, SortBuffer: 1, TempDir: t.TempDir()})
	defer s.Close()
	const count = 150000
	w := s.Writer(0)
	for i := range count {
		w.Add(binary.BigEndian.AppendUint32(nil, uint32(i*7919%count)), nil)
		if len(w.runs) > s.budget.maxRuns {
			t.Fatalf("%d runs are waiting", len(w.runs))
		}
	}
	for i, p := range drain(t, s, 0)[0] {
		if binary.BigEndian.Uint32([]byte(p.key)) != uint32(i) {
			t.Fatalf("record %d is %q", i, p.key)
		}
	}
	if stats := s.Stats(); stats.Spills < 10*int64(s.budget.maxRuns) || stats.MergePasses < 2 {
		t.Errorf("the test made too few runs: %+v", stats)
	}
}

func TestAutomaticBufferKeepsRunsInMemoryAndGrows(t *testing.T) {
	s := mustNew(t, Options{Memory: 4 << 20, TempDir: t.TempDir()})
	defer s.Close()
	w := s.Writer(0)
	w.budget.buffer, w.budget.merging = 16<<10, 64<<10
	const count = 100000
	for i := range count {
		w.Add(binary.BigEndian.AppendUint32(nil, uint32(i*7919%count)), nil)
	}
	if w.runs[0].resident() == 0 || w.budget.buffer == 16<<10 {
		t.Errorf("the first run holds %d bytes, and the buffer is %d", w.runs[0].resident(), w.budget.buffer)
	}
	if got := drain(t, s, 1)[0]; len(got) != count || !slices.IsSortedFunc(got, func(a, b pair) int { return cmp.Compare(a.key, b.key) }) {
		t.Error("the records are not the sorted input")
	}
}

func TestRecordsTooLongToMergeAreRefused(t *testing.T) {
	s := mustNew(t, Options{Memory: MinMemory, TempDir: t.TempDir()})
	defer s.Close()
	for range 2 {
		s.Writer(0).Add(bytes.Repeat([]byte("x"), MinMemory), nil)
	}
	_, err := s.Merge(MergeOptions{})
	if short, ok := errors.AsType[*MemoryError](err); !ok || short.Missing < MinMemory {
		t.Fatalf("error %v", err)
	}
}
