package sortmerge

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"time"

	"github.com/mrbatch/mrbatch/internal/sys/offheap"
	"github.com/mrbatch/mrbatch/spill"
)

// Writer takes one worker's records. It is not safe for concurrent use.
type Writer struct {
	buffer *buffer
	plain  bool // records go in as they are given
	hashed bool
	cutoff []byte // under a limit, a key that enough others are known not to be above
	rank   varint
	key    []byte

	sorter  *Sorter
	worker  int
	budget  budget
	table   interface{ close(flush bool) }
	file    *spill.File
	runs    []run
	spills  int // since the buffer last grew
	settled int // runs before this index were already merged to shorten the list
	closed  bool
	err     error

	// reserved covers the runs, and these.
	reserved, bufferBytes, tableBytes int

	_ [64]byte // keeps the next writer off this one's cache lines
}

func newWriter(s *Sorter, worker int) *Writer {
	w := &Writer{sorter: s, worker: worker, budget: s.budget, buffer: &buffer{}, hashed: s.opts.hashesOnAdd()}
	w.plain = s.opts.partLen() == 0
	w.SetRank(0)
	return w
}

// SetRank gives the records that follow their place among equal keys, under
// [Options.Ranked]. A writer's ranks must not fall, and no two writers may use
// the same one.
func (w *Writer) SetRank(rank int) {
	if w.sorter.stressed && len(w.buffer.entries) > 0 {
		w.fail(w.makeRoom())
	}
	if w.sorter.opts.Ranked {
		w.rank.size = binary.PutUvarint(w.rank.bytes[:], uint64(rank))
	}
	// One long key must not leave every writer with a long buffer.
	if cap(w.key) > w.budget.block {
		w.key = nil
	}
}

// Add copies a record. An error sticks, and is returned by Close.
func (w *Writer) Add(key, value []byte) {
	if !w.plain {
		if w.cutoff != nil && bytes.Compare(key, w.cutoff) > 0 {
			return
		}
		if w.hashed {
			w.key = append(AppendPart(w.key[:0], w.sorter.opts.hashPart(key)), key...)
			key = w.key
		} else if len(key) < partBytes && w.sorter.opts.Partitioner == Prefixed {
			w.fail(cmp.Or(w.err, errNoPart))
			return
		}
	}
	if !w.buffer.add(key, value, &w.rank) {
		w.addToFull(key, value)
	}
}

func (w *Writer) addToFull(key, value []byte) {
	if w.err != nil {
		return
	}
	if w.compact() && w.buffer.add(key, value, &w.rank) {
		return
	}
	err := w.makeRoom()
	if err == nil && !w.buffer.add(key, value, &w.rank) {
		err = w.keepRun(w.writeRun(int64(len(key)+len(value)), 0, func(out *runWriter) error {
			out.file.AddJoined(key, w.rank.bytes[:w.rank.size], value)
			return nil
		}))
	}
	w.fail(err)
}

func (w *Writer) fail(err error) {
	w.err = err
	if err != nil {
		w.freeBuffer()
		if failed := w.sorter.opts.Failed; failed != nil {
			failed(err)
		}
	}
}

// makeRoom leaves an empty buffer.
func (w *Writer) makeRoom() error {
	if err := context.Cause(w.sorter.ctx); err != nil {
		return err
	}
	b := &w.budget
	if err := w.finishBuffer(b.spare()); err != nil {
		return err
	}
	w.growIfManyRuns()
	if err := w.spillKeptRuns(); err != nil {
		return err
	}
	if len(w.runs) >= b.maxRuns {
		w.freeBuffer()
		if err := w.shortenRunList(); err != nil {
			return err
		}
	}
	if b.buffer != len(w.buffer.arena) {
		w.freeBuffer()
		least := b.buffer
		if b.auto {
			least = min(least, leastAutoBuffer)
		}
		w.bufferBytes = w.reserve(least, b.buffer) // if that is less, the next buffer asks again
		fresh, err := newBuffer(w.bufferBytes)
		if err != nil {
			return err
		}
		w.buffer = fresh
	}
	return nil
}

func (w *Writer) freeBuffer() {
	w.buffer.free()
	w.bufferBytes = 0
}

// growIfManyRuns enlarges an automatic buffer, once the input proves so large
// that fewer runs matter more than quick sorts. The runs kept in memory, by
// then a small share of the whole, make way for it.
func (w *Writer) growIfManyRuns() {
	const manySpills, growth = 32, 8
	if b := &w.budget; w.spills >= manySpills {
		b.resizeBuffer(growth * b.buffer)
		w.spills = 0
	}
}

