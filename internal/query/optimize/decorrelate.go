package optimize

import (
	"math"
	"slices"

	"github.com/mrbatch/mrbatch/internal/query/expr"
	"github.com/mrbatch/mrbatch/internal/query/plan"
	"github.com/mrbatch/mrbatch/internal/query/types"
)

// decorrelate removes the dependent joins, outermost first, in the first of
// these ways that applies:
//
//  1. A right side that only computes from the outer row moves on top of the left.
//  2. Its correlated conditions are lifted into the join (lift.go). Under an
//     aggregate, an equality becomes a group.
//  3. It is computed for each distinct outer value at once (domain.go), which
//     always works, but has to keep the left side and read it twice.
func (o *optimizer) decorrelate() {
	o.Root = o.decorrelateTree(o.Root)
	// The list grows meanwhile.
	for i := 0; i < len(o.Shared); i++ {
		s := o.Shared[i]
		s.Root = o.decorrelateTree(s.Root)
	}
	o.inlineShared()
}

func (o *optimizer) decorrelateTree(n plan.Node) plan.Node {
	if join, ok := n.(*plan.Join); ok && join.Dependent {
		return o.decorrelateTree(o.independent(join))
	}
	if join, ok := n.(*plan.Join); ok && join.NullAware && (len(join.Keys) > 1 || len(join.Residual) > 0) {
		n = o.expandIn(join)
	}
	for _, input := range n.Inputs() {
		*input = o.decorrelateTree(*input)
	}
	return n
}

func (o *optimizer) independent(join *plan.Join) plan.Node {
	join.Dependent = false
	free := plan.Free(join.Right)
	if len(free) == 0 {
		return join
	}
	outer := columnSet{}.add(free...)
	// With exactly one right row for each left row, these kinds are all the same.
	total := join.Kind == plan.Inner || (join.Kind == plan.Left || join.Kind == plan.Single) && len(join.Residual) == 0
	if total && graftable(join.Right, join.Kind == plan.Inner) {
		return plan.Where(graft(join.Right, func(plan.Node) plan.Node { return join.Left }), join.Residual...)
	}
	if total && oneRow(join.Right) {
		if grouped := o.groupedJoin(join, outer); grouped != nil {
			return plan.Where(grouped, join.Residual...)
		}
	}
	if right, conditions, ok := o.lift(join.Right, outer); ok {
		join.Right, join.Residual = right, append(conditions, join.Residual...)
		return join
	}
	return o.joinByDomain(join, free)
}

// graftable reports whether n is a chain of operators over one row without
// columns. Unless anyRows is set they must keep it one row.
func graftable(n plan.Node, anyRows bool) bool {
	switch n := n.(type) {
	case *plan.Values:
		return len(n.Tuples) == 1 && len(n.Output) == 0
	case *plan.Project:
		return graftable(n.Input, anyRows)
	case *plan.Filter, *plan.Unnest:
		return anyRows && graftable(*n.Inputs()[0], anyRows)
	}
	return false
}

// graft replaces what is under a chain of projections, filters and unnests,
// and passes the new columns through the chain.
func graft(n plan.Node, replace func(plan.Node) plan.Node) plan.Node {
	switch n := n.(type) {
	case *plan.Project:
		n.Input = graft(n.Input, replace)
		passOn(n, n.Input.Columns())
		return n
	case *plan.Filter, *plan.Unnest:
		input := n.Inputs()[0]
		*input = graft(*input, replace)
		return n
	}
	return replace(n)
}

// passOn adds to a projection those of the columns that it lacks.
func passOn(n *plan.Project, columns []plan.Column) {
	_, missing := split(columns, func(c plan.Column) bool {
		return slices.ContainsFunc(n.Output, func(a plan.Assignment) bool { return a.ID == c.ID })
	})
	n.Output = slices.Concat(n.Output, plan.Keep(missing))
}

