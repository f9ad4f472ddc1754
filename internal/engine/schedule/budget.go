package schedule

import (
	"cmp"

	"github.com/mrbatch/mrbatch/internal/engine/control"
	"github.com/mrbatch/mrbatch/internal/engine/longest"
	"github.com/mrbatch/mrbatch/internal/engine/memory"
)

// budget is a run's memory: first its demands, and then the plan that meets them.
type budget struct {
	total   int64
	demands memory.Demands
	plan    memory.Plan
	long    memory.LongRecords
	lent    int64 // of the heap's share, to a merge

	announce func(memory.Plan)
}

func newBudget(cfg *Config, graph *Graph, ctl *control.Control) *budget {
	b := &budget{total: cfg.Memory, demands: memory.Demands{
		Workers: cfg.Workers, Parts: cfg.Reducers, SortBuffer: cfg.SortBuffer, Rejects: cfg.Rejects != "",
		SplitSize: cmp.Or(cfg.Input.SplitSize, graph.Steps[0].Source.SplitSize),
		MaxRecord: cfg.MaxRecord, Scales: cfg.DefaultMaxRecord, Sorters: len(graph.Steps) - 1,
	}}
	b.announce = func(plan memory.Plan) {
		if cfg.Planned != nil {
			ctl.Callback(func() { cfg.Planned(plan) })
		}
	}
	return b
}

// raise adds to one of the demands, unless no plan would then fit.
func (b *budget) raise(demand *int64, bytes int64) error {
	*demand += bytes
	_, err := b.demands.Plan(b.total)
	if err != nil {
		*demand -= bytes
	}
	return err
}

func (b *budget) settle() (err error) {
	if b.plan, err = b.demands.Plan(b.total); err == nil {
		b.announce(b.plan)
	}
	return err
}

// lend lets a merge map so much of the heap's room for records.
func (b *budget) lend(bytes int64) bool {
	if bytes > longest.Copies*b.plan.MaxRecord {
		return false
	}
	if bytes != b.lent {
		lesser := b.plan
		lesser.HeapBytes -= bytes
		b.lent = bytes
		b.announce(lesser)
	}
	return true
}
