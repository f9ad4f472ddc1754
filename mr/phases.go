package mr

import (
	"cmp"

	"github.com/mrbatch/mrbatch/internal/engine/ordered"
	"github.com/mrbatch/mrbatch/sortmerge"
)

const (
	// rejectsPool holds bad records that wait for their turn in the rejects file.
	rejectsPool = 1 << 20
	// largestSlice keeps the progress of a merge moving.
	largestSlice = 64 << 20
)

func (r *run) runMapOnly(bad *ledger, out *destination) error {
	if r.stages[0].taskPart != nil && out.dir != nil {
		return r.runPartPerTask(bad, out)
	}
	pool, err := ordered.NewPool(r.ctx, r.plan.pool)
	if err != nil {
		return err
	}
	defer pool.Close()
	file := out.part(0)
	d := r.newDealer(r.files, r.stages[0].frame, &r.plan, bad, pool)
	d.output = pool.NewLane(file)
	if err := r.mapPhase(d, r.mapToRows(out), nil); err != nil {
		return err
	}
	return file.close()
}

func (r *run) mapToRows(out *destination) func(*Input) error {
	return func(in *Input) error {
		return r.mapToOutput(in, out, in.outputTurn, nil)
	}
}

func (r *run) runPartPerTask(bad *ledger, out *destination) error {
	pool, err := ordered.NewPool(r.ctx, r.plan.pool)
	if err != nil {
		return err
	}
	defer pool.Close()
	return r.mapPhase(r.newDealer(r.files, r.stages[0].frame, &r.plan, bad, pool), func(in *Input) error {
		file := out.part(r.stages[0].taskPart(in))
		r.meter.update(func(s *Stats) {
			s.PartBytes = append(s.PartBytes, make([]int64, max(file.index+1-len(s.PartBytes), 0))...)
		})
		return r.mapToOutput(in, out, pool.NewLane(file).Next(), file.close)
	}, nil)
}

func (r *run) mapToOutput(in *Input, out *destination, turn *ordered.Turn, retire func() error) error {
	rows := out.newOutput(in.worker, turn)
	if err := r.stages[0].mapOnly(in, rows); err != nil {
		return err
	}
	r.meter.update(func(s *Stats) { s.MapOutputRecords += rows.rows })
	return rows.finish(turn, retire)
}

func (r *run) runSorted(bad *ledger, out *destination) error {
	sorter, err := r.newSorter(0)
	if err != nil {
		return err
	}
	defer sorter.Close()
	if err := r.mapInto(sorter, bad); err != nil {
		return err
	}
	for stage := range len(r.stages) - 1 {
		merge, err := r.merge(stage, sorter, largestSlice)
		if err != nil {
			return err
		}
		next, err := r.newSorter(stage + 1)
		if err != nil {
			return err
		}
		defer next.Close()
		if err := r.reduceInto(stage, merge, next); err != nil {
			return err
		}
		sorter.Close()
		sorter = next
	}
	return r.reduceToOutput(sorter, out)
}

// newSorter makes a stage's sorter, and gives each worker its collector.
func (r *run) newSorter(index int) (*sortmerge.Sorter, error) {
	return r.openSorter(index, r.sorterOptions(index))
}

func (r *run) sorterOptions(index int) sortmerge.Options {
	stage := &r.stages[index]
	opts := sortmerge.Options{
		Memory: r.plan.sorting, MergeMemory: r.plan.merging, Workers: r.plan.Workers,
		SortBuffer: r.cfg.SortBuffer, MergeFactor: r.cfg.MergeFactor, TempDir: r.cfg.TempDir, RawSpills: r.cfg.RawSpills,
		Ranked: stage.ranked, Limit: stage.limit, Parts: 1, Failed: r.fail,
		Observe: func(e sortmerge.Event) {
			r.meter.span(e.Worker, index, [...]Phase{PhaseSort, PhaseSpill, PhaseMerge}[e.Kind], e.Start)
		},
	}
	if index == len(r.stages)-1 || stage.customPartition || stage.wholePartitions {
		opts.Parts = r.cfg.Reducers
	}
	if stage.customPartition {
		opts.Partitioner = sortmerge.Prefixed
	} else if cmp.Or(r.cfg.Partitioner, stage.partitioner, Hash) == Hash {
		opts.Partitioner = sortmerge.Hash
	}
	if stage.groupBy != nil {
		opts.GroupLen = stage.groupBy.PartLen
	}
	if stage.newCombine != nil {
		opts.Combine = stage.newCombine(r)
	}
	return opts
}

