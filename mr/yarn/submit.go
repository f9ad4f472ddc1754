package yarn

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/mrbatch/mrbatch/internal/engine/cluster"
	"github.com/mrbatch/mrbatch/mr"
	"github.com/mrbatch/mrbatch/mr/internal/shellquote"
)

// A job is a run on the cluster, as the submitting process sees it.
type job struct {
	ctx     context.Context // the user's, which a signal cancels
	cfg     mr.Config       // as the user gave it
	console cluster.Console
	hadoop  hadoop
	stages  []cluster.Stage
	plan    plan

	coordinator *cluster.Coordinator
	work        store

	// running is held while an application may be running, and guards removeWork.
	running    sync.Mutex
	removeWork func()
}

func submit(ctx context.Context, cfg mr.Config, stages []mr.Stage, dryRun bool) (mr.Stats, error) {
	j := &job{ctx: ctx, cfg: cfg, console: cluster.ConsoleOf(ctx), removeWork: func() {}}
	// Without -O, the reducers' ranges are joined into one output.
	if cfg.OutputDir == "" {
		cfg.Reducers = 1
	}
	if strings.HasPrefix(cfg.TempDir, scheme) {
		cfg.TempDir = ""
	}
	cfg.Progress, j.plan.Parts = nil, max(cfg.Reducers, 1)

	// A cancelled run removes its output at once, so it hears of a signal only when the application is dead.
	runCtx, cancel := context.WithCancelCause(context.WithoutCancel(ctx))
	defer cancel(nil)
	defer context.AfterFunc(ctx, func() {
		j.running.Lock()
		defer j.running.Unlock()
		cancel(context.Cause(ctx))
	})()
	stats, err := mr.Run(cluster.WithDriver(runCtx, func(engine *cluster.Engine) error {
		return j.run(engine, dryRun)
	}), cfg, stages...)

	j.running.Lock()
	defer j.running.Unlock()
	j.removeWork()
	return stats, cmp.Or(j.hadoop.orphan, err)
}

func (j *job) run(engine *cluster.Engine, dryRun bool) (err error) {
	j.stages = engine.Stages()
	if j.stages[0].PartPerTask {
		return refuse("this job names its part files after the tasks of a run on one machine")
	}
	j.plan.Routes = routes(j.stages, max(j.cfg.Reducers, 1), j.plan.Parts)
	parent, err := workParent(j.cfg)
	if err != nil {
		return err
	}
	err = j.hadoop.find(j.cfg.Settings, j.console)
	if dryRun {
		if err != nil {
			j.cfg.Warn(err.Error())
		}
		return j.printCommands(parent + "/WORK")
	}
	if err != nil {
		return err
	}

	if j.coordinator, err = engine.Coordinate(); err != nil {
		return err
	}
	if err := j.planInput(); err != nil {
		return err
	}
	if err := j.makeWork(parent); err != nil {
		return fmt.Errorf("cannot prepare a working directory in %s (-T %s/PATH chooses another place): %w", parent, scheme, err)
	}
	for j.plan.Stage = range j.stages {
		if err := j.runStage(); err != nil {
			return err
		}
	}
	if err := j.fetch(); err != nil {
		return err
	}
	if j.ctx.Err() != nil {
		return context.Cause(j.ctx)
	}
	return j.coordinator.Commit()
}

func (j *job) printCommands(work string) error {
	var text strings.Builder
	fmt.Fprintf(&text, "# WORK is a directory that a real run makes. It holds this program, each stage's plan, and %s:\n", scriptName)
	for line := range strings.Lines(j.script()) {
		text.WriteString("#   " + line)
	}
	for stage := range j.stages {
		text.WriteString(shellquote.Join(j.command(work, stage)) + "\n")
	}
	_, err := io.WriteString(j.cfg.Stdout, text.String())
	return err
}

// script starts a task. Hadoop cannot pass on every argument, as its quoting has no escapes.
func (j *job) script() string {
	return fmt.Sprintf("%s=\"$*\" %s=%d exec %s\n", roleVariable, cluster.TaskMemory, taskMemory(j.console),
		shellquote.Join(append([]string{"./" + programName}, os.Args[1:]...)))
}

func (j *job) command(work string, stage int) []string {
	name := "mrbatch " + cmp.Or(j.stages[stage].Name, "job")
	if len(j.stages) > 1 {
		name += fmt.Sprintf(" (stage %d of %d)", stage+1, len(j.stages))
	}
	return j.hadoop.streaming(name, work, stage, j.plan.Routes[stage].Reducers)
}

func (j *job) planInput() (err error) {
	p := &j.plan
	p.Input = j.coordinator.Input()
	splitSize := cmp.Or(j.cfg.SplitSize, defaultSplitSize)
	if p.Maps, err = divide(p.Input.Files, splitSize); err != nil {
		return err
	}
	for _, file := range p.Input.Files {
		if !file.Divisible && file.Size/4 > max(splitSize, defaultSplitSize) {
			j.cfg.Warn(file.Name + " goes to one mapper, as compressed, encoded and CSV files can be read only from their start; several smaller files would run in parallel")
			break
		}
	}
	// The rows of a map-only job are one part, which only one process can write.
	if url, shared := j.coordinator.OutputLocation(); shared && !j.stages[0].MapOnly {
		p.Output = url
	}
	if first := p.Routes[0]; first.needsBounds() {
		keys := &sampler{size: max(32*first.Reducers, 1024)}
		err = j.coordinator.Sample(sampleSpans(p.Input.Files, first.Reducers), keys.add)
		p.Bounds = bounds(keys.samples, first.Reducers)
	}
	return err
}

