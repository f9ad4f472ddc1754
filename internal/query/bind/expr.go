package bind

import (
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/sqlc-dev/darkwing/ast"

	"github.com/mrbatch/mrbatch/internal/query/expr"
	"github.com/mrbatch/mrbatch/internal/query/types"
)

func (k *block) expr(e ast.Expr) *expr.Expr {
	if k.inHaving && bareName(e) == "" && len(k.spellings) > 0 {
		if group := k.spellings[k.spell(e)]; group != nil && group.Op != expr.OpConst {
			return group
		}
	}
	bound := k.unchecked(e)
	if k.size(bound) > maxExprSize {
		k.fail(e, "the expression has more than %d parts with its aliases written out", maxExprSize)
	}
	return bound
}

// size counts the parts of e, and those that it shares once for each use.
func (b *binder) size(e *expr.Expr) int {
	if len(e.Args) == 0 {
		return 1
	}
	if b.sizes[e] == 0 {
		size := 1
		for _, arg := range e.Args {
			size += b.size(arg)
		}
		b.sizes[e] = size
	}
	return b.sizes[e]
}

func (k *block) exprs(list []ast.Expr) []*expr.Expr {
	bound := make([]*expr.Expr, len(list))
	for i, e := range list {
		bound[i] = k.expr(e)
	}
	return bound
}

// condition binds a BOOLEAN, or returns nil for nil.
func (k *block) condition(e ast.Expr) *expr.Expr {
	if e == nil {
		return nil
	}
	bound, err := expr.Condition(k.expr(e))
	k.check(err, e)
	return bound
}

func (k *block) unchecked(e ast.Expr) *expr.Expr {
	switch e := e.(type) {
	case *ast.ColumnRefExpression:
		return k.columnRef(e)
	case *ast.ConstantExpression:
		return k.literal(e)
	case *ast.ParameterExpression:
		return k.parameter(e)
	case *ast.FunctionExpression:
		return k.function(e)
	case *ast.WindowExpression:
		return k.windowCall(e)
	case *ast.SubqueryExpression:
		return k.subquery(e)
	case *ast.OperatorExpression:
		return k.operator(e)
	case *ast.CastExpression:
		return k.castExpr(e)
	case *ast.ComparisonExpression:
		return k.compare(k.comparison(e.Type, e), k.expr(e.Left), k.expr(e.Right), e)
	case *ast.BetweenExpression:
		input := k.expr(e.Input)
		k.refuseIf(expr.Volatile(input), e, "BETWEEN of a value that changes each time it is computed")
		for _, c := range k.needed(input) {
			c.reusable = true
		}
		return expr.And(k.compare(expr.OpGe, input, k.expr(e.Lower), e), k.compare(expr.OpLe, input, k.expr(e.Upper), e))
	case *ast.ConjunctionExpression:
		terms := make([]*expr.Expr, len(e.Operands))
		for i, operand := range e.Operands {
			terms[i] = k.condition(operand)
		}
		if e.Type == ast.ConjunctionAnd {
			return expr.And(terms...)
		}
		return expr.Or(terms...)
	case *ast.CaseExpression:
		var whens, thens []*expr.Expr
		for _, arm := range e.CaseChecks {
			whens, thens = append(whens, k.condition(arm.When)), append(thens, k.expr(arm.Then))
		}
		otherwise := k.expr(e.ElseExpr)
		bound, err := expr.Case(whens, thens, otherwise)
		k.check(err, e, append(thens, otherwise)...)
		return bound
	case *ast.PositionalReferenceExpression:
		columns := k.starColumns(&ast.StarExpression{})
		if e.Index < 1 || e.Index > uint64(len(columns)) {
			k.fail(e, "#%d is out of range: FROM has %s", e.Index, plural(len(columns), "column"))
		}
		return columns[e.Index-1].value
	case *ast.StarExpression:
		k.refuseIf(e.Columns, e, "COLUMNS")
		k.refuseIf(true, e, "* inside an expression")
	case *ast.LambdaExpression:
		k.refuseIf(true, e, "a lambda or list comprehension")
	case *ast.CollateExpression:
		k.refuseIf(true, e, "COLLATE")
	case *ast.DefaultExpression:
		k.refuseIf(true, e, "DEFAULT")
	}
	k.fail(e, "this kind of expression is not supported")
	return nil
}

func (k *block) literal(e *ast.ConstantExpression) *expr.Expr {
	switch e.Literal.Kind {
	case ast.LiteralNull:
		return expr.Null(types.Type{})
	case ast.LiteralBoolean:
		return expr.Bool(e.Value.Bool)
	case ast.LiteralString:
		return expr.Literal(types.TextValue(e.Literal.Text))
	case ast.LiteralHex:
		bytes, err := hex.DecodeString(e.Literal.Text)
		k.check(err, e)
		return expr.Const(types.Value{Type: types.Blob.Type(), Str: string(bytes)})
	}
	k.refuseIf(!e.Literal.IsNumeric(), e, "a bit string")
	number, err := expr.Number(strings.ReplaceAll(e.Literal.Text, "_", ""))
	k.check(err, e)
	return number
}

