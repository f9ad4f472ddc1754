package schedule

import (
	"slices"

	"github.com/mrbatch/mrbatch/internal/engine/control"
	"github.com/mrbatch/mrbatch/internal/engine/memory"
	"github.com/mrbatch/mrbatch/internal/engine/metrics"
	"github.com/mrbatch/mrbatch/sortmerge"
)

// datasets holds the records of those that have been filled and are still to be read.
type datasets struct {
	cfg     *Config
	budget  *budget
	control *control.Control
	meter   *metrics.Meter

	records map[*Dataset]*records
	all     []*records // the oldest first
	// totals are the counters of the steps that filled a dataset. They outlast its records.
	totals map[*Dataset]*metrics.Totals
}

// records are those of a dataset, or of several that a loop has made the same.
type records struct {
	sorter *sortmerge.Sorter
	memory *memory.Reservation
	totals metrics.Totals
	tasks  int // that have emitted, which is the next one's rank
	names  int // datasets that stand for them
}

func newDatasets(cfg *Config, b *budget, ctl *control.Control, meter *metrics.Meter) *datasets {
	return &datasets{
		cfg: cfg, budget: b, control: ctl, meter: meter,
		records: map[*Dataset]*records{}, totals: map[*Dataset]*metrics.Totals{},
	}
}

// open lets a dataset take records. It is sure of least bytes, and may grow by up to most.
func (ds *datasets) open(d *Dataset, least, most int64) (*records, error) {
	if r := ds.records[d]; r != nil {
		r.memory.Guarantee(r.memory.Used() + least)
		return r, r.sorter.Reopen(r.memory.Used() + most)
	}
	cfg, plan := ds.cfg, &ds.budget.plan
	r := &records{memory: ds.budget.pool.Reserve(memory.ForSorting, 0), names: 1}
	opts := sortmerge.Options{
		Memory: most, MergeMemory: plan.Shared - plan.Pages, Reserve: r.memory.Grow, Workers: plan.Workers,
		SortBuffer: cfg.SortBuffer, MergeFactor: cfg.MergeFactor, TempDir: cfg.Spill.Dir, RawSpills: cfg.Spill.Raw,
		Ranked: d.Ranked, Limit: d.Limit, Parts: d.Parts, Partitioner: d.Partitioner, GroupLen: d.GroupLen, Failed: ds.control.Fail,
		Observe: func(e sortmerge.Event) {
			ds.meter.Span(e.Worker, d.Stage, [...]metrics.Phase{metrics.PhaseSort, metrics.PhaseSpill, metrics.PhaseMerge}[e.Kind], e.Start)
		},
	}
	if d.NewCombine != nil {
		opts.Combine = d.NewCombine(plan.Workers)
	}
	var err error
	if r.sorter, err = sortmerge.New(ds.control.Context(), opts); err != nil {
		return nil, err
	}
	r.memory.Guarantee(least)
	ds.meter.Watch(r.sorter)
	ds.records[d], ds.all = r, append(ds.all, r)
	delete(ds.totals, d) // those of an earlier round
	return r, nil
}

// alias makes a dataset stand for the records of another.
func (ds *datasets) alias(d, other *Dataset) {
	r := ds.records[other]
	r.names++
	ds.free(d)
	ds.records[d], ds.totals[d] = r, ds.totals[other]
}

func (ds *datasets) free(d *Dataset) {
	r := ds.records[d]
	if r == nil {
		return
	}
	delete(ds.records, d)
	r.names--
	if r.names == 0 {
		r.sorter.Close()
		r.memory.Release()
		ds.meter.Unwatch(r.sorter)
		ds.all = slices.DeleteFunc(ds.all, func(other *records) bool { return other == r })
	}
}

func (ds *datasets) close() {
	for d := range ds.records {
		ds.free(d)
	}
}

// held is the memory of all datasets, most of which spilling would free.
func (ds *datasets) held() (bytes int64) {
	for _, r := range ds.all {
		bytes += r.memory.Used()
	}
	return bytes
}

// makeRoom spills the oldest datasets, other than spared, until so much is free or none is left in memory.
func (ds *datasets) makeRoom(bytes int64, spared []*Dataset) error {
	for _, r := range ds.all {
		missing := bytes - ds.budget.pool.Free()
		if missing <= 0 || slices.ContainsFunc(spared, func(d *Dataset) bool { return ds.records[d] == r }) {
			continue
		}
		if err := r.sorter.Spill(missing); err != nil {
			return err
		}
	}
	return nil
}
