package statement

import (
	"fmt"

	"github.com/mrbatch/mrbatch/internal/engine/metrics"
	"github.com/mrbatch/mrbatch/internal/engine/schedule"
	"github.com/mrbatch/mrbatch/internal/query/exec"
	"github.com/mrbatch/mrbatch/internal/query/plan"
	"github.com/mrbatch/mrbatch/internal/query/spread"
)

// For EXPLAIN ANALYZE on a cluster, the figures of each node travel as counters, which the engine adds up.

// eachCounter calls visit for the figures of a step's nodes.
func (r *run) eachCounter(step int, figures func(plan.Node) *metrics.StageStats, visit func(name string, figure *int64)) {
	node := 0
	r.steps[step].Walk(r.plan, func(n plan.Node, _ int) {
		s := figures(n)
		for i, figure := range []*int64{&s.Tasks, &s.Records, (*int64)(&s.Wall), &s.Spills, &s.SpilledBytes} {
			visit(fmt.Sprintf("plan %d.%d.%d", step, node, i), figure)
		}
		node++
	})
}

func (r *run) countFigures(q *exec.Query, step int) {
	counters := map[string]int64{}
	r.eachCounter(step, func(n plan.Node) *metrics.StageStats { return new(q.Stats(n)) }, func(name string, figure *int64) { counters[name] = *figure })
	q.Session.Meter().Update(func(s *metrics.Stats) { s.Merge(metrics.Totals{Counters: counters}) })
}

// writeFigures takes the counters out of the run's, and explains the plan with them.
func (r *run) writeFigures(s *schedule.Session) error {
	figures := make([]map[plan.Node]*metrics.StageStats, len(r.steps))
	s.Meter().Update(func(stats *metrics.Stats) {
		for step := range figures {
			figures[step] = map[plan.Node]*metrics.StageStats{}
			r.eachCounter(step, func(n plan.Node) *metrics.StageStats {
				figures[step][n] = &metrics.StageStats{}
				return figures[step][n]
			}, func(name string, figure *int64) {
				*figure = stats.Counters[name]
				delete(stats.Counters, name)
				for _, stage := range stats.Stages {
					delete(stage.Counters, name)
				}
			})
		}
	})
	return r.writeText(s, spread.Explain(r.plan, r.steps, r.cluster, func(step int, n plan.Node) string {
		return exec.ShowFigures(*figures[step][n])
	}))
}
