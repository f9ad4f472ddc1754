// Package tool makes a command line of any jobs.
//
// A program hands [Main] one [Command], and gets the flags that all of
// mrbatch's jobs share: inputs and outputs, the memory cap, progress, the
// report and profiles, with help, shell completion, signals and exit statuses.
//
//	func main() {
//		tool.Main(tool.Job("lengths", lengths.Stage()))
//	}
//
// A job with flags of its own declares them in [Command.Define], and a program
// of several jobs lists them in [Command.Commands]. A [Plugin] adds a file
// system, a format or a cluster to them all.
//
// Package mr touches nothing that the whole process shares; this package does.
// It takes over the signals and sets the Go runtime's memory limit, and what it
// gives the engine is the cap less the size of the program itself.
package tool

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/pflag"

	"github.com/mrbatch/mrbatch/internal/sys/host"
	"github.com/mrbatch/mrbatch/mr"
	"github.com/mrbatch/mrbatch/mr/tool/internal/terminal"
)

const (
	statusFailed = 1
	statusUsage  = 2
)

// Job returns the command for a job that has no flags of its own.
func Job(name string, stages ...mr.Stage) Command {
	return Command{Name: name, Define: func(*pflag.FlagSet) Build {
		return func(*mr.Config, []string) ([]mr.Stage, error) { return stages, nil }
	}}
}

// Main runs the command line of the process, and exits: with 0 when done, 1
// after a failure, 2 for wrong usage, and 130 or 143 after SIGINT or SIGTERM.
// root's name is the program's.
func Main(root Command, plugins ...Plugin) {
	os.Exit(newProcess(root.Name, plugins, host.MemoryLimit).main(root, os.Args[1:]))
}

// A process is one run of a program.
type process struct {
	name    string
	plugins *plugins
	screen  *terminal.Screen
	stdout  *stdout
	// memoryLimit is the machine's or the cgroup's. It is not asked under a -S in bytes.
	memoryLimit func() int64
	// The cgroup's memory.max and memory.high, or 0.
	memoryMax, memoryHigh func() int64
}

func newProcess(name string, plugins []Plugin, memoryLimit func() int64) *process {
	return &process{
		name: name, plugins: collect(plugins), memoryLimit: memoryLimit, memoryMax: host.MemoryMax, memoryHigh: host.MemoryHigh,
		screen: terminal.New(os.Stderr), stdout: &stdout{file: os.Stdout},
	}
}

func (p *process) main(root Command, args []string) int {
	ctx := watchSignals()
	err := p.execute(ctx, root, args)
	p.screen.HideProgress()

	var stop *signalError
	switch {
	case err == nil, p.stdout.closed.Load():
		return 0
	case errors.As(context.Cause(ctx), &stop):
		// Anything more than the bare cancellation is news, such as a remote job that could not be stopped.
		if !errors.Is(err, context.Canceled) && !errors.Is(err, stop) {
			p.say(err.Error())
		}
		return stop.status()
	}
	var exit *ExitError
	if !errors.As(err, &exit) {
		exit = &ExitError{Status: statusFailed, Err: err}
	}
	if exit.Err != nil {
		p.explain(err)
	}
	return exit.Status
}

// explain prints an error. That of a query may end in lines that show the place of a mistake.
func (p *process) explain(err error) {
	var placed interface{ QueryExcerpt() string }
	excerpt := ""
	if errors.As(err, &placed) {
		excerpt = placed.QueryExcerpt()
	}
	p.say(strings.Replace(err.Error(), excerpt, "", 1))
	for _, line := range strings.Split(excerpt, "\n")[1:] {
		p.screen.Println(line)
	}
}

func (p *process) say(message string) { p.screen.Println(p.name + ": " + message) }

func (p *process) warn(message string) { p.say("warning: " + message) }

// guard calls f, and turns its panic into an error.
func guard(f func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v", cause)
		}
	}()
	return f()
}