// spillKeptRuns writes runs out of memory until the rest fit.
func (w *Writer) spillKeptRuns() error {
	for i := 0; i < len(w.runs) && w.budget.spare() < 0; i++ {
		if size := w.runs[i].resident(); size > 0 {
			spilled, err := w.rewrite(w.runs[i:i+1], Spilled)
			if err != nil {
				return err
			}
			w.runs[i] = spilled
			w.budget.kept -= size
		}
	}
	return nil
}

// borrowTable lets an automatic buffer use the memory of a table that stands aside.
func (w *Writer) borrowTable() { w.budget.addSorting(w.budget.table) }

func (w *Writer) returnTable() {
	b := &w.budget
	b.addSorting(-b.table)
	if w.err == nil && (len(w.buffer.arena) > b.buffer || b.spare() < 0) {
		w.fail(w.makeRoom())
	}
}

// finishBuffer turns the buffer into a run: in memory if that takes no more
// than room, and otherwise on disk.
func (w *Writer) finishBuffer(room int) error {
	if len(w.buffer.entries) == 0 {
		return nil
	}
	start := time.Now()
	w.sortBuffer()
	defer w.buffer.reset()

	blockSize := min(int(w.markEvery(int64(w.buffer.bytes()))), memoryBlock)
	if w.sorter.opts.Limit > 0 {
		blockSize = 1 // to be cut anywhere
	}
	if size := offheap.Resident(memoryRunSize(w.buffer, blockSize)); size <= min(room, w.budget.keep()) && w.tryReserve(size) {
		defer w.sorter.observe(w.worker, Sorted, start)
		w.budget.kept += size
		return w.keepRun(newMemoryRun(w.buffer, blockSize))
	}
	w.sorter.observe(w.worker, Sorted, start)
	w.spills++
	return w.keepRun(w.spill(w.buffer))
}

func (w *Writer) keepRun(r run, err error) error {
	if err == nil {
		w.runs = append(w.runs, r)
	}
	return err
}

func (w *Writer) spill(b *buffer) (run, error) {
	defer w.sorter.observe(w.worker, Spilled, time.Now())
	return w.writeRun(w.sorter.opts.limited(int64(b.bytes()), int64(len(b.entries))), 0, func(out *runWriter) error {
		const stretch = 4096
		for at := 0; at < len(b.entries) && !out.full(); at += stretch {
			if err := context.Cause(w.sorter.ctx); err != nil {
				return err
			}
			out.addSorted(b, at, min(at+stretch, len(b.entries)))
		}
		return nil
	})
}

// shortenRunList keeps the list of runs from outgrowing its memory.
func (w *Writer) shortenRunList() error {
	if w.settled > w.budget.maxRuns/2 {
		w.settled = 0
	}
	limit := w.sorter.fanIn(w.budget.sorting - w.budget.kept)
	pending := w.runs[w.settled:]
	merged := w.runs[:w.settled:w.settled]
	for len(pending) > 0 {
		n := max(limit.take(pending), 1)
		r, err := w.mergeRuns(pending[:n])
		if err != nil {
			return err
		}
		merged, pending = append(merged, r), pending[n:]
	}
	w.settled = len(merged)
	w.setRuns(merged)
	return nil
}

// Close sorts what is left. [Sorter.Merge] closes the writers that are still
// open, so Close is only needed to have that done on the caller's goroutine.
func (w *Writer) Close() error {
	if w.closed {
		return w.err
	}
	if w.table != nil {
		w.table.close(true)
	}
	w.key = nil
	if w.err == nil && len(w.buffer.entries) > 0 {
		w.bufferBytes = w.buffer.trim()
		w.err = w.finishBuffer(w.budget.sorting - w.budget.kept - w.bufferBytes)
	}
	w.freeBuffer()
	w.closed = true
	w.reserve(0, 0)
	return w.err
}

func (w *Writer) free() {
	if w.table != nil {
		w.table.close(false)
	}
	w.freeBuffer()
	for _, r := range w.runs {
		if kept, ok := r.(*memoryRun); ok {
			kept.Discard()
		}
	}
	if w.file != nil {
		w.file.Close()
	}
	w.file, w.closed = nil, true
	w.setRuns(nil)
}
