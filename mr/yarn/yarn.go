// Package yarn runs a program's jobs on a Hadoop cluster, with --cluster yarn.
//
//	tool.Main(command, tool.WithFileSystem("hdfs", hdfs.New()), yarn.Plugin())
//
// Each stage is one job of Hadoop Streaming, submitted with the user's own
// hadoop command. Its tasks are this very program, started with the same command
// line, so they build the same stages. Hadoop schedules them and moves bytes
// between them; it never reads the input or compares a job's keys:
//
//   - Hadoop's input is a list of task numbers. A mapper looks up its split, and
//     reads it from HDFS as a local run would. So framing, headers, encodings and
//     compression need nothing of Hadoop.
//   - A task combines and sorts what it emits, and stores it on HDFS in compressed
//     batches, with a sample of the keys. The mappers of the stage that reads such a
//     dataset only pass it on, cut into ranges by those samples. In a line of jobs
//     the first mappers hand their own batches to Hadoop, which saves a job.
//   - A batch's key holds its reducer, its sender and its number, so a reducer gets
//     one dataset after the other, and a key's values in the order of their emitting.
//   - The reducer merges its batches, reduces them, and writes its part straight
//     into the pending output.
//   - Every task leaves a report in a working directory on HDFS. The submitting
//     process adds them up, decides whether a loop goes on, removes the datasets that
//     have been read, and at the end commits the output.
//
// Tasks share no memory. Each runs the jobs' Setup and Frame again, but what a
// Map or Reduce stores in a variable, no other task sees.
package yarn

import (
	"cmp"
	"context"
	"os"
	"runtime"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/mrbatch/mrbatch/internal/engine/cluster"
	"github.com/mrbatch/mrbatch/internal/engine/schedule"
	"github.com/mrbatch/mrbatch/mr"
	"github.com/mrbatch/mrbatch/mr/internal/shellquote"
	"github.com/mrbatch/mrbatch/mr/tool"
)

const (
	fileSystemName = "hdfs"
	scheme         = fileSystemName + "://"
	stdinPath      = "-"

	defaultTaskMemory = 256 << 20
	defaultSplitSize  = 256 << 20
)

// Plugin adds --cluster yarn and --dry-run to every job. The program also needs the file system "hdfs".
func Plugin() tool.Plugin { return tool.WithCluster("yarn", define) }

func define(flags *pflag.FlagSet) tool.Runner {
	dryRun := new(bool)
	if flags.Lookup("dry-run") == nil { // a job's own flag hides it
		flags.BoolVar(dryRun, "dry-run", false, "print the hadoop commands, and run nothing")
	}
	return func(ctx context.Context, cfg mr.Config, stages ...mr.Stage) (mr.Stats, error) {
		if cfg.FileSystems[fileSystemName] == nil {
			return mr.Stats{}, refuse("this program has no file system for %s", scheme)
		}
		if role := os.Getenv(roleVariable); role != "" {
			return mr.Stats{}, runTask(ctx, role, cfg, stages)
		}
		if err := checkConfig(cfg, flags); err != nil {
			return mr.Stats{}, err
		}
		return submit(ctx, cfg, stages, *dryRun)
	}
}

func refuse(format string, args ...any) error {
	return tool.Usagef("cannot run on YARN: "+format, args...)
}

func checkConfig(cfg mr.Config, flags *pflag.FlagSet) error {
	switch {
	case runtime.GOOS != "linux":
		return refuse("the nodes run this very program, and it is built for %s; submit from Linux", runtime.GOOS)
	case cfg.Workers == 1 && !flags.Changed("workers"):
		return refuse("this job's tasks must run in turn, in one process; it can read %s paths without --cluster", scheme)
	case cfg.Workers > 0:
		return refuse("--workers does not apply, as YARN decides how many tasks run at once; --split-size and --reducers set their number")
	case flags.Changed("profile"):
		return refuse("--profile would see only the process that submits the job")
	case cfg.ExtraFiles != nil:
		return refuse("this job adds local files to its output")
	case cfg.Reducers > maxReducers:
		return refuse("--reducers can be at most %d", maxReducers)
	}
	return nil
}

