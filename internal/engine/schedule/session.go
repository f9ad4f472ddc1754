package schedule

import (
	"github.com/mrbatch/mrbatch/internal/engine/control"
	"github.com/mrbatch/mrbatch/internal/engine/memory"
	"github.com/mrbatch/mrbatch/internal/engine/metrics"
	"github.com/mrbatch/mrbatch/internal/engine/ordered"
	"github.com/mrbatch/mrbatch/internal/engine/output"
	"github.com/mrbatch/mrbatch/spill"
)

// A Session lets a step decide on further steps as it goes, as a query does. Its
// methods are for one goroutine, and Run is not to be called from within a task.
type Session struct {
	engine *Engine
	step   *Step
}

// Run runs a step on the workers. The datasets that it reads are freed after it,
// unless keep is set. Those that it fills last until they are read or freed.
func (s *Session) Run(step *Step, keep bool) error {
	err := s.engine.runStep(step, func(*Dataset) bool { return keep })
	for _, d := range step.From {
		if !keep {
			s.Free(d)
		}
	}
	return err
}

// Free discards the records of a dataset, if it has any.
func (s *Session) Free(d *Dataset) { s.engine.datasets.free(d) }

// Held is the memory that a dataset has now.
func (s *Session) Held(d *Dataset) int64 {
	if r := s.engine.datasets.records[d]; r != nil {
		return r.memory.Used()
	}
	return 0
}

// MakeRoom spills datasets until so much of the pool is free, or none is left in memory.
func (s *Session) MakeRoom(bytes int64) error { return s.engine.datasets.makeRoom(bytes, nil) }

// Pool is the run's memory. What is free in it is outside the Go heap's share, so it must be mapped.
func (s *Session) Pool() *memory.Pool { return s.engine.budget.pool }

// Plan has the number of workers, and the longest record.
func (s *Session) Plan() memory.Plan { return s.engine.budget.plan }

// Control is that of the run.
func (s *Session) Control() *control.Control { return s.engine.control }

// Meter has the run's figures.
func (s *Session) Meter() *metrics.Meter { return s.engine.meter }

// Spill says where and how temporary files are kept.
func (s *Session) Spill() spill.Options { return s.engine.cfg.Spill }

// WriteFolder writes one part into a folder of the output directory. It is for a task of a step without sinks.
func (s *Session) WriteFolder(t *Task, folder string, header func() output.Header, write func(*output.Rows)) error {
	pages, err := ordered.NewPages(s.Control().Context(), 0)
	if err != nil {
		return err
	}
	defer pages.Close()
	o := s.engine.outputs
	table := o.dest.NewTable(folder, header, o.headed, o.encoders)
	part := table.Part(0)
	rows := table.NewRows(pages.NewSequence(part).Next(), t.worker.outputBuffer(0, s.Plan().Chunk))
	write(rows)
	return rows.Finish(part.Close)
}
