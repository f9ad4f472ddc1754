package schedule

import (
	"sync"

	"github.com/mrbatch/mrbatch/internal/engine/input"
	"github.com/mrbatch/mrbatch/internal/engine/memory"
	"github.com/mrbatch/mrbatch/internal/engine/metrics"
	"github.com/mrbatch/mrbatch/internal/engine/ordered"
	"github.com/mrbatch/mrbatch/sortmerge"
)

// largestSlice keeps the progress of a merge moving.
const largestSlice = 64 << 20

func (e *Executor) runStep(step *Step) error {
	plan := &e.budget.plan
	var pagesSize int64
	if len(step.Sinks) > 0 {
		pagesSize = plan.Pages
	} else if step.Source != nil && e.cfg.Rejects != "" {
		pagesSize = memory.RejectsPages
	}
	pages, err := ordered.NewPages(e.control.Context(), pagesSize)
	if err != nil {
		return err
	}
	defer pages.Close()

	s := &stepRun{Step: step, env: e.env, chunk: plan.Chunk, firstTask: e.FirstTask, firstPart: e.FirstPart}
	for _, sink := range step.Sinks {
		s.parts = append(s.parts, &partQueue{table: e.outputs.table(sink), pages: pages, inDir: e.Dir() != nil})
	}
	switch {
	case step.Source != nil:
		return e.runMap(s, pages)
	case step.From != nil:
		return e.runReduce(s)
	}
	s.feed = &singleFeed{}
	return e.runTasks(s, 1, metrics.PhaseMap)
}

func (e *Executor) runMap(s *stepRun, pages *ordered.Pages) error {
	job := input.Job{Frame: s.Source.Frame, SplitSize: s.Source.SplitSize, InOrder: len(s.Sinks) > 0 && !s.hasPartPerTask()}
	queue := e.reader.NewQueue(e.files, job, &e.budget.plan, e.bad, pages)
	defer queue.Close()
	s.feed = &mapFeed{queue: queue, spans: s.Source.Spans}
	if !s.hasPartPerTask() {
		for _, q := range s.parts {
			q.begin(s.firstPart) // which is written even if there is no task
		}
	}
	e.meter.Enter(s.Stage, s.Name, metrics.PhaseMap, e.files.KnownTotal())
	if err := e.runTasks(s, e.budget.plan.Workers, metrics.PhaseMap); err != nil || s.Source.Spans != nil {
		return err
	}
	return e.bad.CheckSomeGood()
}

func (e *Executor) runReduce(s *stepRun) error {
	plan := &e.budget.plan
	sliceBytes := int64(largestSlice)
	switch {
	case s.WholeParts:
		sliceBytes = 0
	case len(s.Sinks) > 0 && plan.Workers > 1:
		// A slice's output should fit in its worker's share of the pages.
		sliceBytes = max(plan.Pages/int64(plan.Workers), 1<<20)
	}
	e.meter.Enter(s.Stage, s.Name, metrics.PhaseMerge, 0)
	defer e.datasets.free(s.From[0])
	merge, err := e.datasets.merge(s.From[0], sliceBytes)
	if err != nil {
		return err
	}
	e.meter.Enter(s.Stage, s.Name, metrics.PhaseReduce, merge.Bytes())
	s.feed = &reduceFeed{merge: merge, budget: e.budget}
	return e.runTasks(s, merge.Workers(), metrics.PhaseReduce)
}

func (e *Executor) runTasks(s *stepRun, workers int, phase metrics.Phase) error {
	for _, d := range s.Into {
		sorter, err := e.datasets.open(d)
		if err != nil {
			return err
		}
		s.sorters = append(s.sorters, sorter)
	}
	if err := e.workers.run(workers, s.Stage, phase, s.work); err != nil {
		return err
	}
	for _, q := range s.parts {
		if err := q.finish(); err != nil {
			return err
		}
	}
	return nil
}

// stepRun is a step while its tasks run.
type stepRun struct {
	*Step
	env                  *taskEnv
	sorters              []*sortmerge.Sorter
	chunk                int
	firstTask, firstPart int

	mu    sync.Mutex
	feed  feed
	parts []*partQueue
	tasks int
}

func (s *stepRun) hasPartPerTask() bool { return s.TaskPart != nil && s.parts[0].inDir }

// work runs tasks until there are none left.
func (s *stepRun) work(w *worker) error {
	var writers []*sortmerge.Writer
	var emitters []Emitter
	for i, d := range s.Into {
		writers = append(writers, s.sorters[i].Writer(w.index))
		emitters = append(emitters, d.NewEmitter(s.env.control, writers[i], d.Parts))
	}
	for {
		t := &Task{env: s.env, worker: w, partition: s.firstPart, writers: writers, emitters: emitters}
		retire, more, err := s.claim(t)
		if err != nil {
			return err
		}
		if !more {
			break
		}
		if err := s.feed.run(t, func() error { return s.runTask(t, retire) }); err != nil {
			return err
		}
	}
	for _, writer := range writers {
		if err := writer.Close(); err != nil {
			return err
		}
	}
	return nil
}

// claim gives t the next input, and its turn in each sink. retire has what follows each turn.
func (s *stepRun) claim(t *Task) (retire []func() error, more bool, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if more, err = s.feed.next(t); !more {
		return nil, false, err
	}
	t.index = s.firstTask + s.tasks
	s.tasks++
	part, last := t.partition, t.slice != nil && t.slice.Last
	if s.hasPartPerTask() {
		part, last = part+s.TaskPart(t), true
	}
	for i, q := range s.parts {
		turn, closePart := q.next(part, last)
		t.rows = append(t.rows, q.table.NewRows(turn, t.worker.outputBuffer(i, s.chunk)))
		retire = append(retire, closePart)
	}
	return retire, true, nil
}

func (s *stepRun) runTask(t *Task, retire []func() error) error {
	defer t.close()
	for _, emitter := range t.emitters {
		emitter.BeginTask(t.index - s.firstTask)
	}
	err := s.Run(t)
	var records int64
	for _, emitter := range t.emitters {
		records += emitter.EndTask()
	}
	for i, rows := range t.rows {
		records += rows.Count()
		if err == nil {
			err = rows.Finish(retire[i])
		}
	}
	if s.Source != nil {
		s.env.meter.Update(func(stats *metrics.Stats) { stats.MapOutputRecords += records })
	}
	return err
}
