package exec

import (
	"slices"

	"github.com/mrbatch/mrbatch/internal/query/plan"
	"github.com/mrbatch/mrbatch/internal/query/types"
	"github.com/mrbatch/mrbatch/internal/query/vector"
)

func (q *Query) unnest(n *plan.Unnest, c *Consumer) error {
	columns := n.Input.Columns()
	return q.Produce(n.Input, &Consumer{Next: c, Ordered: c.Ordered, Open: func(_ *Worker, next Push) (Operator, error) {
		p, err := q.NewProjection(expressions(n.Lists), columns)
		u := &unnester{lists: p, next: next, most: q.batchRows, out: vector.NewBatch(Types(n.Columns())), left: make([]string, len(n.Lists))}
		return Operator{Push: u.push}, err
	}})
}

// unnester is one worker's operator.
type unnester struct {
	lists *Projection
	next  Push
	out   *vector.Batch
	most  int      // rows in out
	from  []int32  // the input's row for each of out
	left  []string // the elements of each list that are still to come
}

func (u *unnester) push(b *vector.Batch) error {
	lists, err := u.lists.Eval(b)
	if err != nil {
		return err
	}
	elements := u.out.Cols[len(b.Cols):]
	u.out.Reset(u.most)
	bytes, rows := 0, b.Rows()
	for k, i := range rows {
		for l, list := range lists.Cols {
			u.left[l] = ""
			if !list.IsNull(int(i)) {
				u.left[l] = list.Strs[i]
			}
		}
		size := vector.DataSize(b.Cols, rows[k:k+1])
		for slices.ContainsFunc(u.left, func(s string) bool { return s != "" }) {
			for l, v := range elements {
				value := types.NullValue(v.Type)
				if u.left[l] != "" {
					value, u.left[l] = types.NextElement(u.left[l], v.Type)
				}
				v.Set(len(u.from), value)
				bytes += len(value.Str)
			}
			u.from, bytes = append(u.from, i), bytes+size
			if len(u.from) == u.most || bytes >= vector.MaxBytes {
				if err := u.flush(b); err != nil {
					return err
				}
				u.out.Reset(u.most)
				bytes = 0
			}
		}
	}
	return u.flush(b)
}

func (u *unnester) flush(b *vector.Batch) error {
	for c, v := range b.Cols {
		u.out.Cols[c].Gather(v, u.from)
	}
	u.out.Resize(len(u.from))
	u.from = u.from[:0]
	return u.next(u.out)
}
