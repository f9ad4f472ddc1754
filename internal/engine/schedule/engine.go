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

// An Engine is this process's part of a run. An [Executor] takes it through List, Open and
// Prepare, has it walk or run steps, and then closes and commits its output.
type Engine struct {
	// FirstTask and FirstPart number the tasks and parts of one piece of a job.
	FirstTask, FirstPart int
	// JoinParts has all steps write one part of each sink, even in a directory.
	JoinParts bool

	cfg     Config
	graph   *Graph
	steps   []*Step // the graph's, unless a setup has replaced them
	blob    []byte  // that a setup ships
	control *control.Control
	meter   *metrics.Meter

	budget   *budget
	reader   *input.Reader
	lister   *lister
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

func newEngine(cfg Config, graph *Graph, ctl *control.Control, meter *metrics.Meter) *Engine {
	return &Engine{
		cfg: cfg, graph: graph, steps: graph.Steps, control: ctl, meter: meter, budget: newBudget(&cfg, graph, ctl),
		stages: map[*Step]int{}, roundTotals: &metrics.Totals{},
	}
}

func (e *Engine) runAll() error {
	if err := e.List(); err != nil {
		return err
	}
	if err := e.Open(false); err != nil {
		return err
	}
	if err := e.Prepare(); err != nil {
		return err
	}
	return e.Finish(e.RunSteps(e.steps...))
}

// Finish commits the output, unless the steps have failed with err.
func (e *Engine) Finish(err error) error {
	if err == nil {
		err = e.CloseOutputs()
	}
	if err != nil {
		// A reader that has had enough, as head has, is no failure of the job.
		if host.IsBrokenPipe(e.control.Err()) || host.IsBrokenPipe(err) {
			if err := e.CommitRejects(); err != nil {
				e.control.Warn(err.Error())
			}
		}
		return err
	}
	return e.commit()
}

// List finds the input files, unless another process has listed them.
func (e *Engine) List() (err error) {
	if to := &e.cfg.Output; e.cfg.Cluster.Shipment == nil {
		if err := e.cfg.Input.Outputs.ClaimResults(to.File, to.Dir, e.cfg.Rejects, to.Stdout); err != nil {
			return err
		}
	}
	e.reader, err = input.NewReader(e.cfg.Input, e.control, e.meter, &e.budget.long)
	if err == nil {
		e.lister = &lister{reader: e.reader, cluster: e.cfg.Cluster}
		e.sources, err = listSources(e.graph, &e.cfg, e.lister)
	}
	return err
}

// Open claims the output and the rejects. Bare leaves out headers and containers.
func (e *Engine) Open(bare bool) (err error) {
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
func (e *Engine) Prepare() error {
	e.env = &taskEnv{
		control: e.control, meter: e.meter, settings: e.cfg.Settings, files: e.sources.main, spill: e.cfg.Spill,
		graph: e.graph, stressed: stress.On(e.control.Context()),
	}
	setup := &Setup{engine: e, budget: e.budget, reader: e.reader, bad: e.bad, env: e.env}
	if err := setup.run(e.sources.all, e.graph.Setups); err != nil {
		return err
	}
	e.budget.demands.Reserved += e.outputs.dest.Grow(setup.Available)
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

// RunSteps runs steps in this process, and frees their datasets.
func (e *Engine) RunSteps(steps ...*Step) error {
	defer e.datasets.close()
	return cmp.Or(e.walk(localSteps{e}, steps, func(*Dataset) bool { return false }), e.control.Err())
}

// CloseOutputs ends the files that later steps could have added to.
func (e *Engine) CloseOutputs() error { return cmp.Or(e.outputs.close(), e.control.Err()) }

// commit puts the rejects and the output in place.
func (e *Engine) commit() error {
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
