package optimize

import (
	"math"
	"slices"

	"github.com/mrbatch/mrbatch/internal/query/expr"
	"github.com/mrbatch/mrbatch/internal/query/plan"
)

// An estimator guesses the sizes of nodes. It takes columns to be independent,
// and the keys of the side with fewer to be among those of the other.
type estimator struct {
	env     expr.Env
	done    map[plan.Node]bool
	columns map[expr.ColumnID]columnStats
}

type columnStats struct {
	distinct float64
	// whole is the distinct count before any filter, and wholeRows the rows then.
	whole, wholeRows float64
	width            float64
	// source and scan are nil for a computed column.
	source *plan.TableColumn
	scan   *plan.Scan
}

const (
	unknownRows = 1e6
	mostRows    = 1e30
	rowOverhead = 16.0 // bytes
)

func newEstimator(env expr.Env) *estimator {
	return &estimator{env: env, done: map[plan.Node]bool{}, columns: map[expr.ColumnID]columnStats{}}
}

// rows returns the estimate for n, and records it there and in all nodes below.
func (s *estimator) rows(n plan.Node) float64 {
	if !s.done[n] {
		s.done[n] = true
		n.Estimated().Rows = min(max(1, s.compute(n)), mostRows)
	}
	return n.Estimated().Rows
}

func (s *estimator) compute(n plan.Node) float64 {
	var in float64
	for _, input := range n.Inputs() {
		in += s.rows(*input)
	}
	switch n := n.(type) {
	case *plan.Scan:
		return s.scan(n)
	case *plan.Values:
		in = float64(len(n.Tuples))
	case *plan.Range:
		in = float64(n.Count)
	case *plan.Read:
		in = s.rows(n.Source.Root)
		for i, c := range n.Output {
			s.columns[c.ID] = s.of(expr.Column(n.From[i], c.Type, ""), in)
		}
	case *plan.Filter:
		return in * s.selectivity(expr.And(n.Conditions...), in)
	case *plan.Project:
		s.define(n.Output, in)
	case *plan.Unnest:
		return 4 * in
	case *plan.Aggregate:
		s.define(n.Groups, in)
		groups := 1.0
		for _, g := range n.Groups {
			groups = min(in, groups*s.columns[g.ID].distinct)
		}
		return groups * math.Sqrt(float64(max(1, len(n.Sets))))
	case *plan.Sort:
		if n.Limit > 0 {
			return min(in, float64(n.Limit))
		}
	case *plan.Limit:
		if n.Count != plan.NoLimit {
			return min(in, float64(n.Count))
		}
	case *plan.UnionAll:
		for i, c := range n.Output {
			stats := s.of(n.Branches[0].Columns()[i].Ref(), in)
			stats.source = nil
			s.columns[c.ID] = stats
		}
	case *plan.Join:
		return s.join(n, s.rows(n.Left), s.rows(n.Right))
	}
	return in
}

func (s *estimator) define(list []plan.Assignment, rows float64) {
	for _, a := range list {
		s.columns[a.ID] = s.of(a.Expr, rows)
	}
}

// of returns the statistics of an expression over so many rows.
func (s *estimator) of(e *expr.Expr, rows float64) columnStats {
	stats, known := s.columns[e.Column]
	switch {
	case known:
	case e.Op == expr.OpCast:
		stats = s.of(e.Args[0], rows)
		stats.source = nil
	case e.Op == expr.OpColumn:
		stats = columnStats{distinct: rows, whole: rows, wholeRows: rows, width: plan.Width(e.Type, 0)}
	default:
		stats = columnStats{distinct: 1, wholeRows: rows, width: plan.Width(e.Type, 0)}
		for _, id := range expr.Columns(e) {
			stats.distinct = min(rows, stats.distinct*s.of(expr.Column(id, e.Type, ""), rows).distinct)
		}
		stats.whole = stats.distinct
	}
	stats.distinct = max(1, min(stats.distinct, rows))
	return stats
}

