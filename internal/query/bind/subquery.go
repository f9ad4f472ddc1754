package bind

import (
	"github.com/sqlc-dev/darkwing/ast"

	"github.com/mrbatch/mrbatch/internal/query/expr"
	"github.com/mrbatch/mrbatch/internal/query/plan"
	"github.com/mrbatch/mrbatch/internal/query/types"
)

func (k *block) subquery(e *ast.SubqueryExpression) *expr.Expr {
	node := k.query(e.Subquery.Node, k.inner()).node
	columns := plan.Refs(node.Columns())
	if e.SubqueryType == ast.SubqueryExists {
		return k.mark(&plan.Join{Right: node}, "exists", e)
	}
	var left []*expr.Expr
	if row, ok := e.Child.(*ast.FunctionExpression); ok && row.FunctionName == "row" && len(columns) > 1 {
		left = k.arguments(row.Arguments, row)
	} else if e.Child != nil {
		left = []*expr.Expr{k.expr(e.Child)}
	}
	if want := max(1, len(left)); len(columns) != want {
		k.fail(e, "the subquery gives %s where %d would fit", plural(len(columns), "column"), want)
	}
	if e.SubqueryType == ast.SubqueryScalar {
		return k.scalar(node, columns[0], e)
	}
	op := k.comparison(e.ComparisonType, e)
	var keys []plan.JoinKey
	for i := range left {
		test := k.compare(op, left[i], columns[i], e)
		if test.Op != op {
			k.fail(e, "%s cannot be compared with the subquery's %s", left[i].Type, columns[i].Type)
		}
		keys = append(keys, plan.JoinKey{Left: test.Args[0], Right: test.Args[1]})
	}
	if op == expr.OpEq {
		return k.mark(&plan.Join{Right: node, Keys: keys, NullAware: true}, "in", e)
	}
	k.refuseIf(len(keys) > 1 || op >= expr.OpDistinct, e, "this comparison with ANY or ALL")
	return k.anyByExtremes(op, keys[0], node, e)
}

func (k *block) mark(join *plan.Join, name string, at ast.Node) *expr.Expr {
	join.Kind, join.Mark = plan.Mark, k.plan.NewColumn(name, types.Boolean.Type())
	return k.add(subqueryCall, join.Mark, join, at)
}

// scalar returns the value of an expression for the one row of node.
func (k *block) scalar(node plan.Node, value *expr.Expr, at ast.Node) *expr.Expr {
	result := plan.Assignment{Column: k.newColumn("subquery", value), Expr: value}
	join := &plan.Join{Kind: plan.Single, Right: &plan.Project{Input: node, Output: []plan.Assignment{result}}}
	return k.add(subqueryCall, result.Column, join, at)
}

// anyByExtremes answers x < ANY (...) and its like from the least and the
// greatest value, which spares comparing every pair of rows.
func (k *block) anyByExtremes(op expr.Op, key plan.JoinKey, input plan.Node, at ast.Node) *expr.Expr {
	node := &plan.Aggregate{Input: input}
	call := func(name string, args ...*expr.Expr) *expr.Expr {
		c := k.plan.NewColumn(name, plan.FindFunction(name).ResultType(key.Right.Type))
		node.Calls = append(node.Calls, plan.Call{Column: c, Func: name, Args: args})
		return c.Ref()
	}
	rows, values, least, greatest := call("count_star"), call("count", key.Right), call("min", key.Right), call("max", key.Right)
	test := plan.Compare(op, key.Left, greatest)
	switch op {
	case expr.OpGt, expr.OpGe:
		test = plan.Compare(op, key.Left, least)
	case expr.OpNe:
		test = expr.Or(test, plan.Compare(op, key.Left, least))
	}
	unknown := expr.And(plan.Compare(expr.OpLt, values, rows), expr.Null(types.Boolean.Type()))
	return k.scalar(node, expr.And(plan.Compare(expr.OpGt, rows, bigint(0)), expr.Or(test, unknown)), at)
}

// semiJoin applies a term of a filter that is just IN, EXISTS or NOT EXISTS,
// and reports whether it was one.
func (k *block) semiJoin(term *expr.Expr) bool {
	k.ignoreUnknown(term)
	kind := plan.Semi
	if term.Op == expr.OpNot {
		kind, term = plan.Anti, term.Args[0]
	}
	join := k.markJoin(term)
	if join == nil || join.NullAware {
		return false
	}
	c := k.pending[term.Column]
	k.compute(c.inputs()...)
	join.Kind = kind
	k.attach(c)
	return true
}

// ignoreUnknown gives IN two values where a filter treats NULL as false anyway.
func (k *block) ignoreUnknown(term *expr.Expr) {
	if term.Op == expr.OpAnd || term.Op == expr.OpOr {
		for _, arg := range term.Args {
			k.ignoreUnknown(arg)
		}
	}
	if join := k.markJoin(term); join != nil {
		join.NullAware = false
	}
}

// markJoin returns the join whose mark e is, if nothing else can read that mark.
func (k *block) markJoin(e *expr.Expr) *plan.Join {
	c := k.pending[e.Column]
	if c == nil || c.block != k || c.attached || c.reusable {
		return nil
	}
	if join, ok := c.node.(*plan.Join); ok && join.Kind == plan.Mark {
		return join
	}
	return nil
}
