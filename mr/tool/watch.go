package tool

import (
	"fmt"
	"os"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/mrbatch/mrbatch/internal/engine/files"
	"github.com/mrbatch/mrbatch/internal/sys/host"
	"github.com/mrbatch/mrbatch/mr"
	"github.com/mrbatch/mrbatch/mr/tool/internal/human"
	"github.com/mrbatch/mrbatch/mr/tool/internal/report"
	"github.com/mrbatch/mrbatch/mr/tool/internal/terminal"
)

// A watcher follows one run of a job, and tells the user about it.
type watcher struct {
	*job
	memory       budget
	keepToBudget func()

	mu            sync.Mutex // a job may call Config.Warn from any goroutine
	record        report.Run
	started       bool
	checkedSpills bool
	reports       []runFile
	outputs       files.Set
	profilePath   string
	stopProfile   func()
}

// newWatcher also holds the process to its memory.
func newWatcher(j *job, memory budget) *watcher {
	w := &watcher{job: j, memory: memory}
	w.record = report.Run{Name: j.command.Name, Args: os.Args, MemoryCap: memory.total, CPUs: runtime.GOMAXPROCS(0)}
	if j.cluster != "" {
		w.record.CPUs = 1 // which is all that a task uses, so no advice asks for more
	}
	w.keepToBudget = memory.apply()
	return w
}

// start is called once the job is built, with the settings that it will run under.
func (w *watcher) start(cfg mr.Config) (err error) {
	profile := profileNamed(w.profile)
	unused := func(f runFile) bool { return f.path == "" }
	w.reports = slices.DeleteFunc([]runFile{
		{"--stats", w.stats, []string{report.JSONOpening}, w.record.WriteJSON, remoteFileAt(w.stats, cfg)},
		{"--report", w.report, []string{report.HTMLOpening}, w.record.WriteHTML, remoteFileAt(w.report, cfg)},
	}, unused)
	all := slices.DeleteFunc(append([]runFile{profile.runFile(w.profileDir)}, w.reports...), unused)
	if err := claimFiles(&w.outputs, all, cfg); err != nil {
		return err
	}
	for _, file := range w.reports {
		if err := file.checkWritable(); err != nil {
			return err
		}
	}
	if w.profilePath, w.stopProfile, err = profile.start(w.profileDir); err != nil {
		return err
	}
	w.outputs.Refresh()
	w.started = true
	w.record.Config, w.record.Started = cfg, time.Now()
	w.sample(0)
	typed := terminal.Is(os.Stdin) && (len(cfg.Inputs) == 0 || slices.Contains(cfg.Inputs, "-"))
	switch {
	case w.quiet:
	case typed && terminal.Is(os.Stderr):
		w.say("reading what you type; end it with Ctrl-D, or give an INPUT")
	case interactive():
		w.showProgress()
	}
	return nil
}

func (w *watcher) warn(message string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.record.Warnings = append(w.record.Warnings, message)
	w.process.warn(message)
}

func (w *watcher) planned(plan mr.Plan) { w.memory.follow(plan) }

func (w *watcher) progress(now mr.Progress) {
	step := terminal.Step{Phase: string(now.Phase), Done: now.Done, Total: now.Total}
	if now.Round > 0 {
		step.Phase += fmt.Sprintf(" (%s, round %d)", now.Name, now.Round)
	} else if now.Stage > 0 {
		step.Phase += fmt.Sprintf(" (stage %d)", now.Stage+1)
	}
	if now.Spills > 0 {
		step.Note = human.Count(now.Spills, "spill") + ", " + human.Bytes(now.SpilledBytes)
	}
	w.screen.Progress(step)
	w.sample(now.SpilledBytes)
	w.keepToBudget()
	// Until the spills outgrow the cap the warning can wait, so that a small
	// file system that fills up gets only its error.
	if now.SpilledBytes > w.memory.total {
		w.checkSpills()
	}
}

func (w *watcher) sample(spilled int64) {
	if w.report != "" {
		resident, _ := host.Resident()
		w.record.History.Add(report.Sample{At: time.Since(w.record.Started), Resident: resident, Spilled: spilled})
	}
}

func (w *watcher) checkSpills() {
	if dir := w.record.Config.TempDir; !w.checkedSpills && host.InMemory(dir) {
		w.warn(fmt.Sprintf("spills go to %s, which is held in memory and not counted in -S; choose a disk with -T", dir))
	}
	w.checkedSpills = true
}

// finish reports on a run that ended with err, and returns the error to exit with.
func (w *watcher) finish(stats mr.Stats, err error) error {
	w.screen.HideProgress()
	if !w.started {
		return err
	}
	w.stopProfile()
	r := &w.record
	r.Stats, r.Err = stats, err
	_, r.PeakMemory = host.Resident()
	w.sample(stats.SpilledBytes)

	// After "| head" the rows that were shown still rest on the records skipped.
	if warning := r.BadRecordWarning(); warning != "" && (err == nil || w.stdout.closed.Load()) {
		w.process.warn(warning)
	}
	if err == nil && stats.SpilledBytes > 0 {
		w.checkSpills()
	}
	if err == nil && reducedUnasked(r.Config, stats) {
		w.warn("-D " + reducesKey + "=0 was not applied, as this job needs its reduce")
	}
	if !w.outputs.Refused() {
		err = w.saveReports(err)
	}
	w.summarize(err)
	return err
}

// saveReports returns the error to exit with. Once an output is in place the status
// must say so, and a report that cannot be written is only a warning.
func (w *watcher) saveReports(err error) error {
	committed := err == nil && w.record.Config.Output+w.record.Config.OutputDir != ""
	for _, file := range w.reports {
		switch failure := file.save(); {
		case failure == nil:
		case err == nil && !committed:
			err = failure
		default:
			w.process.warn(failure.Error())
		}
	}
	return err
}

func (w *watcher) summarize(err error) {
	var lines []string
	if w.verbose && w.record.Wall > 0 {
		lines = append(w.record.Details(), w.record.Summary()...)
	} else if err == nil && !w.quiet && interactive() {
		lines = w.record.Summary()
	}
	if lines != nil && w.profilePath != "" {
		lines = append(lines, "the profile is in "+w.profilePath)
	}
	for _, line := range lines {
		w.screen.Println(line)
	}
}
