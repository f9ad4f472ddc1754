package bind

import (
	"slices"

	"github.com/sqlc-dev/darkwing/ast"

	"github.com/mrbatch/mrbatch/internal/query/expr"
	"github.com/mrbatch/mrbatch/internal/query/plan"
	"github.com/mrbatch/mrbatch/internal/query/types"
)

// grouping is a block's GROUP BY.
type grouping struct {
	groups []plan.Assignment
	sets   [][]int // nil for a plain GROUP BY
	// spellings has the groups by their text, by which HAVING finds them even
	// where an alias hides their columns.
	spellings map[string]*expr.Expr
	// groupingCalls has the arguments of each GROUPING.
	groupingCalls map[expr.ColumnID][]*expr.Expr
}

// group returns the index of the group that e is, or -1.
func (g *grouping) group(e *expr.Expr) int {
	return slices.IndexFunc(g.groups, func(a plan.Assignment) bool { return expr.Equal(a.Expr, e) })
}

func (k *block) addGroup(e *expr.Expr, source ast.Expr) int {
	k.forbid(e, "GROUP BY", aggregateCall, windowCall)
	if source != nil {
		k.spellings[k.spell(source)] = e
	}
	if k.group(e) < 0 {
		k.groups = append(k.groups, plan.Assignment{Column: k.newColumn(e.String(), e), Expr: e})
	}
	return k.group(e)
}

func (k *block) groupBy(q *ast.SelectNode) {
	k.spellings = map[string]*expr.Expr{}
	if q.AggregateHandling == ast.ForceAggregates {
		for _, it := range k.items {
			calls := k.needed(it.bound)
			if !slices.ContainsFunc(calls, func(c *computed) bool { return c.kind == aggregateCall || c.kind == windowCall }) &&
				(len(expr.Columns(it.bound)) > 0 || expr.Volatile(it.bound)) {
				k.addGroup(it.bound, it.source)
			}
		}
		return
	}
	indexes := make([]int, len(q.GroupExpressions))
	for i, e := range q.GroupExpressions {
		it := k.ordinal(e, "GROUP BY")
		if name := bareName(e); name != "" && k.find(k.columns, "", name, e) == nil {
			it = k.alias(name)
		}
		if _, ok := e.(*ast.SubqueryExpression); ok {
			// A subquery that is bound twice gives two columns, so its text decides.
			if j := slices.IndexFunc(k.items, func(it *item) bool { return it.source != nil && k.spell(it.source) == k.spell(e) }); j >= 0 {
				it = k.items[j]
			}
		}
		if it != nil {
			indexes[i] = k.addGroup(it.bound, it.source)
		} else {
			indexes[i] = k.addGroup(k.expr(e), e)
		}
	}
	if len(q.GroupSets) < 2 {
		return
	}
	for _, written := range q.GroupSets {
		set := []int{}
		for _, i := range written {
			set = append(set, indexes[i])
		}
		slices.Sort(set)
		k.sets = append(k.sets, slices.Compact(set))
	}
}

func (k *block) groupingCall(e *ast.OperatorExpression) *expr.Expr {
	if len(e.Operands) < 1 || len(e.Operands) > 62 {
		k.fail(e, "GROUPING takes 1 to 62 arguments")
	}
	c := k.plan.NewColumn("grouping", types.BigInt.Type())
	if k.groupingCalls == nil {
		k.groupingCalls = map[expr.ColumnID][]*expr.Expr{}
	}
	k.groupingCalls[c.ID] = k.exprs(e.Operands)
	return k.add(aggregateCall, c, nil, e)
}

// groupingValue returns GROUPING(args): a bit for each that the row's set leaves out.
func (k *block) groupingValue(node *plan.Aggregate, args []*expr.Expr, at ast.Node) *expr.Expr {
	for _, arg := range args {
		if k.group(arg) < 0 {
			k.fail(at, "%s is in GROUPING, so it must be in GROUP BY", arg)
		}
	}
	var arms []*expr.Expr
	for i, set := range k.sets {
		var bits int64
		for _, arg := range args {
			bits <<= 1
			if !slices.Contains(set, k.group(arg)) {
				bits |= 1
			}
		}
		index := expr.Const(types.IntValue(types.Integer.Type(), int64(i)))
		arms = append(arms, plan.Compare(expr.OpEq, node.SetIndex.Ref(), index), bigint(bits))
	}
	if arms == nil {
		return bigint(0)
	}
	return plan.Case(append(arms, bigint(0))...)
}

// aggregate adds the block's Aggregate, and makes all that comes after it read its output.
func (k *block) aggregate(later []**expr.Expr) {
	node := &plan.Aggregate{Groups: k.groups, Sets: k.sets}
	if k.sets != nil {
		node.SetIndex = k.plan.NewColumn("grouping set", types.Integer.Type())
	}
	var groupings []plan.Assignment
	for _, c := range k.calls {
		switch {
		case c.kind != aggregateCall:
			continue
		case c.node == nil:
			groupings = append(groupings, plan.Assignment{Column: c.Column, Expr: k.groupingValue(node, k.groupingCalls[c.ID], c.at)})
		default:
			node.Calls = append(node.Calls, c.node.(*plan.Aggregate).Calls...)
		}
		c.attached = true
	}
	var inputs []*expr.Expr
	for _, place := range plan.Exprs(node) {
		inputs = append(inputs, *place)
	}
	k.compute(inputs...)
	node.Input, k.node = k.node, node
	if groupings != nil {
		k.node = &plan.Project{Input: node, Output: append(plan.Keep(node.Columns()), groupings...)}
	}

	gone := plan.IDs(node.Input.Columns())
	regroup := func(e *expr.Expr) *expr.Expr {
		return expr.Replace(e, func(part *expr.Expr) *expr.Expr {
			// A constant inside an expression is no use of a group that happens to equal it.
			if i := k.group(part); i >= 0 && (part.Op != expr.OpConst || part == k.groups[i].Expr) {
				return k.groups[i].Ref()
			}
			if part.Op == expr.OpColumn && slices.Contains(gone, part.Column) {
				k.fail(k.places[part], "%s must be in GROUP BY, or inside an aggregate such as any_value", quoteName(part.Name))
			}
			return nil
		})
	}
	for _, c := range k.calls {
		if c.attached {
			continue
		}
		later = append(later, plan.Exprs(c.node)...)
		if join, ok := c.node.(*plan.Join); ok {
			plan.Rewrite(join.Right, regroup)
		}
	}
	for _, place := range later {
		if *place != nil {
			*place = regroup(*place)
		}
	}
}
