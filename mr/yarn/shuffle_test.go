package yarn

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/mrbatch/mrbatch/internal/engine/cluster"
	"github.com/mrbatch/mrbatch/internal/engine/input"
	"github.com/mrbatch/mrbatch/internal/testing/fakehadoop"
)

func TestHadoopSendsABatchToItsReducer(t *testing.T) {
	for _, reducers := range []int{1, 2, 3, 31, 961, 1000, maxReducers} {
		for reducer := range reducers {
			key := appendReducer(nil, reducer, reducers)
			if theirs, ours := fakehadoop.BinaryPartition(key, reducers), reducerOf(key, reducers); theirs != reducer || ours != reducer {
				t.Fatalf("%d of %d goes to %d, and is read as %d", reducer, reducers, theirs, ours)
			}
		}
	}
}

func TestBatchesKeepRecordsAndNoticeACut(t *testing.T) {
	var stream bytes.Buffer
	w := &batchWriter{w: &stream, reducers: 3, bounds: [][]byte{[]byte("020000"), []byte("05")}}
	var want, got []string
	for i := range 60_000 {
		key, value := fmt.Appendf(nil, "%06d", i), bytes.Repeat([]byte{0}, i%50)
		must(w.add(0, key, value, 0))
		want = append(want, fmt.Sprint(min(i/20_000, 1)+i/50_000, string(key), len(value)))
	}
	must(w.flush())
	must(newBatchReader(bytes.NewReader(stream.Bytes()), 3).read(allSenders, func(reducer int, key, value []byte) error {
		got = append(got, fmt.Sprint(reducer, string(key), len(value)))
		return nil
	}))
	if !slices.Equal(got, want) || w.batches <= 3 {
		t.Errorf("%d records in %d batches differ from the %d written", len(got), w.batches, len(want))
	}
	for _, length := range []int{1, 4, 4 + batchKeySize, 8 + batchKeySize, stream.Len() - 1} {
		if newBatchReader(bytes.NewReader(stream.Bytes()[:length]), 3).read(allSenders, func(int, []byte, []byte) error { return nil }) == nil {
			t.Errorf("a stream cut at %d reads as whole", length)
		}
	}
}

func TestShuffleAllocatesOnlyByTheBatch(t *testing.T) {
	w, record := &batchWriter{w: io.Discard, reducers: 1}, make([]byte, 10)
	if allocs := testing.AllocsPerRun(100_000, func() { must(w.add(0, record, record, 0)) }); allocs > 0 {
		t.Errorf("%v allocations for each record", allocs)
	}
}

func TestRangesAreEvenBesideAHeavyKey(t *testing.T) {
	keys := &sampler{size: 256}
	var all [][]byte
	for i := range 100_000 {
		all = append(all, fmt.Appendf(nil, "%06d", max(i, 50_000))) // half are one key
		keys.add(all[i], nil, 6)
	}
	starts := bounds(keys.samples, 6)
	sizes := make([]int, 6)
	for _, key := range all {
		i, found := slices.BinarySearchFunc(starts, key, bytes.Compare)
		if found {
			i++
		}
		sizes[i]++
	}
	if len(keys.samples) >= 512 || sizes[0] > 51_000 || slices.Min(sizes) < 9000 || slices.Max(sizes[1:]) > 11_000 {
		t.Errorf("%d samples give ranges of %v", len(keys.samples), sizes)
	}
}

func TestMapTasksCoverTheInputOnceInOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		files := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) cluster.File {
			return cluster.File{File: input.File{Size: rapid.Int64Range(0, 20<<20).Draw(t, "size")}, Divisible: rapid.Bool().Draw(t, "divisible")}
		}), 0, 10).Draw(t, "files")
		tasks, err := divide(files, rapid.Int64Range(100<<10, 30<<20).Draw(t, "split"))
		if err != nil || len(tasks) == 0 {
			t.Fatal(tasks, err)
		}
		file, offset := 0, int64(0)
		for _, spans := range tasks {
			for _, span := range spans {
				whole := span.Start == 0 && span.End == files[file].Size
				if span.File != file || span.Start != offset || !whole && (len(spans) > 1 || !files[file].Divisible) {
					t.Fatalf("%v in %v", span, tasks)
				}
				if offset = span.End; offset == files[file].Size {
					file, offset = file+1, 0
				}
			}
		}
		if file != len(files) {
			t.Fatalf("%v ends at file %d", tasks, file)
		}
	})
}
