package schedule

import (
	"github.com/mrbatch/mrbatch/internal/engine/memory"
	"github.com/mrbatch/mrbatch/internal/sys/stress"
	"github.com/mrbatch/mrbatch/sortmerge"
)

// A step's consumers are the pages of its output, the merge that it reads and the
// sorters that it fills. They start only once datasets have been spilled to make
// room for what they are likely to need. After that each grows as far as the pool lets it.

const (
	// A sorter is likely to need so much for each worker.
	plainSorter, combiningSorter = 40 << 20, 128 << 20
	// fewRecords is a limit under which the least will do.
	fewRecords = 4096
	// wideMerge lets a worker read a few hundred runs at once.
	wideMerge = 16 << 20
)

// admission is the memory that a step starts with.
type admission struct {
	pages   int64
	sorters []int64 // what each is sure of
}

func (a admission) sorting() (total int64) {
	for _, bytes := range a.sorters {
		total += bytes
	}
	return total
}

// admit makes room for a step.
func (ds *datasets) admit(step *Step) (admission, error) {
	plan, n := &ds.budget.plan, int64(ds.budget.plan.Workers)
	total := ds.budget.pool.Free() + ds.held()
	var a admission
	var leastMerge, likelyMerge int64
	if len(step.From) > 0 {
		leastMerge = n * sortmerge.MinMemory / 2 * int64(len(step.From))
		likelyMerge = max(min(n*wideMerge, total/4), leastMerge)
	}
	for _, d := range step.Into {
		a.sorters = append(a.sorters, ds.likelyNeed(d, total/int64(len(step.Into))))
	}
	if len(step.Sinks) > 0 {
		a.pages = max(min(plan.Pages, total/3, (total-a.sorting()-leastMerge)/2), 0)
	}
	if step.Source != nil && ds.cfg.Rejects != "" {
		a.pages = max(a.pages, memory.RejectsPages)
	}
	if err := ds.makeRoom(a.pages+a.sorting()+likelyMerge, step.From); err != nil {
		return a, err
	}
	return a, ds.makeRoom(a.pages+a.sorting()+leastMerge, nil)
}

// likelyNeed is the memory with which a dataset takes records at full speed, within a share.
func (ds *datasets) likelyNeed(d *Dataset, share int64) int64 {
	n := int64(ds.budget.plan.Workers)
	least := n * sortmerge.MinMemory
	switch buffer := ds.cfg.SortBuffer; {
	case buffer > 0 && d.NewCombine != nil:
		return max(min(2*buffer, share/2), buffer*16/15+least)
	case buffer > 0:
		return buffer*16/15 + least
	case d.Limit > 0 && d.Limit <= fewRecords:
		return least
	case d.Overflow:
		return max(min(n*plainSorter, share/8), least)
	case d.NewCombine != nil:
		return max(min(n*combiningSorter, share/2), least)
	}
	return max(min(n*plainSorter, share/3), least)
}

// openAll lets a step's datasets take records. Each may grow into all that the others are not sure of.
func (ds *datasets) openAll(step *Step, a admission) (opened []*records, err error) {
	free := ds.budget.pool.Free()
	floor := int64(ds.budget.plan.Workers)*sortmerge.MinMemory + ds.cfg.SortBuffer*16/15
	for i, d := range step.Into {
		sure := max(min(a.sorters[i], free/int64(len(step.Into))), floor)
		r, err := ds.open(d, sure, max(free-a.sorting()+a.sorters[i], sure))
		if err != nil {
			return nil, err
		}
		opened = append(opened, r)
	}
	return opened, nil
}

// merge starts on the datasets that a step reads. The caller releases the reservation.
func (ds *datasets) merge(step *Step, a admission, keep func(*Dataset) bool) (*sortmerge.Merge, *memory.Reservation, error) {
	b := ds.budget
	opts := sortmerge.MergeOptions{
		SliceBytes: ds.sliceBytes(step, a.pages), Workers: b.plan.ReduceWorkers(b.long.Longest()), Borrow: b.lend,
	}
	// A merge of very many runs may take half from the sorters, which is better than another pass.
	free := b.pool.Free()
	floor := int64(len(step.Into)) * (int64(b.plan.Workers)*sortmerge.MinMemory + ds.cfg.SortBuffer*16/15)
	opts.Memory = max(free-max(min(a.sorting(), free/2), floor), 1)
	for _, d := range step.From {
		opts.Keep = opts.Keep || keep(d) || ds.records[d].names > 1
	}
	if len(step.From) > 1 {
		opts.With = ds.records[step.From[1]].sorter
	}
	opts.Parts = step.From[0].Parts // a loop's records may have been sorted for another reader
	if step.OnePart {
		opts.Parts = 1
	}
	merge, err := ds.records[step.From[0]].sorter.Merge(opts)
	if err != nil {
		return nil, nil, err
	}
	return merge, b.pool.Reserve(memory.ForMerging, merge.Memory()-b.lent), nil
}

func (ds *datasets) sliceBytes(step *Step, pages int64) int64 {
	const largest = 64 << 20 // which keeps the progress moving
	switch workers := int64(ds.budget.plan.Workers); {
	case step.WholeParts:
		return 0
	case stress.On(ds.control.Context()):
		return stress.SliceBytes(ds.control.Context(), ds.records[step.From[0]].sorter.Stats().RawBytes)
	case len(step.Sinks) > 0 && workers > 1:
		// A slice's output should fit in its worker's share of the pages.
		return max(pages/workers, 1<<20)
	}
	return largest
}
