package optimize

import (
	"slices"

	"github.com/mrbatch/mrbatch/internal/query/expr"
	"github.com/mrbatch/mrbatch/internal/query/plan"
)

// pushFilters applies each condition as early as it can. A condition from
// above always follows those that it meets, which may guard it.
func (o *optimizer) pushFilters() {
	o.Root = push(o.Root, nil)
	// A shared subplan needs only the rows that some reader keeps.
	wanted := map[*plan.Shared][]*expr.Expr{}
	noteReaders(o.Root, nil, wanted)
	for _, s := range slices.Backward(o.Shared) {
		var conditions []*expr.Expr
		if e := weaken(expr.Or(wanted[s]...), outputOf(s.Root)); e != nil {
			conditions = conjuncts(expr.Fold(e, o.env))
		}
		s.Root = push(s.Root, conditions)
		noteReaders(s.Root, nil, wanted)
	}
}

// noteReaders adds the condition of each Read below n, in the columns of its source.
func noteReaders(n plan.Node, conditions []*expr.Expr, wanted map[*plan.Shared][]*expr.Expr) {
	switch n := n.(type) {
	case *plan.Filter:
		noteReaders(n.Input, n.Conditions, wanted)
	case *plan.Read:
		s := substitution{}
		for i, c := range n.Output {
			s[c.ID] = expr.Column(n.From[i], c.Type, c.Name)
		}
		wanted[n.Source] = append(wanted[n.Source], s.apply(expr.And(conditions...)))
	default:
		for _, input := range n.Inputs() {
			noteReaders(*input, nil, wanted)
		}
	}
}

// push returns the rows of n that meet the conditions.
func push(n plan.Node, conditions []*expr.Expr) plan.Node {
	// through pushes the conditions that pass a test into the input, and keeps the rest above n.
	through := func(input *plan.Node, s substitution, test func(*expr.Expr) bool) plan.Node {
		var down, stay []*expr.Expr
		for _, e := range conditions {
			if test(e) && !expr.Volatile(e) && (stay == nil || !expr.CanFail(e)) {
				down = append(down, s.apply(e))
			} else {
				stay = append(stay, e)
			}
		}
		*input = push(*input, down)
		return plan.Where(n, stay...)
	}
	switch n := n.(type) {
	case *plan.Scan:
		n.Filters = conjuncts(slices.Concat(n.Filters, conditions)...)
		return n
	case *plan.Filter:
		return push(n.Input, conjuncts(slices.Concat(n.Conditions, conditions)...))
	case *plan.Project:
		s, joined := definitions(n.Output), hasJoin(n.Input)
		return through(&n.Input, s, func(e *expr.Expr) bool {
			// A join below may be what keeps an expression from failing.
			return !s.grows(e) && !slices.ContainsFunc(expr.Columns(e), func(id expr.ColumnID) bool {
				return expr.Volatile(s[id]) || joined && expr.CanFail(s[id])
			})
		})
	case *plan.Aggregate:
		s, common := definitions(n.Groups), commonGroups(n)
		return through(&n.Input, s, func(e *expr.Expr) bool {
			return len(common) > 0 && common.covers(e) && !s.grows(e) && harmless(s.apply(e))
		})
	case *plan.Window:
		keys, _ := split(n.Partition, func(e *expr.Expr) bool { return e.Op == expr.OpColumn })
		return through(&n.Input, nil, columnSet{}.add(keys...).covers)
	case *plan.Unnest:
		input := outputOf(n.Input)
		return through(&n.Input, nil, func(e *expr.Expr) bool { return input.covers(e) && harmless(e) })
	case *plan.Sort:
		return through(&n.Input, nil, func(*expr.Expr) bool { return n.Limit == 0 })
	case *plan.Limit:
		n.Input = push(n.Input, nil)
	case *plan.UnionAll:
		for i, branch := range n.Branches {
			s, columns := substitution{}, branch.Columns()
			for j, c := range n.Output {
				s[c.ID] = columns[j].Ref()
			}
			n.Branches[i] = exactly(push(branch, s.applyAll(conditions)), columns)
		}
		return n
	case *plan.Join:
		return pushJoin(n, conditions)
	}
	return plan.Where(n, conditions...)
}

