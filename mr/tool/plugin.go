package tool

import (
	"context"

	"github.com/spf13/pflag"

	"github.com/mrbatch/mrbatch/mr"
)

// A Plugin gives every job of a program a file system, a format or a cluster.
// A program links only those that it hands to [Main].
type Plugin func(*plugins)

type plugins struct {
	fileSystems   map[string]mr.FileSystem
	inputFormats  []mr.InputFormat
	outputFormats map[string]func(*mr.Config) (mr.OutputFormat, error)
	clusterName   string
	defineCluster func(*pflag.FlagSet) Runner
}

func collect(list []Plugin) *plugins {
	p := &plugins{
		fileSystems:   map[string]mr.FileSystem{},
		outputFormats: map[string]func(*mr.Config) (mr.OutputFormat, error){},
	}
	for _, add := range list {
		add(p)
	}
	return p
}

// WithFileSystem serves the paths that start with scheme://.
func WithFileSystem(scheme string, fs mr.FileSystem) Plugin {
	return func(p *plugins) { p.fileSystems[scheme] = fs }
}

// WithInputFormat reads the input files that format recognises.
func WithInputFormat(format mr.InputFormat) Plugin {
	return func(p *plugins) { p.inputFormats = append(p.inputFormats, format) }
}

// WithOutputFormat adds a name to --format. When that name is chosen, open is
// called before the job's [Build], with the other shared flags in cfg.
func WithOutputFormat(name string, open func(cfg *mr.Config) (mr.OutputFormat, error)) Plugin {
	return func(p *plugins) { p.outputFormats[name] = open }
}

// A Runner runs stages in place of [mr.Run].
type Runner func(ctx context.Context, cfg mr.Config, stages ...mr.Stage) (mr.Stats, error)

// WithCluster adds "--cluster name", which hands the job to the Runner that
// define returns. define gets the set that holds all of a job's flags, so the
// Runner can see which were given, and may add its own, such as --dry-run; those
// are refused without --cluster. A program has at most one cluster.
//
// A Runner is waited for after a signal, so that it can stop the remote job.
func WithCluster(name string, define func(flags *pflag.FlagSet) Runner) Plugin {
	return func(p *plugins) { p.clusterName, p.defineCluster = name, define }
}
