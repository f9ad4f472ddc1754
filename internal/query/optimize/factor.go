package optimize

import (
	"slices"

	"github.com/mrbatch/mrbatch/internal/query/expr"
	"github.com/mrbatch/mrbatch/internal/query/plan"
)

// factorOr turns (a AND b) OR (a AND c) into a AND (b OR c), so that a can be
// the key of a join or the filter of a scan.
func (o *optimizer) factorOr() {
	o.walk(func(n plan.Node) {
		switch n := n.(type) {
		case *plan.Filter:
			n.Conditions = factorAll(n.Conditions)
		case *plan.Join:
			n.Residual = factorAll(n.Residual)
		}
	})
}

func factorAll(conditions []*expr.Expr) []*expr.Expr {
	var factored []*expr.Expr
	for _, c := range conditions {
		factored = append(factored, factor(c))
	}
	return expr.Conjuncts(expr.And(factored...))
}

func factor(e *expr.Expr) *expr.Expr {
	if e.Op != expr.OpOr || expr.Volatile(e) {
		return e
	}
	arms := make([][]*expr.Expr, len(e.Args))
	for i, arm := range e.Args {
		arms[i] = factorAll(expr.Conjuncts(arm))
	}
	var common []*expr.Expr
	for i, term := range arms[0] {
		// A term that can fail may be guarded by those before it, unless it is a join's key.
		guarded := i > len(common) && expr.CanFail(term) && len(expr.Columns(term)) < 2
		if !guarded && !slices.ContainsFunc(arms[1:], func(arm []*expr.Expr) bool { return !implies(arm, term) }) {
			common = append(common, term)
		}
	}
	rest := make([]*expr.Expr, len(arms))
	for i, arm := range arms {
		rest[i] = expr.And(slices.DeleteFunc(arm, func(term *expr.Expr) bool { return implies(common, term) })...)
		if len(arm) > 0 && rest[i].Op == expr.OpConst && rest[i].Value.IsTrue() {
			return expr.And(common...)
		}
	}
	return expr.And(append(common, expr.Or(rest...))...)
}

// implies reports whether the terms include e, perhaps with its sides exchanged.
func implies(terms []*expr.Expr, e *expr.Expr) bool {
	return contains(terms, e) || e.Op.IsComparison() && contains(terms, plan.Compare(e.Op.Swapped(), e.Args[1], e.Args[0]))
}

// weaken returns a condition on just these columns that is true wherever e is,
// or nil. From (a.x = 1 AND b.y = 2) OR (a.x = 3 AND b.y = 4) it derives a.x = 1 OR a.x = 3.
func weaken(e *expr.Expr, columns columnSet) *expr.Expr {
	if e.Op != expr.OpAnd && e.Op != expr.OpOr {
		if columns.covers(e) && harmless(e) {
			return e
		}
		return nil
	}
	var parts []*expr.Expr
	for _, arg := range e.Args {
		part := weaken(arg, columns)
		if part == nil && e.Op == expr.OpOr {
			return nil
		}
		if part != nil {
			parts = append(parts, part)
		}
	}
	switch {
	case parts == nil:
		return nil
	case e.Op == expr.OpOr:
		return factor(expr.Or(parts...))
	}
	return expr.And(parts...)
}
