package optimize

import (
	"github.com/mrbatch/mrbatch/internal/query/expr"
	"github.com/mrbatch/mrbatch/internal/query/types"
	"github.com/mrbatch/mrbatch/internal/query/vector"
)

// selectivity returns the share of so many rows that meet a condition. It
// tries the condition on a sample where it can, and guesses where too few of
// those rows pass.
func (s *estimator) selectivity(e *expr.Expr, rows float64) float64 {
	const enough = 4
	hits, size := s.trySample(e)
	switch {
	case size == 0:
		return s.guess(e, rows)
	case hits >= enough || size >= s.columns[expr.Columns(e)[0]].wholeRows:
		return max(hits, 0.5) / size
	}
	return max(hits/2/size, min(s.guess(e, rows), (hits+1)/size))
}

// trySample returns how many sampled rows meet a condition on one table, and how many there are.
func (s *estimator) trySample(e *expr.Expr) (hits, size float64) {
	ids := expr.Columns(e)
	batch := &vector.Batch{}
	for _, id := range ids {
		stats := s.columns[id]
		if stats.source == nil || len(stats.source.Sample) == 0 || stats.scan != s.columns[ids[0]].scan {
			return 0, 0
		}
		column := vector.New(stats.source.Type)
		for _, v := range stats.source.Sample[:min(len(stats.source.Sample), vector.MaxRows)] {
			column.AppendValue(v)
		}
		batch.Cols, batch.N = append(batch.Cols, column), column.Len()
	}
	if len(ids) == 0 || expr.Volatile(e) {
		return 0, 0
	}
	// A condition that fails here is left to fail when the query runs.
	evaluator, err := expr.Compile(e, ids, s.env)
	if err != nil {
		return 0, 0
	}
	selected, err := evaluator.Select(batch)
	if err != nil {
		return 0, 0
	}
	return float64(len(selected)), float64(batch.N)
}

func (s *estimator) guess(e *expr.Expr, rows float64) float64 {
	share := 1.0
	switch e.Op {
	case expr.OpConst:
		return 1
	case expr.OpAnd:
		for _, term := range e.Args {
			share *= s.selectivity(term, rows)
		}
		return share
	case expr.OpOr:
		for _, term := range e.Args {
			share *= 1 - s.selectivity(term, rows)
		}
		return 1 - share
	case expr.OpNot, expr.OpNe, expr.OpDistinct, expr.OpIsNotNull:
		return max(0.1, 1-s.guess(expr.Not(e), rows))
	case expr.OpIsNull:
		if c := s.columns[e.Args[0].Column].source; c != nil {
			return max(c.Nulls, 0.001)
		}
		return 0.1
	case expr.OpEq, expr.OpNotDistinct, expr.OpIn:
		// Computed columns, such as counts and ranks, repeat far more than their unknown statistics say.
		a, b := s.of(e.Args[0], rows), s.of(e.Args[1], rows)
		values := max(a.distinct, b.distinct)
		if a.source == nil && b.source == nil {
			values = min(values, 10)
		}
		return min(1, float64(len(e.Args)-1)/values)
	case expr.OpLt, expr.OpLe, expr.OpGt, expr.OpGe:
		c := s.columns[e.Args[0].Column].source
		if c == nil || !c.HasRange || e.Args[1].Op != expr.OpConst || number(c.Max) <= number(c.Min) {
			break
		}
		below := (number(e.Args[1].Value) - number(c.Min)) / (number(c.Max) - number(c.Min))
		if e.Op >= expr.OpGt {
			below = 1 - below
		}
		if below >= 0 {
			return min(1, below+0.001)
		}
		return 0.001
	}
	return 0.25
}

// number places a value on a line with the others of its type.
func number(v types.Value) float64 { return v.Float + v.Int.Float64() }
