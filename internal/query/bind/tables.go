package bind

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/sqlc-dev/darkwing/ast"

	"github.com/mrbatch/mrbatch/internal/query/expr"
	"github.com/mrbatch/mrbatch/internal/query/plan"
	"github.com/mrbatch/mrbatch/internal/query/types"
)

func (b *binder) scan(ref plan.TableRef, at ast.Node, outer environment) table {
	key := fmt.Sprintf("%#v", ref)
	if b.tables[key] == nil {
		b.tables[key] = b.lookUp(ref, at, outer)
	}
	scan := &plan.Scan{Table: b.tables[key]}
	t := table{node: scan}
	for i, c := range scan.Table.Columns {
		field := plan.Field{Column: b.plan.NewColumn(c.Name, c.Type), Index: i}
		if c.WhyText != "" {
			b.whyText[field.ID] = c.WhyText
		}
		scan.Fields = append(scan.Fields, field)
		t.columns = append(t.columns, column{table: scan.Table.Name, name: c.Name, value: field.Ref(), hidden: c.Hidden})
	}
	return t
}

func (b *binder) lookUp(ref plan.TableRef, at ast.Node, outer environment) *plan.Table {
	t, err := b.Catalog.Table(ref)
	if err == nil {
		return t
	}
	if !errors.Is(err, plan.ErrNoTable) {
		problem := newError(b.text, position(at), err)
		problem.Mistake = false
		panic(problem)
	}
	tables, functions := b.Catalog.Names()
	if ref.Func != "" {
		known := slices.Concat(functions, []string{"range", "generate_series", "unnest"})
		b.fail(at, "there is no table function %s%s", ref.Func, didYouMean(ref.Func, known))
	}
	tables = slices.Clone(tables)
	for v := outer.views; v != nil; v = v.outer.views {
		tables = append(tables, v.name)
	}
	b.fail(at, "there is no table or file %s%s", quoteName(ref.Name), didYouMean(ref.Name, tables))
	return nil
}

func (b *binder) tableFunction(ref *ast.TableFunctionRef, outer environment) table {
	f, ok := ref.Function.(*ast.FunctionExpression)
	b.refuseIf(!ok, ref, "this kind of table function")
	k := b.newBlock(ref, outer)
	k.refuseQualified(f)
	k.refuseModifiers(f)
	name := functionName(f)
	if name != "range" && name != "generate_series" && name != "unnest" {
		return b.scan(k.tableCall(f), ref, outer)
	}
	args := k.arguments(f.Arguments, f)
	for _, arg := range args {
		k.forbid(arg, "FROM", aggregateCall, windowCall)
	}
	// The one column takes the table's alias, unless it has its own.
	t := table{columns: []column{{table: name, name: name}}}
	if ref.Alias != "" {
		t.columns[0].name = ref.Alias
	}
	if name != "unnest" && !slices.ContainsFunc(args, func(e *expr.Expr) bool { return len(expr.Columns(e)) > 0 || !e.Type.IsInteger() && !e.Literal }) {
		node := k.integerRange(name, args, f)
		t.node, t.columns[0].value = node, node.Output.Ref()
	} else {
		if name != "unnest" {
			args = []*expr.Expr{k.call(name, f, args...)}
		}
		t.columns[0].value = k.unnest(args, f)
		k.compute(t.columns[0].value)
		t.node = k.node
	}
	if ref.Alias != "" && len(ref.ColumnNameAlias) == 0 {
		t.columns = append(t.columns, column{name: name, value: t.columns[0].value, hidden: true})
	}
	return t
}

// tableCall evaluates the arguments of a table function of the catalog.
func (k *block) tableCall(f *ast.FunctionExpression) plan.TableRef {
	call := plan.TableRef{Func: functionName(f)}
	for _, arg := range f.Arguments {
		name, value := arg.Name, arg.Expr
		if c, ok := value.(*ast.ComparisonExpression); ok && name == "" && c.Type == ast.CompareEqual && bareName(c.Left) != "" {
			name, value = bareName(c.Left), c.Right
		}
		v := types.TextValue(bareName(value))
		if v.Str == "" {
			v = k.constant(k.expr(value), value, "an argument of "+call.Func)
		}
		name = strings.ToLower(name)
		switch {
		case name == "":
			call.Args = append(call.Args, v)
		case slices.ContainsFunc(call.Options, func(o plan.Option) bool { return o.Name == name }):
			k.fail(arg.Expr, "the option %s is given twice", name)
		default:
			call.Options = append(call.Options, plan.Option{Name: name, Value: v})
		}
	}
	return call
}

// bareName returns the name that e is, or "".
func bareName(e ast.Expr) string {
	if ref, ok := e.(*ast.ColumnRefExpression); ok && len(ref.ColumnNames) == 1 {
		return ref.ColumnNames[0]
	}
	return ""
}

func (k *block) integerRange(name string, args []*expr.Expr, at ast.Node) *plan.Range {
	if len(args) < 1 || len(args) > 3 {
		k.fail(at, "%s takes a stop, or a start, a stop and perhaps a step", name)
	}
	if len(args) == 1 {
		args = []*expr.Expr{bigint(0), args[0]}
	}
	node := &plan.Range{Output: k.plan.NewColumn(name, types.BigInt.Type()), Step: 1}
	var stop int64
	for i, place := range []*int64{&node.Start, &stop, &node.Step}[:len(args)] {
		v := k.constant(k.cast(args[i], types.BigInt.Type(), at), at, "an argument of "+name)
		if v.Null {
			return node
		}
		*place = v.Int64()
	}
	if node.Step == 0 {
		k.fail(at, "the step of %s cannot be 0", name)
	}
	// Unsigned differences hold any distance between two int64s.
	low, high, step := node.Start, stop, uint64(node.Step)
	if node.Step < 0 {
		low, high, step = stop, node.Start, -step
	}
	distance := uint64(high) - uint64(low)
	if low > high || low == high && name == "range" {
		return node
	}
	if name == "range" {
		distance--
	}
	if distance/step >= math.MaxInt64 {
		k.fail(at, "%s has too many rows", name)
	}
	node.Count = int64(distance/step) + 1
	return node
}

func (b *binder) values(ref *ast.ExpressionListRef, outer environment) relation {
	k := b.newBlock(ref, outer)
	rows := b.rows(ref.Values)
	node := &plan.Values{Tuples: make([][]*expr.Expr, len(rows))}
	for _, row := range rows {
		if len(row) != len(rows[0]) {
			b.fail(row[0], "this row of VALUES has %s, and the first has %d", plural(len(row), "value"), len(rows[0]))
		}
	}
	var names []string
	constant := true
	for j := range rows[0] {
		values := make([]*expr.Expr, len(rows))
		for i, row := range rows {
			values[i] = k.expr(row[j])
			k.forbid(values[i], "VALUES", aggregateCall, windowCall, unnestCall)
			constant = constant && len(expr.Columns(values[i])) == 0
		}
		values, err := expr.Unify(values...)
		b.check(err, rows[0][j])
		for i, value := range values {
			node.Tuples[i] = append(node.Tuples[i], value)
		}
		names = append(names, fmt.Sprint("col", j))
		node.Output = append(node.Output, b.plan.NewColumn(names[j], values[0].Type))
	}
	if constant {
		return relation{node, names}
	}
	// Rows that read columns or subqueries are each computed on their own.
	var branches []plan.Node
	for _, tuple := range node.Tuples {
		k.node = oneRow()
		k.compute(tuple...)
		branches = append(branches, k.project(tuple, names))
	}
	return relation{b.unionAll(branches), names}
}
