package sortmerge

import (
	"cmp"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/mrbatch/mrbatch/internal/sys/offheap"
)

// fanIn is how much one merge may read at once.
type fanIn struct {
	runs, memory int
}

func (s *Sorter) fanIn(memory int) fanIn {
	return fanIn{min(cmp.Or(s.opts.MergeFactor, maxSources), maxSources), memory - s.budget.block}
}

// readCost is the memory that a merge needs for a run.
func readCost(r run) int { return r.BufferSize() + indexCost }

// take is the number of leading runs that can be merged at once.
func (f fanIn) take(runs []run) int {
	memory := 0
	for i, r := range runs {
		if memory += readCost(r); memory > f.memory || i == f.runs {
			return i
		}
	}
	return len(runs)
}

// readBuffers is the memory of one merge.
type readBuffers struct {
	memory  []byte
	scratch []byte
	perRun  [][]byte
}

func (s *Sorter) newReadBuffers(runs []run) (*readBuffers, error) {
	size := s.budget.block
	for _, r := range runs {
		size += r.BufferSize()
	}
	memory, err := offheap.Alloc(size + blockSlack)
	if err != nil {
		return nil, err
	}
	b := &readBuffers{memory: memory, scratch: memory[:s.budget.block:s.budget.block]}
	at := s.budget.block
	for _, r := range runs {
		end := at + r.BufferSize()
		b.perRun, at = append(b.perRun, memory[at:end:end+blockSlack]), end
	}
	return b, nil
}

// mergeRuns replaces neighbouring runs by one in the writer's file.
func (w *Writer) mergeRuns(runs []run) (run, error) {
	if len(runs) == 1 {
		return runs[0], nil
	}
	return w.rewrite(runs, Merged)
}

// rewrite moves the records of runs to one in the writer's file.
func (w *Writer) rewrite(runs []run, kind EventKind) (run, error) {
	s := w.sorter
	defer s.observe(w.worker, kind, time.Now())
	buffers, err := s.newReadBuffers(runs)
	if err != nil {
		return nil, err
	}
	defer offheap.Free(buffers.memory)

	var size, records, merges int64
	sources := make([]blocks, len(runs))
	for i, r := range runs {
		sources[i] = r.open(0, buffers.perRun[i], buffers.scratch)
		size, records, merges = size+r.Bytes(), records+r.Records(), max(merges, r.merges())
	}
	if kind == Merged {
		merges++
	}
	var tree loserTree
	tree.reset(s.ctx, sources, keyShape{ranked: s.opts.Ranked}, queueLen)
	merged, err := w.writeRun(s.opts.limited(size, records), merges, func(out *runWriter) error {
		for !out.full() && tree.next() {
			out.addBorrowed(tree.current().key(), tree.current().rankedValue())
		}
		return tree.err
	})
	if err == nil {
		for _, r := range runs {
			r.Discard()
		}
	}
	return merged, err
}

// reduceRuns merges neighbours, in passes, until the rest can be read at once
// by each of up to workers merges. It returns how many the memory allows.
// The memory is for the runs that are resident too.
func (s *Sorter) reduceRuns(runs []run, memory, workers int, borrow func(int64) bool) ([]run, int, error) {
	for {
		free, largest := memory, 0
		for _, r := range runs {
			free, largest = free-r.resident(), max(largest, readCost(r))
		}
		// Long records call for fewer merges at once, rather than narrow ones.
		const wideEnough = 4
		workers = max(min(workers, free/(wideEnough*largest+s.budget.block)), 1)
		limit := s.fanIn(free / workers)
		if limit.take(runs) == len(runs) {
			return runs, workers, nil
		}
		batches := planPass(runs, limit, workers)
		if len(batches) == len(runs) {
			// No two neighbours fit. Runs in memory may be what is in the way.
			i := slices.IndexFunc(runs, func(r run) bool { return r.resident() > 0 })
			if i < 0 {
				runs, err := s.mergeOnLoan(runs, limit, largest, borrow)
				return runs, 1, err
			}
			var err error
			if runs[i], err = s.writers[0].rewrite(runs[i:i+1], Spilled); err != nil {
				return nil, 0, err
			}
			continue
		}
		var err error
		if runs, err = s.mergeBatches(batches, workers); err != nil {
			return nil, 0, err
		}
	}
}

// mergeOnLoan leaves one run, so that the last merge keeps no more of the loan
// than one long record takes.
func (s *Sorter) mergeOnLoan(runs []run, limit fanIn, largest int, borrow func(int64) bool) (_ []run, err error) {
	wider := fanIn{limit.runs, 2 * largest}
	if missing := int64(wider.memory - limit.memory); borrow == nil || !borrow(missing) {
		return nil, &MemoryError{missing}
	}
	for len(runs) > 1 {
		var batches [][]run
		for len(runs) > 0 {
			n := wider.take(runs)
			batches, runs = append(batches, runs[:n]), runs[n:]
		}
		if runs, err = s.mergeBatches(batches, 1); err != nil {
			return nil, err
		}
	}
	borrow(int64(max(largest-limit.memory, 0)))
	return runs, nil
}

// planPass cuts runs into batches, merging no more of them than it takes to
// get within the limit, and sharing that among the workers.
func planPass(runs []run, limit fanIn, workers int) (batches [][]run) {
	excess := len(runs) - limit.take(runs)
	limit.runs = min(limit.runs, (excess+workers-1)/workers+1)
	for len(runs) > 0 {
		n := 1
		if excess > 0 {
			n = max(limit.take(runs), 1)
		}
		batches, runs, excess = append(batches, runs[:n]), runs[n:], excess-(n-1)
	}
	return batches
}

func (s *Sorter) mergeBatches(batches [][]run, workers int) ([]run, error) {
	merged := make([]run, len(batches))
	var group errgroup.Group
	var claimed atomic.Int64
	for _, w := range s.writers[:workers] {
		group.Go(func() (err error) {
			for i := claimed.Add(1) - 1; i < int64(len(batches)) && err == nil; i = claimed.Add(1) - 1 {
				merged[i], err = w.mergeRuns(batches[i])
			}
			if err != nil {
				claimed.Store(int64(len(batches)))
			}
			return err
		})
	}
	return merged, group.Wait()
}
