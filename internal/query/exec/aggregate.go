package exec

import (
	"math/rand/v2"
	"slices"

	"github.com/mrbatch/mrbatch/internal/engine/schedule"
	"github.com/mrbatch/mrbatch/internal/query/aggregate"
	"github.com/mrbatch/mrbatch/internal/query/expr"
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
	if inner, outer := q.splitDistinct(n); inner != nil {
		defer q.current.absorb(q.figuresOf(inner))
		return q.aggregate(outer, c)
	}
	layout, err := newGroupLayout(n, q.Env.MaxValue)
	if err != nil {
		return err
	}
	a := &aggregation{
		groupLayout: layout, query: q, memory: q.NewMemory(), spilled: layout.newDataset(), seed: rand.Uint64(), //nolint:gosec // no secret
		inputs: make([]*groupInput, q.Workers()), outputs: make([]*groupOutput, q.Workers()),
	}
	defer a.close()
	into := []*schedule.Dataset{a.spilled}
	if err := q.Produce(n.Input, &Consumer{Ordered: layout.ordered, Into: into, Open: a.openInput, BeforeStep: a.claim}); err != nil {
		return err
	}
	if _, err := a.memory.Claim(0); err != nil {
		return err
	}
	a.inputs = slices.DeleteFunc(a.inputs, func(in *groupInput) bool { return in == nil || in.table == nil })
	switch {
	case len(a.inputs) == 0:
		return q.Run(&schedule.Step{}, c, a.output((*groupOutput).addEmptyGroups))
	case !a.needsSort():
		q.Session.Free(a.spilled)
		return a.produceTables(c)
	}
	err = q.Run(&schedule.Step{Tasks: len(a.inputs), Into: into}, nil, func(w *Worker, _ Push) error {
		in := a.inputs[w.Task.Index()]
		defer in.table.close()
		in.spill(w.Writer(a.spilled))
		return nil
	})
	if err != nil {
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
	q.noteHeld(a.spilled)
	return q.Run(&schedule.Step{From: into}, c, a.output((*groupOutput).addSlice))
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
	a.query.Session.Free(a.spilled)
	a.memory.Close()
}

// splitDistinct serves calls that are all DISTINCT over one argument by two
// aggregations, which need no sort while they fit in memory.
func (q *Query) splitDistinct(n *plan.Aggregate) (inner, outer *plan.Aggregate) {
	if len(n.Calls) == 0 || n.Sets != nil {
		return nil, nil
	}
	for _, call := range n.Calls {
		if !isDistinct(&call) || call.Filter != nil || plan.FindFunction(call.Func).Ordered || call.Func == "corr" ||
			!expr.Equal(call.Args[0], n.Calls[0].Args[0]) {
			return nil, nil
		}
	}
	arg := n.Calls[0].Args[0]
	column := q.Plan.NewColumn("distinct", arg.Type)
	inner = &plan.Aggregate{Estimate: *n.Input.Estimated(), Input: n.Input}
	inner.Groups = append(slices.Clone(n.Groups), plan.Assignment{Column: column, Expr: arg})
	outer = &plan.Aggregate{Estimate: n.Estimate, Input: inner, Groups: plan.Keep(plan.Assigned(n.Groups))}
	for _, call := range n.Calls {
		call.Distinct, call.Args = false, append([]*expr.Expr{column.Ref()}, call.Args[1:]...)
		outer.Calls = append(outer.Calls, call)
	}
	return inner, outer
}
