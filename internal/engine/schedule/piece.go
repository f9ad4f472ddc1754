package schedule

import (
	"io"
	"maps"
	"slices"

	"github.com/mrbatch/mrbatch/internal/engine/control"
	"github.com/mrbatch/mrbatch/internal/engine/input"
	"github.com/mrbatch/mrbatch/internal/engine/metrics"
	"github.com/mrbatch/mrbatch/internal/engine/ordered"
	"github.com/mrbatch/mrbatch/internal/engine/output"
	"github.com/mrbatch/mrbatch/internal/storage"
)

// What a cluster needs to run the pieces of a job apart.

// Steps are those of the run. A setup may replace them.
func (e *Engine) Steps() []*Step { return e.steps }

// AllSteps lists steps, and those within their loops, in the same order in every process.
func AllSteps(steps []*Step) []*Step { return slices.Collect(allSteps(steps)) }

// AllDatasets lists the datasets of steps, each once, in the same order in every process.
func AllDatasets(steps []*Step) (all []*Dataset) {
	named := slices.Collect(datasetsOf(steps))
	for step := range allSteps(steps) {
		if step.Loop != nil {
			named = append(named, step.Loop.Current)
		}
	}
	for _, d := range named {
		if !slices.Contains(all, d) {
			all = append(all, d)
		}
	}
	return all
}

// Round is that of the innermost loop that is running, from 1, or else 0.
func (e *Engine) Round() int { return e.round }

// SetTotals gives tasks the counters of the datasets that other processes have filled, and no others.
func (e *Engine) SetTotals(totals map[*Dataset]*metrics.Totals) {
	clear(e.datasets.totals)
	maps.Copy(e.datasets.totals, totals)
}

// Control is that of the run.
func (e *Engine) Control() *control.Control { return e.control }

// Meter has the run's figures.
func (e *Engine) Meter() *metrics.Meter { return e.meter }

// Files are those of a source, after List.
func (e *Engine) Files(source *Source) *input.Listing { return e.sources.of(source) }

// BadRecords is known after Open.
func (e *Engine) BadRecords() *input.BadRecords { return e.bad }

// Dir is the pending output directory, or nil.
func (e *Engine) Dir() storage.PendingDir { return e.outputs.dest.Dir() }

// Table is where a sink's rows go.
func (e *Engine) Table(sink *Sink) *output.Table { return e.outputs.table(sink).Table }

// Parts is how many parts of a sink have been begun.
func (e *Engine) Parts(sink *Sink) int { return e.outputs.table(sink).parts }

// SkipParts leaves the next parts of a sink to other processes.
func (e *Engine) SkipParts(sink *Sink, count int) { e.outputs.table(sink).parts += count }

// WritePart adds a part to a sink, or rows to its only file, as a step of one task would.
func (e *Engine) WritePart(sink *Sink, rows func(io.Writer) error) error {
	t := e.outputs.table(sink)
	q := partQueue{table: t, inDir: e.Dir() != nil, first: t.parts}
	q.open(0)
	if err := rows(q.part); err != nil {
		return err
	}
	return q.finish()
}

// CommitRejects puts the bad records in place, if they are saved.
func (e *Engine) CommitRejects() error {
	if e.outputs.rejects == nil {
		return nil
	}
	return e.outputs.rejects.Commit()
}

// Unrecorded keeps what work does out of the figures and the rejects.
func (e *Engine) Unrecorded(work func() error) error {
	bad := e.bad
	defer func() { e.bad, e.stages = bad, map[*Step]int{} }()
	e.bad = input.NewBadRecords(e.meter, nil, nil)
	return e.meter.Unrecorded(work)
}

// FrameFiles shows the first count files to a source, and reads no records.
func (e *Engine) FrameFiles(source *Source, count int, visit func(file input.File, framing input.Framing, divisible bool)) error {
	pages, err := ordered.NewPages(e.control.Context(), 0)
	if err != nil {
		return err
	}
	defer pages.Close()
	queue := e.reader.NewQueue(e.sources.of(source), input.Job{Frame: e.outputs.checking(source.Frame)}, &e.budget.plan, e.bad, pages)
	defer queue.Close()
	return queue.FrameFiles(count, visit)
}
