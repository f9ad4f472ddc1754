package cluster

import (
	"cmp"
	"context"

	"github.com/mrbatch/mrbatch/internal/engine/control"
	"github.com/mrbatch/mrbatch/internal/engine/input"
	"github.com/mrbatch/mrbatch/internal/engine/metrics"
	"github.com/mrbatch/mrbatch/internal/engine/output"
	"github.com/mrbatch/mrbatch/internal/engine/schedule"
	"github.com/mrbatch/mrbatch/sortmerge"
)

// tasksPerProcess keeps the numbers of tasks distinct, and in order, across the processes of a cluster.
const tasksPerProcess = 1 << 24

// Run lets driver work a line of jobs, on one worker.
func Run(ctx context.Context, cfg schedule.Config, line *schedule.Graph, driver Driver) (metrics.Stats, error) {
	if !line.IsLine {
		return metrics.Stats{}, control.ConfigErrorf("this job is a graph of stages, which runs only on one machine; leave out --cluster")
	}
	cfg.Workers, cfg.Input.OnCluster = 1, true
	return schedule.Run(ctx, cfg, line, func(e *schedule.Executor) error {
		return cmp.Or(driver(&Engine{exec: e, steps: line.Steps}), e.Control().Err())
	})
}

// An Engine is a run that has not begun. A driver calls one of Coordinate, Map and Reduce, once.
type Engine struct {
	exec  *schedule.Executor
	steps []*schedule.Step // the map, and then each stage's reduce
}

// Stages touches no file.
func (e *Engine) Stages() []Stage {
	if first := e.steps[0]; len(e.steps) == 1 {
		return []Stage{{Name: first.Name, MapOnly: true, PartPerTask: first.TaskPart != nil}}
	}
	cuts := map[sortmerge.Partitioner]Cut{sortmerge.Hash: Hash, sortmerge.Prefixed: Custom}
	var stages []Stage
	for _, step := range e.steps[1:] {
		d := step.From[0]
		cut := cuts[d.Partitioner]
		stages = append(stages, Stage{Name: step.Name, Limited: d.Limit > 0, Parted: cut == Custom || step.WholeParts, Cut: cut})
	}
	return stages
}

func (e *Engine) table() *output.Table { return e.exec.Table(e.steps[len(e.steps)-1].Sinks[0]) }

// resume brings the jobs into the state that they would have in a whole run,
// once so many files are framed. The coordinator has reported what that finds.
func (e *Engine) resume(task Task, framed int) error {
	var files []input.Listed
	for _, file := range task.Input.Files {
		files = append(files, input.Listed{File: file.File, Stamp: file.Stamp, Compressed: file.Compressed})
	}
	if err := e.exec.List(input.Relist(files, task.Input.Decoders)); err != nil {
		return err
	}
	if err := e.exec.Open(task.Bare); err != nil {
		return err
	}
	e.exec.FirstTask = task.Index * tasksPerProcess
	return e.exec.Unrecorded(func() error {
		source := e.steps[0].Source
		if err := e.exec.Prepare(); err != nil || source.Frame == nil {
			return err
		}
		return e.exec.FrameFiles(source, framed, func(input.File, input.Framing, bool) {})
	})
}

// Map runs the first stage's map and combine, and gives to the sorted records.
// A map-only job writes its output instead.
func (e *Engine) Map(task MapTask, to Sink) (Report, error) {
	framed := 0
	if len(task.Spans) > 0 {
		framed = task.Spans[0].File
	}
	if err := e.resume(task.Task, framed); err != nil {
		return Report{}, err
	}
	if err := e.mapSpans(e.steps[0].Source.Frame, task.Spans, task.Route, to); err != nil {
		return Report{}, err
	}
	return e.report(), e.exec.CommitRejects()
}

func (e *Engine) report() Report {
	return Report{LineCounts: e.exec.BadRecords().LineCounts(), Width: e.table().Width(), Stats: e.exec.Meter().Snapshot()}
}

func (e *Engine) mapSpans(frame input.FrameFunc, spans []Span, route Route, to Sink) error {
	step, source := *e.steps[0], *e.steps[0].Source
	source.Frame, source.Spans = frame, append([]Span{}, spans...)
	step.Source = &source
	return e.exec.RunSteps(sending(&step, route, to)...)
}

// sending returns a step, and one that gives to the records that it emits, if any.
func sending(step *schedule.Step, route Route, to Sink) []*schedule.Step {
	if len(step.Into) == 0 {
		return []*schedule.Step{step}
	}
	d := *step.Into[0]
	d.Parts = route.Reducers
	if route.Cut == Ranges {
		d.Parts, d.Partitioner = 1, sortmerge.Range
	}
	step.Into = []*schedule.Dataset{&d}
	send := func(t *schedule.Task) error {
		slice := t.Slice()
		for slice.Next() {
			key := slice.Key()
			if err := to(slice.Part, key, slice.Value(), groupLen(&d, key)); err != nil {
				return err
			}
		}
		return slice.Err()
	}
	return []*schedule.Step{step, {Name: step.Name, Stage: d.Stage, From: step.Into, WholeParts: true, Run: send}}
}

func groupLen(d *schedule.Dataset, key []byte) int {
	if d.GroupLen != nil {
		if n := d.GroupLen(key); n >= 0 {
			return n
		}
	}
	return len(key)
}

// Reduce sorts the records that feed adds, keeping the order of equal keys,
// and reduces them. The last stage writes the output; an earlier one gives to
// the sorted records of the next.
func (e *Engine) Reduce(task ReduceTask, feed func(add func(key, value []byte)) error, to Sink) (Report, error) {
	if err := e.resume(task.Task, len(task.Input.Files)); err != nil {
		return Report{}, err
	}
	e.exec.FirstPart = task.Part
	e.exec.Files().HasText.Store(task.Input.HasText)

	step := *e.steps[task.Stage+1]
	d, reduce := *step.From[0], step.Run
	if d.Limit <= 0 {
		d.Parts, d.Partitioner = 1, sortmerge.Range
	}
	step.From = []*schedule.Dataset{&d}
	step.WholeParts = step.WholeParts || len(step.Into) > 0
	empty := true
	receive := &schedule.Step{Name: step.Name, Stage: step.Stage, Into: step.From, Run: func(t *schedule.Task) error {
		return feed(func(key, value []byte) { t.Writer(0).Add(key, value); empty = false })
	}}
	step.Run = func(t *schedule.Task) error {
		if empty && task.Index != task.Part { // a whole run has no empty task in the middle of a part
			return nil
		}
		return reduce(t)
	}
	if err := e.exec.RunSteps(append([]*schedule.Step{receive}, sending(&step, task.Route, to)...)...); err != nil {
		return Report{}, err
	}
	return e.report(), nil
}
