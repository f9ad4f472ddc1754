package optimize

import (
	"slices"

	"github.com/mrbatch/mrbatch/internal/query/expr"
	"github.com/mrbatch/mrbatch/internal/query/plan"
)

// correlated reports whether anything in a tree reads an outer column.
func correlated(n plan.Node, outer columnSet) bool {
	return slices.ContainsFunc(exprsOf(n), outer.touches) ||
		slices.ContainsFunc(n.Inputs(), func(input *plan.Node) bool { return correlated(*input, outer) })
}

// lift returns a tree that reads no outer column, and conditions that leave
// the rows of n when they filter it. It does not change n, as it may fail.
func (o *optimizer) lift(n plan.Node, outer columnSet) (plan.Node, []*expr.Expr, bool) {
	if !correlated(n, outer) {
		return n, nil, true
	}
	switch n := n.(type) {
	case *plan.Filter:
		input, conditions, ok := o.lift(n.Input, outer)
		up, stay := split(factorAll(n.Conditions), outer.touches)
		return plan.Where(input, stay...), slices.Concat(conditions, up), ok
	case *plan.Join:
		return o.liftJoin(n, outer)
	case *plan.Aggregate:
		if len(n.Groups) == 0 || n.Sets != nil {
			return nil, nil, false
		}
		return o.liftAggregate(n, outer)
	}
	if len(n.Inputs()) != 1 || slices.ContainsFunc(exprsOf(n), outer.touches) {
		return nil, nil, false
	}
	input, conditions, ok := o.lift(*n.Inputs()[0], outer)
	if !ok {
		return nil, nil, false
	}
	switch n := n.(type) {
	case *plan.Project:
		project := &plan.Project{Input: input, Output: n.Output}
		passOn(project, pick(input.Columns(), input.Columns(), columnSet{}.add(conditions...)))
		return project, conditions, true
	case *plan.Unnest:
		return &plan.Unnest{Input: input, Lists: n.Lists}, conditions, true
	case *plan.Sort:
		return &plan.Sort{Input: input, Keys: n.Keys}, conditions, true
	case *plan.Window:
		keys, ok := innerKeys(conditions, outer)
		return &plan.Window{Input: input, Partition: slices.Concat(n.Partition, keys), Order: n.Order, Calls: n.Calls}, conditions, ok
	case *plan.Limit:
		keys, ok := innerKeys(conditions, outer)
		return o.limitEach(n, input, keys), conditions, ok
	}
	return nil, nil, false
}

func (o *optimizer) liftJoin(n *plan.Join, outer columnSet) (plan.Node, []*expr.Expr, bool) {
	join := *n
	left, conditions, ok := o.lift(n.Left, outer)
	join.Left = left
	if n.Kind != plan.Inner || n.Dependent {
		return &join, conditions, ok && n.Kind != plan.Full && !correlated(n.Right, outer) && !slices.ContainsFunc(exprsOf(n), outer.touches)
	}
	right, more, rightOK := o.lift(n.Right, outer)
	up, stay := split(n.Residual, outer.touches)
	join.Right, join.Residual = right, stay
	return &join, slices.Concat(conditions, more, up), ok && rightOK
}

// liftAggregate groups by the inner side of each lifted equality as well.
func (o *optimizer) liftAggregate(n *plan.Aggregate, outer columnSet) (*plan.Aggregate, []*expr.Expr, bool) {
	input, conditions, ok := o.lift(n.Input, outer)
	if !ok || slices.ContainsFunc(exprsOf(n), outer.touches) {
		return nil, nil, false
	}
	keys, ok := innerKeys(conditions, outer)
	if !ok {
		return nil, nil, false
	}
	lifted := &plan.Aggregate{Input: input, Groups: slices.Clone(n.Groups), Calls: n.Calls}
	for _, key := range keys {
		lifted.Groups = append(lifted.Groups, o.assign(key))
	}
	for i, e := range conditions {
		conditions[i] = expr.Replace(e, func(part *expr.Expr) *expr.Expr {
			if j := slices.Index(keys, part); j >= 0 {
				return lifted.Groups[len(n.Groups)+j].Ref()
			}
			return nil
		})
	}
	return lifted, conditions, true
}

// innerKeys returns the inner side of each condition. It reports false unless
// each is an equality of an inner and an outer value, or reads only outer ones.
func innerKeys(conditions []*expr.Expr, outer columnSet) ([]*expr.Expr, bool) {
	var keys []*expr.Expr
	for _, e := range conditions {
		if expr.Volatile(e) {
			return nil, false
		}
		if outer.covers(e) {
			continue
		}
		inner, _, ok := equality(e, func(side *expr.Expr) bool { return !outer.touches(side) }, outer.covers)
		if !ok {
			return nil, false
		}
		keys = append(keys, inner)
	}
	return keys, true
}
