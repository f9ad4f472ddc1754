package sortmerge

import (
	"cmp"
	"errors"
	"math"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/mrbatch/mrbatch/internal/sys/offheap"
)

// MergeOptions say how a [Merge] is divided.
type MergeOptions struct {
	// SliceBytes is the most that a slice should hold, as far as groups allow.
	// By default each part is one slice.
	SliceBytes int64
	// Workers lowers the number of slices read at once from [Options.Workers].
	Workers int
	// Borrow, if set, is asked for memory beyond [Options.MergeMemory] when
	// records are so long that no two runs fit. Each call names all that the
	// merge will hold from then on, and reports whether it may.
	Borrow func(bytes int64) bool
	// Memory, if set, replaces [Options.MergeMemory]. It is what the merge may take
	// besides the runs that are in memory.
	Memory int64
	// Parts, if set, replaces [Options.Parts] where the parts are ranges.
	Parts int
	// Keep leaves the records to be merged again, once this merge is closed.
	Keep bool
	// With is another sorter, of as many workers, whose records of the same keys each
	// slice has as its [Slice.Other]. Neither may have parts other than ranges.
	With *Sorter
}

// Merge deals the sorted records out in slices.
type Merge struct {
	opts    Options
	sides   []side
	runs    []run    // of all sides
	slices  []*Slice // one for each worker, reused
	bytes   int64
	discard bool // what has been read
	mu      sync.Mutex
	cutter  *cutter
	handled int
}

// side is one of the sorters of a merge.
type side struct {
	sorter *Sorter
	runs   []run
}

// Merge ends the adding of records, and merges until one last pass is left.
// It may be called once, or again after [MergeOptions.Keep].
func (s *Sorter) Merge(opts MergeOptions) (*Merge, error) {
	m := &Merge{opts: s.opts}
	if opts.Parts > 0 && s.opts.Partitioner == Range {
		m.opts.Parts = opts.Parts
	}
	sorters := []*Sorter{s}
	if opts.With != nil {
		if !s.opts.hasRangeParts() || !opts.With.opts.hasRangeParts() || s.opts.Workers != opts.With.opts.Workers {
			return nil, errors.New("sorters that are merged together need range parts, and the same workers")
		}
		sorters = append(sorters, opts.With)
	}
	workers := min(cmp.Or(opts.Workers, math.MaxInt), s.opts.Workers)
	for _, sorter := range sorters {
		var err error
		if workers, err = sorter.prepareMerge(opts, len(sorters), workers); err != nil {
			return nil, err
		}
	}
	readSize := 0
	for _, sorter := range sorters {
		runs := sorter.writers[0].runs
		sorter.merge, sorter.spent = m, !opts.Keep
		m.sides, m.runs = append(m.sides, side{sorter, runs}), append(m.runs, runs...)
		for _, r := range runs {
			m.bytes += r.Bytes()
			readSize += max(r.BufferSize(), memoryBlock)
			sorter.mergePasses.Store(max(sorter.mergePasses.Load(), r.merges()+1))
		}
	}
	m.slices, m.discard = make([]*Slice, workers), !opts.Keep && opts.With == nil && m.bytes >= s.budget.large
	var err error
	m.cutter, err = newCutter(s.ctx, &m.opts, m.runs, sliceSize(opts.SliceBytes, m.bytes, int64(readSize), workers))
	return m, err
}

