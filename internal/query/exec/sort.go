package exec

import (
	"cmp"

	"github.com/mrbatch/mrbatch/internal/engine/schedule"
	"github.com/mrbatch/mrbatch/internal/query/plan"
	"github.com/mrbatch/mrbatch/internal/query/vector"
)

// sortLayout says how the rows of a sort become records.
type sortLayout struct {
	keyedLayout
	list   exprList
	output []int // the places of the input's columns
}

func newSortLayout(n *plan.Sort) *sortLayout {
	l := &sortLayout{}
	l.keys, l.orders = l.list.addOrder(n.Keys)
	l.output = l.list.add(plan.Refs(n.Input.Columns())...)
	l.want(l.list, l.output, vector.KeyIsExact)
	return l
}

// sort is stable, so that ties too come in an order that does not depend on memory or workers.
func (q *Query) sort(n *plan.Sort, c *Consumer) error {
	return q.twoHalves(n,
		func(d *schedule.Dataset) *Consumer { return q.sortInput(n, d) },
		func(d *schedule.Dataset) error { return q.sortOutput(n, d, c) })
}

func (q *Query) sortInput(n *plan.Sort, sorted *schedule.Dataset) *Consumer {
	l := newSortLayout(n)
	return &Consumer{Ordered: true, Into: []*schedule.Dataset{sorted}, Open: func(w *Worker, _ Push) (Operator, error) {
		p, err := q.NewProjection(l.list, n.Input.Columns())
		s := &sortWriter{worker: w, into: sorted, layout: &l.keyedLayout, projection: p, top: newTopKeys(n.Limit)}
		return Operator{Push: s.push}, err
	}}
}

func (q *Query) sortOutput(n *plan.Sort, sorted *schedule.Dataset, c *Consumer) error {
	l := newSortLayout(n)
	readers := make([]*keyedReader, q.Workers())
	return q.Run(&schedule.Step{From: []*schedule.Dataset{sorted}}, c, func(w *Worker, push Push) error {
		if readers[w.Index] == nil {
			readers[w.Index] = l.newReader(l.list, q.batchRows)
		}
		r, slice := readers[w.Index], w.Task.Slice()
		out := &vector.Batch{Cols: pickColumns(nil, r.cols, l.output)}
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
