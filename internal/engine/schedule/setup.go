package schedule

import (
	"context"
	"iter"

	"github.com/mrbatch/mrbatch/internal/engine/input"
	"github.com/mrbatch/mrbatch/internal/engine/metrics"
	"github.com/mrbatch/mrbatch/internal/engine/ordered"
)

// Setup lets a job prepare what all its tasks share. Package mr describes its methods.
type Setup struct {
	engine *Engine
	budget *budget
	reader *input.Reader
	bad    *input.BadRecords
	env    *taskEnv
	piped  []*input.Listing // whose first bytes have not been waited for
}

// run calls the jobs' setups. It waits for piped input only after them, as its writer
// may first fill a side file that they read.
func (s *Setup) run(inputs []*input.Listing, setups []func(*Setup) error) error {
	for _, files := range inputs {
		if files.HasPipe() {
			s.piped = append(s.piped, files)
		} else if err := s.reader.Unpack(files); err != nil {
			return err
		}
		s.budget.addFiles(files)
	}
	for _, setUp := range setups {
		if err := setUp(s); err != nil {
			return err
		}
	}
	return s.unpackPiped()
}

func (s *Setup) unpackPiped() error {
	for ; len(s.piped) > 0; s.piped = s.piped[1:] {
		files := s.piped[0]
		s.budget.demands.Listing -= files.Memory()
		if err := s.reader.Unpack(files); err != nil {
			s.piped = nil
			return err
		}
		s.budget.addFiles(files)
	}
	return s.env.control.Err()
}

// Context is that of the run.
func (s *Setup) Context() context.Context { return s.env.control.Context() }

// Reserve takes bytes of Go heap out of the budget, for the rest of the run.
func (s *Setup) Reserve(bytes int64) error { return s.budget.raise(&s.budget.demands.Reserved, bytes) }

// ReservePerWorker is Reserve for what every running task holds.
func (s *Setup) ReservePerWorker(bytes int64) error {
	return s.budget.raise(&s.budget.demands.PerWorker, bytes)
}

// ReserveFilesPerWorker tells how many descriptors every running task opens itself.
func (s *Setup) ReserveFilesPerWorker(count int) { s.budget.demands.Files += count }

// Available is the most that Reserve would grant now.
func (s *Setup) Available() int64 { return s.budget.demands.Spare(s.budget.total) }

// Splits foretells the map tasks, with their files.
func (s *Setup) Splits() iter.Seq2[input.File, input.Span] {
	return func(yield func(input.File, input.Span) bool) {
		// A pipe may hold an archive, whose files change the numbers of all after them.
		if err := s.unpackPiped(); err != nil {
			s.env.control.Fail(err)
			return
		}
		for span := range s.env.files.Spans(s.budget.demands.SplitSize) {
			if !yield(s.env.files.File(span.File), span) {
				return
			}
		}
	}
}

// List finds files that a [Session] will read.
func (s *Setup) List(paths []string) (*input.Listing, error) {
	files, err := s.engine.lister.list(paths)
	if err == nil {
		err = s.reader.Unpack(files)
	}
	if err == nil {
		s.budget.addFiles(files)
	}
	return files, err
}

// Read calls read for one task of the side files at a time.
func (s *Setup) Read(paths []string, frame input.FrameFunc, read func(*Task) error) error {
	files, err := s.reader.List(paths)
	if err == nil {
		err = s.reader.Unpack(files)
	}
	if err != nil {
		return err
	}
	d := &s.budget.demands
	d.Decoder = max(d.Decoder, files.Decoders.Memory())
	defer func(before bool) { d.ReadsParquet = before }(d.ReadsParquet)
	d.ReadsParquet = d.ReadsParquet || files.HasParquet()
	plan, fits := d.Divide(s.budget.total, 1)
	if !fits {
		_, err := d.Plan(s.budget.total)
		return err
	}
	pages, err := ordered.NewPages(s.Context(), 0)
	if err != nil {
		return err
	}
	defer pages.Close()
	s.env.spoolMemory = plan.Spool
	queue := s.reader.NewQueue(files, input.Job{Frame: frame}, &plan, s.bad, pages)
	defer queue.Close()
	step := &stepRun{Step: &Step{Run: read}, env: s.env, feed: &mapFeed{queue: queue}}
	if err := newWorkers(1, s.env.control, s.env.meter).run(1, 0, metrics.PhaseSetup, &metrics.Totals{}, step.work); err != nil {
		return err
	}
	return s.bad.CheckSomeGood()
}