// prepareMerge leaves with the first writer runs that so many workers, or those
// that it returns, can read at once, in a share of the memory.
func (s *Sorter) prepareMerge(opts MergeOptions, shares, workers int) (int, error) {
	if s.spent || s.merge != nil {
		return 0, errors.New("the records were already merged")
	}
	s.merged = true
	var closing errgroup.Group
	for _, w := range s.writers {
		closing.Go(w.Close)
	}
	if err := closing.Wait(); err != nil {
		return 0, err
	}
	var runs []run
	memory := int(opts.Memory) / shares
	for _, w := range s.writers {
		runs, memory = append(runs, w.runs...), memory+w.budget.kept
		if w.file == nil && opts.Memory > 0 && len(runs) > 0 {
			memory -= min(fileBlocks*s.budget.block, int(opts.Memory)/shares/(2*s.opts.Workers)) // which a pass would open
		}
	}
	if opts.Memory == 0 {
		memory = int(s.opts.MergeMemory)/shares - s.opts.Workers*s.budget.fixed
	}
	borrow := opts.Borrow
	if borrow != nil && shares > 1 {
		borrow = func(bytes int64) bool { return opts.Borrow(bytes * int64(shares)) }
	}
	runs, workers, err := s.reduceRuns(runs, memory, workers, borrow)
	if err != nil {
		return 0, err
	}
	if runs, err = s.applyLimit(runs); err != nil {
		return 0, err
	}
	for _, w := range s.writers[1:] {
		w.setRuns(nil)
	}
	s.writers[0].setRuns(runs)
	return workers, nil
}

// Memory is the most that reading the slices takes.
func (m *Merge) Memory() (bytes int64) {
	for _, side := range m.sides {
		bytes += int64(len(m.slices) * side.sorter.budget.block)
	}
	for _, r := range m.runs {
		bytes += int64(len(m.slices) * readCost(r))
	}
	return bytes
}

// sliceSize is small, so that workers finish together and their output stays
// in the cache, but large against the block of each run that every slice
// decodes in vain.
func sliceSize(most, total, readSize int64, workers int) int64 {
	if most <= 0 {
		return math.MaxInt64
	}
	return min(most, max(min(total/int64(8*workers), max(4<<20, 16*readSize)), 256<<10))
}

// Workers is the number of slices that the memory lets be read at once.
func (m *Merge) Workers() int { return len(m.slices) }

// Bytes is the size of all records, in the unit of [Slice.Bytes].
func (m *Merge) Bytes() int64 { return m.bytes }

// Next gives a worker, counted from 0, the next slice, which is valid until
// that worker's next call. Every part has at least one slice, perhaps empty.
// After the last, Next returns nil. Workers may call it concurrently.
func (m *Merge) Next(worker int) (*Slice, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.cutter.done() {
		return nil, nil
	}
	if m.slices[worker] == nil {
		if err := m.newSlice(worker); err != nil {
			return nil, err
		}
	}
	cut, err := m.cutter.next()
	if err != nil {
		return nil, err
	}
	slice := m.slices[worker]
	slice.from.Store(nil)
	first := len(m.sides[0].runs)
	slice.open(m.sides[0], cut, 0, m.readUpTo(cut))
	if slice.other != nil {
		slice.other.open(m.sides[1], cut, first, nil)
	}
	slice.Index = m.handled
	m.handled++
	return slice, nil
}

func (m *Merge) newSlice(worker int) error {
	link := &m.slices[worker]
	for _, side := range m.sides {
		buffers, err := side.sorter.newReadBuffers(side.runs)
		if err != nil {
			return err
		}
		*link = &Slice{buffers: buffers, opts: &m.opts}
		link = &(*link).other
	}
	return nil
}

// readUpTo returns the position in each run before which no slice will read,
// or nil if nothing is to be discarded. The cutter is past them
// too, as a page of an index follows the blocks that it describes.
func (m *Merge) readUpTo(newest cut) []int64 {
	if !m.discard {
		return nil
	}
	positions, oldest := newest.from, m.handled
	for _, slice := range m.slices {
		if slice == nil || slice.Index > oldest {
			continue
		}
		if from := slice.from.Load(); from != nil {
			positions, oldest = *from, slice.Index
		}
	}
	return positions
}

// Close frees the merge's buffers, as closing its sorter does too. No slice may be used after it.
func (m *Merge) Close() {
	for _, slice := range m.slices {
		for ; slice != nil; slice = slice.other {
			offheap.Free(slice.buffers.memory)
		}
	}
	for _, side := range m.sides {
		side.sorter.merge = nil
	}
	m.slices, m.sides = nil, nil
}
