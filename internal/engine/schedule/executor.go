package schedule

import (
	"context"

	"github.com/mrbatch/mrbatch/internal/engine/metrics"
)

// An Executor runs a graph: in this process, on a cluster, or as one task of that cluster.
// Each calls [Run], and so has the validation, memory plan, cancellation and clean-up of any run.
type Executor interface {
	Execute(ctx context.Context, cfg Config, graph *Graph) (metrics.Stats, error)
}

// A StepRunner runs the steps that [Engine.Walk] gives it, and holds their datasets.
type StepRunner interface {
	// RunStep is never given a loop. keep says which datasets will be read again.
	RunStep(step *Step, keep func(*Dataset) bool) error
	// Alias makes a dataset stand for the records and counters of another.
	Alias(d, other *Dataset)
	// Free discards a dataset's records, if it has any, once no other stands for them.
	Free(d *Dataset)
}

// Local runs all of a graph on this process's workers.
type Local struct{}

// Execute implements [Executor].
func (Local) Execute(ctx context.Context, cfg Config, graph *Graph) (metrics.Stats, error) {
	return Run(ctx, cfg, graph, (*Engine).runAll)
}

// localSteps keeps datasets in sorters.
type localSteps struct{ *Engine }

func (l localSteps) Alias(d, other *Dataset) { l.datasets.alias(d, other) }
func (l localSteps) Free(d *Dataset)         { l.datasets.free(d) }

func (l localSteps) RunStep(step *Step, keep func(*Dataset) bool) error {
	if step.Drive == nil {
		return l.runStep(step, keep)
	}
	if err := step.Drive(&Session{l.Engine, step}); err != nil {
		return err
	}
	for _, d := range step.Into {
		if l.datasets.records[d] != nil {
			continue
		}
		// Its readers are promised a dataset, even an empty one.
		if err := l.runStep(&Step{Plumbing: true, Into: []*Dataset{d}, Run: func(*Task) error { return nil }}, keep); err != nil {
			return err
		}
	}
	return nil
}

// On returns a stage that has executor run stages. It is how a plugin chooses one through mr.Run.
func On(executor Executor, stages []Stage) Stage { return Stage{executor: executor, inner: stages} }

// Execute runs stages, in this process unless they come from [On].
func Execute(ctx context.Context, cfg Config, stages []Stage) (metrics.Stats, error) {
	var executor Executor = Local{}
	if len(stages) == 1 && stages[0].executor != nil {
		executor, stages = stages[0].executor, stages[0].inner
	}
	graph, err := compile(stages, &cfg)
	if err != nil {
		return metrics.Stats{}, err
	}
	return executor.Execute(ctx, cfg, graph)
}
