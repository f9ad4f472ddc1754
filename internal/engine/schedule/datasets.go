package schedule

import (
	"github.com/mrbatch/mrbatch/internal/engine/control"
	"github.com/mrbatch/mrbatch/internal/engine/metrics"
	"github.com/mrbatch/mrbatch/sortmerge"
)

// datasets holds the records of those that are being filled or are still to be read.
type datasets struct {
	cfg     *Config
	budget  *budget
	control *control.Control
	meter   *metrics.Meter
	sorters map[*Dataset]*sortmerge.Sorter
}

func newDatasets(cfg *Config, b *budget, ctl *control.Control, meter *metrics.Meter) *datasets {
	return &datasets{cfg: cfg, budget: b, control: ctl, meter: meter, sorters: map[*Dataset]*sortmerge.Sorter{}}
}

func (ds *datasets) open(d *Dataset) (*sortmerge.Sorter, error) {
	cfg, plan := ds.cfg, &ds.budget.plan
	opts := sortmerge.Options{
		Memory: plan.Sorting, MergeMemory: plan.Merging, Workers: plan.Workers,
		SortBuffer: cfg.SortBuffer, MergeFactor: cfg.MergeFactor, TempDir: cfg.Spill.Dir, RawSpills: cfg.Spill.Raw,
		Ranked: d.Ranked, Limit: d.Limit, Parts: d.Parts, Partitioner: d.Partitioner, GroupLen: d.GroupLen, Failed: ds.control.Fail,
		Observe: func(e sortmerge.Event) {
			ds.meter.Span(e.Worker, d.Stage, [...]metrics.Phase{metrics.PhaseSort, metrics.PhaseSpill, metrics.PhaseMerge}[e.Kind], e.Start)
		},
	}
	if d.NewCombine != nil {
		opts.Combine = d.NewCombine(plan.Workers)
	}
	sorter, err := sortmerge.New(ds.control.Context(), opts)
	if err != nil {
		return nil, err
	}
	ds.meter.Watch(sorter)
	ds.sorters[d] = sorter
	return sorter, nil
}

func (ds *datasets) merge(d *Dataset, sliceBytes int64) (*sortmerge.Merge, error) {
	b := ds.budget
	b.lend(0) // the last merge is over
	return ds.sorters[d].Merge(sortmerge.MergeOptions{SliceBytes: sliceBytes, Workers: b.plan.ReduceWorkers(b.long.Longest()), Borrow: b.lend})
}

func (ds *datasets) free(d *Dataset) {
	ds.sorters[d].Close()
	delete(ds.sorters, d)
}

func (ds *datasets) close() {
	for d := range ds.sorters {
		ds.free(d)
	}
}
