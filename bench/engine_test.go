package main

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"testing"

	"github.com/mrbatch/mrbatch/sortmerge"
	"github.com/mrbatch/mrbatch/spill"
)

// bufferBytes is what a corpus takes in sort buffers, where sorting needs 32 bytes for
// each record, and its two lengths one more than the LF.
func (c corpus) bufferBytes() int64 { return int64(len(c.text) + (32+1)*len(c.lengths)) }

// sortLines returns a sorter that has taken all of c.
func sortLines(b *testing.B, c corpus, opts sortmerge.Options) *sortmerge.Sorter {
	sorter, err := sortmerge.New(b.Context(), opts)
	must(b, err)
	w := sorter.Writer(0)
	for line := range c.pieces() {
		w.Add(line, nil)
	}
	must(b, w.Close())
	return sorter
}

// mergeAll gives use the keys in order.
func mergeAll(b *testing.B, sorter *sortmerge.Sorter, use func(key []byte)) {
	merge, err := sorter.Merge(sortmerge.MergeOptions{})
	must(b, err)
	slice, err := merge.Next(0)
	must(b, err)
	for slice.Next() {
		use(slice.Key())
	}
	must(b, slice.Err())
}

// roomy is memory in which c is never spilled.
func roomy(c corpus) sortmerge.Options {
	return sortmerge.Options{Memory: 3*c.bufferBytes() + 256*mib}
}

// BenchmarkSortBuffer copies lines into buffers and sorts each.
func BenchmarkSortBuffer(b *testing.B) {
	onLogsAndNovels(b, func(b *testing.B, in input) {
		lines := load(b, in, "\n")
		for b.Loop() {
			sorter := sortLines(b, lines, roomy(lines))
			if sorter.Stats().Spills > 0 {
				b.Fatal("the lines were spilled")
			}
			sorter.Close()
		}
	})
}

// BenchmarkCombineTable counts words, up to a sorted run of the counts.
func BenchmarkCombineTable(b *testing.B) {
	opts := sortmerge.Options{Memory: suiteMemory, Combine: func(_ int, dst, a, b []byte) ([]byte, error) {
		x, _ := binary.Uvarint(a)
		y, _ := binary.Uvarint(b)
		return binary.AppendUvarint(dst, x+y), nil
	}}
	onLogsAndNovels(b, func(b *testing.B, in input) {
		words := load(b, in, " \n")
		for b.Loop() {
			sorter, err := sortmerge.New(b.Context(), opts)
			must(b, err)
			w := sorter.Writer(0)
			table := sortmerge.NewTable(w, func(a, b uint64) uint64 { return a + b }, binary.AppendUvarint)
			for word := range words.pieces() {
				table.Add(word, 1)
			}
			must(b, w.Close())
			sorter.Close()
		}
		b.ReportMetric(float64(b.Elapsed())/float64(b.N*len(words.lengths)), "ns/word")
	})
}

// sorted returns c in the order in which a spill would have it.
func (c corpus) sorted(b *testing.B) corpus {
	sorter := sortLines(b, c, roomy(c))
	defer sorter.Close()
	sorted := corpus{make([]byte, 0, len(c.text)), make([]uint32, 0, len(c.lengths))}
	mergeAll(b, sorter, func(line []byte) {
		sorted.text = append(append(sorted.text, line...), '\n')
		sorted.lengths = append(sorted.lengths, uint32(len(line)))
	})
	return sorted
}

const blockSize = 32 << 10

func writeRun(b *testing.B, lines corpus, raw bool) (*spill.File, *spill.Run) {
	file, err := spill.Create(b.Context(), spill.Options{BlockSize: blockSize, Raw: raw})
	must(b, err)
	for line := range lines.pieces() {
		file.Add(line, nil)
	}
	run, err := file.Finish()
	must(b, err)
	return file, run
}

func onSpills(b *testing.B, run func(b *testing.B, lines corpus, raw bool)) {
	onLogsAndNovels(b, func(b *testing.B, in input) {
		for _, codec := range []string{"snappy", "none"} {
			b.Run(codec, func(b *testing.B) { run(b, load(b, in, "\n").sorted(b), codec == "none") })
		}
	})
}

func BenchmarkSpillWrite(b *testing.B) {
	onSpills(b, func(b *testing.B, lines corpus, raw bool) {
		for b.Loop() {
			file, run := writeRun(b, lines, raw)
			b.ReportMetric(100*float64(run.DiskBytes())/float64(run.Bytes()), "%-on-disk")
			file.Close()
		}
	})
}

func BenchmarkSpillRead(b *testing.B) {
	onSpills(b, func(b *testing.B, lines corpus, raw bool) {
		file, run := writeRun(b, lines, raw)
		defer file.Close()
		buf, scratch := make([]byte, run.BufferSize()), make([]byte, blockSize)
		for b.Loop() {
			reader, count := run.NewReader(0, buf, scratch), 0
			block, err := reader.Block()
			for ; err == nil; block, err = reader.Block() {
				for ; len(block) > 0; count++ {
					_, _, end := spill.CutRecord(block)
					block = block[end:]
				}
			}
			if !errors.Is(err, io.EOF) || count != len(lines.lengths) {
				b.Fatalf("read %d of %d records: %v", count, len(lines.lengths), err)
			}
		}
	})
}

// BenchmarkMerge reads spilled runs back and merges them, in one pass. The size
// of the sort buffer decides their number, so the true one is reported.
func BenchmarkMerge(b *testing.B) {
	onLogsAndNovels(b, func(b *testing.B, in input) {
		for _, runs := range []int64{2, 4, 16, 64, 256, 1024} {
			b.Run(fmt.Sprint("runs=", runs), func(b *testing.B) {
				lines := load(b, in, "\n")
				opts := roomy(lines)
				opts.SortBuffer = lines.bufferBytes()/runs*101/100 + 256 // records seldom fill a buffer exactly
				for b.Loop() {
					b.StopTimer()
					sorter, count := sortLines(b, lines, opts), 0
					b.StartTimer()
					mergeAll(b, sorter, func([]byte) { count++ })
					stats := sorter.Stats()
					sorter.Close()
					if count != len(lines.lengths) || stats.MergePasses > 1 {
						b.Fatalf("merged %d of %d records, in %d passes", count, len(lines.lengths), stats.MergePasses)
					}
					b.ReportMetric(float64(stats.Spills+1), "runs") // the last stays in memory
				}
			})
		}
	})
}
