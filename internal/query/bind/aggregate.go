package bind

import (
	"fmt"
	"slices"

	"github.com/sqlc-dev/darkwing/ast"

	"github.com/mrbatch/mrbatch/internal/query/expr"
	"github.com/mrbatch/mrbatch/internal/query/plan"
	"github.com/mrbatch/mrbatch/internal/query/types"
)

// findFunction returns the aggregate or window function that a query means by a name, or nil.
func findFunction(name string) *plan.Function {
	if name == "median" {
		name = "quantile_cont"
	}
	return plan.FindFunction(name)
}

func (k *block) aggregateCall(e *ast.FunctionExpression, args []ast.FunctionArgument) *expr.Expr {
	name := functionName(e)
	if findFunction(name).WindowOnly {
		k.fail(e, "%s is a window function, and needs OVER", name)
	}
	inHaving := k.inHaving
	k.inHaving = false
	call := plan.Call{Func: name, Args: k.arguments(args, e), Distinct: e.Distinct, Filter: k.condition(e.Filter)}
	for _, term := range e.OrderBys {
		call.Order = append(call.Order, sortKey(term, k.expr(term.Expression)))
	}
	k.inHaving = inHaving

	// An aggregate of only an outer query's columns belongs to that query.
	var owner *block
	for _, place := range call.Exprs() {
		k.forbid(*place, "an aggregate", aggregateCall, windowCall, unnestCall)
		for _, id := range expr.Columns(*place) {
			reader := k.owners[id]
			if c := k.pending[id]; c != nil && !c.attached {
				reader = c.block
			}
			if owner == nil || reader != nil && reader.depth > owner.depth {
				owner = reader
			}
		}
	}
	if owner == nil {
		owner = k
	}
	for _, place := range call.Exprs() {
		owner.forbid(*place, "an aggregate", aggregateCall, windowCall, unnestCall)
	}
	return k.expand(call, e, func(call plan.Call) *expr.Expr {
		for _, c := range owner.calls {
			if node, ok := c.node.(*plan.Aggregate); ok && sameCall(node.Calls[0], call) {
				return c.Ref()
			}
		}
		call.Column = k.plan.NewColumn(k.spell(e), call.Type)
		return owner.add(aggregateCall, call.Column, &plan.Aggregate{Calls: []plan.Call{call}}, e)
	})
}

func sameCall(a, b plan.Call) bool {
	return a.Func == b.Func && a.Distinct == b.Distinct && expr.Equal(a.Filter, b.Filter) &&
		slices.EqualFunc(a.Args, b.Args, expr.Equal) && sameOrder(a.Order, b.Order)
}

func sameOrder(a, b []plan.SortKey) bool {
	return slices.EqualFunc(a, b, func(a, b plan.SortKey) bool {
		return a.Desc == b.Desc && a.NullsFirst == b.NullsFirst && expr.Equal(a.Expr, b.Expr)
	})
}

// expand rewrites a call as it was written into calls of plan.Functions, and
// returns its value. add returns the value of each of those.
func (k *block) expand(call plan.Call, at ast.Node, add func(plan.Call) *expr.Expr) *expr.Expr {
	name := call.Func
	call.Func = findFunction(name).Name
	quantile := call.Func == "quantile_cont" || call.Func == "quantile_disc"
	descending := quantile && len(call.Order) > 0 && call.Order[0].Desc
	switch {
	case name == "count" && len(call.Args) == 0:
		call.Func = "count_star"
	case name == "median":
		if len(call.Args) != 1 {
			k.fail(at, "median takes 1 argument")
		}
		if _, ok := paramType(plan.Continuous, call.Args[0].Type); !ok {
			call.Func = "quantile_disc"
		}
		call.Args, descending = append(call.Args, expr.Const(types.DoubleValue(0.5))), false
	case len(call.Order) == 1 && (quantile && len(call.Args) == 1 || name == "mode" && len(call.Args) == 0):
		// WITHIN GROUP gives the value in the order.
		call.Args = slices.Insert(call.Args, 0, call.Order[0].Expr)
	}
	if !quantile || len(call.Args) != 2 {
		return add(k.typed(call, name, at))
	}
	one := func(fraction *expr.Expr) *expr.Expr {
		call := call
		call.Args = []*expr.Expr{call.Args[0], fraction}
		if !descending {
			return add(k.typed(call, name, at))
		}
		k.refuseIf(!call.Args[0].Type.IsNumeric(), at, "a descending quantile of "+call.Args[0].Type.String())
		call.Args[0] = k.call("-", at, call.Args[0])
		return k.call("-", at, add(k.typed(call, name, at)))
	}
	if call.Args[1].Type.Kind != types.List {
		return one(call.Args[1])
	}
	var values []*expr.Expr
	for _, fraction := range k.constant(call.Args[1], at, "the fraction of "+name).Elements() {
		values = append(values, one(expr.Const(fraction)))
	}
	list := k.call("list_value", at, values...)
	if values == nil {
		return list
	}
	return plan.Case(expr.IsNotNull(values[0]), list, expr.Null(list.Type))
}

