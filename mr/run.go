package mr

import (
	"context"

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
	var untyped []schedule.Stage
	for _, stage := range stages {
		untyped = append(untyped, schedule.Stage(stage))
	}
	stats, err := schedule.Execute(ctx, cfg.engine(), untyped)
	return publicStats(stats), err
}
