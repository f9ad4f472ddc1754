package optimize

import (
	"slices"

	"github.com/mrbatch/mrbatch/internal/query/expr"
	"github.com/mrbatch/mrbatch/internal/query/plan"
)

// mergeProjections removes the projections that only rename or drop columns,
// so that joins on both sides of one can be ordered together.
func (o *optimizer) mergeProjections() {
	// The position or the id of these columns is known outside their tree.
	fixed := map[plan.Node]bool{}
	o.walk(func(n plan.Node) {
		if union, ok := n.(*plan.UnionAll); ok {
			for _, branch := range union.Branches {
				fixed[branch] = true
			}
		}
	})
	for _, root := range o.Roots() {
		*root = exactly(*root, (*root).Columns())
		fixed[*root] = true
		renamed := substitution{}
		*root = transform(*root, func(n plan.Node) plan.Node {
			for _, place := range plan.Exprs(n) {
				*place = renamed.apply(*place)
			}
			project, ok := n.(*plan.Project)
			if !ok {
				return n
			}
			if !fixed[n] && !slices.ContainsFunc(project.Output, func(a plan.Assignment) bool { return a.Expr.Op != expr.OpColumn }) {
				for _, a := range project.Output {
					renamed[a.ID] = a.Expr
				}
				return project.Input
			}
			// A column that this projection still defines goes by its own id above it.
			for _, a := range project.Output {
				delete(renamed, a.ID)
			}
			return n
		})
	}
}
