package schedule

import (
	"cmp"

	"github.com/mrbatch/mrbatch/internal/engine/input"
	"github.com/mrbatch/mrbatch/sortmerge"
)

// A feed gives a step its tasks, in order. Its calls of next do not overlap.
type feed interface {
	// next gives t its input, and reports whether there was any left.
	next(t *Task) (bool, error)
	// run calls work within the task.
	run(t *Task, work func() error) error
}

// mapFeed makes a task of each split of some files.
type mapFeed struct {
	queue *input.Queue
	spans []input.Span // unless nil, those that are left
}

func (f *mapFeed) next(t *Task) (more bool, err error) {
	switch {
	case f.spans == nil:
		t.input, err = f.queue.Next(&t.worker.input)
	case len(f.spans) > 0:
		t.input, err = f.queue.TaskFor(f.spans[0], &t.worker.input)
		f.spans = f.spans[1:]
	}
	return t.input != nil, err
}

func (f *mapFeed) run(t *Task, work func() error) error { return t.input.Run(work) }

// reduceFeed makes a task of each slice of a merge.
type reduceFeed struct {
	merge  *sortmerge.Merge
	budget *budget
}

func (f *reduceFeed) next(t *Task) (more bool, err error) {
	if t.slice, err = f.merge.Next(t.worker.index); t.slice != nil {
		t.partition += t.slice.Part
	}
	return t.slice != nil, err
}

func (f *reduceFeed) run(t *Task, work func() error) error {
	if err := work(); err != nil {
		return err
	}
	f.budget.long.Collect(f.budget.plan.MaxRecord)
	t.env.meter.ReducedBytes.Add(t.slice.Bytes)
	return t.env.control.Err()
}

// countFeed is a number of tasks without input.
type countFeed struct{ left int }

func (f *countFeed) next(*Task) (bool, error) {
	f.left--
	return f.left >= 0, nil
}

func (f *countFeed) run(t *Task, work func() error) error { return cmp.Or(work(), t.env.control.Err()) }