// width returns the bytes of a row of n, with the overhead of keeping it.
func (s *estimator) width(n plan.Node) float64 {
	width, rows := rowOverhead, s.rows(n)
	for _, c := range n.Columns() {
		width += s.of(c.Ref(), rows).width
	}
	return width
}

func tableRows(t *plan.Table) float64 {
	if t.Rows > 0 {
		return t.Rows
	}
	return unknownRows
}

func (s *estimator) scan(n *plan.Scan) float64 {
	all := tableRows(n.Table)
	for _, f := range n.Fields {
		c := &n.Table.Columns[f.Index]
		distinct := all
		if c.Distinct > 0 {
			distinct = min(all, c.Distinct)
		}
		s.columns[f.ID] = columnStats{distinct: distinct, whole: distinct, wholeRows: all, width: plan.Width(c.Type, c.Width), source: c, scan: n}
	}
	share := s.selectivity(expr.And(n.Filters...), all)
	left := map[expr.ColumnID]float64{}
	for _, f := range n.Fields {
		own, _ := split(n.Filters, columnSet{f.ID: true}.covers)
		// A value stays if any of its rows does, but a filter on the column itself removes whole values.
		distinct := s.columns[f.ID].distinct
		left[f.ID] = distinct * min(s.selectivity(expr.And(own...), all), 1-math.Pow(1-share, all/distinct))
	}
	for id, distinct := range left {
		stats := s.columns[id]
		stats.distinct = max(1, distinct)
		s.columns[id] = stats
	}
	return all * share
}

// A link is an equality between the sides of a join.
type link struct{ left, right columnStats }

// linkShare returns the share of pairs that meet all the equalities. If
// composite is set they are the parts of one key, which has no more values than
// the smaller table has rows.
func linkShare(links []link, composite bool) float64 {
	product, largest, rows := 1.0, 1.0, mostRows
	for _, l := range links {
		values := max(l.left.distinct, l.right.distinct)
		product, largest = min(product*values, mostRows), max(largest, values)
		rows = min(rows, l.left.wholeRows, l.right.wholeRows)
	}
	if composite {
		return 1 / max(largest, min(product, rows))
	}
	return 1 / product
}

// join estimates a join whose inputs have so many rows.
func (s *estimator) join(n *plan.Join, left, right float64) float64 {
	var links []link
	keys, rest := joinKeys(n)
	matched := 1.0 // the share of left rows whose keys the right side has
	for _, key := range keys {
		l := link{s.of(key.Left, left), s.of(key.Right, right)}
		links = append(links, l)
		matched *= min(1, l.right.distinct/max(l.left.distinct, min(l.left.whole, l.right.whole)))
	}
	share := s.selectivity(expr.And(rest...), left*right)
	pairs := left * right * linkShare(links, true) * share
	matched *= math.Sqrt(share)
	switch n.Kind {
	case plan.Inner:
		return pairs
	case plan.Left:
		return max(pairs, left)
	case plan.Full:
		return max(pairs, left, right)
	case plan.Semi:
		return left * min(matched, 0.9)
	case plan.Anti:
		return left * min(max(1-matched, 0.1), 0.9)
	}
	return left
}

// joinKeys returns a join's keys, with the equalities of its residual among them, and its other conditions.
func joinKeys(n *plan.Join) (keys []plan.JoinKey, rest []*expr.Expr) {
	keys = slices.Clone(n.Keys)
	right := outputOf(n.Right)
	onLeft := func(e *expr.Expr) bool { return len(expr.Columns(e)) > 0 && !right.touches(e) }
	onRight := func(e *expr.Expr) bool { return right.touches(e) && right.covers(e) }
	for _, e := range n.Residual {
		if l, r, ok := equality(e, onLeft, onRight); ok && !expr.Volatile(e) {
			keys = append(keys, plan.JoinKey{Left: l, Right: r, NullEqual: e.Op == expr.OpNotDistinct})
		} else {
			rest = append(rest, e)
		}
	}
	return keys, rest
}
