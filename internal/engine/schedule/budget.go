package schedule

import (
	"cmp"

	"github.com/mrbatch/mrbatch/internal/engine/control"
	"github.com/mrbatch/mrbatch/internal/engine/input"
	"github.com/mrbatch/mrbatch/internal/engine/longest"
	"github.com/mrbatch/mrbatch/internal/engine/memory"
	"github.com/mrbatch/mrbatch/internal/storage"
)

// budget is a run's memory: first its demands, and then the plan that meets them.
type budget struct {
	total   int64
	demands memory.Demands
	plan    memory.Plan
	pool    *memory.Pool
	long    memory.LongRecords
	lent    int64 // of the heap's share, to a merge

	announce func(memory.Plan)
	// addSessions counts the connections of the file systems that have come into use.
	addSessions func()
}

func newBudget(cfg *Config, graph *Graph, ctl *control.Control) *budget {
	b := &budget{total: cfg.Memory, demands: memory.Demands{
		Workers: cfg.Workers, Parts: cfg.Reducers, SortBuffer: cfg.SortBuffer, Rejects: cfg.Rejects != "",
		SplitSize: cfg.Input.SplitSize, MaxRecord: cfg.MaxRecord, Scales: cfg.DefaultMaxRecord,
	}}
	d, sinks := &b.demands, 0
	for step := range allSteps(graph.Steps) {
		d.Sorters, d.Consumers = max(d.Sorters, len(step.Into)), max(d.Consumers, len(step.Into)+len(step.From))
		sinks = max(sinks, len(step.Sinks))
		if step.Source != nil {
			d.SplitSize = cmp.Or(d.SplitSize, step.Source.SplitSize)
			d.Ordered = d.Ordered || len(step.Sinks) > 0
		}
		if step.Drive != nil { // which may fill one dataset from another, or write rows as it reads
			d.Sorters, d.Consumers, d.Ordered = max(d.Sorters, 1), max(d.Consumers, 2), true
		}
	}
	// The plan has descriptors for two datasets and buffers for one sink.
	const sinkBuffer = 320 << 10
	datasets, moreSinks := mostAtOnce(graph.Steps), max(sinks-1, 0)
	d.Waiting, d.Files = max(datasets-d.Consumers, 0), max(datasets-2, 0)+moreSinks
	d.PerWorker = int64(moreSinks) * sinkBuffer
	b.announce = func(plan memory.Plan) {
		if cfg.Planned != nil {
			ctl.Callback(func() { cfg.Planned(plan) })
		}
	}
	b.addSessions = func() { d.Remote = storage.SessionMemory(ctl.Context()) }
	return b
}

// addFiles counts a listing that is held for the whole run.
func (b *budget) addFiles(files *input.Listing) {
	b.addSessions()
	d := &b.demands
	d.Listing, d.Input, d.Decoder = d.Listing+files.Memory(), max(d.Input, files.Bytes()), max(d.Decoder, files.Decoders.Memory())
	d.ReadsParquet = d.ReadsParquet || files.HasParquet()
	d.ParquetWanted = max(d.ParquetWanted, files.ParquetDemand())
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
	b.addSessions()
	if b.plan, err = b.demands.Plan(b.total); err == nil {
		b.pool = b.demands.NewPool(b.plan)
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
