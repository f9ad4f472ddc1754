package optimize

import (
	"cmp"
	"slices"

	"github.com/mrbatch/mrbatch/internal/query/expr"
	"github.com/mrbatch/mrbatch/internal/query/plan"
)

// chooseKeysAndSides sets every estimate, makes keys of each join's equalities,
// and builds its smaller side. It also puts a scan's sharpest filters first.
func (o *optimizer) chooseKeysAndSides() {
	s := newEstimator(o.env)
	o.walk(func(n plan.Node) {
		// The order of joins was chosen by estimates that see the whole region.
		ordered := n.Estimated().Rows
		s.rows(n)
		switch n := n.(type) {
		case *plan.Scan:
			s.orderFilters(n)
		case *plan.Join:
			if ordered > 0 {
				n.Rows = ordered
			}
			n.Keys, n.Residual = joinKeys(n)
			if !n.NullAware && s.rows(n.Left)*s.width(n.Left) < s.rows(n.Right)*s.width(n.Right) {
				n.Mirror()
			}
		}
	})
}

// orderFilters sorts the filters that cannot fail by the rows that they leave.
// The others keep their order, and go last.
func (s *estimator) orderFilters(n *plan.Scan) {
	free, fixed := split(n.Filters, harmless)
	// A column is converted once for all its filters, so they count together.
	share := map[*expr.Expr]float64{}
	for _, e := range free {
		same, _ := split(free, columnSet{}.add(e).covers)
		share[e] = s.selectivity(expr.And(same...), tableRows(n.Table))
	}
	slices.SortStableFunc(free, func(a, b *expr.Expr) int { return cmp.Compare(share[a], share[b]) })
	n.Filters = slices.Concat(free, fixed)
}
