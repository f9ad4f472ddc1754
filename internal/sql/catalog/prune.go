package catalog

import (
	"math"
	"slices"

	"github.com/mrbatch/mrbatch/internal/format/parquet"
	"github.com/mrbatch/mrbatch/internal/query/expr"
	"github.com/mrbatch/mrbatch/internal/query/types"
)

// A rowGroup is what the statistics of one say about some columns.
type rowGroup struct {
	ids        []expr.ColumnID
	statistics []parquet.Statistics
	rows       int64
}

// rulesOut reports whether a condition is surely true of no row.
func (g rowGroup) rulesOut(e *expr.Expr) bool {
	allNull := func(id expr.ColumnID) bool { return g.statistics[slices.Index(g.ids, id)].Nulls == g.rows }
	switch {
	case e.Op == expr.OpConst:
		return !e.Value.IsTrue()
	case e.Op == expr.OpAnd:
		return slices.ContainsFunc(e.Args, g.rulesOut)
	case e.Op == expr.OpOr:
		return !slices.ContainsFunc(e.Args, func(term *expr.Expr) bool { return !g.rulesOut(term) })
	case expr.RejectsNull(e, allNull):
		return true
	case e.Op == expr.OpIsNull:
		return g.of(e.Args[0]).Nulls == 0
	case e.Op == expr.OpColumn:
		return excludes(g.of(e), expr.OpEq, expr.Bool(true))
	case e.Op == expr.OpIn:
		s := g.of(e.Args[0])
		return !slices.ContainsFunc(e.Args[1:], func(item *expr.Expr) bool { return !excludes(s, expr.OpEq, item) })
	case e.Op >= expr.OpEq && e.Op <= expr.OpGe:
		return excludes(g.of(e.Args[0]), e.Op, e.Args[1]) || excludes(g.of(e.Args[1]), e.Op.Swapped(), e.Args[0])
	}
	return false
}

// of returns the statistics of an expression.
func (g rowGroup) of(e *expr.Expr) parquet.Statistics {
	switch {
	case e.Op == expr.OpColumn:
		return g.statistics[slices.Index(g.ids, e.Column)]
	case e.Op == expr.OpConst:
		return parquet.Statistics{Min: e.Value, Max: e.Value, HasRange: !e.Value.Null, Nulls: -1}
	case e.Op == expr.OpCast && keepsOrder(e.Args[0].Type, e.Type):
		s := g.of(e.Args[0])
		if s.HasRange {
			var minOK, maxOK bool
			s.Min, minOK = types.Convert(s.Min, e.Type, nil)
			s.Max, maxOK = types.Convert(s.Max, e.Type, nil)
			s.HasRange = minOK && maxOK
		}
		return s
	}
	return parquet.Statistics{Nulls: -1}
}

// keepsOrder reports whether a cast never puts a lesser value after a greater.
func keepsOrder(from, to types.Type) bool {
	onClock := func(t types.Type) bool {
		return t.Kind == types.Date || t.Kind == types.Timestamp || t.Kind == types.TimestampNS
	}
	return from.IsExact() && to.IsExact() || (from.IsInteger() || from.IsFloat()) && to.Kind == types.Double || onClock(from) && onClock(to)
}

// excludes reports whether no value compares with a constant as op says.
func excludes(s parquet.Statistics, op expr.Op, constant *expr.Expr) bool {
	if constant.Op != expr.OpConst || !s.HasRange {
		return false
	}
	nan := types.DoubleValue(math.NaN())
	return !mayCompare(s.Min, s.Max, op, constant.Value) && (!s.NaN || !mayCompare(nan, nan, op, constant.Value))
}

func mayCompare(least, greatest types.Value, op expr.Op, v types.Value) bool {
	low, high := types.Compare(least, v), types.Compare(greatest, v)
	switch op {
	case expr.OpEq:
		return low <= 0 && high >= 0
	case expr.OpLt:
		return low < 0
	case expr.OpLe:
		return low <= 0
	case expr.OpGt:
		return high > 0
	case expr.OpGe:
		return high >= 0
	}
	return low != 0 || high != 0
}
