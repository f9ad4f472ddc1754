package bind

import (
	"errors"
	"slices"
	"strings"

	"github.com/sqlc-dev/darkwing/ast"

	"github.com/mrbatch/mrbatch/internal/query/expr"
	"github.com/mrbatch/mrbatch/internal/query/plan"
	"github.com/mrbatch/mrbatch/internal/query/types"
)

func (k *block) function(e *ast.FunctionExpression) *expr.Expr {
	name, args := functionName(e), e.Arguments
	k.refuseIf(e.ExportState, e, "EXPORT_STATE")
	if e.Schema != "" && e.Qualification == nil {
		// x.f(y) is f(x, y).
		receiver := &ast.ColumnRefExpression{ColumnNames: slices.DeleteFunc([]string{e.Catalog, e.Schema}, func(s string) bool { return s == "" })}
		receiver.SetSpan(e.Span)
		args = slices.Insert(slices.Clone(args), 0, ast.FunctionArgument{Expr: receiver})
	} else {
		k.refuseQualified(e)
	}
	if findFunction(name) != nil {
		return k.aggregateCall(e, args)
	}
	// An unknown function is reported before its arguments, which may make sense only to it.
	var unknown *expr.UnknownFunctionError
	if _, err := expr.Call(name); errors.As(err, &unknown) && name != "unnest" && name != "struct_pack" {
		k.refuseIf(e.IsOperator, e, "the operator "+name)
		k.fail(e, "there is no function %s%s", name, didYouMean(name, slices.Concat(expr.FunctionNames(), aggregateNames())))
	}
	k.refuseModifiers(e)
	switch name {
	case "unnest":
		return k.unnest(k.arguments(args, e), e)
	case "struct_pack":
		var names []string
		var values []*expr.Expr
		for _, arg := range args {
			if arg.Name+bareName(arg.Expr) == "" {
				k.fail(arg.Expr, "a field of a struct needs a name, as in name := value")
			}
			names, values = append(names, k.columnName(arg.Expr)), append(values, k.expr(arg.Expr))
			if arg.Name != "" {
				names[len(names)-1] = arg.Name
			}
		}
		bound, err := expr.Struct(names, values)
		k.check(err, e)
		return bound
	}
	bound := k.arguments(args, e)
	if e.IsOperator && len(bound) == 2 && name != "||" {
		bound[0], bound[1] = k.numberBeside(bound[0], bound[1]), k.numberBeside(bound[1], bound[0])
	}
	return k.call(name, e, bound...)
}

func aggregateNames() []string {
	names := []string{"median", "unnest"}
	for _, f := range plan.Functions {
		names = append(append(names, f.Name), strings.Fields(f.Aliases)...)
	}
	return names
}

func (k *block) refuseQualified(e *ast.FunctionExpression) {
	k.refuseIf(e.Catalog+e.Schema != "" || e.Qualification != nil, e, "a function in a schema")
}

func (k *block) refuseModifiers(e *ast.FunctionExpression) {
	if e.Distinct || e.Filter != nil || len(e.OrderBys) > 0 || e.ExportState {
		k.fail(e, "%s is not an aggregate, so it takes no DISTINCT, FILTER or ORDER BY", functionName(e))
	}
}

func (k *block) arguments(args []ast.FunctionArgument, at ast.Node) []*expr.Expr {
	bound := make([]*expr.Expr, len(args))
	for i, arg := range args {
		k.refuseIf(arg.Name != "", at, "the named argument "+arg.Name)
		bound[i] = k.expr(arg.Expr)
	}
	return bound
}

func (b *binder) call(name string, at ast.Node, args ...*expr.Expr) *expr.Expr {
	bound, err := expr.Call(name, args...)
	b.check(err, at, args...)
	return bound
}

func (b *binder) compare(op expr.Op, left, right *expr.Expr, at ast.Node) *expr.Expr {
	bound, err := expr.Compare(op, b.numberBeside(left, right), b.numberBeside(right, left))
	b.check(err, at, left, right)
	return bound
}

func (b *binder) cast(e *expr.Expr, t types.Type, at ast.Node) *expr.Expr {
	bound, err := expr.Cast(e, t)
	b.check(err, at)
	return bound
}

// constant returns the value of an expression that must not depend on rows.
func (b *binder) constant(e *expr.Expr, at ast.Node, what string) types.Value {
	if len(expr.Columns(e)) > 0 || expr.Volatile(e) {
		b.fail(at, "%s must be a constant", what)
	}
	v, err := expr.Evaluate(e, b.Env)
	b.check(err, at)
	return v
}

// check fails on an error of types. If one of the operands is a column that a
// sampled value made text, the message shows that value.
func (b *binder) check(err error, at ast.Node, operands ...*expr.Expr) {
	if err == nil {
		return
	}
	for _, e := range operands {
		if why := b.whyText[e.Column]; why != "" {
			b.fail(at, "%w: %s is text because it holds %.60q; if that marks a missing value, name it with --null, or else convert the column with TRY_CAST",
				err, quoteName(e.Name), why)
		}
	}
	b.fail(at, "%w", err)
}