func (r *run) openSorter(index int, opts sortmerge.Options) (*sortmerge.Sorter, error) {
	sorter, err := sortmerge.New(r.ctx, opts)
	if err != nil {
		return nil, err
	}
	r.meter.watch(sorter)
	for _, w := range r.workers {
		w.collector = r.stages[index].newCollector(r, sorter.Writer(w.index), opts.Parts)
	}
	return sorter, nil
}

func (r *run) mapInto(sorter *sortmerge.Sorter, bad *ledger) error {
	var poolSize int64
	if r.cfg.Rejects != "" {
		poolSize = rejectsPool
	}
	pool, err := ordered.NewPool(r.ctx, poolSize)
	if err != nil {
		return err
	}
	defer pool.Close()
	return r.mapPhase(r.newDealer(r.files, r.stages[0].frame, &r.plan, bad, pool), r.mapToCollector, sorter)
}

func (r *run) mapToCollector(in *Input) error {
	c := in.worker.collector
	c.beginTask(in.index)
	err := c.runMap(in)
	emitted := c.endTask()
	r.meter.update(func(s *Stats) { s.MapOutputRecords += emitted })
	return err
}

// mapPhase runs all the dealer's tasks, and then closes the sorter's writers, if any.
func (r *run) mapPhase(d *dealer, task func(*Input) error, sorter *sortmerge.Sorter) error {
	defer d.close()
	r.meter.enter(0, r.stages[0].name, PhaseMap, r.files.knownTotal())
	err := r.parallel(r.workers, 0, PhaseMap, func(w *worker) error {
		err := d.work(w, task)
		w.input, w.carry = nil, nil
		if err != nil || sorter == nil {
			return err
		}
		return sorter.Writer(w.index).Close()
	})
	if err != nil {
		return err
	}
	return d.ledger.checkSomeGood()
}

func (r *run) merge(index int, sorter *sortmerge.Sorter, sliceBytes int64) (*sortmerge.Merge, error) {
	r.meter.enter(index, r.stages[index].name, PhaseMerge, 0)
	if r.stages[index].wholePartitions {
		sliceBytes = 0
	}
	r.lend(0) // the last stage's merge is over
	merge, err := sorter.Merge(sortmerge.MergeOptions{SliceBytes: sliceBytes, Workers: r.plan.reduceWorkers(r.longest.Load()), Borrow: r.lend})
	if err == nil {
		r.meter.enter(index, r.stages[index].name, PhaseReduce, merge.Bytes())
	}
	return merge, err
}

func (r *run) reduceSlice(index int, w *worker, slice *sortmerge.Slice, out *Output) error {
	task := &Task{run: r, worker: w, index: r.firstTask + slice.Index, partition: r.firstPart + slice.Part}
	defer task.close()
	if err := r.stages[index].reduce(task, slice, out); err != nil {
		return err
	}
	r.collectLongCopies()
	r.meter.reducedBytes.Add(slice.Bytes)
	return r.failure()
}

// reduceInto runs a stage's reduce as the map of the next.
func (r *run) reduceInto(index int, merge *sortmerge.Merge, next *sortmerge.Sorter) error {
	return r.parallel(r.workers[:merge.Workers()], index, PhaseReduce, func(w *worker) error {
		for {
			slice, err := merge.Next(w.index)
			if err != nil {
				return err
			}
			if slice == nil {
				return next.Writer(w.index).Close()
			}
			w.collector.beginTask(slice.Index)
			out := &Output{run: r, next: w.collector, header: func() *rowHeader { return &rowHeader{} }}
			err = r.reduceSlice(index, w, slice, out)
			w.collector.endTask()
			if err = cmp.Or(err, out.flush()); err != nil {
				return err
			}
		}
	})
}

func (r *run) reduceToOutput(sorter *sortmerge.Sorter, out *destination) error {
	index := len(r.stages) - 1
	sliceBytes := int64(largestSlice)
	if r.plan.Workers > 1 {
		// A slice's output should fit in its worker's share of the pool.
		sliceBytes = max(r.plan.pool/int64(r.plan.Workers), 1<<20)
	}
	merge, err := r.merge(index, sorter, sliceBytes)
	if err != nil {
		return err
	}
	pool, err := ordered.NewPool(r.ctx, r.plan.pool)
	if err != nil {
		return err
	}
	defer pool.Close()
	slices := sliceQueue{merge: merge, pool: pool, out: out}
	return r.parallel(r.workers[:merge.Workers()], index, PhaseReduce, func(w *worker) error {
		for {
			slice, turn, closePart, err := slices.next(w.index)
			if slice == nil {
				return err
			}
			rows := out.newOutput(w, turn)
			if err := r.reduceSlice(index, w, slice, rows); err != nil {
				return err
			}
			if err := rows.finish(turn, closePart); err != nil {
				return err
			}
		}
	})
}
