package mr

import "context"

// Task is what an [Input] and [Groups] have in common.
type Task struct {
	run       *run
	worker    *worker
	index     int
	partition int
	spools    []*Spool
}

// Context is cancelled when the run fails or ends.
func (t *Task) Context() context.Context { return t.run.ctx }

// Index counts the tasks of a phase from 0, in the order of their input.
func (t *Task) Index() int { return t.index }

// Partition is the part that a reduce task writes.
func (t *Task) Partition() int { return t.partition }

// Setting looks a key up in [Config.Settings].
func (t *Task) Setting(key string) (value string, ok bool) {
	value, ok = t.run.cfg.Settings[key]
	return value, ok
}

// AppendFileName appends the name of the input file with that [File.Index].
func (t *Task) AppendFileName(dst []byte, index int) []byte {
	return t.run.files.appendName(dst, index)
}

// Warn tells the user something, once however often it is said. It takes a lock.
func (t *Task) Warn(message string) { t.run.warn(message) }

// Counter is a task's share of a total in [Stats.Counters].
type Counter struct {
	n int64
	_ [56]byte // keeps other workers' counters off this cache line
}

// Add is not safe for concurrent use.
func (c *Counter) Add(n int64) { c.n += n }

// Counter returns the counter of that name, for use during the task.
func (t *Task) Counter(name string) *Counter {
	w := t.worker
	if w.counters[name] == nil {
		if w.counters == nil {
			w.counters = map[string]*Counter{}
		}
		w.counters[name] = &Counter{}
	}
	return w.counters[name]
}

func (w *worker) flushCounters(stats *Stats) {
	for name, counter := range w.counters {
		stats.Counters[name] += counter.n
	}
	w.counters = nil
}

func (t *Task) close() {
	for _, spool := range t.spools {
		spool.close()
	}
}