// makeWork makes the working directory as a pending one that is never committed, which is hidden and private.
func (j *job) makeWork(parent string) error {
	system := j.cfg.FileSystems[fileSystemName]
	err := j.whileRunning(func() error {
		dir, err := system.CreateDir(j.ctx, parent+"/job-"+rand.Text()[:10], mr.CreateOptions{})
		if err != nil {
			return err
		}
		j.removeWork = dir.Abort
		shared, ok := dir.(cluster.Shared)
		if !ok {
			return errors.New("the file system is not that of package hdfs")
		}
		j.plan.Work = shared.Location()
		return nil
	})
	if err != nil {
		return err
	}
	j.work = store{j.ctx, system, j.plan.Work}
	err = j.work.write(programName, func(w io.Writer) error {
		program, err := os.Open("/proc/self/exe") // the running one, even if its file has been replaced
		if err != nil {
			return err
		}
		defer program.Close()
		_, err = io.Copy(w, program)
		return err
	})
	if err != nil {
		return err
	}
	return j.writeText(scriptName, j.script())
}

func (j *job) writeText(name, text string) error {
	return j.work.write(name, func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return err
	})
}

// whileRunning holds back a signal's clean-up until work is done.
func (j *job) whileRunning(work func() error) error {
	j.running.Lock()
	defer j.running.Unlock()
	if j.ctx.Err() != nil {
		return context.Cause(j.ctx)
	}
	return work()
}

func (j *job) runStage() error {
	p := &j.plan
	var list strings.Builder
	for task := range p.mapTasks() {
		list.WriteString(strconv.Itoa(task) + "\n")
	}
	if err := j.writeText(tasksName(p.Stage), list.String()); err != nil {
		return err
	}
	if err := save(j.work, planName(p.Stage), p); err != nil {
		return err
	}
	if err := j.whileRunning(func() error { return j.hadoop.run(j.ctx, j.command(p.Work, p.Stage), j.showProgress) }); err != nil {
		return cmp.Or(j.ctx.Err(), j.taskFailure(), err)
	}

	mapped, err := j.absorb(mapRole, p.mapTasks())
	if err != nil {
		return err
	}
	reduced, err := j.absorb(reduceRole, p.route().Reducers)
	if err != nil {
		return err
	}
	if mapped.Sent != reduced.Received {
		return fmt.Errorf("the mappers sent %d records, but Hadoop gave the reducers %d", mapped.Sent, reduced.Received)
	}
	if p.Bounds = nil; !p.isLast() && p.Routes[p.Stage+1].needsBounds() {
		p.Bounds = bounds(reduced.Sample, p.Routes[p.Stage+1].Reducers)
	}
	return nil
}

// showProgress gives Hadoop's percentage as a share of the input.
func (j *job) showProgress(phase mr.Phase, percent int) {
	var total int64
	for _, file := range j.plan.Input.Files {
		total += file.Size
	}
	stage := j.plan.Stage
	j.cfg.Progress(mr.Progress{Stage: stage, Name: j.stages[stage].Name, Phase: phase, Done: total * int64(percent) / 100, Total: total})
}

// absorb reads the report of every task, so that none can be missing unnoticed.
func (j *job) absorb(role string, tasks int) (sum report, err error) {
	var reports []cluster.Report
	for task := range tasks {
		done, err := load[report](j.work, reportName(j.plan.Stage, role, task))
		if err != nil {
			return sum, err
		}
		reports, sum.Sample = append(reports, done.Report), append(sum.Sample, done.Sample...)
		sum.Sent, sum.Received = sum.Sent+done.Sent, sum.Received+done.Received
	}
	return sum, j.coordinator.Absorb(reports)
}

// taskFailure is the error of the first task that failed and did not then succeed, or nil.
func (j *job) taskFailure() error {
	names := map[string]bool{}
	for entry, err := range j.work.system.List(j.ctx, j.work.url) {
		if err != nil {
			return nil
		}
		names[entry.Name()] = true
	}
	for _, name := range slices.Sorted(maps.Keys(names)) {
		if reported, failed := strings.CutPrefix(name, failurePrefix); !failed || names[reported] {
			continue
		}
		switch cause, err := load[failure](j.work, name); {
		case err != nil:
		case cause.Memory != nil:
			return cause.Memory
		default:
			return errors.New(cause.Message)
		}
	}
	return nil
}

// fetch writes what the tasks could not: the rejects, and an output that is not a directory on HDFS.
func (j *job) fetch() error {
	p := &j.plan
	for task := 0; j.cfg.Rejects != "" && task < len(p.Maps); task++ {
		if err := j.work.copyTo(j.coordinator.Rejects(), rejectsName(task)); err != nil {
			return err
		}
	}
	filesPerPart := 1
	if p.Parts == 1 {
		filesPerPart = cmp.Or(p.route().Reducers, len(p.Maps))
	}
	for part := 0; p.Output == "" && part < p.Parts; part++ {
		err := j.coordinator.WritePart(part, func(w io.Writer) (err error) {
			for i := 0; i < filesPerPart && err == nil; i++ {
				err = j.work.copyTo(w, rowsName(part+i))
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}
