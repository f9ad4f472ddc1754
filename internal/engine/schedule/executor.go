package schedule

import (
	"cmp"
	"sync/atomic"
	"time"

	"github.com/mrbatch/mrbatch/internal/engine/control"
	"github.com/mrbatch/mrbatch/internal/engine/input"
	"github.com/mrbatch/mrbatch/internal/engine/metrics"
	"github.com/mrbatch/mrbatch/internal/sys/host"
	"github.com/mrbatch/mrbatch/internal/sys/stress"
)

// Executor runs a graph. Its exported stages let a cluster run a piece of one.
type Executor struct {
	// FirstTask and FirstPart number the tasks and parts of one piece of a job.
	FirstTask, FirstPart int

	cfg     Config
	graph   *Graph
	control *control.Control
	meter   *metrics.Meter

	budget   *budget
	reader   *input.Reader
	sources  *sources
	bad      *input.BadRecords
	outputs  *outputs
	workers  *workers
	env      *taskEnv
	datasets *datasets

	stages      map[*Step]int // places in Stats.Stages
	round       int           // of the innermost loop that is running, from 1
	roundTotals *metrics.Totals
	committing  atomic.Bool
}

func newExecutor(cfg Config, graph *Graph, ctl *control.Control, meter *metrics.Meter) *Executor {
	return &Executor{
		cfg: cfg, graph: graph, control: ctl, meter: meter, budget: newBudget(&cfg, graph, ctl),
		stages: map[*Step]int{}, roundTotals: &metrics.Totals{},
	}
}

// Execute does the whole run.
func (e *Executor) Execute() error {
	if err := e.List(nil); err != nil {
		return err
	}
	if err := e.Open(false); err != nil {
		return err
	}
	if err := e.Prepare(); err != nil {
		return err
	}
	if err := e.RunSteps(e.graph.Steps...); err != nil {
		// A reader that has had enough, as head has, is no failure of the job.
		if host.IsBrokenPipe(e.control.Err()) || host.IsBrokenPipe(err) {
			if err := e.CommitRejects(); err != nil {
				e.control.Warn(err.Error())
			}
		}
		return err
	}
	return e.Commit()
}

// List finds the input files, unless another process has listed them.
func (e *Executor) List(listed *input.Listing) (err error) {
	if to := &e.cfg.Output; listed == nil {
		if err := e.cfg.Input.Outputs.ClaimResults(to.File, to.Dir, e.cfg.Rejects, to.Stdout); err != nil {
			return err
		}
	}
	e.reader, err = input.NewReader(e.cfg.Input, e.control, e.meter, &e.budget.long)
	if err == nil {
		e.sources, err = listSources(e.graph, &e.cfg, e.reader, listed)
	}
	return err
}

// Open claims the output and the rejects. Bare leaves out headers and containers.
func (e *Executor) Open(bare bool) (err error) {
	cfg := &e.cfg
	if bare {
		cfg.Output.Container = nil
	}
	headed := func() bool { return e.sources.hasText() && !bare }
	if e.outputs, err = openOutputs(cfg, e.control, e.meter, headed); err != nil {
		return err
	}
	e.outputs.demand(&e.budget.demands, cfg, e.graph)
	e.bad = input.NewBadRecords(e.meter, e.outputs.rejectsWriter(), cfg.MaxBad)
	return nil
}

// Prepare sets the jobs up, and plans the memory that they leave.
func (e *Executor) Prepare() error {
	e.env = &taskEnv{
		control: e.control, meter: e.meter, settings: e.cfg.Settings, files: e.sources.main, spill: e.cfg.Spill,
		graph: e.graph, stressed: stress.On(e.control.Context()),
	}
	setup := &Setup{budget: e.budget, reader: e.reader, bad: e.bad, env: e.env}
	if err := setup.run(e.sources.all, e.graph.Setups); err != nil {
		return err
	}
	if err := e.budget.settle(); err != nil {
		return err
	}
	plan := &e.budget.plan
	e.meter.Planned(*plan, e.budget.pool)
	e.env.spoolMemory, e.outputs.encoders = plan.Spool, plan.Encoders
	e.workers = newWorkers(plan.Workers, e.control, e.meter)
	e.datasets = newDatasets(&e.cfg, e.budget, e.control, e.meter)
	e.env.totals = e.datasets.totals
	return e.control.Err()
}

// RunSteps runs steps in order, and frees their datasets.
func (e *Executor) RunSteps(steps ...*Step) error {
	defer e.datasets.close()
	if err := e.runSteps(steps, func(*Dataset) bool { return false }); err != nil {
		return err
	}
	return cmp.Or(e.outputs.close(), e.control.Err())
}

// Commit puts the rejects and the output in place.
func (e *Executor) Commit() error {
	last := e.graph.Steps[len(e.graph.Steps)-1]
	e.meter.Enter(last.Stage, last.Name, 0, metrics.PhaseCommit, 0)
	defer e.meter.Span(0, last.Stage, metrics.PhaseCommit, time.Now())
	if err := e.outputs.dest.Prepare(); err != nil {
		return err
	}
	// The rejects go first: the output may replace the only other copy of them.
	if err := e.CommitRejects(); err != nil {
		return err
	}
	e.committing.Store(true)
	return e.outputs.dest.Commit()
}
