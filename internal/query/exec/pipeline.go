package exec

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"time"

	"github.com/mrbatch/mrbatch/internal/engine/memory"
	"github.com/mrbatch/mrbatch/internal/engine/schedule"
	"github.com/mrbatch/mrbatch/internal/query/expr"
	"github.com/mrbatch/mrbatch/internal/query/vector"
	"github.com/mrbatch/mrbatch/sortmerge"
)

// Push takes a batch, which it must not change or keep. Its caller stops at an
// error, and returns it as it is.
//
// An operator that evaluates its expressions on the batch before it does
// anything else may return [expr.ErrTooLarge], and gets the rows again in halves.
type Push func(*vector.Batch) error

// An Operator is one worker's part of a [Consumer].
type Operator struct {
	Push Push
	// EndTask, unless nil, follows each task, and pushes on what was held back.
	EndTask func() error
	// EndStep, unless nil, follows the worker's last task of each step. It may
	// still push, and write to datasets.
	EndStep func() error
}

// A Consumer takes the rows of a node, from any number of steps.
type Consumer struct {
	// Open makes a worker's operator, once, on that worker and before its first
	// task. next pushes to Next, if there is one.
	Open func(w *Worker, next Push) (Operator, error)
	// Next is the consumer to which this one passes rows, or nil.
	Next *Consumer
	// Ordered says that the order of rows matters. That order is by
	// [Worker.Rank], and within a task as pushed. An operator that keeps it
	// copies Next.Ordered, and holds no rows back beyond EndTask.
	Ordered bool
	// Into and Sinks are added to each step that feeds the consumer. See
	// [Worker.Writer] and Task.Rows.
	Into  []*schedule.Dataset
	Sinks []*schedule.Sink
	// BeforeStep, unless nil, is called by the driver before each such step.
	BeforeStep func() error

	operators []*Operator // of each worker
	owner     *figures
	fed       bool
}

// A Worker is one of the goroutines of a query. It outlasts the steps.
type Worker struct {
	Index int            // from 0 to Query.Workers
	Task  *schedule.Task // that it is running

	query   *Query
	turns   *turns
	hasTurn bool
	ending  bool     // the task is the one that ends its step
	charged *figures // for the time since
	since   time.Time
	buffers *readBuffers
	_       [64]byte
}

// Rank orders the tasks of all steps. A worker's ranks never fall.
func (w *Worker) Rank() int64 { return w.query.ranks + int64(w.Task.Index()) }

// Writer takes records for a dataset in the Into of the step or of a consumer.
// It is valid until the step ends.
func (w *Worker) Writer(d *schedule.Dataset) *sortmerge.Writer {
	return w.Task.Writer(slices.Index(w.Task.Step().Into, d))
}

// Err is not nil once the run has failed or been cancelled. Every batch between
// two nodes checks it, so only a long loop that pushes nothing has to.
func (w *Worker) Err() error { return w.Task.Control().Err() }

// enough is the error by which a consumer says that it wants no more rows.
type enough struct{ _ byte }

func (*enough) Error() string { return "no more rows are wanted" }

// Run runs a step whose tasks push batches to c, which is nil if they push none.
// The step gives the input (Source, From or Tasks), and perhaps a Name and an
// Into of its own. The datasets in From are freed.
func (q *Query) Run(step *schedule.Step, c *Consumer, task func(w *Worker, push Push) error) error {
	r := &stepRun{query: q, first: c, owner: q.current}
	r.turns.ended, r.turns.changed.L = map[int]bool{}, &r.turns.mu
	defer context.AfterFunc(q.Session.Control().Context(), r.turns.wake)()
	if step.Source != nil && q.Tasks > 0 {
		step.Source.Again = false // which only the step that is driven can tell
		q.Session.Share(step.Source)
	}
	run := *step
	run.Name = cmp.Or(run.Name, q.current.name)
	for ; c != nil; c = c.Next {
		if c.BeforeStep != nil {
			if err := c.BeforeStep(); err != nil {
				return err
			}
		}
		if !c.fed {
			c.fed, c.operators, c.owner = true, make([]*Operator, q.Workers()), cmp.Or(c.owner, q.current)
		}
		run.Into, run.Sinks = slices.Concat(run.Into, c.Into), slices.Concat(run.Sinks, c.Sinks)
		if len(c.Into) > 0 && r.sorting == nil {
			r.sorting = c.owner
		}
	}
	run.Run = func(t *schedule.Task) error { return r.runTask(t, task, false) }
	run.EndWorker = func(t *schedule.Task) error { return r.runTask(t, nil, true) }

	before := q.Session.Meter().Progress()
	err := q.Session.Run(&run, false)
	q.ranks += int64(r.turns.next + q.Workers())
	cmp.Or(r.sorting, r.owner).addSorting(before, q.Session.Meter().Progress())
	q.file.report(q.Session.Meter())
	if stop := r.stop.Load(); err == nil && stop != nil {
		return stop
	}
	return err
}

