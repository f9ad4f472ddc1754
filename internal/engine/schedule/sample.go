package schedule

import (
	"github.com/mrbatch/mrbatch/internal/engine/input"
	"github.com/mrbatch/mrbatch/internal/engine/memory"
	"github.com/mrbatch/mrbatch/internal/engine/metrics"
	"github.com/mrbatch/mrbatch/internal/engine/ordered"
)

// A query looks at its files during the setup, through these methods, to learn their columns.

// Glob returns the paths that a pattern stands for.
func (s *Setup) Glob(pattern string) ([]string, error) { return s.reader.Glob(pattern) }

// Warn gives a warning, once.
func (s *Setup) Warn(message string) { s.env.control.Warn(message) }

// MaxRecord is the longest record allowed.
func (s *Setup) MaxRecord() int64 { return s.budget.demands.MaxRecord }

// Sample calls read with a queue from which to take samples of files from [Setup.List].
func (s *Setup) Sample(files *input.Listing, read func(*input.Queue) error) error {
	kept := files.PipeBytes()
	if err := s.withQueue(files, nil, func(q *input.Queue, _ *memory.Plan) error { return read(q) }); err != nil {
		return err
	}
	return s.Reserve(files.PipeBytes() - kept)
}

// Spool lets the pipes among files be read more than once.
func (s *Setup) Spool(files *input.Listing) error {
	err := s.reader.Spool(files)
	s.budget.demands.Input = max(s.budget.demands.Input, files.Bytes())
	return err
}

// Survey runs read on all the tasks of files, on several workers. It counts no bad records.
func (s *Setup) Survey(files *input.Listing, frame input.FrameFunc, read func(*Task) error) error {
	return s.withQueue(files, frame, func(queue *input.Queue, plan *memory.Plan) error {
		s.env.meter.Enter(0, "types", 0, metrics.PhaseMap, files.KnownTotal())
		defer s.env.meter.InputBytes.Store(s.env.meter.InputBytes.Load())
		step := &stepRun{Step: &Step{Run: read}, env: s.env, feed: &mapFeed{queue: queue}}
		return newWorkers(plan.Workers, s.env.control, s.env.meter).run(plan.Workers, 0, metrics.PhaseSetup, &metrics.Totals{}, step.work)
	})
}

func (s *Setup) withQueue(files *input.Listing, frame input.FrameFunc, use func(*input.Queue, *memory.Plan) error) error {
	plan, err := s.budget.demands.Plan(s.budget.total)
	if err != nil {
		return err
	}
	pages, err := ordered.NewPages(s.Context(), 0)
	if err != nil {
		return err
	}
	defer pages.Close()
	queue := s.reader.NewQueue(files, input.Job{Frame: frame}, &plan, input.NewBadRecords(metrics.NewMeter(), nil, nil), pages)
	defer queue.Close()
	return use(queue, &plan)
}
