package schedule

import (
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
	if t.input == nil {
		t.worker.input = input.Buffers{}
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

// singleFeed is one task without input.
type singleFeed struct{ taken bool }

func (f *singleFeed) next(*Task) (bool, error) {
	more := !f.taken
	f.taken = true
	return more, nil
}

func (f *singleFeed) run(_ *Task, work func() error) error { return work() }
