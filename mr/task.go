package mr

import (
	"context"

	"github.com/mrbatch/mrbatch/internal/engine/metrics"
	"github.com/mrbatch/mrbatch/internal/engine/schedule"
)

// Task is what an [Input] and [Groups] have in common.
type Task schedule.Task

func (t *Task) engine() *schedule.Task { return (*schedule.Task)(t) }

// Context is cancelled when the run fails or ends.
func (t *Task) Context() context.Context { return t.engine().Control().Context() }

// Index counts the tasks of a phase from 0, in the order of their input.
func (t *Task) Index() int { return t.engine().Index() }

// Partition is the part that a reduce task writes.
func (t *Task) Partition() int { return t.engine().Partition() }

// Setting looks a key up in [Config.Settings].
func (t *Task) Setting(key string) (value string, ok bool) {
	value, ok = t.engine().Settings()[key]
	return value, ok
}

// AppendFileName appends the name of the input file with that [File.Index]. In a
// [Graph], a stage without a [Source] has the files of [Config.Inputs].
func (t *Task) AppendFileName(dst []byte, index int) []byte {
	return t.engine().Files().AppendName(dst, index)
}

// Warn tells the user something, once however often it is said. It takes a lock.
func (t *Task) Warn(message string) { t.engine().Control().Warn(message) }

// Counter is a task's share of a total in [Stats.Counters].
type Counter metrics.Counter

// Add is not safe for concurrent use.
func (c *Counter) Add(n int64) { (*metrics.Counter)(c).Add(n) }

// Counter returns the counter of that name, for use during the task.
func (t *Task) Counter(name string) *Counter { return (*Counter)(t.engine().Counters().Int(name)) }

// FloatCounter is a task's share of a total in [Stats.FloatCounters]. The total is
// rounded only once, so it does not depend on the workers or the order.
type FloatCounter struct{ sum *metrics.Sum }

// Add is not safe for concurrent use.
func (c FloatCounter) Add(x float64) { c.sum.Add(x) }

// FloatCounter returns the counter of that name, for use during the task.
func (t *Task) FloatCounter(name string) FloatCounter {
	return FloatCounter{t.engine().Counters().Float(name)}
}
