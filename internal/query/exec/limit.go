package exec

import (
	"errors"
	"math"
	"sync/atomic"

	"github.com/mrbatch/mrbatch/internal/query/plan"
	"github.com/mrbatch/mrbatch/internal/query/vector"
)

// limit counts rows in their order, so a task that has some waits for those before it.
func (q *Query) limit(n *plan.Limit, c *Consumer) error {
	if n.Count == 0 {
		return nil
	}
	skip, left, stop := n.Offset, n.Count, &enough{}
	if left == plan.NoLimit {
		left = math.MaxInt64
	}
	var open atomic.Bool // all further rows pass
	err := q.Produce(n.Input, &Consumer{Next: c, Ordered: true, Open: func(w *Worker, next Push) (Operator, error) {
		var out vector.Batch
		return Operator{Push: func(b *vector.Batch) error {
			if open.Load() {
				return next(b)
			}
			if err := w.AwaitTurn(); err != nil {
				return err
			}
			rows := b.Rows()
			skipped := min(skip, int64(len(rows)))
			taken := min(left, int64(len(rows))-skipped)
			skip, left = skip-skipped, left-taken
			open.Store(skip == 0 && n.Count == plan.NoLimit)
			out = vector.Batch{Cols: b.Cols, N: b.N, Sel: rows[skipped:][:taken]}
			if err := next(&out); err != nil || left > 0 {
				return err
			}
			return stop
		}}, nil
	}})
	if errors.Is(err, stop) {
		return nil
	}
	return err
}
