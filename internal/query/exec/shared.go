package exec

import (
	"slices"

	"github.com/mrbatch/mrbatch/internal/query/plan"
	"github.com/mrbatch/mrbatch/internal/query/vector"
)

// sharedRows are those of a shared subplan, from its first Read to its last.
type sharedRows struct {
	memory *Memory
	store  *Store
	reads  int // still to come
}

func (q *Query) read(n *plan.Read, c *Consumer) error {
	stored := n.Source.Root.Columns()
	ids := plan.IDs(stored)
	var places []int
	for _, id := range n.From {
		places = append(places, slices.Index(ids, id))
	}
	pick := &Consumer{Next: c, Ordered: c.Ordered, Open: func(_ *Worker, next Push) (Operator, error) {
		out := &vector.Batch{Cols: make([]*vector.Vector, len(n.From))}
		return Operator{Push: func(b *vector.Batch) error {
			out.Cols, out.N = pickColumns(out.Cols, b.Cols, places), b.N
			return next(out)
		}}, nil
	}}
	if kept, ok := n.Source.Root.(*plan.Exchange); ok {
		return q.exchange(kept, pick)
	}
	rows, err := q.share(n.Source)
	if err != nil {
		return err
	}
	defer func() {
		rows.reads--
		if rows.reads == 0 {
			rows.close()
		}
	}()
	return rows.store.Produce(Types(stored), pick)
}

// share computes a subplan, unless it has been.
func (q *Query) share(source *plan.Shared) (*sharedRows, error) {
	if rows := q.shared[source]; rows != nil {
		return rows, nil
	}
	m := q.NewMemory()
	rows := &sharedRows{memory: m, store: q.NewStore(m)}
	q.shared[source] = rows
	for _, root := range q.Plan.Roots() {
		plan.Walk(*root, func(n plan.Node) {
			if read, ok := n.(*plan.Read); ok && read.Source == source {
				rows.reads++
			}
		})
	}
	err := q.Produce(source.Root, rows.store.Consumer(true))
	// Reading them from disk costs less than what the operators that follow would spill.
	if err == nil && m.Used() > max(m.Limit()/2, m.Least()) {
		err = rows.store.Spill()
	}
	return rows, err
}

func (r *sharedRows) close() {
	r.store.Close()
	r.memory.Close()
}

func (q *Query) closeShared() {
	for _, rows := range q.shared {
		rows.close()
	}
}
