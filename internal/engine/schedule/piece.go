package schedule

import (
	"github.com/mrbatch/mrbatch/internal/engine/control"
	"github.com/mrbatch/mrbatch/internal/engine/input"
	"github.com/mrbatch/mrbatch/internal/engine/metrics"
	"github.com/mrbatch/mrbatch/internal/engine/ordered"
	"github.com/mrbatch/mrbatch/internal/engine/output"
	"github.com/mrbatch/mrbatch/internal/storage"
)

// What a cluster needs to run the pieces of a job apart.

// Graph may be changed before its steps are run.
func (e *Executor) Graph() *Graph { return e.graph }

// Control is that of the run.
func (e *Executor) Control() *control.Control { return e.control }

// Meter has the run's figures.
func (e *Executor) Meter() *metrics.Meter { return e.meter }

// Files is known after List.
func (e *Executor) Files() *input.Listing { return e.sources.main }

// BadRecords is known after Open.
func (e *Executor) BadRecords() *input.BadRecords { return e.bad }

// Dir is the pending output directory, or nil.
func (e *Executor) Dir() storage.PendingDir { return e.outputs.dest.Dir() }

// Table is where a sink's rows go.
func (e *Executor) Table(sink *Sink) *output.Table { return e.outputs.table(sink).Table }

// CommitRejects puts the bad records in place, if they are saved.
func (e *Executor) CommitRejects() error {
	if e.outputs.rejects == nil {
		return nil
	}
	return e.outputs.rejects.Commit()
}

// Unrecorded keeps what work does out of the figures and the rejects.
func (e *Executor) Unrecorded(work func() error) error {
	bad := e.bad
	defer func() { e.bad, e.stages = bad, map[*Step]int{} }()
	e.bad = input.NewBadRecords(e.meter, nil, nil)
	return e.meter.Unrecorded(work)
}

// FrameFiles shows the first count files to a source, and reads no records.
func (e *Executor) FrameFiles(source *Source, count int, visit func(file input.File, framing input.Framing, divisible bool)) error {
	pages, err := ordered.NewPages(e.control.Context(), 0)
	if err != nil {
		return err
	}
	defer pages.Close()
	queue := e.reader.NewQueue(e.sources.main, input.Job{Frame: e.outputs.checking(source.Frame)}, &e.budget.plan, e.bad, pages)
	defer queue.Close()
	return queue.FrameFiles(count, visit)
}