// groupedJoin handles a right side that is an aggregate without groups, under
// projections. It returns nil unless equalities are all that correlates it.
func (o *optimizer) groupedJoin(join *plan.Join, outer columnSet) plan.Node {
	original, ok := (*belowProjections(&join.Right)).(*plan.Aggregate)
	if !ok {
		return nil
	}
	lifted, conditions, ok := o.liftAggregate(original, outer)
	if !ok {
		return nil
	}
	// An outer row without a group gets NULL, which is wrong for the counts.
	var counts []plan.Assignment
	lifted.Calls = slices.Clone(lifted.Calls)
	for i, call := range lifted.Calls {
		if plan.FindFunction(call.Func).Counts {
			lifted.Calls[i].Column = o.NewColumn(call.Name, call.Type)
			counts = append(counts, plan.Assignment{Column: call.Column, Expr: plan.Coalesce(lifted.Calls[i].Ref(), bigint(0))})
		}
	}
	return graft(join.Right, func(plan.Node) plan.Node {
		return extend(&plan.Join{Kind: plan.Left, Left: join.Left, Right: lifted, Residual: conditions}, counts...)
	})
}

// limitEach applies a limit to each partition of its input, by numbering the rows.
func (o *optimizer) limitEach(limit *plan.Limit, input plan.Node, partition []*expr.Expr) plan.Node {
	var order []plan.SortKey
	if sort, ok := input.(*plan.Sort); ok {
		input, order = sort.Input, sort.Keys
	} else if sort, ok := (*belowProjections(&input)).(*plan.Sort); ok {
		order = sort.Keys
		input = carry(input, sort)
	}
	numbered, number := o.RowNumber(input, partition, order)
	var conditions []*expr.Expr
	if limit.Offset > 0 {
		conditions = append(conditions, plan.Compare(expr.OpGt, number, bigint(limit.Offset)))
	}
	if limit.Count != plan.NoLimit && limit.Count <= math.MaxInt64-limit.Offset {
		conditions = append(conditions, plan.Compare(expr.OpLe, number, bigint(limit.Offset+limit.Count)))
	}
	return plan.Where(numbered, conditions...)
}

// carry returns a copy of the projections over a sort that leaves the sort out and keeps its columns.
func carry(n plan.Node, sort *plan.Sort) plan.Node {
	project, ok := n.(*plan.Project)
	if !ok {
		return sort.Input
	}
	copied := &plan.Project{Input: carry(project.Input, sort), Output: project.Output}
	passOn(copied, sort.Columns())
	return copied
}

// expandIn turns an IN with several keys or with a residual into three plain
// marks: a row that equals it, a row with a NULL that might, and any row that
// might if it has a NULL itself. Each is linear in its input.
func (o *optimizer) expandIn(join *plan.Join) plan.Node {
	var equal, leftNull, rightNull []*expr.Expr
	for _, key := range join.Keys {
		equal = append(equal, plan.Compare(expr.OpEq, key.Left, key.Right))
		leftNull, rightNull = append(leftNull, expr.IsNull(key.Left)), append(rightNull, expr.IsNull(key.Right))
	}
	var might *expr.Expr
	if len(equal) > 1 {
		might = expr.IsNull(expr.And(equal...))
	}
	// Comparing with a column makes "the left row has a NULL" a key, so that other rows meet no candidates.
	yes := o.assign(expr.Bool(true))
	right := o.share("subquery", extend(join.Right, yes))

	node := join.Left
	mark := func(conditions ...*expr.Expr) *expr.Expr {
		read, renamed := o.readAgain(right)
		next := &plan.Join{Kind: plan.Mark, Left: node, Right: read, Mark: o.NewColumn("exists", types.Boolean.Type())}
		next.Residual = renamed.applyAll(conjuncts(slices.Concat(join.Residual, conditions)...))
		node = next
		return next.Mark.Ref()
	}
	found := mark(equal...)
	unknown := expr.Or(mark(expr.Or(rightNull...), might), mark(plan.Compare(expr.OpEq, expr.Or(leftNull...), yes.Ref()), might))
	value := expr.Or(found, expr.And(unknown, expr.Null(types.Boolean.Type())))
	return extend(node, plan.Assignment{Column: join.Mark, Expr: value})
}
