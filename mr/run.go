package mr

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mrbatch/mrbatch/codec"
	"github.com/mrbatch/mrbatch/internal/engine/cluster"
	"github.com/mrbatch/mrbatch/mr/internal/longest"
	"github.com/mrbatch/mrbatch/sortmerge"
)

const (
	progressEvery = 100 * time.Millisecond
	// patience is how long a failed run waits for a goroutine that is stuck in
	// a read, a write or the job's own code.
	patience = 400 * time.Millisecond
)

// Run reads the input, passes it through the stages and commits the output.
// The Stats are filled in even when it fails.
//
// Once ctx is cancelled or anything fails, Run removes what it wrote and
// returns. It waits 0.4 s for its goroutines; one that is still blocked then, say
// on Stdin, frees the run's memory when it wakes. Only a commit under way is waited
// for, as an error must mean that the earlier output is still there.
func Run(ctx context.Context, cfg Config, stages ...Stage) (Stats, error) {
	if err := cfg.validate(stages); err != nil {
		return Stats{}, err
	}
	r := newRun(ctx, cfg, stages)
	defer r.cancel(nil)
	finished := make(chan error, 1)
	go func() { finished <- r.execute() }()
	err := r.await(finished)
	r.shutDown()
	return r.meter.snapshot(), err
}

// run is the state of one call of Run.
type run struct {
	ctx    context.Context
	cancel context.CancelCauseFunc
	cfg    Config
	stages []Stage
	meter  meter

	demands    demands
	plan       Plan
	files      *listing
	workers    []*worker
	sawText    atomic.Bool // the input is not empty
	longest    atomic.Int64
	heap       heap
	committing atomic.Bool
	decoders   decoders

	// Set only in one piece of a job on a cluster:
	driver               cluster.Driver[Stats]
	firstTask, firstPart int

	mu       sync.Mutex // also serialises the callbacks
	over     bool
	warned   map[string]bool
	cleanups []func()
}

// worker is what one goroutine keeps from task to task.
type worker struct {
	index          int
	collector      collector // of the stage that is taking records
	input, carry   []byte
	output         []byte
	counters       map[string]*Counter
	combineScratch codec.Scratch
	_              [64]byte // keeps the next worker off this one's cache lines
}

func newRun(ctx context.Context, cfg Config, stages []Stage) *run {
	cfg.Memory = cmp.Or(cfg.Memory, defaultMemory)
	scales := cfg.MaxRecord == 0
	cfg.MaxRecord = cmp.Or(cfg.MaxRecord, longest.Default(cfg.Memory))
	cfg.Reducers = max(cfg.Reducers, 1)
	r := &run{cfg: cfg, stages: stages, warned: map[string]bool{}}
	ctx, r.driver = cluster.TakeDriver[Stats](ctx)
	r.ctx, r.cancel = context.WithCancelCause(ctx)
	r.meter.start, r.meter.stats.Counters = time.Now(), map[string]int64{}
	r.meter.enter(0, stages[0].name, PhaseSetup, 0)
	r.demands = demands{cfg: &r.cfg, stages: stages, maxRecord: cfg.MaxRecord, scales: scales}
	return r
}

// fail ends the run. The first cause wins.
func (r *run) fail(err error) {
	if err == nil {
		return
	}
	if short, ok := errors.AsType[*sortmerge.MemoryError](err); ok {
		// The sorter's share grows by at least a quarter of what the whole does.
		err = &MemoryError{What: "merging records this long", Need: r.cfg.Memory + 4*short.Missing}
	}
	r.cancel(err)
}

func (r *run) failure() error {
	if r.ctx.Err() == nil {
		return nil
	}
	return context.Cause(r.ctx)
}

func (r *run) await(finished <-chan error) error {
	tick := time.NewTicker(progressEvery)
	defer tick.Stop()
	for {
		select {
		case err := <-finished:
			return err
		case <-tick.C:
			if r.cfg.Progress != nil {
				r.callback(func() { r.cfg.Progress(r.meter.progress()) })
			}
		case <-r.ctx.Done():
			select {
			case err := <-finished:
				return err
			case <-time.After(patience):
			}
			// Once the output is aborted, a commit either has happened or cannot.
			if r.shutDown(); r.committing.Load() {
				return <-finished
			}
			return r.failure()
		}
	}
}

