package mr

import (
	"context"

	"github.com/mrbatch/mrbatch/internal/engine/cluster"
	"github.com/mrbatch/mrbatch/internal/engine/metrics"
	"github.com/mrbatch/mrbatch/internal/engine/schedule"
)

// Run reads the input, passes it through the stages and commits the output.
// The Stats are filled in even when it fails.
//
// Once ctx is cancelled or anything fails, Run removes what it wrote and
// returns. It waits 0.4 s for its goroutines; one that is still blocked then, say
// on Stdin, frees the run's memory when it wakes. Only a commit under way is waited
// for, as an error must mean that the earlier output is still there.
func Run(ctx context.Context, cfg Config, stages ...Stage) (Stats, error) {
	if err := cfg.validate(); err != nil {
		return Stats{}, err
	}
	engine := cfg.engine()
	var line []schedule.Stage
	for _, stage := range stages {
		line = append(line, schedule.Stage(stage))
	}
	graph, err := schedule.Compile(line, &engine)
	if err != nil {
		return Stats{}, err
	}
	var stats metrics.Stats
	if ctx, driver := cluster.TakeDriver(ctx); driver != nil {
		stats, err = cluster.Run(ctx, engine, graph, driver)
	} else {
		stats, err = schedule.Run(ctx, engine, graph, (*schedule.Executor).Execute)
	}
	return publicStats(stats), err
}
