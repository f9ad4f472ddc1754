package optimize

import (
	"slices"

	"github.com/mrbatch/mrbatch/internal/query/expr"
	"github.com/mrbatch/mrbatch/internal/query/plan"
	"github.com/mrbatch/mrbatch/internal/query/types"
)

// A domain is the distinct values of the outer columns that a subquery reads.
// Joining it to the bottom of the subquery, and carrying its columns to the
// top, gives the subquery's rows for all outer values at once (Neumann and
// Kemper, "Unnesting Arbitrary Queries").
type domain struct {
	*optimizer
	outer  []*expr.Expr
	set    columnSet
	values *plan.Read // with a column for each of outer
}

func (o *optimizer) joinByDomain(join *plan.Join, outer []*expr.Expr) plan.Node {
	left := o.share("outer rows", join.Left)
	again, renamed := o.readAgain(left)
	distinct := &plan.Aggregate{Input: again}
	for _, c := range outer {
		distinct.Groups = append(distinct.Groups, o.assign(renamed[c.Column]))
	}
	d := &domain{o, outer, columnSet{}.add(outer...), o.share("outer values", distinct)}
	right, carried := d.push(join.Right)
	join.Left, join.Right = left, right
	join.Residual = append(sameValues(outer, plan.Refs(carried)), join.Residual...)
	return join
}

func sameValues(a, b []*expr.Expr) []*expr.Expr {
	conditions := make([]*expr.Expr, len(a))
	for i := range a {
		conditions[i] = plan.Compare(expr.OpNotDistinct, a[i], b[i])
	}
	return conditions
}

func (d *domain) read() (plan.Node, []plan.Column) {
	read, _ := d.readAgain(d.values)
	return read, slices.Clone(read.Output)
}

func (d *domain) onto(carried []plan.Column) substitution {
	s := substitution{}
	for i, c := range d.outer {
		s[c.Column] = carried[i].Ref()
	}
	return s
}

// redirect makes a node read the carried columns in place of the outer ones.
func (d *domain) redirect(n plan.Node, carried []plan.Column) {
	s := d.onto(carried)
	for _, place := range plan.Exprs(n) {
		*place = s.apply(*place)
	}
}

// push returns the rows of n for every value of the domain, and the columns that carry that value.
func (d *domain) push(n plan.Node) (plan.Node, []plan.Column) {
	if !correlated(n, d.set) {
		values, carried := d.read()
		return &plan.Join{Left: n, Right: values}, carried
	}
	switch n := n.(type) {
	case *plan.Join:
		return d.pushJoin(n)
	case *plan.UnionAll:
		for i, branch := range n.Branches {
			columns := slices.Clone(branch.Columns())
			pushed, carried := d.push(branch)
			n.Branches[i] = exactly(pushed, append(columns, carried...))
		}
		_, carried := d.read()
		n.Output = slices.Concat(n.Output, carried)
		return n, carried
	}
	input := n.Inputs()[0]
	var carried []plan.Column
	*input, carried = d.push(*input)
	switch n := n.(type) {
	case *plan.Aggregate:
		return d.pushAggregate(n, carried)
	case *plan.Limit:
		return d.limitEach(n, n.Input, plan.Refs(carried)), carried
	case *plan.Project:
		passOn(n, carried)
	case *plan.Window:
		n.Partition = slices.Concat(n.Partition, plan.Refs(carried))
	}
	d.redirect(n, carried)
	return n, carried
}

func (d *domain) pushAggregate(n *plan.Aggregate, carried []plan.Column) (plan.Node, []plan.Column) {
	// An empty grouping gives a row even without input. So each value of the
	// domain that has no rows gets one, which the calls pass over.
	var present *expr.Expr
	if len(n.Groups) == 0 || slices.ContainsFunc(n.Sets, func(set []int) bool { return len(set) == 0 }) {
		marker := d.assign(expr.Bool(true))
		values, all := d.read()
		n.Input = &plan.Join{Kind: plan.Left, Left: values, Right: extend(n.Input, marker), Residual: sameValues(plan.Refs(all), plan.Refs(carried))}
		carried, present = all, expr.IsNotNull(marker.Ref())
		for i := range n.Calls {
			n.Calls[i].Filter = expr.And(present, n.Calls[i].Filter)
		}
	}
	d.redirect(n, carried)
	var wanted []*expr.Expr
	for i, set := range n.Sets {
		if len(set) == 0 {
			wanted = append(wanted, plan.Compare(expr.OpEq, n.SetIndex.Ref(), expr.Const(types.IntValue(n.SetIndex.Type, int64(i)))))
		}
	}
	first := len(n.Groups)
	for _, c := range carried {
		for i := range n.Sets {
			n.Sets[i] = append(slices.Clip(n.Sets[i]), len(n.Groups))
		}
		n.Groups = append(n.Groups, d.assign(c.Ref()))
	}
	carried = plan.Assigned(n.Groups[first:])
	if wanted == nil {
		return n, carried
	}
	// The other sets must not make groups of those added rows.
	count := plan.Call{Column: d.NewColumn("rows", types.BigInt.Type()), Func: "count_star", Filter: present}
	n.Calls = append(n.Calls, count)
	return plan.Where(n, expr.Or(append(wanted, plan.Compare(expr.OpGt, count.Ref(), bigint(0)))...)), carried
}

func (d *domain) pushJoin(n *plan.Join) (plan.Node, []plan.Column) {
	var carried []plan.Column
	onRight := correlated(n.Right, d.set)
	switch {
	case n.Kind == plan.Inner && !n.Dependent && onRight && !correlated(n.Left, d.set):
		n.Right, carried = d.push(n.Right)
	case n.Kind == plan.Full:
		var right []plan.Column
		n.Left, carried = d.push(n.Left)
		n.Right, right = d.push(n.Right)
		d.redirect(n, carried)
		n.Residual = append(sameValues(plan.Refs(carried), plan.Refs(right)), n.Residual...)
		var merged []plan.Assignment
		for i, c := range carried {
			merged = append(merged, d.assign(plan.Coalesce(c.Ref(), right[i].Ref())))
		}
		return extend(n, merged...), plan.Assigned(merged)
	default:
		// The right side now depends on the left, and has its own turn.
		n.Left, carried = d.push(n.Left)
		n.Dependent = n.Dependent || onRight
		plan.Rewrite(n.Right, d.onto(carried).apply)
	}
	d.redirect(n, carried)
	return n, carried
}
