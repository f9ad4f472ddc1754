package fakehadoop

import (
	"bytes"
	"encoding/json"
	"os"
)

// A Job is one that the fake command has accepted.
type Job struct {
	Name      string
	WorkFiles []string // beside its input, when it started
}

func (f FileSystem) logName() string { return string(f) + "/jobs" }

func (f FileSystem) logJob(name, work string) {
	job := Job{Name: name}
	entries, err := os.ReadDir(work)
	must(err)
	for _, entry := range entries {
		job.WorkFiles = append(job.WorkFiles, entry.Name())
	}
	log, err := os.OpenFile(f.logName(), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o666)
	must(err)
	defer log.Close()
	must(json.NewEncoder(log).Encode(job))
}

// Jobs lists those so far.
func (f FileSystem) Jobs() (jobs []Job) {
	log, _ := os.ReadFile(f.logName()) // there is none before the first
	for line := range bytes.Lines(log) {
		var job Job
		must(json.Unmarshal(line, &job))
		jobs = append(jobs, job)
	}
	return jobs
}
