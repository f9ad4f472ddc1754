package cluster

import (
	"context"
	"slices"

	"github.com/mrbatch/mrbatch/internal/engine/input"
	"github.com/mrbatch/mrbatch/internal/engine/metrics"
	"github.com/mrbatch/mrbatch/internal/engine/schedule"
	"github.com/mrbatch/mrbatch/sortmerge"
)

// tasksPerProcess keeps the numbers of tasks distinct, and in order, across the processes of a cluster.
const tasksPerProcess = 1 << 24

// Run calls work with the engine of one process of a cluster, which has one worker.
func Run(ctx context.Context, cfg schedule.Config, graph *schedule.Graph, work func(*schedule.Engine) error) (metrics.Stats, error) {
	cfg.Workers, cfg.Input.OnCluster = 1, true
	return schedule.Run(ctx, cfg, graph, work)
}

// RunTask runs one task of a piece, on an engine that has not begun.
func RunTask(e *schedule.Engine, piece *Piece, task int, records Records) (Report, error) {
	step, err := resume(e, piece, task)
	if err != nil {
		return Report{}, err
	}
	e.FirstPart = piece.FirstPart(task)
	if step.Drive == nil { // the steps of a Drive are its own, and count their tasks from 0
		e.FirstTask = task * tasksPerProcess
	}
	e.JoinParts = step.Drive != nil || !piece.Route.Whole
	skipped := make([]int, len(step.Sinks))
	for i, ahead := range piece.PartsAhead {
		if skipped[i] = ahead; !piece.Route.Parted {
			skipped[i] += task
		}
		e.SkipParts(step.Sinks[i], skipped[i])
	}
	if err := runPiece(e, step, piece, task, records); err != nil {
		return Report{}, err
	}
	if err := e.CloseOutputs(); err != nil {
		return Report{}, err
	}
	report := Report{LineCounts: e.BadRecords().LineCounts(), Stats: e.Meter().Snapshot()}
	for i, sink := range step.Sinks {
		report.Rows = append(report.Rows, Rows{Parts: max(e.Parts(sink)-skipped[i]-e.FirstPart, 0), Width: e.Table(sink).Width()})
	}
	if report.Stats.Timeline = nil; piece.Bare {
		report.Stats.PartBytes = nil // the coordinator counts what it writes
	}
	return report, e.CommitRejects()
}

// resume brings the jobs into the state that they would have in a whole run when
// the task starts, and returns its step. The coordinator has reported what that finds.
func resume(e *schedule.Engine, piece *Piece, task int) (step *schedule.Step, err error) {
	if err := e.List(); err != nil {
		return nil, err
	}
	if err := e.Open(piece.Bare); err != nil {
		return nil, err
	}
	frame := func(step *schedule.Step, files int) error {
		if step.Source.Frame == nil || step.Source.Opened || step.Drive != nil {
			return nil
		}
		return e.FrameFiles(step.Source, files, func(input.File, input.Framing, bool) {})
	}
	err = e.Unrecorded(func() error {
		if err := e.Prepare(); err != nil {
			return err
		}
		steps := schedule.AllSteps(e.Steps())
		for _, earlier := range steps[:piece.Step] {
			if earlier.Source == nil {
				continue
			}
			if err := frame(earlier, e.Files(earlier.Source).Len()); err != nil {
				return err
			}
		}
		if step = steps[piece.Step]; piece.Spans != nil && len(piece.Spans[task]) > 0 {
			return frame(step, piece.Spans[task][0].File)
		}
		return nil
	})
	return step, err
}

// runPiece runs a step between others that receive its input and send its records.
func runPiece(e *schedule.Engine, step *schedule.Step, piece *Piece, task int, records Records) error {
	totals := map[*schedule.Dataset]*metrics.Totals{}
	for i, d := range schedule.AllDatasets(e.Steps()) {
		if counted, ok := piece.Totals[i]; ok {
			totals[d] = counted.totals()
		}
	}
	whole := *step
	defer func() { *step = whole }() // it is changed in place, as its figures are kept under its address
	if step.Source != nil {
		step.Source = narrow(*step.Source, e.Files(step.Source), piece, task)
	}
	if step.Drive == nil { // a Drive knows its datasets by address, and they have one part
		step.Into = slices.Clone(step.Into)
		for i, d := range step.Into {
			step.Into[i] = divided(*d, piece.Onward[i])
		}
		if !piece.Route.Whole {
			step.From = slices.Clone(step.From)
			for i, d := range step.From {
				step.From[i] = divided(*d, Route{})
			}
		}
	}

	var steps []*schedule.Step
	empty := true
	for i, d := range slices.Concat(step.From, step.Sides) {
		steps = append(steps, &schedule.Step{Name: step.Name, Stage: step.Stage, Plumbing: true, Into: []*schedule.Dataset{d}, Run: func(t *schedule.Task) error {
			w := t.Writer(0)
			return records.Receive(i, func(key, value []byte) { w.Add(key, value); empty = false })
		}})
	}
	if step.From != nil && step.Run != nil && task != piece.FirstPart(task) {
		step.Run = func(t *schedule.Task) error {
			if empty { // a whole run has no empty task in the middle of a part
				return nil
			}
			return whole.Run(t)
		}
	}
	// Receiving has given the inputs counters of its own, which are none.
	steps = append(steps, &schedule.Step{Drive: func(*schedule.Session) error { e.SetTotals(totals); return nil }}, step)
	for i, d := range step.Into {
		steps = append(steps, sending(step, d, func(send func(Sink) error) error { return records.Send(i, send) }))
	}
	return e.RunSteps(steps...)
}

func narrow(source schedule.Source, files *input.Listing, piece *Piece, task int) *schedule.Source {
	source.Files, source.Again = files, piece.Again
	if piece.Files != nil {
		source.Files = piece.Files.Restore()
	}
	if piece.Spans != nil {
		source.Spans = append([]Span{}, piece.Spans[task]...)
	}
	return &source
}

// divided returns a dataset whose parts are the reducers of a route, if the engine can name them.
func divided(d schedule.Dataset, route Route) *schedule.Dataset {
	d.Parts = route.Reducers
	if route.Cut == Ranges {
		d.Parts, d.Partitioner = 1, sortmerge.Range
	}
	return &d
}

// sending returns a step that reads out a dataset of another.
func sending(after *schedule.Step, d *schedule.Dataset, open func(send func(Sink) error) error) *schedule.Step {
	from := []*schedule.Dataset{d}
	return &schedule.Step{From: from, Drive: func(s *schedule.Session) error {
		return open(func(to Sink) error {
			send := func(t *schedule.Task) error {
				slice := t.Slice()
				for slice.Next() {
					key := slice.Key()
					if err := to(slice.Part, key, slice.Value(), groupLen(d, key)); err != nil {
						return err
					}
				}
				return slice.Err()
			}
			return s.Run(&schedule.Step{Name: after.Name, Stage: after.Stage, Plumbing: true, From: from, WholeParts: true, Run: send}, false)
		})
	}}
}

func groupLen(d *schedule.Dataset, key []byte) int {
	if d.GroupLen != nil {
		if n := d.GroupLen(key); n >= 0 {
			return n
		}
	}
	return len(key)
}
