package exec

import (
	"cmp"

	"github.com/mrbatch/mrbatch/internal/engine/schedule"
	"github.com/mrbatch/mrbatch/internal/query/plan"
	"github.com/mrbatch/mrbatch/internal/query/vector"
)

// sort is stable, so that ties too come in an order that does not depend on memory or workers.
func (q *Query) sort(n *plan.Sort, c *Consumer) error {
	var list exprList
	var layout keyedLayout
	var output []int
	columns := n.Input.Columns()
	layout.keys, layout.orders = list.addOrder(n.Keys)
	for _, column := range columns {
		output = append(output, list.add(column.Ref())...)
	}
	layout.want(list, output, vector.KeyIsExact)

	sorted := &schedule.Dataset{Ranked: true, Limit: n.Limit}
	defer q.Session.Free(sorted)
	in := &Consumer{Ordered: true, Into: []*schedule.Dataset{sorted}, Open: func(w *Worker, _ Push) (Operator, error) {
		p, err := q.NewProjection(list, columns)
		s := &sortWriter{worker: w, into: sorted, layout: &layout, projection: p, top: newTopKeys(n.Limit)}
		return Operator{Push: s.push}, err
	}}
	if err := q.Produce(n.Input, in); err != nil || !in.fed {
		return err
	}
	q.noteHeld(sorted)
	readers := make([]*keyedReader, q.Workers())
	return q.Run(&schedule.Step{From: in.Into}, c, func(w *Worker, push Push) error {
		if readers[w.Index] == nil {
			readers[w.Index] = layout.newReader(list, q.batchRows)
		}
		r, slice := readers[w.Index], w.Task.Slice()
		out := &vector.Batch{Cols: pickColumns(nil, r.cols, output)}
		for more := true; more; {
			r.reset()
			for more = slice.Next(); more; more = slice.Next() {
				r.add(slice.Key(), slice.Value())
				if r.full() {
					break
				}
			}
			out.Resize(r.rows)
			if err := cmp.Or(slice.Err(), push(out)); err != nil {
				return err
			}
		}
		return nil
	})
}

// sortWriter turns one worker's rows into records.
type sortWriter struct {
	worker     *Worker
	into       *schedule.Dataset
	layout     *keyedLayout
	projection *Projection
	top        *topKeys
	keys, rest []*vector.Vector
	key, value []byte
}

func (s *sortWriter) push(b *vector.Batch) error {
	b, err := s.projection.Eval(b)
	if err != nil {
		return err
	}
	s.keys, s.rest = pickColumns(s.keys, b.Cols, s.layout.keys), pickColumns(s.rest, b.Cols, s.layout.rest)
	out, key, value := s.worker.Writer(s.into), s.key, s.value
	rows := b.Rows()
	if s.top != nil && len(s.keys) > 0 {
		rows = s.top.admit(s.keys[0], s.layout.orders[0], rows)
	}
	for _, i := range rows {
		key, value = vector.AppendKey(key[:0], s.keys, s.layout.orders, int(i)), vector.AppendRow(value[:0], s.rest, int(i))
		out.Add(key, value)
	}
	s.key, s.value = shortened(key), shortened(value)
	return nil
}
