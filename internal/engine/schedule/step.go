package schedule

import (
	"strings"
	"time"

	"github.com/mrbatch/mrbatch/internal/engine/input"
	"github.com/mrbatch/mrbatch/internal/engine/memory"
	"github.com/mrbatch/mrbatch/internal/engine/metrics"
	"github.com/mrbatch/mrbatch/internal/engine/ordered"
)

// runStep runs all the tasks of a step. keep says which datasets will be read again.
func (e *Engine) runStep(step *Step, keep func(*Dataset) bool) error {
	s := &stepRun{Step: step, env: e.env, chunk: e.budget.plan.Chunk, firstTask: e.FirstTask, firstPart: e.FirstPart}
	defer e.record(s, time.Now(), e.meter.Progress())
	e.budget.lend(0) // the last merge is over
	admitted, err := e.datasets.admit(step)
	if err != nil {
		return err
	}
	defer e.budget.pool.Reserve(memory.ForOutput, admitted.pages).Release()
	pages, err := ordered.NewPages(e.control.Context(), admitted.pages)
	if err != nil {
		return err
	}
	defer pages.Close()
	for _, sink := range step.Sinks {
		t := e.outputs.table(sink)
		s.parts = append(s.parts, &partQueue{table: t, pages: pages, inDir: e.Dir() != nil && !e.JoinParts, first: t.parts})
	}
	switch {
	case step.Source != nil:
		return e.runMap(s, admitted, pages)
	case step.From != nil:
		return e.runReduce(s, admitted, keep)
	}
	tasks := max(step.Tasks, 1)
	s.feed = &countFeed{tasks}
	e.meter.Enter(s.Stage, s.Name, e.round, metrics.PhaseMap, 0)
	return e.runTasks(s, admitted, min(tasks, e.budget.plan.Workers), metrics.PhaseMap)
}

func (e *Engine) runMap(s *stepRun, admitted admission, pages *ordered.Pages) error {
	s.files = e.sources.of(s.Source)
	bad := e.bad
	if e.ReadsAgain(s.Step) {
		bad = input.NewBadRecords(metrics.NewMeter(), nil, nil)
	}
	job := input.Job{Frame: e.outputs.checking(s.Source.Frame), SplitSize: s.Source.SplitSize, InOrder: len(s.Sinks) > 0 && !s.hasPartPerTask()}
	queue := e.reader.NewQueue(s.files, job, &e.budget.plan, bad, pages)
	defer queue.Close()
	s.queue, s.feed = queue, &mapFeed{queue: queue, spans: s.Source.Spans}
	if s.Source.Opened {
		s.feed = &countFeed{1}
	}
	if !s.hasPartPerTask() {
		for _, q := range s.parts {
			q.begin(s.firstPart) // which is written even if there is no task
		}
	}
	e.meter.Enter(s.Stage, s.Name, e.round, metrics.PhaseMap, s.files.KnownTotal())
	if err := e.runTasks(s, admitted, e.budget.plan.Workers, metrics.PhaseMap); err != nil || s.Source.Spans != nil {
		return err
	}
	return bad.CheckSomeGood()
}

// ReadsAgain reports whether the bad records of a step's source have been counted before.
func (e *Engine) ReadsAgain(step *Step) bool {
	_, ranBefore := e.stages[step]
	return step.Source.Again || e.round > 0 && ranBefore
}

func (e *Engine) runReduce(s *stepRun, admitted admission, keep func(*Dataset) bool) error {
	e.meter.Enter(s.Stage, s.Name, e.round, metrics.PhaseMerge, 0)
	merge, reserved, err := e.datasets.merge(s.Step, admitted, keep)
	if err != nil {
		return err
	}
	defer reserved.Release()
	defer merge.Close()
	e.meter.Enter(s.Stage, s.Name, e.round, metrics.PhaseReduce, merge.Bytes())
	s.feed = &reduceFeed{merge: merge, budget: e.budget}
	return e.runTasks(s, admitted, merge.Workers(), metrics.PhaseReduce)
}

func (e *Engine) runTasks(s *stepRun, admitted admission, workers int, phase metrics.Phase) (err error) {
	if s.into, err = e.datasets.openAll(s.Step, admitted); err != nil {
		return err
	}
	if err := e.workers.run(workers, s.Stage, phase, &s.totals, s.work); err != nil {
		return err
	}
	for i, r := range s.into {
		for idle := workers; idle < e.budget.plan.Workers; idle++ {
			if err := r.sorter.Writer(idle).Close(); err != nil {
				return err
			}
		}
		r.tasks += s.tasks + e.budget.plan.Workers
		r.memory.Guarantee(0)
		r.totals.Merge(s.totals)
		e.datasets.totals[s.Into[i]] = &r.totals
	}
	for _, q := range s.parts {
		if err := q.finish(); err != nil {
			return err
		}
	}
	return nil
}

// record adds a step that ends now to its figures.
func (e *Engine) record(s *stepRun, start time.Time, before metrics.Progress) {
	after, peak := e.meter.Progress(), e.budget.pool.TakePeak()
	if !s.Plumbing {
		e.Record(s.Step, metrics.StageStats{
			Wall: time.Since(start), Tasks: int64(s.tasks), Records: s.records.Load(), PeakMemory: peak, Totals: s.totals,
			Spills: after.Spills - before.Spills, SpilledBytes: after.SpilledBytes - before.SpilledBytes,
		})
	}
}

// Record adds one round of a step to its figures, and to the counters that end its loop.
func (e *Engine) Record(step *Step, round metrics.StageStats) {
	e.roundTotals.Merge(round.Totals)
	e.meter.Update(func(stats *metrics.Stats) {
		if _, known := e.stages[step]; !known {
			e.stages[step] = len(stats.Stages)
			stats.Stages = append(stats.Stages, metrics.StageStats{Name: step.title(e.graph.IsLine)})
		}
		stage := &stats.Stages[e.stages[step]]
		stage.Rounds++
		stage.Wall += round.Wall
		stage.Add(round)
	})
}

// title tells the two steps of a job apart.
func (s *Step) title(inLine bool) string {
	switch {
	case !inLine:
		return s.Name
	case s.From == nil:
		return strings.TrimSpace(s.Name + " map")
	}
	return strings.TrimSpace(s.Name + " reduce")
}
