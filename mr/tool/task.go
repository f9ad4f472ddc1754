package tool

import (
	"context"
	"os"
	"strconv"

	"github.com/mrbatch/mrbatch/internal/engine/cluster"
)

// joinCluster returns the context for a job that has --cluster. A task on the
// cluster is started with the user's command line, so it drops the flags that
// name places on the user's machine.
func (j *job) joinCluster(ctx context.Context) context.Context {
	if memory, err := strconv.ParseInt(os.Getenv(cluster.TaskMemory), 10, 64); err == nil {
		j.memory = memory
		j.cfg.TempDir, j.stats, j.report, j.profile, j.profileDir = "", "", "", "", ""
	}
	return cluster.WithConsole(ctx, cluster.Console{Say: j.say, Stdout: j.stdout, Verbose: j.verbose, Memory: j.memory})
}
