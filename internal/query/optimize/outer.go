package optimize

import (
	"slices"

	"github.com/mrbatch/mrbatch/internal/query/expr"
	"github.com/mrbatch/mrbatch/internal/query/plan"
)

// narrowOuterJoins stops a join from padding rows that a condition above it would reject.
func (o *optimizer) narrowOuterJoins() {
	for _, root := range o.Roots() {
		narrowOuter(*root, nil)
	}
}

// narrowOuter visits n, whose rows count only if they meet the conditions.
func narrowOuter(n plan.Node, conditions []*expr.Expr) {
	switch n := n.(type) {
	case *plan.Filter:
		narrowOuter(n.Input, slices.Concat(conditions, n.Conditions))
	case *plan.Project:
		s := definitions(n.Output)
		_, small := split(conditions, s.grows)
		narrowOuter(n.Input, s.applyAll(small))
	case *plan.Join:
		narrowJoin(n, conditions)
	default:
		for _, input := range n.Inputs() {
			narrowOuter(*input, nil)
		}
	}
}

func narrowJoin(n *plan.Join, conditions []*expr.Expr) {
	rejects := func(side plan.Node) bool {
		columns := outputOf(side)
		return slices.ContainsFunc(conditions, func(e *expr.Expr) bool { return expr.RejectsNull(e, columns.has) })
	}
	if n.Kind == plan.Single && unique(n) {
		n.Kind = plan.Left
	}
	if n.Kind == plan.Full && rejects(n.Right) {
		n.Left, n.Right = n.Right, n.Left
	}
	if n.Kind == plan.Full && rejects(n.Left) {
		n.Kind = plan.Left
	}
	if n.Kind == plan.Left && (rejects(n.Right) || len(n.Residual) == 0 && oneRow(n.Right)) {
		n.Kind = plan.Inner
	}
	var left, right []*expr.Expr
	switch n.Kind {
	case plan.Inner, plan.Semi:
		left = slices.Concat(conditions, n.Residual)
		right = left
	case plan.Full:
	default:
		left, right = conditions, n.Residual
	}
	narrowOuter(n.Left, left)
	narrowOuter(n.Right, right)
}

// oneRow reports whether n always gives exactly one row.
func oneRow(n plan.Node) bool {
	switch n := (*belowProjections(&n)).(type) {
	case *plan.Aggregate:
		return len(n.Groups) == 0 && n.Sets == nil
	case *plan.Values:
		return len(n.Tuples) == 1
	}
	return false
}

// unique reports whether no left row of a join can have two matches.
func unique(n *plan.Join) bool {
	limit, ok := (*belowProjections(&n.Right)).(*plan.Limit)
	return oneRow(n.Right) || ok && limit.Count == 1
}
