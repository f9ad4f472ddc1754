package optimize

import (
	"maps"
	"slices"

	"github.com/mrbatch/mrbatch/internal/query/expr"
	"github.com/mrbatch/mrbatch/internal/query/plan"
)

// trimRows keeps columns that have served their purpose out of the operators
// that copy or store rows, and drops the projections that do nothing.
func (o *optimizer) trimRows() {
	read := map[*plan.Shared]columnSet{}
	o.walk(func(n plan.Node) {
		if n, ok := n.(*plan.Read); ok {
			if read[n.Source] == nil {
				read[n.Source] = columnSet{}
			}
			for _, id := range n.From {
				read[n.Source][id] = true
			}
		}
	})
	for _, s := range o.Shared {
		s.Root = narrow(trim(s.Root, read[s]), read[s])
	}
	o.Root = trim(o.Root, outputOf(o.Root))
}

func trim(n plan.Node, needed columnSet) plan.Node {
	below := columnSet{}.add(exprsOf(n)...)
	stores := false
	switch n.(type) {
	case *plan.Filter, *plan.Limit:
		maps.Copy(below, needed)
	case *plan.Join, *plan.Sort, *plan.Window, *plan.Unnest:
		maps.Copy(below, needed)
		stores = true
	case *plan.UnionAll:
		for _, input := range n.Inputs() {
			maps.Copy(below, outputOf(*input))
		}
	}
	for _, input := range n.Inputs() {
		*input = trim(*input, below)
		if stores {
			*input = narrow(*input, below)
		}
	}
	switch n := n.(type) {
	case *plan.Join:
		n.Unused = slices.DeleteFunc(plan.IDs(n.Columns()), needed.has)
	case *plan.Project:
		if passesThrough(n) && slices.Equal(plan.IDs(n.Columns()), plan.IDs(n.Input.Columns())) {
			return n.Input
		}
	}
	return n
}

// narrow returns n without the columns that are not needed.
func narrow(n plan.Node, needed columnSet) plan.Node {
	all := n.Columns()
	if columns := pick(all, all, needed); len(columns) < len(all) {
		return &plan.Project{Estimate: *n.Estimated(), Input: n, Output: plan.Keep(columns)}
	}
	return n
}

// passesThrough reports whether a projection only drops and reorders columns.
func passesThrough(n *plan.Project) bool {
	return !slices.ContainsFunc(n.Output, func(a plan.Assignment) bool { return a.Expr.Op != expr.OpColumn || a.Expr.Column != a.ID })
}
