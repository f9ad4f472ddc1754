package optimize

import (
	"slices"

	"github.com/mrbatch/mrbatch/internal/query/expr"
	"github.com/mrbatch/mrbatch/internal/query/plan"
)

// foldConstants computes what is constant. It drops a condition that is always
// true, and the whole input of one that never is.
func (o *optimizer) foldConstants() {
	never := func(e *expr.Expr) bool { return e.Op == expr.OpConst && !e.Value.IsTrue() }
	o.transform(func(n plan.Node) plan.Node {
		for _, place := range plan.Exprs(n) {
			*place = expr.Fold(*place, o.env)
		}
		switch n := n.(type) {
		case *plan.Join:
			n.Residual = conjuncts(n.Residual...)
		case *plan.Scan:
			n.Filters = conjuncts(n.Filters...)
			if slices.ContainsFunc(n.Filters, never) {
				return empty(n)
			}
		case *plan.Filter:
			if slices.ContainsFunc(n.Conditions, never) {
				return empty(n)
			}
			return plan.Where(n.Input, conjuncts(n.Conditions...)...)
		case *plan.Limit:
			if n.Count == 0 {
				return empty(n)
			}
		}
		return n
	})
	o.inlineShared()
}

// empty returns a node with the columns of n and no rows.
func empty(n plan.Node) plan.Node { return &plan.Values{Output: slices.Clone(n.Columns())} }
