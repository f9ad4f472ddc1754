package exec

import (
	"math/rand/v2"
	"slices"

	"github.com/mrbatch/mrbatch/internal/engine/schedule"
	"github.com/mrbatch/mrbatch/internal/query/aggregate"
	"github.com/mrbatch/mrbatch/internal/query/plan"
	"github.com/mrbatch/mrbatch/internal/query/vector"
)

// An aggregation is one Aggregate node while it runs.
//
// Each worker gathers groups in a hash table of its own, and empties it into a
// dataset when memory is refused. If none had to, the result is read from the
// tables. Otherwise it is read from the dataset, which has the records of each
// group together: first its partial states, and then the rows of each stream.
type aggregation struct {
	*groupLayout
	query   *Query
	memory  *Memory
	spilled *schedule.Dataset
	seed    uint64 // of the hashes
	inputs  []*groupInput
	outputs []*groupOutput
}

func (q *Query) aggregate(n *plan.Aggregate, c *Consumer) error {
	filled := q.Cuts[n]
	if outer := q.Plan.SplitDistinct(n); outer != nil && filled == nil {
		defer q.current.absorb(q.figuresOf(outer.Input))
		return q.aggregate(outer, c)
	}
	a, err := q.newAggregation(n)
	if err != nil {
		return err
	}
	defer a.close()
	if filled != nil {
		a.spilled = filled
		return a.produceSorted(c)
	}
	a.spilled = a.newDataset()
	defer q.Session.Free(a.spilled)
	switch err := a.gather(); {
	case err != nil:
		return err
	case len(a.inputs) == 0:
		return q.Run(&schedule.Step{}, c, a.output((*groupOutput).addEmptyGroups))
	case !a.needsSort():
		q.Session.Free(a.spilled)
		return a.produceTables(c)
	}
	if err := a.spillTables(); err != nil {
		return err
	}
	longest := 0
	for _, in := range a.inputs {
		longest = max(longest, in.longest)
	}
	a.inputs = nil
	// The merge leaves room for one group's results.
	if _, err := a.memory.Claim(min(int64(longest*len(a.states)), a.memory.Limit()/2)); err != nil {
		return err
	}
	return a.produceSorted(c)
}

// newAggregation leaves the dataset to its caller.
func (q *Query) newAggregation(n *plan.Aggregate) (*aggregation, error) {
	layout, err := newGroupLayout(n, q.Env.MaxValue)
	if err != nil {
		return nil, err
	}
	return &aggregation{
		groupLayout: layout, query: q, memory: q.NewMemory(), seed: rand.Uint64(), //nolint:gosec // no secret
		inputs: make([]*groupInput, q.Workers()), outputs: make([]*groupOutput, q.Workers()),
	}, nil
}

// gather takes all rows, and keeps the inputs that got any.
func (a *aggregation) gather() error {
	in := &Consumer{Ordered: a.ordered, Into: []*schedule.Dataset{a.spilled}, Open: a.openInput, BeforeStep: a.claim}
	if err := a.query.Produce(a.node.Input, in); err != nil {
		return err
	}
	a.inputs = slices.DeleteFunc(a.inputs, func(in *groupInput) bool { return in == nil || in.table == nil })
	_, err := a.memory.Claim(0)
	return err
}

func (a *aggregation) spillTables() error {
	return a.query.Run(&schedule.Step{Tasks: len(a.inputs), Into: []*schedule.Dataset{a.spilled}}, nil, func(w *Worker, _ Push) error {
		in := a.inputs[w.Task.Index()]
		defer in.table.close()
		in.spill(w.Writer(a.spilled))
		return nil
	})
}

func (a *aggregation) produceSorted(c *Consumer) error {
	a.query.noteHeld(a.spilled)
	return a.query.Run(&schedule.Step{From: []*schedule.Dataset{a.spilled}}, c, a.output((*groupOutput).addSlice))
}

// fillGroups is the first half of an aggregation that is cut.
func (q *Query) fillGroups(n *plan.Aggregate, into *schedule.Dataset) error {
	a, err := q.newAggregation(n)
	if err != nil {
		return err
	}
	defer a.close()
	a.spilled = into
	if err := a.gather(); err != nil {
		return err
	}
	if len(a.inputs) > 0 {
		return a.spillTables()
	}
	// The task that gets the key of an empty set cannot tell that no task has rows.
	return q.Run(&schedule.Step{Into: []*schedule.Dataset{into}}, nil, func(w *Worker, _ Push) error {
		keys := a.emptyGroups()
		for i := range keys.N {
			key := vector.AppendKey(nil, keys.Cols, nil, i)
			if len(a.streams) > 0 {
				key = appendTagged(nil, key, 0)
			}
			w.Writer(into).Add(key, []byte{0}) // no states
		}
		return nil
	})
}

// claim keeps the memory that the tables are likely to need from the step's sorters.
func (a *aggregation) claim() error {
	likely := min(2*a.node.Rows*float64(8*a.rowWords()), float64(a.memory.Limit()/3))
	_, err := a.memory.Claim(max(int64(likely), min(a.memory.Least(), 1<<20*int64(a.query.Workers()))))
	return err
}

func (a *aggregation) needsSort() bool {
	// Reading the tables looks each group up in all the others.
	const manyTables, manyGroups = 8, 64 << 10
	groups := 0
	for _, in := range a.inputs {
		if in.hasSpilled {
			return true
		}
		groups += in.table.count
	}
	return len(a.streams) > 0 || a.query.Stressed() || len(a.inputs) > manyTables && groups > manyGroups
}

// produceTables gives each task a stretch of one table.
func (a *aggregation) produceTables(c *Consumer) error {
	const perTask = 16 * vector.MaxRows
	type stretch struct{ table, start int }
	var tasks []stretch
	for t, in := range a.inputs {
		for start := 0; start < in.table.count; start += perTask {
			tasks = append(tasks, stretch{t, start})
		}
	}
	return a.query.Run(&schedule.Step{Tasks: len(tasks)}, c, a.output(func(out *groupOutput) error {
		task := tasks[out.worker.Task.Index()]
		return out.addTable(task.table, task.start, min(task.start+perTask, a.inputs[task.table].table.count))
	}))
}

// output returns a task that pushes the groups that add gathers.
func (a *aggregation) output(add func(*groupOutput) error) func(*Worker, Push) error {
	return func(w *Worker, push Push) error {
		if a.outputs[w.Index] == nil {
			a.outputs[w.Index] = a.newOutput(w, push)
		}
		out := a.outputs[w.Index]
		if err := add(out); err != nil {
			return err
		}
		return out.emit()
	}
}

// newHeap returns one in the operator's memory. It calls refused when it grows beyond what that grants.
func (a *aggregation) newHeap(refused func()) aggregate.Heap {
	m := a.memory
	return aggregate.Heap{Free: m.Free, Alloc: func(size int) []byte {
		block, err := m.TryAlloc(size)
		if block == nil && err == nil {
			refused()
			block, err = m.Alloc(size)
		}
		if err != nil { // the batch has to be finished before the run ends
			a.query.Session.Control().Fail(err)
			return make([]byte, size)
		}
		return block
	}}
}

func (a *aggregation) close() {
	for _, in := range a.inputs {
		if in != nil && in.table != nil {
			in.table.close()
		}
	}
	for _, out := range a.outputs {
		if out != nil {
			out.heap.Close()
		}
	}
	a.memory.Close()
}
