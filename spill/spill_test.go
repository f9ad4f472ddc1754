package spill_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/mrbatch/mrbatch/internal/sys/disk"
	"github.com/mrbatch/mrbatch/spill"
)

const blockSize = 8 << 10

type record struct{ key, value string }

// records are numbered in their keys, so that a mark names exactly one.
func records(random *rand.Rand, count int) []record {
	list := make([]record, count)
	for i := range list {
		value := make([]byte, []int{0, 1, 20, 20, 127, 128, 300}[random.IntN(7)])
		if random.IntN(200) == 0 {
			value = make([]byte, blockSize-20+random.IntN(40)+random.IntN(2)*40000)
		}
		if i/500%2 == 0 { // stretches that do not compress
			for j := range value {
				value[j] = byte(random.Uint32())
			}
		}
		list[i] = record{fmt.Sprintf("%08d%*s", i, random.IntN(50)/49*1500, ""), string(value)}
	}
	return list
}

func write(f *spill.File, list []record) (*spill.Run, error) {
	for _, r := range list {
		f.Add([]byte(r.key), []byte(r.value))
	}
	return f.Finish()
}

func read(run *spill.Run, position int64, blocks int) (list []record, err error) {
	reader := run.NewReader(position, make([]byte, run.BufferSize()), make([]byte, blockSize))
	for range blocks {
		block, err := reader.Block()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		for len(block) > 0 {
			key, value, end := spill.CutRecord(block)
			list, block = append(list, record{string(block[key:value]), string(block[value:end])}), block[end:]
		}
	}
	return list, nil
}

const allBlocks = 1 << 30

func TestRunsReadBackFromAnyMark(t *testing.T) {
	dir := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		f, err := spill.Create(context.Background(), spill.Options{Dir: dir, BlockSize: blockSize, Raw: rapid.Bool().Draw(t, "raw")})
		if err != nil {
			t.Fatal(err)
		}
		defer f.Close()
		if names, _ := os.ReadDir(dir); len(names) > 0 && os.PathSeparator == '/' {
			t.Fatalf("the file has a name: %v", names)
		}
		f.MarkEvery(rapid.SampledFrom([]int64{700, 1 << 20}).Draw(t, "marks"))
		var lists [3][]record
		var runs [3]*spill.Run
		for i := range runs {
			lists[i] = records(random, rapid.SampledFrom([]int{0, 1, 1200}).Draw(t, "count"))
			if runs[i], err = write(f, lists[i]); err != nil {
				t.Fatal(err)
			}
		}
		runs[1].Discard() // must not touch its neighbours
		for _, i := range []int{0, 2} {
			if got, err := read(runs[i], 0, allBlocks); err != nil || !slices.Equal(got, lists[i]) {
				t.Fatalf("run %d read back as %d records, error %v; want %d", i, len(got), err, len(lists[i]))
			}
			checkMarks(t, runs[i], lists[i])
		}
	})
}

func checkMarks(t *rapid.T, run *spill.Run, list []record) {
	next, last := 0, int64(0)
	for index := run.Index(); ; {
		mark, err := index.Next()
		if errors.Is(err, io.EOF) {
			if block, _ := read(run, last, 1); len(list) > 0 && !slices.Contains(block, list[len(list)-1]) {
				t.Fatalf("the index ends at record %d of %d", next, len(list))
			}
			return
		} else if err != nil {
			t.Fatal(err)
		}
		var size int64
		last = mark.Position
		for ; list[next].key[:8] != string(mark.Key[:8]); next++ {
			size += int64(spill.RecordSize([]byte(list[next].key), []byte(list[next].value)))
		}
		block, err := read(run, mark.Position, 1)
		if err != nil || !slices.Contains(block, list[next]) || mark.Bytes != size || len(mark.Key) > spill.MaxMarkKey {
			t.Fatalf("the mark of record %d is wrong: %d bytes, want %d; error %v", next, mark.Bytes, size, err)
		}
	}
}

func TestTextIsCompressed(t *testing.T) {
	f, err := spill.Create(t.Context(), spill.Options{Dir: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	for i := range 10000 {
		f.Add(fmt.Appendf(nil, "GET /images/logo.gif?v=%d", i), []byte("HTTP/1.1 200"))
	}
	run, err := f.Finish()
	if err != nil || run.DiskBytes() > run.Bytes()/3 {
		t.Fatalf("%d bytes took %d on disk; error %v", run.Bytes(), run.DiskBytes(), err)
	}
}

// Whichever byte of the file is flipped, and wherever it is cut, reading the
// run fails rather than giving other records.
func TestDamageIsNoticed(t *testing.T) {
	var damage func(data []byte) error
	ctx := disk.WithHook(t.Context(), func(op disk.Op, _ string, data []byte) error {
		if op == disk.OpRead {
			return damage(data)
		}
		return nil
	})
	f, err := spill.Create(ctx, spill.Options{Dir: t.TempDir(), BlockSize: blockSize})
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	var list []record
	for i := range 30 {
		list = append(list, record{fmt.Sprint(i), string(bytes.Repeat([]byte{byte(i)}, 600))})
	}
	run, err := write(f, list)
	if err != nil {
		t.Fatal(err)
	}
	for target := range int(run.DiskBytes()) {
		for _, cut := range []bool{false, true} {
			left := target
			damage = func(data []byte) error {
				if left -= len(data); left < 0 && left >= -len(data) {
					if cut {
						return io.EOF
					}
					data[len(data)+left] ^= 1 << (target % 8)
				}
				return nil
			}
			if _, err := read(run, 0, allBlocks); !errors.Is(err, spill.ErrCorrupt) {
				t.Fatalf("byte %d, cut %v: error %v", target, cut, err)
			}
		}
	}
}

func TestDiscardBeforeKeepsTheRest(t *testing.T) {
	f, err := spill.Create(t.Context(), spill.Options{Dir: t.TempDir(), BlockSize: blockSize})
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	list := records(rand.New(rand.NewPCG(1, 2)), 5000)
	probe, _ := write(f, list)
	run, err := write(f, list)
	if err != nil {
		t.Fatal(err)
	}
	var mark spill.Mark
	for index := run.Index(); err == nil && mark.Position < run.DiskBytes()/2; {
		mark, err = index.Next()
	}
	want, _ := read(run, mark.Position, allBlocks)
	run.DiscardBefore(mark.Position)
	if got, err := read(run, mark.Position, allBlocks); err != nil || len(got) == 0 || !slices.Equal(got, want) {
		t.Fatalf("%d of %d records are left; error %v", len(got), len(want), err)
	}
	if got, err := read(probe, 0, allBlocks); err != nil || !slices.Equal(got, list) {
		t.Fatalf("the run before it has %d of %d records; error %v", len(got), len(list), err)
	}
	probe.Discard()
	_, punches := read(probe, 0, 1)
	if _, err := read(run, 0, 1); punches != nil && !errors.Is(err, spill.ErrCorrupt) {
		t.Errorf("the start of the run is still there; error %v", err)
	}
}
