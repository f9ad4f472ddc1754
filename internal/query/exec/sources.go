package exec

import (
	"github.com/mrbatch/mrbatch/internal/engine/schedule"
	"github.com/mrbatch/mrbatch/internal/query/expr"
	"github.com/mrbatch/mrbatch/internal/query/plan"
	"github.com/mrbatch/mrbatch/internal/query/vector"
)

func (q *Query) values(n *plan.Values, c *Consumer) error {
	return q.Run(&schedule.Step{}, c, func(_ *Worker, push Push) error {
		b := vector.NewBatch(Types(n.Output))
		for _, tuple := range n.Tuples {
			for i, e := range tuple {
				value, err := expr.Evaluate(e, q.Env)
				if err != nil {
					return err
				}
				b.Cols[i].AppendValue(value)
			}
			b.N++
			if b.Full() || b.N == q.batchRows {
				if err := push(b); err != nil {
					return err
				}
				b.Reset(0)
			}
		}
		return push(b)
	})
}

func (q *Query) series(n *plan.Range, c *Consumer) error {
	start, count := n.Start, n.Count
	if q.Tasks > 1 {
		each := count/int64(q.Tasks) + 1
		before := min(each*int64(q.Task), count)
		start, count = start+before*n.Step, min(each, count-before)
	}
	perTask := int64(64 * vector.MaxRows)
	if q.Stressed() {
		perTask = max(count/16, 3)
	}
	tasks := (count-1)/perTask + 1
	return q.Run(&schedule.Step{Tasks: int(tasks)}, c, func(w *Worker, push Push) error {
		b := vector.NewBatch(Types(n.Columns()))
		at := int64(w.Task.Index()) * perTask
		for end := at + min(perTask, count-at); at < end; at += int64(b.N) {
			b.Reset(int(min(end-at, int64(q.batchRows))))
			for i := range b.Cols[0].Ints {
				b.Cols[0].Ints[i] = start + (at+int64(i))*n.Step
			}
			if err := push(b); err != nil {
				return err
			}
		}
		return nil
	})
}

func (q *Query) unionAll(n *plan.UnionAll, c *Consumer) error {
	if only := q.Branches[n]; only != nil {
		return q.Produce(only, c)
	}
	for _, branch := range n.Branches {
		if err := q.Produce(branch, c); err != nil {
			return err
		}
	}
	return nil
}
