package catalog

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/mrbatch/mrbatch/internal/format/parquet"
	"github.com/mrbatch/mrbatch/internal/query/expr"
	"github.com/mrbatch/mrbatch/internal/query/types"
	"github.com/mrbatch/mrbatch/internal/query/vector"
)

// TestStatisticsRuleOutNoRow evaluates random conditions on small row groups that their statistics rule out.
func TestStatisticsRuleOutNoRow(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	kinds := []types.Type{types.Integer.Type(), types.DecimalOf(4, 1), types.Double.Type()}
	value := func(t types.Type) types.Value {
		switch n := random.IntN(12); {
		case n == 0:
			return types.NullValue(t)
		case n == 1 && t.IsFloat():
			return types.DoubleValue(math.NaN())
		}
		v, _ := types.Convert(types.DoubleValue(float64(random.IntN(9)-4)/2), t, nil)
		return v
	}
	sure := func(e *expr.Expr, err error) *expr.Expr {
		if err != nil {
			t.Fatal(err)
		}
		return e
	}
	operand := func() *expr.Expr {
		k := random.IntN(len(kinds))
		if random.IntN(2) == 0 {
			return expr.Const(value(kinds[k]))
		}
		return sure(expr.Cast(expr.Column(expr.ColumnID(k), kinds[k], "c"), kinds[random.IntN(len(kinds))]))
	}
	var condition func() *expr.Expr
	condition = func() *expr.Expr {
		switch random.IntN(10) {
		case 0:
			return expr.And(condition(), condition())
		case 1:
			return expr.Or(condition(), condition())
		case 2:
			return expr.Not(condition())
		case 3:
			return expr.IsNull(operand())
		case 4:
			return sure(expr.In(operand(), operand(), operand()))
		}
		return sure(expr.Compare(expr.OpEq+expr.Op(random.IntN(8)), operand(), operand()))
	}
	ruledOut := 0
	for range 20000 {
		b := vector.NewBatch(kinds)
		b.N = 1 + random.IntN(3)
		g := rowGroup{ids: []expr.ColumnID{0, 1, 2}, statistics: make([]parquet.Statistics, len(kinds)), rows: int64(b.N)}
		for k, kind := range kinds {
			for range b.N {
				v, s := value(kind), &g.statistics[k]
				switch b.Cols[k].AppendValue(v); {
				case v.Null:
					s.Nulls++
				case math.IsNaN(v.Float):
					s.NaN = true
				case !s.HasRange:
					s.Min, s.Max, s.HasRange = v, v, true
				case types.Compare(v, s.Min) < 0:
					s.Min = v
				case types.Compare(v, s.Max) > 0:
					s.Max = v
				}
			}
		}
		e := expr.Fold(condition(), expr.Env{})
		if e.Op == expr.OpConst || !g.rulesOut(e) {
			continue
		}
		ruledOut++
		evaluator, _ := expr.Compile(e, g.ids, expr.Env{})
		if rows, _ := evaluator.Select(b); len(rows) > 0 {
			t.Fatalf("%s is ruled out by %+v, but row %d passes", e, g.statistics, rows[0])
		}
	}
	if ruledOut < 1000 {
		t.Errorf("only %d conditions were ruled out", ruledOut)
	}
}
