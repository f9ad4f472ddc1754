// Bench measures mrbatch: against other programs, across its own settings, and
// against its memory cap. docs/benchmarks.md describes each tool and its method.
//
// Usage:
//
//	go run ./bench TOOL [flags]
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/mrbatch/mrbatch/bench/internal/contest"
	"github.com/mrbatch/mrbatch/bench/internal/dataset"
)

func main() {
	contest.LaunchIfAsked()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal does not wait
	if err := newRoot().ExecuteContext(ctx); err != nil {
		os.Exit(1)
	}
}

func newRoot() *cobra.Command {
	root := &cobra.Command{Use: "bench", Short: "Measure mrbatch's speed and memory", SilenceUsage: true}
	root.CompletionOptions.DisableDefaultCmd = true
	root.AddCommand(compareCommand(), tpchCommand(), sweepCommand(), shapesCommand(), growthCommand(), scalingCommand(), memoryCommand(), reportCommand())
	return root
}

// A bench is one run of a tool: its flags, and the results so far.
type bench struct {
	size            int64
	caps            []int64
	rounds, workers int
	only            []string
	store           dataset.Store
	binaries        []string
	report          report

	ctx        context.Context
	log        io.Writer
	conditions []string
	faults     []error
}

// A tool is a subcommand that holds contests.
type tool struct {
	name, summary string
	caps          string
	rounds        int
	workloads     []workload
	// hold is called for each workload that was chosen.
	hold func(b *bench, w workload) error
}

func (t tool) command() *cobra.Command {
	var (
		b            bench
		size         string
		caps         []string
		novels, logs []string
	)
	cmd := &cobra.Command{Use: t.name, Short: t.summary, Args: cobra.NoArgs}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&size, "size", "1GB", "`SIZE` of each workload's main input")
	flags.StringSliceVar(&caps, "memory", strings.Split(t.caps, ","), "memory limits, as `SIZES`")
	flags.IntVar(&b.rounds, "rounds", t.rounds, "runs of each side")
	flags.IntVar(&b.workers, "workers", runtime.GOMAXPROCS(0), "threads that each side is told to use")
	flags.StringSliceVar(&b.only, "workloads", names(t.workloads, false), "`NAMES` from: "+strings.Join(names(t.workloads, true), ", "))
	flags.StringVar(&b.store.Dir, "data", dataset.DefaultDir(), "`DIR` for the inputs, which are kept, and for outputs and spills")
	flags.StringArrayVar(&novels, "novels", nil, "file or `DIR` of your own text, repeated up to the size (may repeat)")
	flags.StringArrayVar(&logs, "logs", nil, "file or `DIR` of your own access logs, likewise")
	flags.StringArrayVar(&b.binaries, "mrbatch", nil, "`FILE` to measure, in place of a build of the checkout (may repeat)")
	b.report.flags(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		sizes, err := parseSizes(append(caps, size))
		if err != nil {
			return err
		}
		b.caps, b.size = sizes[:len(caps)], sizes[len(caps)]
		if b.rounds < 1 || b.workers < 1 || len(b.caps) == 0 {
			return errors.New("--rounds, --workers and --memory each need at least one")
		}
		b.store.Own = map[string][]string{"text": novels, "log": logs}
		b.ctx, b.log = cmd.Context(), cmd.ErrOrStderr()
		return b.run(t, cmd.OutOrStdout())
	}
	return cmd
}

func (b *bench) run(t tool, stdout io.Writer) error {
	all := names(t.workloads, true)
	for _, name := range b.only {
		if !slices.Contains(all, name) {
			return fmt.Errorf("unknown workload %q: choose from %s", name, strings.Join(all, ", "))
		}
	}
	if err := errors.Join(b.report.load(), os.MkdirAll(b.store.Dir, 0o777)); err != nil {
		return err
	}
	cleanUp, err := b.findBinaries()
	defer cleanUp()
	if err != nil {
		return err
	}
	for _, name := range b.only {
		if err = t.hold(b, t.workloads[slices.Index(all, name)]); err != nil {
			break
		}
	}
	return errors.Join(append(b.faults, err, b.report.write(stdout))...)
}

// hold runs a contest on a workload's inputs, and records the result.
func (b *bench) hold(c contest.Contest, inputs []input, conditions ...string) error {
	if c.Rounds = cmp.Or(c.Rounds, b.rounds); c.Inputs == nil {
		c.Inputs = map[string]string{}
	}
	for _, in := range inputs {
		path, err := b.store.Path(in.kind, in.size(b.size))
		if err != nil {
			return err
		}
		c.Inputs[in.name] = path
		if len(b.store.Own[strings.TrimSuffix(in.kind, ".gz")]) > 0 {
			conditions = append(conditions, in.name+" repeats real files")
		}
	}
	result, err := contest.Runner{Dir: b.store.Dir, Log: b.log}.Run(b.ctx, c)
	if err != nil {
		return err
	}
	machine := fmt.Sprintf("%s/%s, workers: %d", runtime.GOOS, runtime.GOARCH, b.workers)
	result.Conditions = slices.Concat([]string{machine}, b.conditions, conditions)
	b.faults = append(b.faults, result.Err())
	return b.report.add(result)
}
