package bind

import (
	"slices"
	"strings"

	"github.com/sqlc-dev/darkwing/ast"

	"github.com/mrbatch/mrbatch/internal/query/expr"
	"github.com/mrbatch/mrbatch/internal/query/plan"
	"github.com/mrbatch/mrbatch/internal/query/types"
)

// A tail is what follows the select list: DISTINCT, ORDER BY and LIMIT.
type tail struct {
	distinct   bool
	distinctOn []*expr.Expr
	order      []plan.SortKey
	limit      *plan.Limit
}

// take removes the first modifier if it is a T.
func take[T ast.ResultModifier](modifiers *[]ast.ResultModifier) (T, bool) {
	var first T
	if len(*modifiers) == 0 {
		return first, false
	}
	first, ok := (*modifiers)[0].(T)
	if ok {
		*modifiers = (*modifiers)[1:]
	}
	return first, ok
}

// bindTail binds the leading modifiers. More are left when a query in
// parentheses has its own.
func (k *block) bindTail(modifiers []ast.ResultModifier) (tail, []ast.ResultModifier) {
	var t tail
	if m, ok := take[*ast.DistinctModifier](&modifiers); ok {
		t.distinct = len(m.DistinctOnTargets) == 0
		for _, target := range m.DistinctOnTargets {
			t.distinctOn = append(t.distinctOn, k.orderTerm(target, "DISTINCT ON")...)
		}
	}
	if m, ok := take[*ast.OrderModifier](&modifiers); ok {
		for _, term := range m.Orders {
			for _, e := range k.orderTerm(term.Expression, "ORDER BY") {
				t.order = append(t.order, sortKey(term, e))
			}
		}
	}
	if m, ok := take[*ast.LimitModifier](&modifiers); ok {
		k.refuseIf(m.LimitType == ast.LimitPercentage, m, "LIMIT with a percentage")
		t.limit = &plan.Limit{Count: k.rowCount(m.Limit, "LIMIT", plan.NoLimit), Offset: k.rowCount(m.Offset, "OFFSET", 0)}
	}
	return t, modifiers
}

func sortKey(term ast.OrderByNode, e *expr.Expr) plan.SortKey {
	return plan.SortKey{Expr: e, Desc: term.Type == ast.OrderDescending, NullsFirst: term.NullOrder == ast.NullsFirst}
}

// rowCount returns a constant that is not negative, or absent if e is nil or NULL.
func (k *block) rowCount(e ast.Expr, what string, absent int64) int64 {
	if e == nil {
		return absent
	}
	v := k.constant(k.cast(k.expr(e), types.BigInt.Type(), e), e, what)
	if v.Null {
		return absent
	}
	if v.Int64() < 0 {
		k.fail(e, "%s cannot be negative", what)
	}
	return v.Int64()
}

// orderTerm binds a term in which a bare name or a number means a result column, and ALL each.
func (k *block) orderTerm(e ast.Expr, clause string) []*expr.Expr {
	if star, ok := e.(*ast.StarExpression); ok {
		k.refuseIf(star.Expr != nil || star.RelationName != "" || len(star.ExcludeList)+len(star.QualifiedExcludeList)+len(star.ReplaceList)+len(star.RenameList) > 0,
			e, "* or COLUMNS with options in "+clause)
		items := k.items
		if !star.Columns {
			items = k.star(star)
		}
		var all []*expr.Expr
		for _, it := range items {
			all = append(all, it.bound)
		}
		return all
	}
	it := k.ordinal(e, clause)
	if name := bareName(e); name != "" {
		it = k.alias(name)
		if i := slices.IndexFunc(k.items, func(it *item) bool { return strings.EqualFold(it.name, name) }); it == nil && i >= 0 {
			it = k.items[i]
		}
	}
	if it != nil {
		return []*expr.Expr{it.bound}
	}
	value := k.expr(e)
	if _, ok := e.(*ast.ConstantExpression); ok || value.Op == expr.OpConst && value.Literal && bareName(e) == "" {
		k.fail(e, "%s a constant has no effect; a column's name goes in double quotes", clause)
	}
	return []*expr.Expr{value}
}

// ordinal returns the item that e gives the number of, or nil if it is no integer.
func (k *block) ordinal(e ast.Expr, clause string) *item {
	var n int64
	switch e := e.(type) {
	case *ast.PositionalReferenceExpression:
		n = int64(e.Index)
	case *ast.ConstantExpression:
		if e.Literal.Kind != ast.LiteralInteger {
			return nil
		}
		n = e.Value.Int64
	default:
		return nil
	}
	if n < 1 || n > int64(len(k.items)) {
		k.fail(e, "%s %s is out of range: the select list has %s", clause, k.spell(e), plural(len(k.items), "column"))
	}
	return k.items[n-1]
}

// finish computes the select list and applies the tail.
func (k *block) finish(t tail) relation {
	// Every value is computed once, before any sort, and then read as a column.
	var values []*expr.Expr
	var names []string
	places := k.results(&t)
	positions := make([]int, len(places))
	for i, place := range places {
		positions[i] = -1
		if i >= len(k.items) {
			positions[i] = slices.IndexFunc(values, func(e *expr.Expr) bool { return expr.Equal(e, *place) })
		}
		if positions[i] < 0 {
			positions[i] = len(values)
			values = append(values, *place)
		}
	}
	for i, value := range values {
		if i < len(k.items) {
			names = append(names, k.items[i].name)
		} else {
			names = append(names, value.String())
		}
	}
	k.compute(values...)
	var node plan.Node = k.project(values, names)
	if t.distinct && len(values) == len(k.items) {
		node, t.distinct = k.distinct(node), false
	}
	columns := node.Columns()
	for i, place := range places {
		*place = columns[positions[i]].Ref()
	}
	columns = columns[:len(k.items)]
	if t.distinct {
		// The order needs more than the result has, so each result row keeps its first place.
		t.distinctOn = plan.Refs(columns)
	}
	if t.distinctOn != nil {
		numbered, number := k.plan.RowNumber(node, t.distinctOn, t.order)
		node = plan.Where(numbered, plan.Compare(expr.OpEq, number, bigint(1)))
	}
	if t.order != nil {
		node = &plan.Sort{Input: node, Keys: t.order}
	}
	if t.limit != nil {
		t.limit.Input = node
		node = t.limit
	}
	if _, ok := node.(*plan.Project); !ok {
		node = &plan.Project{Input: node, Output: plan.Keep(columns)}
	}
	return relation{node, names[:len(k.items)]}
}
