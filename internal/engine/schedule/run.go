// Package schedule runs a graph of steps on a run's workers.
//
// An [Executor] decides where the steps run. It calls [Run], which watches over the
// work: it reports progress, and ends a failed run even if a goroutine is stuck. An
// [Engine] does the work of this process. It lists the input, claims the output, sets
// the jobs up and plans the memory; then it walks the steps, and commits. Under [Local]
// each step runs on all workers. A step takes its tasks from input files or from the
// sorted slices of a dataset, and its tasks emit into datasets or write rows.
package schedule

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/mrbatch/mrbatch/internal/engine/control"
	"github.com/mrbatch/mrbatch/internal/engine/files"
	"github.com/mrbatch/mrbatch/internal/engine/input"
	"github.com/mrbatch/mrbatch/internal/engine/memory"
	"github.com/mrbatch/mrbatch/internal/engine/metrics"
	"github.com/mrbatch/mrbatch/internal/engine/output"
	"github.com/mrbatch/mrbatch/internal/storage"
	"github.com/mrbatch/mrbatch/sortmerge"
	"github.com/mrbatch/mrbatch/spill"
)

const (
	progressEvery = 100 * time.Millisecond
	// patience is how long a failed run waits for a goroutine that is stuck in
	// a read, a write or the job's own code.
	patience = 400 * time.Millisecond
)

// Config is mr.Config, with its defaults filled in.
type Config struct {
	Inputs  []string
	Input   input.Options
	Output  output.Options
	Rejects string
	MaxBad  *input.BadLimit
	Sync    bool

	Reducers    int
	Partitioner *sortmerge.Partitioner // nil leaves it to the job

	Memory, MaxRecord, SortBuffer int64
	DefaultMaxRecord              bool
	MergeFactor, Workers          int
	Spill                         spill.Options

	Cluster  Cluster
	Settings map[string]string
	Warn     func(message string)
	Planned  func(memory.Plan)
	Progress func(metrics.Progress)
}

// Run calls work with a new engine, and again for as long as the graph's Retry asks.
func Run(ctx context.Context, cfg Config, graph *Graph, work func(*Engine) error) (metrics.Stats, error) {
	ctx, cfg.Input.Outputs = files.TakeSet(ctx)
	if warn, warned := cfg.Warn, map[string]bool{}; warn != nil && graph.Retry != nil {
		cfg.Warn = func(message string) {
			if !warned[message] {
				warned[message] = true
				warn(message)
			}
		}
	}
	var earlier time.Duration
	for {
		stats, err := attempt(ctx, cfg, graph, work)
		stats.Wall += earlier
		if err == nil || graph.Retry == nil || ctx.Err() != nil {
			return stats, err
		}
		if again, err := graph.Retry(err); !again {
			return stats, err
		}
		earlier = stats.Wall
	}
}

func attempt(ctx context.Context, cfg Config, graph *Graph, work func(*Engine) error) (metrics.Stats, error) {
	ctx, endSessions := storage.BeginRun(ctx, cfg.Spill.Dir)
	defer endSessions()
	ctl, meter := control.New(ctx, cfg.Warn), metrics.NewMeter()
	meter.Enter(0, graph.Steps[0].Name, 0, metrics.PhaseSetup, 0)
	e := newEngine(cfg, graph, ctl, meter)
	finished := make(chan error, 1)
	go func() { finished <- guard(ctl, func() error { return work(e) }) }()
	err := await(finished, ctl, &e.committing, func() {
		if cfg.Progress != nil {
			ctl.Callback(func() { cfg.Progress(meter.Progress()) })
		}
	})
	ctl.ShutDown()
	if short, ok := errors.AsType[*sortmerge.MemoryError](err); ok {
		// The sorter's share grows by at least a quarter of what the whole does.
		err = &memory.Error{What: "merging records this long", Need: cfg.Memory + 4*short.Missing}
	}
	return meter.Snapshot(), err
}

// guard returns the first cause of failure, of which later errors are echoes.
func guard(ctl *control.Control, work func() error) (err error) {
	defer func() {
		if value := recover(); value != nil {
			err = control.PanicError("the job", value)
		}
		if err != nil {
			ctl.Fail(err)
			err = ctl.Err()
		}
	}()
	return work()
}

func await(finished <-chan error, ctl *control.Control, committing *atomic.Bool, tick func()) error {
	ticker := time.NewTicker(progressEvery)
	defer ticker.Stop()
	for {
		select {
		case err := <-finished:
			return err
		case <-ticker.C:
			tick()
		case <-ctl.Context().Done():
			select {
			case err := <-finished:
				return err
			case <-time.After(patience):
			}
			// Once the output is aborted, a commit either has happened or cannot.
			ctl.ShutDown()
			if committing.Load() {
				return <-finished
			}
			return ctl.Err()
		}
	}
}
