package mr

import (
	"context"
	"iter"

	"github.com/mrbatch/mrbatch/internal/engine/schedule"
)

// Setup lets a job prepare what all its tasks share, such as a side table.
type Setup schedule.Setup

func (s *Setup) engine() *schedule.Setup { return (*schedule.Setup)(s) }

// Context is cancelled when the run fails or ends.
func (s *Setup) Context() context.Context { return s.engine().Context() }

// Reserve takes bytes of Go heap out of the budget, for the rest of the run.
// If too little would be left, it returns a [MemoryError].
func (s *Setup) Reserve(bytes int64) error { return s.engine().Reserve(bytes) }

// ReservePerWorker is Reserve for what every running task holds. When memory
// is short, fewer tasks run at once.
func (s *Setup) ReservePerWorker(bytes int64) error { return s.engine().ReservePerWorker(bytes) }

// ReserveFilesPerWorker tells how many descriptors every running task opens
// itself. When the process may not have so many, fewer tasks run at once.
func (s *Setup) ReserveFilesPerWorker(count int) { s.engine().ReserveFilesPerWorker(count) }

// Split is the stretch of a file that one map task reads.
type Split struct {
	File          File
	Start, Length int64
}

// Splits foretells the map tasks, in order, of a job that sets a SplitSize. It
// goes by names and sizes alone: pipes are left out, and a file that proves to
// need decoding is cut in another way. It waits for the first bytes of piped input.
func (s *Setup) Splits() iter.Seq[Split] {
	return func(yield func(Split) bool) {
		for file, span := range s.engine().Splits() {
			if !yield(Split{File(file), span.Start, span.End - span.Start}) {
				return
			}
		}
	}
}

// Available is the most that Reserve would grant now. What decompressing piped
// input takes is counted only after Splits, or once all setups have run.
func (s *Setup) Available() int64 { return s.engine().Available() }

// Read passes side files through the same decoding as the input. It calls
// read for one task at a time, in order. frame may be nil. As with the input,
// it is an error if every record is bad.
func (s *Setup) Read(paths []string, frame FrameFunc, read func(in *Input) error) error {
	return s.engine().Read(paths, frame.engine(), func(t *schedule.Task) error { return read(newInput(t)) })
}
