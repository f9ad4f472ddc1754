package schedule

import (
	"github.com/mrbatch/mrbatch/internal/engine/control"
	"github.com/mrbatch/mrbatch/sortmerge"
)

// A Job is an mr.Job or an mr.MapOnly without its types.
type Job struct {
	Name    string
	Invalid string // what is wrong with it
	Setup   func(*Setup) error
	Source  Source
	Sink    Sink

	Map, Reduce func(*Task) error
	TaskPart    func(*Task) int
	Dataset     *Dataset // nil if the job does not sort
	WholeParts  bool
	// Partitioner is the job's own choice. It may be overruled, unless it is Prefixed.
	Partitioner sortmerge.Partitioner
}

// A Stage is what mr.Run takes.
type Stage struct {
	job   *Job
	graph func() (*Graph, error)

	executor Executor
	inner    []Stage // that it runs
}

// GraphStage is the stage of a whole graph, which build makes anew for each run.
func GraphStage(build func() (*Graph, error)) Stage { return Stage{graph: build} }

// JobStage is the stage of a job.
func JobStage(job *Job) Stage { return Stage{job: job} }

// line joins stages, so that each one's reduce fills the dataset of the next.
func line(stages []Stage, cfg *Config) (*Graph, error) {
	if err := checkLine(stages, cfg); err != nil {
		return nil, err
	}
	first := *stages[0].job
	last := &Step{Name: first.Name, Source: &first.Source, TaskPart: first.TaskPart, Run: first.Map}
	g := &Graph{Steps: []*Step{last}, IsLine: true}
	for i, stage := range stages {
		job := stage.job
		if job.Setup != nil {
			g.Setups = append(g.Setups, job.Setup)
		}
		if job.Dataset == nil {
			continue
		}
		dataset := *job.Dataset
		dataset.Stage, dataset.Parts, dataset.Partitioner = i, 1, job.Partitioner
		if cfg.Partitioner != nil && job.Partitioner != sortmerge.Prefixed {
			dataset.Partitioner = *cfg.Partitioner
		}
		if i == len(stages)-1 || job.Partitioner == sortmerge.Prefixed || job.WholeParts {
			dataset.Parts = cfg.Reducers
		}
		last.Into = []*Dataset{&dataset}
		last = &Step{Name: job.Name, Stage: i, From: last.Into, WholeParts: job.WholeParts, Run: job.Reduce}
		g.Steps = append(g.Steps, last)
	}
	last.Sinks = []*Sink{&stages[len(stages)-1].job.Sink}
	return g, nil
}

func checkLine(stages []Stage, cfg *Config) error {
	if len(stages) == 0 {
		return control.ConfigErrorf("there is no stage to run")
	}
	for i, stage := range stages {
		switch job := stage.job; {
		case job == nil:
			return control.ConfigErrorf("stage %d was not made from a job", i+1)
		case job.Invalid != "":
			return control.ConfigErrorf("stage %d %s", i+1, job.Invalid)
		case (job.Map != nil) != (i == 0):
			return control.ConfigErrorf("the first stage, and only that, must have a Map")
		case job.Dataset == nil && len(stages) > 1:
			return control.ConfigErrorf("a map-only job cannot be chained")
		case job.Dataset == nil && cfg.Reducers > 1:
			return control.ConfigErrorf("this job keeps the input's order and has no reducers, so --reducers does not apply")
		case job.Partitioner == sortmerge.Prefixed && job.Dataset.Limit > 0:
			return control.ConfigErrorf("stage %d has both a Limit and a Partition function", i+1)
		}
	}
	if stages[len(stages)-1].job.Partitioner == sortmerge.Prefixed && cfg.Partitioner != nil {
		return control.ConfigErrorf("this job chooses its parts itself, so --partitioner does not apply")
	}
	return nil
}
