package mr

import (
	"cmp"
	"context"
	"iter"

	"github.com/mrbatch/mrbatch/internal/compress"
	"github.com/mrbatch/mrbatch/internal/engine/ordered"
)

// Setup lets a job prepare what all its tasks share, such as a side table.
type Setup struct {
	run    *run
	ledger *ledger
}

// Context is cancelled when the run fails or ends.
func (s *Setup) Context() context.Context { return s.run.ctx }

// Reserve takes bytes of Go heap out of the budget, for the rest of the run.
// If too little would be left, it returns a [MemoryError].
func (s *Setup) Reserve(bytes int64) error { return s.raise(&s.run.demands.reserved, bytes) }

// ReservePerWorker is Reserve for what every running task holds. When memory
// is short, fewer tasks run at once.
func (s *Setup) ReservePerWorker(bytes int64) error { return s.raise(&s.run.demands.perWorker, bytes) }

// raise adds to one of the run's demands, unless no plan would then fit.
func (s *Setup) raise(demand *int64, bytes int64) error {
	*demand += bytes
	_, err := s.run.demands.plan(s.run.cfg.Memory)
	if err != nil {
		*demand -= bytes
	}
	return err
}

// ReserveFilesPerWorker tells how many descriptors every running task opens
// itself. When the process may not have so many, fewer tasks run at once.
func (s *Setup) ReserveFilesPerWorker(count int) { s.run.demands.files += count }

// Split is the stretch of a file that one map task reads.
type Split struct {
	File          File
	Start, Length int64
}

// Splits foretells the map tasks, in order, of a job that sets a SplitSize. It
// goes by names and sizes alone: pipes are left out, and a file that proves to
// need decoding is cut in another way.
func (s *Setup) Splits() iter.Seq[Split] {
	return func(yield func(Split) bool) {
		r := s.run
		splitSize := cmp.Or(r.cfg.SplitSize, r.stages[0].splitSize)
		for index := range r.files.entries {
			file := r.files.file(index)
			codec, _ := compress.ForReading(file.Name)
			for start, more := int64(0), file.Size != unknownSize; more; {
				end := file.Size
				if codec == compress.None && splitSize > 0 {
					end = splitEnd(start, file.Size, splitSize)
				}
				if !yield(Split{file, start, end - start}) {
					return
				}
				start, more = end, end < file.Size
			}
		}
	}
}

// Available is the most that Reserve would grant now.
func (s *Setup) Available() int64 {
	d := s.run.demands
	low, high := int64(0), s.run.cfg.Memory
	for low < high {
		middle := high - (high-low)/2
		d.reserved = s.run.demands.reserved + middle
		if _, ok := d.divide(s.run.cfg.Memory, 1); ok {
			low = middle
		} else {
			high = middle - 1
		}
	}
	return low
}

// Read passes side files through the same decoding as the input. It calls
// read for one task at a time, in order. frame may be nil. As with the input,
// it is an error if every record is bad.
func (s *Setup) Read(paths []string, frame FrameFunc, read func(in *Input) error) error {
	r := s.run
	files, err := r.list(paths)
	if err != nil {
		return err
	}
	r.demands.decoder = max(r.demands.decoder, files.decoders.Memory())
	plan, ok := r.demands.divide(r.cfg.Memory, 1)
	if !ok {
		_, err := r.demands.plan(r.cfg.Memory)
		return err
	}
	pool, err := ordered.NewPool(r.ctx, 0)
	if err != nil {
		return err
	}
	defer pool.Close()
	r.plan = plan
	d := r.newDealer(files, frame, &plan, s.ledger, pool)
	defer d.close()
	if err := r.parallel([]*worker{{}}, 0, PhaseSetup, func(w *worker) error { return d.work(w, read) }); err != nil {
		return err
	}
	return s.ledger.checkSomeGood()
}