// stepRun is a step while it runs.
type stepRun struct {
	query          *Query
	first          *Consumer
	owner, sorting *figures
	turns          turns
	stop           atomic.Pointer[enough]
}

func (r *stepRun) runTask(t *schedule.Task, task func(*Worker, Push) error, last bool) error {
	w := r.query.workers[t.Worker()]
	w.Task, w.turns, w.hasTurn, w.ending = t, &r.turns, false, last
	w.charge(r.owner)
	defer w.charge(nil)
	defer w.endTurn()
	push, err := r.first.open(w)
	if err == nil && task != nil {
		err = r.noteStop(t, task(w, push))
	}
	for c := r.first; c != nil && err == nil; c = c.Next {
		op := c.operators[w.Index]
		w.charge(c.owner)
		if op.EndTask != nil {
			err = r.noteStop(t, op.EndTask())
		}
		if last && op.EndStep != nil && err == nil {
			err = r.noteStop(t, op.EndStep())
		}
	}
	if bytes := longRow(err); bytes > 0 {
		return r.query.tooLong("the values that are computed for one row, of up to "+memory.Show(bytes), bytes)
	}
	return err
}

// noteStop ends the step without failing it, if err says that there are enough rows.
func (r *stepRun) noteStop(t *schedule.Task, err error) error {
	stop, ok := errors.AsType[*enough](err)
	if !ok {
		return err
	}
	r.stop.Store(stop)
	t.EndStep()
	return nil
}

// open returns a worker's way into c.
func (c *Consumer) open(w *Worker) (Push, error) {
	if c == nil {
		return nil, nil
	}
	if c.operators[w.Index] == nil {
		next, err := c.Next.open(w)
		if err != nil {
			return nil, err
		}
		op, err := c.Open(w, next)
		if err != nil {
			return nil, err
		}
		c.operators[w.Index] = &op
	}
	return c.operators[w.Index].Push, nil
}

// boundary stands between the current node and its consumer. It keeps the
// figures, notices cancellation, and drops empty batches.
func (q *Query) boundary(c *Consumer) *Consumer {
	producer := q.current
	return &Consumer{Next: c, Ordered: c.Ordered, owner: producer, Open: func(w *Worker, next Push) (Operator, error) {
		return Operator{Push: func(b *vector.Batch) error {
			if err := w.Err(); err != nil || b.Len() == 0 {
				return err
			}
			producer.workers[w.Index].rows += int64(b.Len())
			defer w.charge(w.charge(c.owner))
			return InHalves(b, next)
		}}, nil
	}}
}

// InHalves pushes b, in parts that are small enough if push returns [expr.ErrTooLarge].
func InHalves(b *vector.Batch, push Push) error {
	err := push(b)
	if !errors.Is(err, expr.ErrTooLarge) || b.Len() < 2 {
		return err
	}
	rows := b.Rows()
	half := &vector.Batch{Cols: b.Cols, N: b.N, Sel: rows[:len(rows)/2]}
	if err := InHalves(half, push); err != nil {
		return err
	}
	half.Sel = rows[len(rows)/2:]
	return InHalves(half, push)
}
