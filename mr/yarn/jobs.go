package yarn

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/mrbatch/mrbatch/internal/engine/cluster"
	"github.com/mrbatch/mrbatch/internal/engine/schedule"
	"github.com/mrbatch/mrbatch/mr/internal/shellquote"
)

// A job is a step as Hadoop Streaming runs it.
type job struct {
	step *schedule.Step
	// reducers run the step. Without any, the mappers do.
	reducers int
	// mapper, if set, is the step before, which the mappers run. Otherwise those
	// of a job with reducers only pass on the records of the step's datasets.
	mapper *schedule.Step
}

// jobsOf lists the jobs of steps, with those of a loop once. If the input can be
// sampled, the first job of a line has both a map and a reduce.
func (s *submitter) jobsOf(steps []*schedule.Step, canSample bool) (jobs []job) {
	for _, step := range schedule.AllSteps(steps) {
		if step.Loop != nil || cluster.RunsHere(step) {
			continue
		}
		route := cluster.RouteOf(step, s.reducers, s.parts)
		j := job{step: step, reducers: route.Reducers}
		switch {
		case s.graph.IsLine && len(jobs) == 1 && jobs[0].step.Source != nil && (canSample || !route.NeedsBounds()):
			j.mapper, jobs = jobs[0].step, nil
		case !s.graph.IsLine && j.reducers == 1:
			j.reducers = 0 // one task can read the datasets where they lie
		}
		jobs = append(jobs, j)
	}
	return jobs
}

// title names one of jobs for Hadoop's pages.
func title(jobs []job, index, round int) string {
	var place []string
	if len(jobs) > 1 {
		place = append(place, fmt.Sprintf("stage %d of %d", index+1, len(jobs)))
	}
	if round > 0 {
		place = append(place, fmt.Sprintf("round %d", round))
	}
	name := "mrbatch " + cmp.Or(jobs[index].step.Name, "job")
	if place != nil {
		name += " (" + strings.Join(place, ", ") + ")"
	}
	return name
}

// printJobs writes a script of the commands that a real run would start.
func (s *submitter) printJobs(steps []*schedule.Step, inputs []string) error {
	parent, err := workParent(s.cfg.TempDir, inputs)
	if err != nil {
		return err
	}
	if err := s.hadoop.find(&s.cfg, inputs, s.console); err != nil {
		s.cfg.Warn(err.Error())
	}
	var text strings.Builder
	fmt.Fprintf(&text, "# WORK is a directory that a real run makes. It holds this program, each stage's plan, and %s:\n", scriptName)
	for line := range strings.Lines(s.script()) {
		text.WriteString("#   " + line)
	}
	comment := func(format string, args ...any) {
		if !s.graph.IsLine {
			fmt.Fprintf(&text, "# "+format+"\n", args...)
		}
	}
	jobs := s.jobsOf(steps, true)
	var list func(steps []*schedule.Step)
	list = func(steps []*schedule.Step) {
		for _, step := range steps {
			if loop := step.Loop; loop != nil {
				comment("A loop of at most %d rounds:", loop.Rounds)
				list(loop.Body)
				comment("End of the loop.")
				continue
			}
			tasks := s.reducers
			if route := cluster.RouteOf(step, s.reducers, s.parts); route.Parted {
				tasks = route.Reducers
			}
			comment("%q: %s", step.Name, cluster.Describe(step, tasks))
			if i := slices.IndexFunc(jobs, func(j job) bool { return j.step == step }); i >= 0 {
				text.WriteString(shellquote.Join(s.hadoop.streaming(title(jobs, i, 0), parent+"/WORK", i, jobs[i].reducers)) + "\n")
			}
		}
	}
	list(steps)
	_, err = io.WriteString(s.console.Stdout, text.String())
	return err
}