func (r *run) callback(call func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.over {
		call()
	}
}

func (r *run) warn(message string) {
	const maxWarnings = 100
	r.callback(func() {
		if r.cfg.Warn == nil || r.warned[message] || len(r.warned) > maxWarnings {
			return
		}
		if r.warned[message] = true; len(r.warned) > maxWarnings {
			message = "further warnings are not shown"
		}
		r.cfg.Warn(message)
	})
}

// onShutDown registers the removal of a pending output, which must happen
// before Run returns, even if the goroutine that owns it is stuck.
func (r *run) onShutDown(cleanup func()) {
	r.mu.Lock()
	over := r.over
	r.cleanups = append(r.cleanups, cleanup)
	r.mu.Unlock()
	if over {
		cleanup()
	}
}

func (r *run) shutDown() {
	r.mu.Lock()
	cleanups := r.cleanups
	r.over, r.cleanups = true, nil
	r.mu.Unlock()
	for _, cleanup := range cleanups {
		cleanup()
	}
}

// execute returns the first cause of failure, of which later errors are echoes.
func (r *run) execute() (err error) {
	defer func() {
		if value := recover(); value != nil {
			err = panicError("the job", value)
		}
		if err != nil {
			r.fail(err)
			err = r.failure()
		}
	}()
	defer r.decoders.close()

	if _, err := lookUpEncoding(r.cfg.Encoding); err != nil {
		return err
	}
	if r.driver != nil {
		return r.runPiece()
	}
	if r.files, err = r.list(r.cfg.Inputs); err != nil {
		return err
	}
	out, err := r.openDestination()
	if err != nil {
		return err
	}
	bad, err := r.openLedger()
	if err != nil {
		return err
	}
	if err := r.prepare(bad); err != nil {
		return err
	}
	if r.stages[0].mapOnly != nil {
		err = r.runMapOnly(bad, out)
	} else {
		err = r.runSorted(bad, out)
	}
	if err = cmp.Or(err, r.failure()); err != nil {
		return err
	}
	return r.commit(bad, out)
}

func (r *run) commit(bad *ledger, out *destination) error {
	last := len(r.stages) - 1
	r.meter.enter(last, r.stages[last].name, PhaseCommit, 0)
	defer r.meter.span(0, last, PhaseCommit, time.Now())
	// The rejects go first: the output may replace the only other copy of them.
	if err := bad.commit(); err != nil {
		return err
	}
	r.committing.Store(true)
	return out.commit()
}

// prepare sets the jobs up, and divides the memory that they leave.
func (r *run) prepare(bad *ledger) (err error) {
	r.demands.listing, r.demands.input, r.demands.decoder = r.files.memory(), r.files.bytes, r.files.decoders.Memory()
	for _, stage := range r.stages {
		if stage.setup == nil {
			continue
		}
		if err := stage.setup(&Setup{run: r, ledger: bad}); err != nil {
			return err
		}
	}
	if r.plan, err = r.demands.plan(r.cfg.Memory); err != nil {
		return err
	}
	r.meter.update(func(s *Stats) { s.Plan = r.plan })
	r.announce(r.plan)
	for i := range r.plan.Workers {
		r.workers = append(r.workers, &worker{index: i})
	}
	return r.failure()
}

// parallel runs work on each of the workers, and waits for them all.
func (r *run) parallel(workers []*worker, stage int, phase Phase, work func(*worker) error) error {
	var group sync.WaitGroup
	for _, w := range workers {
		group.Go(func() {
			defer r.meter.span(w.index, stage, phase, time.Now())
			defer func() {
				if value := recover(); value != nil {
					r.fail(panicError(fmt.Sprintf("the %s phase", phase), value))
				}
				r.meter.update(w.flushCounters)
			}()
			r.fail(work(w))
		})
	}
	group.Wait()
	return r.failure()
}
