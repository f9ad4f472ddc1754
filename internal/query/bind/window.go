package bind

import (
	"slices"
	"strings"

	"github.com/sqlc-dev/darkwing/ast"

	"github.com/mrbatch/mrbatch/internal/query/expr"
	"github.com/mrbatch/mrbatch/internal/query/plan"
	"github.com/mrbatch/mrbatch/internal/query/types"
)

func (k *block) windowCall(e *ast.WindowExpression) *expr.Expr {
	name := strings.ToLower(e.FunctionName)
	f := findFunction(name)
	if f == nil {
		k.fail(e, "there is no aggregate or window function %s%s", name, didYouMean(name, aggregateNames()))
	}
	k.refuseIf(e.Catalog+e.Schema != "", e, "a function in a schema")
	k.refuseIf(e.ExcludeClause != ast.WindowExcludeNoOther, e, "EXCLUDE in a frame")
	k.refuseIf(strings.Contains(string(e.FrameStart+e.FrameEnd), "GROUPS"), e, "a GROUPS frame")
	k.refuseIf(len(e.ArgOrders) > 0, e, "ORDER BY among the arguments of a window function")
	k.refuseIf(e.OffsetExpr != nil || e.DefaultExpr != nil, e, "this form of "+name)
	k.refuseIf(f.WindowOnly && (e.Distinct || e.FilterExpr != nil), e, "DISTINCT or FILTER in "+name)
	k.refuseIf(e.IgnoreNulls && (!f.WindowOnly || !slices.Contains(f.Params, plan.AnyValue)), e, "IGNORE NULLS in "+name)

	window := plan.Window{Partition: k.exprs(e.Partitions)}
	for _, term := range e.Orders {
		window.Order = append(window.Order, sortKey(term, k.expr(term.Expression)))
	}
	frame := k.frame(e, window.Order)
	call := plan.Call{Func: name, Args: k.arguments(e.Arguments, e), Distinct: e.Distinct, Filter: k.condition(e.FilterExpr)}
	return k.expand(call, e, func(call plan.Call) *expr.Expr {
		for _, c := range k.calls {
			if w, ok := c.node.(*plan.Window); ok && sameWindow(w, &window) && sameCall(w.Calls[0].Call, call) &&
				sameFrame(w.Calls[0].Frame, frame) && w.Calls[0].IgnoreNulls == e.IgnoreNulls {
				return c.Ref()
			}
		}
		call.Column = k.plan.NewColumn(name, call.Type)
		node := &plan.Window{
			Partition: slices.Clone(window.Partition), Order: slices.Clone(window.Order),
			Calls: []plan.WindowCall{{Call: call, Frame: frame, IgnoreNulls: e.IgnoreNulls}},
		}
		for _, place := range plan.Exprs(node) {
			k.forbid(*place, "a window function", windowCall, unnestCall)
		}
		return k.add(windowCall, call.Column, node, e)
	})
}

func sameWindow(a, b *plan.Window) bool {
	return slices.EqualFunc(a.Partition, b.Partition, expr.Equal) && sameOrder(a.Order, b.Order)
}

func sameFrame(a, b plan.Frame) bool {
	same := func(a, b plan.Bound) bool {
		return a.Kind == b.Kind && a.Rows == b.Rows && expr.Equal(a.Value, b.Value)
	}
	return a.Range == b.Range && same(a.Start, b.Start) && same(a.End, b.End)
}

// frame binds a frame. It may widen the type of the order's key.
func (k *block) frame(e *ast.WindowExpression, order []plan.SortKey) plan.Frame {
	frame := plan.Frame{Range: isRange(e)}
	frame.Start = k.bound(e.FrameStart, e.StartExpr, frame.Range, order)
	frame.End = k.bound(e.FrameEnd, e.EndExpr, frame.Range, order)
	if frame.Start.Kind == plan.UnboundedFollowing || frame.End.Kind == plan.UnboundedPreceding {
		k.fail(e, "a frame cannot start at UNBOUNDED FOLLOWING or end at UNBOUNDED PRECEDING")
	}
	moved := slices.DeleteFunc([]**expr.Expr{&frame.Start.Value, &frame.End.Value}, func(place **expr.Expr) bool { return *place == nil })
	if len(moved) == 0 {
		return frame
	}
	moved = append(moved, &order[0].Expr)
	var values []*expr.Expr
	for _, place := range moved {
		values = append(values, *place)
	}
	values, err := expr.Unify(values...)
	k.check(err, e)
	for i, place := range moved {
		*place = values[i]
	}
	return frame
}

func (k *block) bound(boundary ast.WindowBoundary, distance ast.Expr, byValue bool, order []plan.SortKey) plan.Bound {
	switch {
	case boundary == ast.WindowUnboundedPreceding:
		return plan.Bound{Kind: plan.UnboundedPreceding}
	case boundary == ast.WindowUnboundedFollowing:
		return plan.Bound{Kind: plan.UnboundedFollowing}
	case distance == nil:
		return plan.Bound{Kind: plan.CurrentRow}
	}
	const what = "the distance in a frame"
	bound := plan.Bound{Kind: plan.Following}
	if strings.Contains(string(boundary), "PRECEDING") {
		bound.Kind = plan.Preceding
	}
	if !byValue {
		bound.Rows = k.rowCount(distance, what, -1)
		if bound.Rows < 0 {
			k.fail(distance, "%s cannot be NULL", what)
		}
		return bound
	}
	if len(order) != 1 {
		k.fail(distance, "a RANGE frame with a distance needs exactly one term in ORDER BY")
	}
	key, by := order[0].Expr, k.expr(distance)
	switch {
	case by.Literal && by.Type.Kind == types.Varchar && key.Type.IsNumeric():
		by = k.cast(by, key.Type, distance)
	case by.Literal && by.Type.Kind == types.Varchar:
		by = k.cast(by, types.Interval.Type(), distance)
	}
	v := k.constant(by, distance, what)
	if v.Null || types.Compare(v, types.Value{Type: v.Type}) < 0 {
		k.fail(distance, "%s cannot be NULL or negative", what)
	}
	k.refuseIf(key.Type.Kind == types.Time, distance, "a RANGE frame over TIME")
	if key.Type.IsInteger() {
		// A frame may reach past the values that the key's type holds.
		key = k.cast(key, types.HugeInt.Type(), distance)
	}
	operator := "+"
	if (bound.Kind == plan.Preceding) != order[0].Desc {
		operator = "-"
	}
	bound.Value = k.call(operator, distance, key, by)
	return bound
}

// windows attaches the block's window functions, with one node for each distinct window.
func (k *block) windows() {
	var nodes []*plan.Window
	for _, c := range k.calls {
		w, ok := c.node.(*plan.Window)
		if !ok {
			continue
		}
		k.compute(c.inputs()...)
		c.attached = true
		if i := slices.IndexFunc(nodes, func(other *plan.Window) bool { return sameWindow(w, other) }); i >= 0 {
			nodes[i].Calls = append(nodes[i].Calls, w.Calls...)
		} else {
			nodes = append(nodes, w)
		}
	}
	for _, w := range nodes {
		w.Input, k.node = k.node, w
	}
}
