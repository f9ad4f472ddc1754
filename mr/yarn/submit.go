package yarn

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/mrbatch/mrbatch/internal/engine/cluster"
	"github.com/mrbatch/mrbatch/internal/engine/metrics"
	"github.com/mrbatch/mrbatch/internal/engine/schedule"
	"github.com/mrbatch/mrbatch/mr"
	"github.com/mrbatch/mrbatch/mr/internal/shellquote"
)

// A submitter is the [schedule.Executor] of the user's process.
type submitter struct {
	ctx     context.Context // the user's, which a signal cancels
	cfg     mr.Config       // as the user gave it
	console cluster.Console
	dryRun  bool
	hadoop  hadoop
	graph   *schedule.Graph

	reducers, parts int // of a dataset, and of the output

	running sync.Mutex // held while an application may be running, or a directory is being made
}

func submit(ctx context.Context, cfg mr.Config, stages []mr.Stage, dryRun bool) (mr.Stats, error) {
	s := &submitter{ctx: ctx, cfg: cfg, console: cluster.ConsoleOf(ctx), dryRun: dryRun, reducers: max(cfg.Reducers, 1)}
	// Without -O, the reducers' ranges are joined into one output.
	if cfg.OutputDir == "" {
		cfg.Reducers = 1
	}
	if strings.HasPrefix(cfg.TempDir, scheme) {
		cfg.TempDir = ""
	}
	cfg.Progress, s.parts = nil, max(cfg.Reducers, 1)

	// A cancelled run removes its files at once, so it hears of a signal only when the application is dead.
	runCtx, cancel := context.WithCancelCause(context.WithoutCancel(ctx))
	defer cancel(nil)
	defer context.AfterFunc(ctx, func() {
		s.running.Lock()
		defer s.running.Unlock()
		cancel(context.Cause(ctx))
	})()
	stats, err := runOn(runCtx, s, cfg, stages)

	s.running.Lock()
	defer s.running.Unlock()
	return stats, cmp.Or(s.hadoop.orphan, err)
}

func (s *submitter) Execute(ctx context.Context, cfg schedule.Config, graph *schedule.Graph) (metrics.Stats, error) {
	if err := checkSteps(graph.Steps, cfg.Inputs); err != nil {
		return metrics.Stats{}, err
	}
	s.graph, cfg.Cluster.Reducers = graph, s.reducers
	if s.dryRun {
		cfg.Output.File, cfg.Output.Dir, cfg.Output.Stdout, cfg.Rejects = "", "", io.Discard, ""
	}
	return cluster.Run(ctx, cfg, graph, s.attempt)
}

// attempt runs the graph once.
func (s *submitter) attempt(e *schedule.Engine) error {
	// Only the setup of a query changes the steps, and a dry run of any other job needs no cluster.
	if s.dryRun && !slices.ContainsFunc(e.Steps(), func(step *schedule.Step) bool { return step.Drive != nil }) {
		return s.printJobs(e.Steps(), sourcePaths(e.Steps(), s.cfg.Inputs))
	}
	coordinator, err := cluster.Coordinate(e, s.reducers, s.parts)
	if err != nil {
		return err
	}
	var paths []string
	for _, listing := range e.Shipment().Listings {
		paths = append(paths, listing.Paths...)
	}
	if err := checkPaths(paths); err != nil {
		return err
	}
	if s.dryRun {
		return s.printJobs(e.Steps(), paths)
	}

	// Parquet is read by whole row groups, and enough of those would be too much for this process.
	canSample := !s.graph.IsLine || !e.Files(e.Steps()[0].Source).HasParquet()
	r := &run{submitter: s, engine: e, coordinator: coordinator, jobs: s.jobsOf(e.Steps(), canSample), datasets: newDatasets()}
	if len(r.jobs) > 0 {
		if err := s.hadoop.find(&s.cfg, paths, s.console); err != nil {
			return err
		}
	}
	if err := coordinator.Frame(); err != nil {
		return err
	}
	if len(r.jobs) > 0 || len(schedule.AllDatasets(e.Steps())) > 0 {
		if r.work, err = s.makeWork(e, paths, len(r.jobs) > 0); err != nil {
			return err
		}
	}
	r.shipment = e.Shipment()
	if err = e.Walk(r); err == nil && s.ctx.Err() != nil {
		err = context.Cause(s.ctx)
	}
	return e.Finish(err)
}

// script starts a task. Hadoop cannot pass on every argument, as its quoting has no escapes.
func (s *submitter) script() string {
	return fmt.Sprintf("%s=\"$*\" %s=%d exec %s\n", roleVariable, cluster.TaskMemory, taskMemory(s.console),
		shellquote.Join(append([]string{"./" + programName}, os.Args[1:]...)))
}

// makeWork makes the working directory, which goes when the run ends, however that is.
func (s *submitter) makeWork(e *schedule.Engine, inputs []string, withProgram bool) (work store, err error) {
	parent, err := workParent(s.cfg.TempDir, inputs)
	if err != nil {
		return work, err
	}
	err = s.whileRunning(func() error {
		var remove func()
		if work, remove, err = (store{s.ctx, s.cfg.FileSystems[fileSystemName], parent}).makeScratch("job-" + rand.Text()[:10]); err == nil {
			e.Control().OnShutDown(remove)
		}
		return err
	})
	if err == nil && withProgram {
		err = cmp.Or(work.write(programName, copyProgram), work.writeText(scriptName, s.script()))
	}
	if err != nil {
		return work, fmt.Errorf("cannot prepare a working directory in %s (-T %s/PATH chooses another place): %w", parent, scheme, err)
	}
	return work, nil
}

func copyProgram(w io.Writer) error {
	program, err := os.Open("/proc/self/exe") // the running one, even if its file has been replaced
	if err != nil {
		return err
	}
	defer program.Close()
	_, err = io.Copy(w, program)
	return err
}

// whileRunning holds back a signal's clean-up until work is done.
func (s *submitter) whileRunning(work func() error) error {
	s.running.Lock()
	defer s.running.Unlock()
	if s.ctx.Err() != nil {
		return context.Cause(s.ctx)
	}
	return work()
}