func hasJoin(root plan.Node) bool {
	switch n := root.(type) {
	case *plan.Join:
		return true
	case *plan.Aggregate, *plan.Limit:
		return false
	default:
		return slices.ContainsFunc(n.Inputs(), func(input *plan.Node) bool { return hasJoin(*input) })
	}
}

// commonGroups returns the group columns that are in every grouping set.
func commonGroups(n *plan.Aggregate) columnSet {
	common := columnSet{}
	for i, g := range n.Groups {
		if !slices.ContainsFunc(n.Sets, func(set []int) bool { return !slices.Contains(set, i) }) {
			common[g.ID] = true
		}
	}
	return common
}

func pushJoin(n *plan.Join, conditions []*expr.Expr) plan.Node {
	left, right := outputOf(n.Left), outputOf(n.Right)
	volatile, conditions := split(conditions, expr.Volatile)
	on := func(side columnSet) func(*expr.Expr) bool {
		return func(e *expr.Expr) bool { return side.covers(e) && !expr.Volatile(e) }
	}
	var toLeft, toRight, above []*expr.Expr
	switch n.Kind {
	case plan.Full:
		above = conditions
	case plan.Inner:
		all := conjuncts(slices.Concat(n.Residual, conditions)...)
		toLeft, all = split(append(all, transfer(all, all)...), on(left))
		toRight, n.Residual = split(all, on(right))
		toLeft, toRight = append(toLeft, weakenAll(n.Residual, left)...), append(toRight, weakenAll(n.Residual, right)...)
	default:
		toLeft, above = split(conditions, on(left))
		derived, _ := split(transfer(slices.Concat(toLeft, n.Residual), n.Residual), on(right))
		toRight, n.Residual = split(n.Residual, on(right))
		toRight = slices.Concat(toRight, derived, weakenAll(n.Residual, right))
		toLeft = append(toLeft, weakenAll(above, left)...)
		if n.Kind == plan.Semi {
			var own []*expr.Expr
			own, n.Residual = split(n.Residual, on(left))
			toLeft = append(toLeft, own...)
		}
	}
	n.Left, n.Right = push(n.Left, conjuncts(toLeft...)), push(n.Right, conjuncts(toRight...))
	return plan.Where(n, append(above, volatile...)...)
}

func weakenAll(conditions []*expr.Expr, columns columnSet) []*expr.Expr {
	var derived []*expr.Expr
	for _, e := range conditions {
		if weaker := weaken(e, columns); weaker != nil {
			derived = append(derived, weaker)
		}
	}
	return derived
}

// transfer returns, for each condition that compares a column with constants,
// the same for every column that the equalities make equal to it.
func transfer(conditions, equalities []*expr.Expr) []*expr.Expr {
	classes := equivalenceClasses(equalities)
	var derived []*expr.Expr
	for _, e := range conditions {
		ids := expr.Columns(e)
		if len(ids) != 1 || !onlyCompares(e) {
			continue
		}
		for _, class := range classes {
			if !slices.ContainsFunc(class, func(c *expr.Expr) bool { return c.Column == ids[0] }) {
				continue
			}
			for _, other := range class {
				if other.Column != ids[0] {
					derived = append(derived, substitution{ids[0]: other}.apply(e))
				}
			}
		}
	}
	return derived
}

// onlyCompares reports whether e is made of comparisons, which cannot tell equal values apart.
func onlyCompares(e *expr.Expr) bool {
	only := true
	expr.Walk(e, func(part *expr.Expr) bool {
		only = only && part.Op != expr.OpCall && part.Op != expr.OpCast && part.Op != expr.OpTryCast
		return only
	})
	return only
}

// equivalenceClasses returns the sets of columns that the conditions make equal.
func equivalenceClasses(conditions []*expr.Expr) [][]*expr.Expr {
	var classes [][]*expr.Expr
	for _, e := range conditions {
		if !equatesColumns(e) {
			continue
		}
		touched, rest := split(classes, func(class []*expr.Expr) bool { return contains(class, e.Args[0]) || contains(class, e.Args[1]) })
		merged := slices.Concat(touched...)
		for _, c := range e.Args {
			if !contains(merged, c) {
				merged = append(merged, c)
			}
		}
		classes = slices.Insert(rest, len(rest), merged)
	}
	return classes
}
