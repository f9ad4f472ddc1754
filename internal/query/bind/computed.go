package bind

import (
	"slices"

	"github.com/sqlc-dev/darkwing/ast"

	"github.com/mrbatch/mrbatch/internal/query/expr"
	"github.com/mrbatch/mrbatch/internal/query/plan"
	"github.com/mrbatch/mrbatch/internal/query/types"
)

// A callKind is a kind of thing that an operator computes for an expression.
type callKind string

const (
	aggregateCall callKind = "an aggregate"
	windowCall    callKind = "a window function"
	unnestCall    callKind = "unnest"
	subqueryCall  callKind = "a subquery"
)

// A computed column stands for a call in an expression. Its operator has no
// input until the block attaches it.
type computed struct {
	plan.Column
	kind  callKind
	block *block
	at    ast.Node
	// node is an Aggregate or Window of one call, an Unnest of one list, or a
	// Join without its left side. It is nil for GROUPING.
	node     plan.Node
	attached bool
	// reusable says that the call is in the select list, so an alias may read it too.
	reusable bool
}

// add notes a call, and returns the expression that stands for it.
func (k *block) add(kind callKind, c plan.Column, node plan.Node, at ast.Node) *expr.Expr {
	call := &computed{Column: c, kind: kind, block: k, at: at, node: node, reusable: k.inItem}
	k.calls = append(k.calls, call)
	k.pending[c.ID] = call
	return c.Ref()
}

func (k *block) has(kind callKind) bool {
	return slices.ContainsFunc(k.calls, func(c *computed) bool { return c.kind == kind })
}

// inputs returns the expressions that the call reads from its block or beyond.
func (c *computed) inputs() []*expr.Expr {
	if join, ok := c.node.(*plan.Join); ok {
		list := plan.Free(join.Right)
		for _, key := range join.Keys {
			list = append(list, key.Left)
		}
		return list
	}
	var list []*expr.Expr
	for _, place := range plan.Exprs(c.node) {
		list = append(list, *place)
	}
	return list
}

// needed returns the block's calls that are yet to be attached for these
// expressions, each after those that it reads. An expression may be nil.
func (k *block) needed(list ...*expr.Expr) []*computed {
	var found []*computed
	var visit func(list []*expr.Expr)
	visit = func(list []*expr.Expr) {
		for _, e := range list {
			if e == nil {
				continue
			}
			for _, id := range expr.Columns(e) {
				if c := k.pending[id]; c != nil && c.block == k && !c.attached && !slices.Contains(found, c) {
					visit(c.inputs())
					found = append(found, c)
				}
			}
		}
	}
	visit(list)
	return found
}

// forbid fails if e holds any of these kinds of call, even through an alias.
func (k *block) forbid(e *expr.Expr, place string, kinds ...callKind) {
	for _, c := range k.needed(e) {
		if !slices.Contains(kinds, c.kind) {
			continue
		}
		hint := ""
		switch {
		case place == "WHERE" && c.kind == aggregateCall:
			hint = "; use HAVING"
		case (place == "WHERE" || place == "HAVING") && c.kind == windowCall:
			hint = "; use QUALIFY"
		}
		k.fail(c.at, "%s is not allowed in %s%s", c.kind, place, hint)
	}
}

// compute attaches the subqueries and unnests that the expressions read. Lists
// that do not depend on each other are unnested side by side.
func (k *block) compute(list ...*expr.Expr) {
	for calls := k.needed(list...); len(calls) > 0; calls = k.needed(list...) {
		for _, c := range calls {
			if c.kind == subqueryCall && len(k.needed(c.inputs()...)) == 0 {
				k.attach(c)
			}
		}
		unnest := &plan.Unnest{Input: k.node}
		for _, c := range slices.DeleteFunc(calls, func(c *computed) bool { return c.kind != unnestCall || len(k.needed(c.inputs()...)) > 0 }) {
			unnest.Lists = append(unnest.Lists, c.node.(*plan.Unnest).Lists...)
			c.attached = true
		}
		if unnest.Lists != nil {
			k.node = unnest
		}
	}
}

// attach joins a subquery to the block's rows.
func (k *block) attach(c *computed) {
	join := c.node.(*plan.Join)
	join.Left, join.Dependent = k.node, reads(plan.Free(join.Right), k.node)
	if !join.NullAware {
		for _, key := range join.Keys {
			join.Residual = append(join.Residual, plan.Compare(expr.OpEq, key.Left, key.Right))
		}
		join.Keys = nil
	}
	k.node, c.attached = join, true
}

func (k *block) unnest(args []*expr.Expr, at ast.Node) *expr.Expr {
	if len(args) != 1 {
		k.fail(at, "unnest takes one list")
	}
	list := args[0]
	switch list.Type.Kind {
	case types.List:
	case types.JSON, types.Null:
		list = k.cast(list, types.ListOf(list.Type), at)
	default:
		k.fail(at, "unnest takes a list, not %s", list.Type)
	}
	for _, c := range k.calls {
		if c.kind == unnestCall && expr.Equal(c.inputs()[0], list) {
			return c.Ref()
		}
	}
	element := plan.Assignment{Column: k.plan.NewColumn("unnest", list.Type.Elem()), Expr: list}
	return k.add(unnestCall, element.Column, &plan.Unnest{Lists: []plan.Assignment{element}}, at)
}
