package sortmerge_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"iter"
	"log"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/mrbatch/mrbatch/codec"
	"github.com/mrbatch/mrbatch/sortmerge"
)

func ExampleSort() {
	heights := map[int]string{8611: "K2", 8849: "Everest", 8586: "Kangchenjunga"}
	for peak, err := range sortmerge.Sort(context.Background(), maps.All(heights), codec.Int.Desc(), codec.String, sortmerge.Options{}) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(peak.First, peak.Second)
	}
	// Output:
	// 8849 Everest
	// 8611 K2
	// 8586 Kangchenjunga
}

// Both halves would be borrowed if they came straight from their codecs.
type typedRecord = codec.Pair[[]byte, []int]

// typedRecords reuses its buffers. Keys repeat, and values tell records apart.
func typedRecords(seed uint64, count int) iter.Seq2[[]byte, []int] {
	return func(yield func([]byte, []int) bool) {
		r := rand.New(rand.NewPCG(seed, 0))
		key, value := []byte(nil), make([]int, 3)
		for i := range count {
			key, value[0] = strconv.AppendInt(key[:0], r.Int64N(200), 10), i
			if !yield(key, value[:1+i%3]) {
				return
			}
		}
	}
}

func sortTyped(ctx context.Context, records iter.Seq2[[]byte, []int], opts sortmerge.Options) iter.Seq2[typedRecord, error] {
	return sortmerge.Sort(ctx, records, codec.Bytes, codec.SliceValue(codec.Int), opts)
}

func collectTyped[T any](sorted iter.Seq2[T, error]) (all []T, failure error) {
	for record, err := range sorted {
		if err == nil {
			all = append(all, record)
		}
		failure = err
	}
	return all, failure
}

func TestSortAgreesWithStableSort(t *testing.T) {
	dir := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		count := rapid.SampledFrom([]int{0, 1, 100, 1000, 3000}).Draw(t, "count")
		records := typedRecords(rapid.Uint64().Draw(t, "seed"), count)
		var want []typedRecord
		for key, value := range records {
			want = append(want, typedRecord{First: bytes.Clone(key), Second: slices.Clone(value)})
		}
		slices.SortStableFunc(want, func(a, b typedRecord) int { return bytes.Compare(a.First, b.First) })

		spilled := false
		opts := sortmerge.Options{
			Memory: sortmerge.MinMemory, SortBuffer: 1, TempDir: dir,
			MergeFactor: rapid.SampledFrom([]int{0, 2, 3}).Draw(t, "factor"),
			Limit:       rapid.SampledFrom([]int64{0, 0, 1, 700}).Draw(t, "limit"),
			Observe:     func(e sortmerge.Event) { spilled = spilled || e.Kind == sortmerge.Spilled },
		}
		if opts.Limit > 0 {
			want = want[:min(int(opts.Limit), count)]
		}
		got, err := collectTyped(sortTyped(t.Context(), records, opts))
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("got %d records, %v; they differ from the %d wanted", len(got), err, len(want))
		}
		if count >= 1000 && opts.Limit == 0 && !spilled {
			t.Fatal("nothing spilled")
		}
	})
}

// openFilesIn finds spill files, which have no names, by their descriptors.
func openFilesIn(dir string) (count int) {
	descriptors, _ := filepath.Glob("/proc/self/fd/*")
	for _, path := range descriptors {
		if target, _ := os.Readlink(path); strings.HasPrefix(target, dir) {
			count++
		}
	}
	return count
}

func TestSortFreesItsFilesHoweverItEnds(t *testing.T) {
	if _, err := os.Stat("/proc/self/fd"); err != nil {
		t.Skip("open files cannot be listed")
	}
	cause := errors.New("enough")
	for _, c := range []struct {
		side, how string
		yielded   int
		ending    any
	}{
		{"source", "panic", 0, cause}, {"source", "cancel", 0, cause}, {"source", "cancel and return", 0, cause},
		{"loop", "panic", 1, cause}, {"loop", "cancel", 1, cause}, {"loop", "break", 1, nil},
	} {
		t.Run(c.side+"/"+c.how, func(t *testing.T) {
			dir := t.TempDir()
			ctx, cancel := context.WithCancelCause(t.Context())
			defer cancel(nil)
			var ending any
			var open, yielded int
			interrupt := func() (stop bool) {
				open = openFilesIn(dir)
				switch c.how {
				case "panic":
					panic(cause)
				case "cancel", "cancel and return":
					cancel(cause)
				}
				return c.how != "cancel"
			}
			source := func(yield func([]byte, []int) bool) {
				typedRecords(1, 2000)(yield)
				if c.side == "source" && !interrupt() && yield(nil, nil) {
					t.Error("the source was asked for more")
				}
			}
			defer func() {
				if value := recover(); value != nil {
					ending = value
				}
				if left := openFilesIn(dir); open == 0 || left != 0 || ending != c.ending || yielded != c.yielded {
					t.Errorf("ended with %v after %d records, leaving %d of %d files open", ending, yielded, left, open)
				}
			}()
			for _, err := range sortTyped(ctx, source, sortmerge.Options{SortBuffer: 1, TempDir: dir}) {
				if err != nil {
					ending = err
					continue
				}
				yielded++
				if interrupt() {
					break
				}
			}
		})
	}
}

func TestSortStopsReadingWhenItCannotSpill(t *testing.T) {
	endless := typedRecords(1, 1<<62)
	_, err := collectTyped(sortTyped(t.Context(), endless, sortmerge.Options{SortBuffer: 1, TempDir: filepath.Join(t.TempDir(), "missing")}))
	if !errors.Is(err, os.ErrNotExist) {
		t.Errorf("got %v", err)
	}
}

type undecodable struct{ codec.Value[int] }

func (undecodable) Decode([]byte, *codec.Scratch) (int, error) { return 0, os.ErrInvalid }

func TestSortReportsACodecsError(t *testing.T) {
	got, err := collectTyped(sortmerge.Sort(t.Context(), slices.All([]int{1, 2}), codec.Int, undecodable{codec.Int}, sortmerge.Options{}))
	if len(got) != 0 || !errors.Is(err, os.ErrInvalid) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestSortRefusesOptions(t *testing.T) {
	for name, opts := range map[string]sortmerge.Options{
		"Workers": {Workers: 2}, "Parts": {Parts: 2}, "Partitioner": {Partitioner: sortmerge.Prefixed}, "Ranked": {Ranked: true},
		"Combine":  {Combine: func(_ int, dst, _, _ []byte) ([]byte, error) { return dst, nil }},
		"GroupLen": {GroupLen: codec.Bytes.PartLen}, "Failed": {Failed: func(error) {}}, "memory": {Memory: 1},
	} {
		if got, err := collectTyped(sortTyped(t.Context(), typedRecords(1, 1), opts)); got != nil || !strings.Contains(fmt.Sprint(err), name) {
			t.Errorf("%s: got %v, %v", name, got, err)
		}
	}
}

func TestSortDoesNotAllocateForEachRecord(t *testing.T) {
	const count = 50_000
	allocs := testing.AllocsPerRun(1, func() {
		for _, err := range sortTyped(t.Context(), typedRecords(1, count), sortmerge.Options{}) {
			if err != nil {
				t.Fatal(err)
			}
		}
	})
	if allocs > count/10 {
		t.Errorf("%d records take %v allocations", count, allocs)
	}
}