// runOn runs stages with an executor other than the local one.
func runOn(ctx context.Context, executor schedule.Executor, cfg mr.Config, stages []mr.Stage) (mr.Stats, error) {
	var untyped []schedule.Stage
	for _, stage := range stages {
		untyped = append(untyped, schedule.Stage(stage))
	}
	return mr.Run(ctx, cfg, mr.Stage(schedule.On(executor, untyped)))
}

// checkSteps refuses what tasks cannot do as one process would.
func checkSteps(steps []*schedule.Step, inputs []string) error {
	var collects *schedule.Step
	for _, step := range inTwoRounds(steps) {
		switch {
		case step.TaskPart != nil:
			return refuse("this job names its part files after the tasks of a run on one machine")
		case step.Place == schedule.Here && step.Drive == nil:
			collects = step
		case collects != nil && !cluster.RunsHere(step):
			return refuse("the tasks of the stage %q would not see what %q collects before it; pass that on in a dataset or a counter, or collect last", step.Name, collects.Name)
		}
	}
	return checkPaths(sourcePaths(steps, inputs))
}

// inTwoRounds lists steps with each loop's body twice, so that all that can follow a step does.
func inTwoRounds(steps []*schedule.Step) (all []*schedule.Step) {
	for _, step := range steps {
		if step.Loop == nil {
			all = append(all, step)
		} else {
			all = append(all, slices.Repeat(inTwoRounds(step.Loop.Body), 2)...)
		}
	}
	return all
}

// sourcePaths are those that steps read, in order.
func sourcePaths(steps []*schedule.Step, inputs []string) (paths []string) {
	if len(inputs) == 0 {
		inputs = []string{stdinPath}
	}
	for _, step := range schedule.AllSteps(steps) {
		switch source := step.Source; {
		case source == nil || source.Files != nil:
		case source.Paths == nil:
			paths = append(paths, inputs...)
		default:
			paths = append(paths, source.Paths...)
		}
	}
	return paths
}

func checkPaths(paths []string) error {
	for _, path := range paths {
		switch {
		case path == stdinPath:
			return refuse("the nodes cannot read standard input; name an input on HDFS")
		case !strings.HasPrefix(path, scheme):
			return refuse("the nodes cannot read %s; copy it to HDFS (mrbatch fs put), and name it as %s/PATH", path, scheme)
		}
	}
	return nil
}

// rootOf is the top directory of the cluster that a URL names.
func rootOf(url string) string {
	authority, _, _ := strings.Cut(strings.TrimPrefix(url, scheme), "/")
	return scheme + authority + "/"
}

// clustersOf lists the roots of those among paths that are on HDFS, each once.
func clustersOf(paths []string) (roots []string) {
	for _, path := range paths {
		if root := rootOf(path); strings.HasPrefix(path, scheme) && !slices.Contains(roots, root) {
			roots = append(roots, root)
		}
	}
	return roots
}

// workParent is the directory that holds the working directory: -T if that is on HDFS, else /tmp beside the first input.
func workParent(tempDir string, inputs []string) (string, error) {
	parent := rootOf(cmp.Or(inputs...)) + "tmp"
	if strings.HasPrefix(tempDir, scheme) {
		parent = strings.TrimRight(tempDir, "/")
	}
	// Hadoop would read other characters as a list, a pattern or an escape.
	if strings.ContainsFunc(parent, func(r rune) bool { return !shellquote.IsPlain(r) || r == ',' || r == '%' }) {
		return "", refuse("Hadoop cannot take %s as a working directory; give -T a path of letters, digits and . _ - /", parent)
	}
	return parent, nil
}

func taskMemory(console cluster.Console) int64 { return cmp.Or(console.Memory, defaultTaskMemory) }
