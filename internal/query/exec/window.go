package exec

import (
	"encoding/binary"
	"slices"

	"github.com/mrbatch/mrbatch/internal/engine/schedule"
	"github.com/mrbatch/mrbatch/internal/query/expr"
	"github.com/mrbatch/mrbatch/internal/query/plan"
	"github.com/mrbatch/mrbatch/internal/query/types"
	"github.com/mrbatch/mrbatch/internal/query/vector"
)

// A windowLayout says how the rows of a window become the records of a dataset:
//
//	key:   | length of the partition's keys | those | order keys | keys that break ties |
//	value: | length of the keys that break ties | other columns |
//
// A slice of the dataset has whole partitions, so workers need nothing of each other.
type windowLayout struct {
	*plan.Window
	keyedLayout
	list   exprList
	output []int // the places of the input's columns
	calls  []windowPlaces
}

// windowPlaces are those of the values that a call reads.
type windowPlaces struct {
	args, filter []int
	start, end   []int // the bound's Value, if it has one
}

func newWindowLayout(n *plan.Window) *windowLayout {
	l := &windowLayout{Window: n}
	l.output = l.list.add(plan.Refs(n.Input.Columns())...)
	order, orders := l.list.addOrder(n.Order)
	l.keys, l.orders = append(l.list.add(n.Partition...), order...), append(make([]vector.Order, len(n.Partition)), orders...)
	// Peers stay in the order of the input. If that is open, their values decide.
	if !hasFixedOrder(n.Input) && tellsPeersApart(n) {
		for _, at := range l.output {
			if !slices.Contains(l.keys, at) {
				l.keys = append(l.keys, at)
			}
		}
	}
	add := func(list ...*expr.Expr) []int {
		places := l.list.add(slices.DeleteFunc(list, func(e *expr.Expr) bool { return e == nil })...)
		l.want(l.list, places, vector.KeyIsExact)
		return places
	}
	l.want(l.list, l.output, vector.KeyIsExact)
	for _, call := range n.Calls {
		l.calls = append(l.calls, windowPlaces{
			args: add(windowArgs(&call)...), filter: add(call.Filter),
			start: add(call.Frame.Start.Value), end: add(call.Frame.End.Value),
		})
		if call.Frame.Start.Value != nil || call.Frame.End.Value != nil {
			l.want(l.list, order, vector.KeyIsExact)
		}
	}
	return l
}

// windowArgs returns the arguments that are not constant parameters. They are
// not evaluated for the rows that the filter leaves out.
func windowArgs(call *plan.WindowCall) (args []*expr.Expr) {
	for i, param := range plan.FindFunction(call.Func).Params {
		arg := call.Args[i]
		if call.Filter != nil && arg.Op != expr.OpColumn {
			arg = plan.Case(call.Filter, arg, expr.Const(types.NullValue(arg.Type)))
		}
		if param < plan.Separator || param == plan.Default {
			args = append(args, arg)
		}
	}
	return args
}

// hasFixedOrder reports whether the order of n's rows is the query's doing,
// and not that of memory and workers.
func hasFixedOrder(n plan.Node) bool {
	switch n := n.(type) {
	case *plan.Join, *plan.Aggregate:
		return false
	case *plan.Sort:
		return true
	case *plan.Read:
		return hasFixedOrder(n.Source.Root)
	case *plan.Window:
		return tellsPeersApart(n) || hasFixedOrder(n.Input)
	}
	return !slices.ContainsFunc(n.Inputs(), func(input *plan.Node) bool { return !hasFixedOrder(*input) })
}

// tellsPeersApart reports whether the order of peers can change a result.
func tellsPeersApart(n *plan.Window) bool {
	return slices.ContainsFunc(n.Calls, func(call plan.WindowCall) bool {
		switch call.Func {
		case "rank", "dense_rank", "percent_rank", "cume_dist":
			return false
		}
		f := plan.FindFunction(call.Func)
		return f.WindowOnly || f.Ordered || !call.Frame.Range && !call.Frame.IsWhole()
	})
}

// partitionLen is the GroupLen of the dataset.
func partitionLen(key []byte) int {
	size, n := binary.Uvarint(key)
	if n <= 0 || n+int(size) > len(key) {
		return -1
	}
	return n + int(size)
}

func (q *Query) window(n *plan.Window, c *Consumer) error {
	return q.twoHalves(n,
		func(d *schedule.Dataset) *Consumer { return q.windowInput(n, d) },
		func(d *schedule.Dataset) error { return q.windowOutput(n, d, c) })
}

func (q *Query) windowInput(n *plan.Window, sorted *schedule.Dataset) *Consumer {
	l := newWindowLayout(n)
	return &Consumer{Ordered: true, Into: []*schedule.Dataset{sorted}, Open: func(w *Worker, _ Push) (Operator, error) {
		p, err := q.NewProjection(l.list, n.Input.Columns())
		writer := &windowWriter{layout: l, worker: w, into: sorted, projection: p}
		return Operator{Push: writer.push}, err
	}}
}

func (q *Query) windowOutput(n *plan.Window, sorted *schedule.Dataset, c *Consumer) error {
	l := newWindowLayout(n)
	m := q.NewMemory()
	defer m.Close()
	if slices.ContainsFunc(n.Calls, keepsValues) {
		if _, err := m.Claim(m.Limit() / 2); err != nil {
			return err
		}
	}
	workers := make([]*windowWorker, q.Workers())
	defer func() {
		for _, w := range workers {
			w.close()
		}
	}()
	return q.Run(&schedule.Step{From: []*schedule.Dataset{sorted}}, c, func(w *Worker, push Push) (err error) {
		if workers[w.Index] == nil {
			if workers[w.Index], err = newWindowWorker(l, w, m); err != nil {
				return err
			}
		}
		return workers[w.Index].run(w.Task.Slice(), push)
	})
}

// windowWriter turns one worker's rows into records.
type windowWriter struct {
	layout           *windowLayout
	worker           *Worker
	into             *schedule.Dataset
	projection       *Projection
	keys, rest       []*vector.Vector
	part, key, value []byte
}

func (s *windowWriter) push(b *vector.Batch) error {
	b, err := s.projection.Eval(b)
	if err != nil {
		return err
	}
	l := s.layout
	s.keys, s.rest = pickColumns(s.keys, b.Cols, l.keys), pickColumns(s.rest, b.Cols, l.rest)
	order, ties := len(l.Partition), len(l.Partition)+len(l.Order)
	out, part, key, value := s.worker.Writer(s.into), s.part, s.key, s.value
	for _, row := range b.Rows() {
		i := int(row)
		part = vector.AppendKey(part[:0], s.keys[:order], nil, i)
		key = append(binary.AppendUvarint(key[:0], uint64(len(part))), part...)
		key = vector.AppendKey(key, s.keys[order:ties], l.orders[order:], i)
		peers := len(key)
		key = vector.AppendKey(key, s.keys[ties:], nil, i)
		value = vector.AppendRow(binary.AppendUvarint(value[:0], uint64(len(key)-peers)), s.rest, i)
		out.Add(key, value)
	}
	s.part, s.key, s.value = shortened(part), shortened(key), shortened(value)
	return nil
}