// typed casts a call's arguments as its function asks, and sets its type.
func (k *block) typed(call plan.Call, name string, at ast.Node) plan.Call {
	f := plan.FindFunction(call.Func)
	if !f.Ordered {
		call.Order = nil
	}
	for _, key := range call.Order {
		if call.Distinct && !slices.ContainsFunc(call.Args, func(arg *expr.Expr) bool { return expr.Equal(arg, key.Expr) }) {
			k.fail(at, "with DISTINCT, %s can be ordered only by its arguments", name)
		}
	}
	required := len(slices.DeleteFunc(slices.Clone(f.Params), func(p plan.Param) bool { return defaultArg(p) != nil }))
	if len(call.Args) < required || len(call.Args) > len(f.Params) {
		count := plural(len(f.Params), "argument")
		if required < len(f.Params) {
			count = fmt.Sprintf("%d to %s", required, count)
		}
		k.fail(at, "%s takes %s, not %d", name, count, len(call.Args))
	}
	args := make([]*expr.Expr, len(f.Params))
	for i, p := range f.Params {
		arg := defaultArg(p)
		if i < len(call.Args) {
			arg = call.Args[i]
		}
		t, ok := paramType(p, arg.Type)
		if p == plan.Default {
			t = args[0].Type
		}
		if !ok && !arg.Literal {
			k.check(fmt.Errorf("%s cannot take %s", name, arg.Type), at, arg)
		}
		args[i] = k.cast(arg, t, at)
		if p >= plan.Separator && p != plan.Default {
			args[i] = k.constantArg(p, args[i], name, at)
		}
	}
	call.Args = args
	var first types.Type
	if len(args) > 0 {
		first = args[0].Type
	}
	call.Type = f.ResultType(first)
	return call
}

func defaultArg(p plan.Param) *expr.Expr {
	switch p {
	case plan.Separator:
		return text(",")
	case plan.Offset:
		return bigint(1)
	case plan.Default:
		return expr.Null(types.Type{})
	}
	return nil
}

// paramType returns the type that an argument of type t is cast to, and whether t suits.
func paramType(p plan.Param, t types.Type) (types.Type, bool) {
	double, null := types.Double.Type(), t.Kind == types.Null
	switch p {
	case plan.Condition:
		return types.Boolean.Type(), null || t.Kind == types.Boolean
	case plan.Text, plan.Separator:
		return types.Varchar.Type(), true
	case plan.Count, plan.Offset:
		return types.BigInt.Type(), null || t.IsInteger()
	case plan.Double, plan.Fraction:
		return double, null || t.IsNumeric()
	case plan.Summable, plan.Averageable, plan.Continuous:
		temporal := p != plan.Summable && t.Kind >= types.Date && t.Kind <= types.Interval
		switch {
		case p == plan.Summable && (null || t.Kind == types.Boolean):
			return types.Integer.Type(), true
		case temporal && (t.Kind == types.Date || t.Kind == types.TimestampNS):
			return types.Timestamp.Type(), true
		case temporal, t.Kind == types.Decimal, t.IsInteger() && p != plan.Continuous:
			return t, true
		}
		return double, null || t.IsNumeric()
	}
	return t, true
}

func (k *block) constantArg(p plan.Param, arg *expr.Expr, name string, at ast.Node) *expr.Expr {
	what := "the last argument of " + name
	if p == plan.Offset {
		what = "the offset of " + name
	}
	v := k.constant(arg, at, what)
	switch {
	case v.Null:
		k.fail(at, "%s cannot be NULL", what)
	case p == plan.Fraction && !(v.Float >= 0 && v.Float <= 1):
		k.fail(at, "%s must be from 0 to 1", what)
	case p == plan.Count && v.Int64() < 1:
		k.fail(at, "%s must be at least 1", what)
	case p == plan.Offset && v.Int64() < 0:
		k.fail(at, "%s cannot be negative; lag looks back and lead ahead", what)
	}
	return expr.Const(v)
}
