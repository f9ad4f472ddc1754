package tool

import (
	"context"
	"errors"
	"os"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/mrbatch/mrbatch/internal/engine/files"
	"github.com/mrbatch/mrbatch/internal/sys/disk"
	"github.com/mrbatch/mrbatch/mr"
)

// A job is a command that runs stages, with the flags that it was given.
type job struct {
	*process
	options
	command Command
	build   Build

	cluster      string // the value of --cluster
	clusterFlags *pflag.FlagSet
	onCluster    Runner
}

// defineJob makes cmd run a job.
func (p *process) defineJob(cmd *cobra.Command, command Command) {
	j := &job{process: p, command: command, build: command.Define(cmd.Flags())}
	j.define(cmd, p)
	j.defineClusterFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := j.check(); err != nil {
			return err
		}
		if err := applySettings(j.settings, cmd.Flags()); err != nil {
			return err
		}
		runner, err := j.runner()
		if err != nil {
			return err
		}
		return j.run(cmd.Context(), runner, args)
	}
}

func (j *job) defineClusterFlags(cmd *cobra.Command) {
	j.clusterFlags = newFlagSet()
	if j.plugins.defineCluster == nil {
		return
	}
	const heading = "Cluster"
	name := j.plugins.clusterName
	flags := newFlagSet()
	flags.Var(choiceValue(&j.cluster, name), "cluster", "run the job on a cluster: "+name)
	addSection(cmd, heading, flags)

	before := newFlagSet()
	before.AddFlagSet(cmd.Flags())
	j.onCluster = j.plugins.defineCluster(cmd.Flags())
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		if before.Lookup(flag.Name) == nil {
			flag.Annotations = map[string][]string{sectionKey: {heading}}
			j.clusterFlags.AddFlag(flag)
		}
	})
}

// runner returns what runs the stages.
func (j *job) runner() (runner Runner, err error) {
	if j.cluster != "" {
		return j.onCluster, nil
	}
	j.clusterFlags.VisitAll(func(flag *pflag.Flag) {
		if flag.Changed {
			err = Usagef("--%s needs --cluster %s", flag.Name, j.plugins.clusterName)
		}
	})
	return mr.Run, err
}

func (j *job) run(ctx context.Context, runner Runner, args []string) error {
	if j.cluster != "" {
		ctx = j.joinCluster(ctx)
	}
	cfg, memory, err := j.config(j.process, args)
	if err != nil {
		return err
	}
	w := newWatcher(j, memory)
	cfg.Stdin, cfg.Stdout = os.Stdin, j.stdout
	disk.WidenPipe(os.Stdin)
	disk.WidenPipe(os.Stdout)
	cfg.Warn, cfg.Planned, cfg.Progress = w.warn, w.planned, w.progress

	var stats mr.Stats
	err = guard(func() error {
		stages, err := j.build(&cfg, args)
		if err != nil {
			return err
		}
		if err := w.start(cfg); err != nil {
			return err
		}
		stats, err = runner(files.WithSet(ctx, &w.outputs), cfg, stages...)
		return err
	})
	var conflict *mr.ConfigError
	if errors.As(err, &conflict) {
		err = Usagef("%w", err)
	}
	err = memory.explain(err)
	if j.command.Finish != nil {
		err = j.command.Finish(stats, err)
	}
	return w.finish(stats, err)
}
