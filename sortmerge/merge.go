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
}

// Merge deals the sorted records out in slices.
type Merge struct {
	sorter  *Sorter
	runs    []run
	slices  []*Slice // one for each worker, reused
	bytes   int64
	mu      sync.Mutex
	cutter  *cutter
	handled int
}

// Merge ends the adding of records, and merges until one last pass is left.
// It may be called once.
func (s *Sorter) Merge(opts MergeOptions) (*Merge, error) {
	if s.merge != nil {
		return nil, errors.New("the records were already merged")
	}
	var closing errgroup.Group
	for _, w := range s.writers {
		closing.Go(w.Close)
	}
	if err := closing.Wait(); err != nil {
		return nil, err
	}
	var runs []run
	for _, w := range s.writers {
		runs = append(runs, w.runs...)
	}
	runs, workers, err := s.reduceRuns(runs, min(cmp.Or(opts.Workers, math.MaxInt), s.opts.Workers), opts.Borrow)
	if err != nil {
		return nil, err
	}
	if runs, err = s.applyLimit(runs); err != nil {
		return nil, err
	}

	m := &Merge{sorter: s, runs: runs, slices: make([]*Slice, workers)}
	s.merge = m
	readSize := 0
	for _, r := range runs {
		m.bytes += r.Bytes()
		readSize += max(r.BufferSize(), memoryBlock)
		s.mergePasses.Store(max(s.mergePasses.Load(), r.merges()+1))
	}
	m.cutter, err = newCutter(s, runs, sliceSize(opts.SliceBytes, m.bytes, int64(readSize), workers))
	return m, err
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
		buffers, err := m.sorter.newReadBuffers(m.runs)
		if err != nil {
			return nil, err
		}
		m.slices[worker] = &Slice{buffers: buffers, opts: &m.sorter.opts}
	}
	cut, err := m.cutter.next()
	if err != nil {
		return nil, err
	}
	slice := m.slices[worker]
	slice.from.Store(nil)
	slice.open(m.sorter.ctx, m.runs, cut, m.readUpTo(cut))
	slice.Index = m.handled
	m.handled++
	return slice, nil
}

// readUpTo returns the position in each run before which no slice will read,
// or nil if the merge is too small for that to matter. The cutter is past them
// too, as a page of an index follows the blocks that it describes.
func (m *Merge) readUpTo(newest cut) []int64 {
	if m.bytes < m.sorter.budget.large {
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

func (m *Merge) free() {
	for _, slice := range m.slices {
		if slice != nil {
			offheap.Free(slice.buffers.memory)
		}
	}
	m.slices = nil
}
