package schedule

import (
	"cmp"

	"github.com/mrbatch/mrbatch/internal/engine/control"
	"github.com/mrbatch/mrbatch/internal/engine/input"
	"github.com/mrbatch/mrbatch/internal/engine/metrics"
	"github.com/mrbatch/mrbatch/internal/engine/output"
	"github.com/mrbatch/mrbatch/sortmerge"
	"github.com/mrbatch/mrbatch/spill"
)

// taskEnv is what all the tasks of a run may use.
type taskEnv struct {
	control     *control.Control
	meter       *metrics.Meter
	settings    map[string]string
	files       *input.Listing
	spill       spill.Options
	spoolMemory int
	graph       *Graph
	stressed    bool
	totals      map[*Dataset]*metrics.Totals
}

// Task is one call of a step's function. It has no exported field, as mr.Task is defined as this type.
type Task struct {
	env       *taskEnv
	step      *stepRun
	worker    *worker
	index     int
	partition int
	spools    []*Spool

	input    *input.Task
	slice    *sortmerge.Slice
	emitters []Emitter
	writers  []*sortmerge.Writer
	rows     []*output.Rows
}

// Control is that of the run.
func (t *Task) Control() *control.Control { return t.env.control }

// Index counts the tasks of a step from 0, in the order of their input.
func (t *Task) Index() int { return t.index }

// Partition is the part that a reduce task writes.
func (t *Task) Partition() int { return t.partition }

// Settings are the job's own.
func (t *Task) Settings() map[string]string { return t.env.settings }

// Files are those that the step reads, or else the main input of the run.
func (t *Task) Files() *input.Listing { return cmp.Or(t.step.files, t.env.files) }

// Worker is the number, from 0, of the goroutine that runs the task.
func (t *Task) Worker() int { return t.worker.index }

// Stressed reports a run under package stress.
func (t *Task) Stressed() bool { return t.env.stressed }

// Graph is that of the run.
func (t *Task) Graph() *Graph { return t.env.graph }

// Step is the one that the task belongs to.
func (t *Task) Step() *Step { return t.step.Step }

// EndStep lets no further task of the step start. Those that have started must still end.
func (t *Task) EndStep() { t.step.ended.Store(true) }

// StepEnded reports whether some task has called EndStep.
func (t *Task) StepEnded() bool { return t.step.ended.Load() }

// Totals are the counters of the finished steps that filled the dataset for which is says so, or nil.
func (t *Task) Totals(is func(*Dataset) bool) *metrics.Totals {
	for d, totals := range t.env.totals {
		if is(d) {
			return totals
		}
	}
	return nil
}

// Counters are those of the task's worker.
func (t *Task) Counters() *metrics.Counters { return &t.worker.counters }

// Input is that of a map task.
func (t *Task) Input() *input.Task { return t.input }

// Queue opens the files of a step whose source is Opened.
func (t *Task) Queue() *input.Queue { return t.step.queue }

// CountRecords adds to the records read by such a step.
func (t *Task) CountRecords(n int64) {
	t.env.meter.Update(func(s *metrics.Stats) { s.InputRecords += n })
}

// Slice is the input of a reduce task.
func (t *Task) Slice() *sortmerge.Slice { return t.slice }

// Emitters are those of the step's datasets, in order.
func (t *Task) Emitters() []Emitter { return t.emitters }

// Writer takes encoded records for one of the step's datasets.
func (t *Task) Writer(dataset int) *sortmerge.Writer { return t.writers[dataset] }

// Rows are those of the step's sinks, in order.
func (t *Task) Rows() []*output.Rows { return t.rows }

func (t *Task) close() {
	for _, spool := range t.spools {
		spool.close()
	}
}