func (k *block) parameter(e *ast.ParameterExpression) *expr.Expr {
	k.refuseIf(e.Kind != ast.ParameterNamed, e, "a parameter without a name, unlike $NAME,")
	names := slices.Sorted(maps.Keys(k.Params))
	i := slices.Index(names, e.Name)
	if i < 0 {
		i = indexFold(names, e.Name)
	}
	if i < 0 {
		hint := didYouMean(e.Name, names)
		if hint == "" {
			hint = fmt.Sprintf("; give it with --param %s=VALUE", e.Name)
		}
		k.fail(e, "the parameter $%s has no value%s", e.Name, hint)
	}
	value := expr.Literal(k.Params[names[i]])
	k.parameters[value] = true
	return value
}

// numberBeside returns a parameter's text as an exact number if the other
// operand is a number. As a string, 2.5 would be rounded to an integer's type.
func (b *binder) numberBeside(e, other *expr.Expr) *expr.Expr {
	if b.parameters[e] && e.Type.Kind == types.Varchar && other.Type.IsNumeric() {
		if number, err := expr.Number(e.Value.Str); err == nil {
			return number
		}
	}
	return e
}

func (k *block) comparison(t ast.ExpressionType, at ast.Node) expr.Op {
	symbols := []string{"=", "!=", "<", "<=", ">", ">=", "IS DISTINCT FROM", "IS NOT DISTINCT FROM"}
	ops := []expr.Op{expr.OpEq, expr.OpNe, expr.OpLt, expr.OpLe, expr.OpGt, expr.OpGe, expr.OpDistinct, expr.OpNotDistinct}
	i := slices.Index(symbols, comparisonSymbol(t))
	k.refuseIf(i < 0, at, "this comparison")
	return ops[i]
}

func (k *block) operator(e *ast.OperatorExpression) *expr.Expr {
	switch e.Type {
	case ast.OperatorNot:
		return expr.Not(k.condition(e.Operands[0]))
	case ast.OperatorIsNull:
		return expr.IsNull(k.expr(e.Operands[0]))
	case ast.OperatorIsNotNull:
		return expr.IsNotNull(k.expr(e.Operands[0]))
	case ast.CompareIn, ast.CompareNotIn:
		value := k.expr(e.Operands[0])
		list := k.exprs(k.inList(e))
		for i := range list {
			list[i] = k.numberBeside(list[i], value)
		}
		in, err := expr.In(value, list...)
		k.check(err, e, value)
		if e.Type == ast.CompareNotIn {
			return expr.Not(in)
		}
		return in
	case ast.OperatorCoalesce:
		return k.call("coalesce", e, k.exprs(e.Operands)...)
	case ast.ArrayConstructor:
		return k.call("list_value", e, k.exprs(e.Operands)...)
	case ast.ArrayExtract, ast.StructExtract:
		args := k.exprs(e.Operands)
		if args[1].Op == expr.OpConst && args[1].Type.Kind == types.Varchar && (e.Type == ast.StructExtract || args[0].Type.Kind == types.Struct) {
			return k.field(args[0], args[1].Value.Str, e)
		}
		return k.call("array_extract", e, args...)
	case ast.ArraySlice:
		k.refuseIf(len(e.Operands) != 3, e, "a slice with a step")
		args := []*expr.Expr{nil, bigint(1), bigint(-1)}
		for i, operand := range e.Operands {
			if i == 0 || !isOpenBound(operand) {
				args[i] = k.expr(operand)
			}
		}
		return k.call("array_slice", e, args...)
	case ast.GroupingFunction:
		return k.groupingCall(e)
	}
	k.refuseIf(true, e, strings.TrimPrefix(string(e.Type), "OPERATOR_"))
	return nil
}

func (k *block) castExpr(e *ast.CastExpression) *expr.Expr {
	name := e.ResolvedType
	if e.CastType != nil {
		name = k.typeName(e.CastType)
	}
	t, err := types.Parse(name)
	if err != nil {
		k.fail(e, "%w%s", err, didYouMean(name, types.Names()))
	}
	if !e.TryCast {
		return k.cast(k.expr(e.Child), t, e)
	}
	bound, err := expr.TryCast(k.expr(e.Child), t)
	k.check(err, e)
	return bound
}

// typeName spells a type as types.Parse reads it.
func (k *block) typeName(t *ast.TypeExpression) string {
	k.refuseIf(t.Catalog+t.Schema != "", t, "a type in a schema")
	args := joinWith(t.Args, ", ", func(arg ast.Expr) string {
		inner, ok := arg.(*ast.TypeExpression)
		switch {
		case !ok:
			return k.spell(arg)
		case inner.Alias != "":
			return quoteName(inner.Alias) + " " + k.typeName(inner)
		}
		return k.typeName(inner)
	})
	switch {
	case args == "":
		return t.TypeName
	case strings.EqualFold(t.TypeName, "list"):
		return args + "[]"
	}
	return t.TypeName + "(" + args + ")"
}
