package optimize

import (
	"maps"
	"slices"

	"github.com/mrbatch/mrbatch/internal/query/expr"
	"github.com/mrbatch/mrbatch/internal/query/plan"
)

// pruneColumns drops the columns that nothing reads, and the operators that
// only computed such columns.
func (o *optimizer) pruneColumns() {
	p := pruner{}
	o.Root = p.prune(o.Root, outputOf(o.Root))
	for _, s := range slices.Backward(o.Shared) {
		if p[s] != nil {
			s.Root = p.prune(s.Root, p[s])
		}
	}
	o.inlineShared()
}

// A pruner has the columns that are read from each shared subplan.
type pruner map[*plan.Shared]columnSet

// prune returns n with at least those of its columns that are needed.
func (p pruner) prune(n plan.Node, needed columnSet) plan.Node {
	unneeded := func(a plan.Assignment) bool { return !needed[a.ID] }
	below := maps.Clone(needed)
	switch n := n.(type) {
	case *plan.Scan:
		below.add(n.Filters...)
		n.Fields = slices.DeleteFunc(n.Fields, func(f plan.Field) bool { return !below[f.ID] })
		for i := range n.Fields {
			n.Fields[i].FilterOnly = !needed[n.Fields[i].ID]
		}
	case *plan.Values:
		for i, tuple := range n.Tuples {
			n.Tuples[i] = pick(tuple, n.Output, needed)
		}
		n.Output = pick(n.Output, n.Output, needed)
	case *plan.Read:
		n.From, n.Output = pick(n.From, n.Output, needed), pick(n.Output, n.Output, needed)
		if p[n.Source] == nil {
			p[n.Source] = columnSet{}
		}
		for _, id := range n.From {
			p[n.Source][id] = true
		}
	case *plan.Project:
		n.Output = slices.DeleteFunc(n.Output, unneeded)
		below = columnSet{}
	case *plan.Aggregate:
		n.Calls = slices.DeleteFunc(n.Calls, func(c plan.Call) bool { return !needed[c.ID] })
		if len(n.Calls)+len(n.Groups) == 0 && n.Sets == nil {
			return &plan.Values{Tuples: [][]*expr.Expr{nil}}
		}
		below = columnSet{}
	case *plan.Window:
		n.Calls = slices.DeleteFunc(n.Calls, func(c plan.WindowCall) bool { return !needed[c.ID] })
		if len(n.Calls) == 0 {
			return p.prune(n.Input, needed)
		}
	case *plan.UnionAll:
		for i, branch := range n.Branches {
			columns := pick(branch.Columns(), n.Output, needed)
			n.Branches[i] = exactly(p.prune(branch, setOf(columns)), columns)
		}
		n.Output = pick(n.Output, n.Output, needed)
		return n
	case *plan.Join:
		if n.Kind == plan.Mark && !needed[n.Mark.ID] {
			return p.prune(n.Left, needed)
		}
		n.Right = p.prune(n.Right, below.add(exprsOf(n)...))
		if n.Dependent {
			below.add(plan.Free(n.Right)...)
		}
		n.Left = p.prune(n.Left, below)
		return n
	}
	below.add(exprsOf(n)...)
	for _, input := range n.Inputs() {
		*input = p.prune(*input, below)
	}
	return n
}

// pick returns the items at the positions of the needed columns.
func pick[T any](items []T, columns []plan.Column, needed columnSet) []T {
	var picked []T
	for i, c := range columns {
		if needed[c.ID] {
			picked = append(picked, items[i])
		}
	}
	return picked
}

// exactly returns a projection of n to these columns, whose order no pass changes.
func exactly(n plan.Node, columns []plan.Column) plan.Node {
	if _, ok := n.(*plan.Project); ok && slices.Equal(plan.IDs(n.Columns()), plan.IDs(columns)) {
		return n
	}
	return &plan.Project{Input: n, Output: plan.Keep(columns)}
}
