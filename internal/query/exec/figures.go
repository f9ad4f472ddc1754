package exec

import (
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"github.com/mrbatch/mrbatch/internal/engine/memory"
	"github.com/mrbatch/mrbatch/internal/engine/metrics"
	"github.com/mrbatch/mrbatch/internal/engine/schedule"
	"github.com/mrbatch/mrbatch/internal/query/plan"
)

// figures say what one node did.
type figures struct {
	name                 string
	workers              []workerFigures
	held, peak           int64 // under the budget's lock
	spills, spilledBytes atomic.Int64
}

type workerFigures struct {
	rows int64
	time time.Duration
	_    [48]byte
}

func (q *Query) newFigures() *figures { return &figures{workers: make([]workerFigures, q.Workers())} }

func (q *Query) figuresOf(n plan.Node) *figures {
	if q.figures[n] == nil {
		q.figures[n] = q.newFigures()
		q.figures[n].name = strings.ToLower(strings.TrimPrefix(fmt.Sprintf("%T", n), "*plan."))
	}
	return q.figures[n]
}

// charge counts the worker's time from now on for f, and returns for whom it counted until now.
func (w *Worker) charge(f *figures) (previous *figures) {
	now := time.Now()
	if w.charged != nil {
		w.charged.workers[w.Index].time += now.Sub(w.since)
	}
	previous, w.charged, w.since = w.charged, f, now
	return previous
}

func (f *figures) addSorting(before, after metrics.Progress) {
	f.spills.Add(after.Spills - before.Spills)
	f.spilledBytes.Add(after.SpilledBytes - before.SpilledBytes)
}

func (f *figures) stats() metrics.StageStats {
	s := metrics.StageStats{Rounds: 1, PeakMemory: f.peak, Spills: f.spills.Load(), SpilledBytes: f.spilledBytes.Load()}
	for _, w := range f.workers {
		s.Records += w.rows
		s.Wall += w.time
	}
	return s
}

// Figures describes what a node did, for [plan.Plan.Explain] after Execute.
// The time is that of all workers together.
func (q *Query) Figures(n plan.Node) string { return ShowFigures(q.Stats(n)) }

// Stats are the figures of a node. They have one task if it has run.
func (q *Query) Stats(n plan.Node) (s metrics.StageStats) {
	if f := q.figures[n]; f != nil {
		s = f.stats()
		s.Tasks = 1
	}
	return s
}

// ShowFigures describes the Stats of a node, or the sum of those of several processes.
func ShowFigures(s metrics.StageStats) string {
	if s.Tasks == 0 {
		return "not run"
	}
	text := fmt.Sprintf("%d rows, %s", s.Records, s.Wall.Round(10*time.Microsecond))
	if s.PeakMemory > 0 {
		text += ", " + memory.Show(s.PeakMemory)
	}
	if s.Spills > 0 {
		text += fmt.Sprintf(", %d spills of %s in all", s.Spills, memory.Show(s.SpilledBytes))
	}
	return text
}

func (q *Query) stageCount() (count int) {
	q.Session.Meter().Update(func(s *metrics.Stats) { count = len(s.Stages) })
	return count
}

// publishFigures replaces the stages of the query's steps, from first on, by one for each node.
func (q *Query) publishFigures(first int) {
	var stages []metrics.StageStats
	var add func(n plan.Node)
	add = func(n plan.Node) {
		for _, input := range n.Inputs() {
			add(*input)
		}
		if f := q.figures[n]; f != nil {
			stage := f.stats()
			stage.Name = f.name
			if scan, ok := n.(*plan.Scan); ok {
				stage.Name += " " + scan.Table.Name
			}
			stages = append(stages, stage)
		}
	}
	for _, root := range q.Plan.Roots() {
		add(*root)
	}
	q.Session.Meter().Update(func(s *metrics.Stats) { s.Stages = append(s.Stages[:first], stages...) })
}

// absorb adds the work of a node that the plan does not show.
func (f *figures) absorb(part *figures) {
	f.peak = max(f.peak, part.peak)
	f.spills.Add(part.spills.Load())
	f.spilledBytes.Add(part.spilledBytes.Load())
	for i, w := range part.workers {
		f.workers[i].time += w.time
	}
}

// noteHeld counts a dataset's memory for the current node, between steps.
func (q *Query) noteHeld(d *schedule.Dataset) {
	q.current.peak = max(q.current.peak, q.current.held+q.Session.Held(d))
}
