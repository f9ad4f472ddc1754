package bind

import (
	"slices"
	"strings"

	"github.com/sqlc-dev/darkwing/ast"

	"github.com/mrbatch/mrbatch/internal/query/expr"
	"github.com/mrbatch/mrbatch/internal/query/plan"
)

// A table is a bound part of a FROM clause.
type table struct {
	node    plan.Node
	columns []column
}

func (b *binder) from(ref ast.TableRef, outer environment) table {
	const sample = "TABLESAMPLE"
	switch ref := ref.(type) {
	case *ast.EmptyTableRef:
		return table{node: oneRow()}
	case *ast.BaseTableRef:
		b.refuseIf(ref.Sample != nil, ref, sample)
		b.refuseIf(ref.At != nil, ref, "AT")
		return b.aliased(b.namedTable(ref, outer), ref.Alias, ref.ColumnNameAlias, ref)
	case *ast.TableFunctionRef:
		b.refuseIf(ref.Sample != nil, ref, sample)
		b.refuseIf(ref.WithOrdinality, ref, "WITH ORDINALITY")
		return b.aliased(b.tableFunction(ref, outer), ref.Alias, ref.ColumnNameAlias, ref)
	case *ast.SubqueryRef:
		b.refuseIf(ref.Sample != nil, ref, sample)
		r := b.query(ref.Subquery.Node, outer)
		r.names = b.rename(r.names, ref.ColumnNameAlias, ref)
		return r.as(ref.Alias)
	case *ast.ExpressionListRef:
		b.refuseIf(ref.Sample != nil, ref, sample)
		return b.aliased(b.values(ref, outer).as(""), ref.Alias, ref.ExpectedNames, ref)
	case *ast.JoinRef:
		b.refuseIf(ref.Sample != nil, ref, sample)
		t := b.join(ref, outer)
		if ref.Alias != "" {
			t.columns = slices.DeleteFunc(t.columns, func(c column) bool { return c.merged || c.hidden })
		}
		return b.aliased(t, ref.Alias, ref.ColumnNameAlias, ref)
	case *ast.ShowRef:
		b.refuseIf(ref.ShowType == ast.ShowTypeSummary, ref, "SUMMARIZE")
		b.refuseIf(ref.ShowType != ast.ShowTypeDescribe || ref.Query == nil, ref, "SHOW")
		return b.describe(b.query(ref.Query, outer)).as(ref.Alias)
	case *ast.PivotRef:
		b.refuseIf(len(ref.UnpivotNames) > 0, ref, "UNPIVOT")
		b.refuseIf(true, ref, "PIVOT")
	}
	b.fail(ref, "this kind of table is not supported")
	return table{}
}

func (r relation) as(name string) table { return table{r.node, relationColumns(r, name)} }

// aliased renames a table and its leading columns.
func (b *binder) aliased(t table, alias string, aliases []string, at ast.Node) table {
	var names []string
	for _, c := range t.columns {
		if !c.hidden {
			names = append(names, c.name)
		}
	}
	if len(aliases) > 0 {
		names = b.rename(names, aliases, at)
	}
	for i := range t.columns {
		c := &t.columns[i]
		if alias != "" {
			c.table = alias
		}
		if !c.hidden {
			c.name, names = names[0], names[1:]
		}
	}
	return t
}

func (b *binder) join(ref *ast.JoinRef, outer environment) table {
	kinds := map[ast.JoinType]plan.JoinKind{
		ast.JoinInner: plan.Inner, ast.JoinLeft: plan.Left, ast.JoinRight: plan.Right,
		ast.JoinFull: plan.Full, ast.JoinSemi: plan.Semi, ast.JoinAnti: plan.Anti,
	}
	kind, known := kinds[ref.JoinType]
	b.refuseIf(!known, ref, string(ref.JoinType)+" JOIN")
	b.refuseIf(ref.RefType != ast.JoinRefRegular && ref.RefType != ast.JoinRefCross && ref.RefType != ast.JoinRefNatural, ref, string(ref.RefType)+" JOIN")

	left := b.from(ref.Left, outer)
	k := b.newBlock(ref, outer)
	k.enter(left.columns, left.node)
	right := b.from(ref.Right, k.inner())
	b.refuseIf(len(k.calls) > 0, ref.Right, "an aggregate of the tables to the left in FROM")
	join := &plan.Join{Kind: kind, Left: left.node, Right: right.node, Dependent: reads(plan.Free(right.node), left.node)}
	b.refuseIf(join.Dependent && (kind == plan.Right || kind == plan.Full), ref.Right, "a RIGHT or FULL JOIN to a table that reads the other")
	k.enter(slices.Concat(left.columns, right.columns), &plan.Join{Left: left.node, Right: right.node})

	result := table{join, k.columns}
	var condition *expr.Expr
	switch {
	case ref.Condition != nil:
		condition = k.condition(ref.Condition)
		k.forbid(condition, "ON", aggregateCall, windowCall, unnestCall)
	case ref.RefType != ast.JoinRefCross:
		condition, result.columns = k.using(ref, left.columns, right.columns)
	}
	if kind == plan.Semi || kind == plan.Anti {
		result.columns = left.columns
	}
	if kind == plan.Inner {
		k.node = join
		k.filter(condition)
		result.node = k.node
		return result
	}
	k.computeOnSides(condition, join)
	join.Residual = expr.Conjuncts(condition)
	if kind == plan.Right {
		join.Kind, join.Left, join.Right = plan.Left, join.Right, join.Left
	}
	return result
}

// reads reports whether any of the expressions reads a column of n.
func reads(list []*expr.Expr, n plan.Node) bool {
	ids := plan.IDs(n.Columns())
	return slices.ContainsFunc(list, func(e *expr.Expr) bool {
		return slices.ContainsFunc(expr.Columns(e), func(id expr.ColumnID) bool { return slices.Contains(ids, id) })
	})
}

// computeOnSides computes each subquery in the condition of an outer join on
// the side that it reads.
func (k *block) computeOnSides(condition *expr.Expr, join *plan.Join) {
	for _, c := range k.needed(condition) {
		side := &join.Left
		if reads(c.inputs(), join.Right) {
			side = &join.Right
			k.refuseIf(reads(c.inputs(), join.Left), c.at, "a subquery that reads both sides of an outer, semi or anti join")
		}
		k.node = *side
		k.attach(c)
		*side = k.node
	}
}

// using returns the condition of USING or NATURAL, and the columns with each
// pair merged at the place of the left one.
func (k *block) using(ref *ast.JoinRef, left, right []column) (*expr.Expr, []column) {
	names := ref.UsingColumns
	if ref.RefType == ast.JoinRefNatural {
		for _, c := range left {
			if match := k.find(right, "", c.name, ref); !c.hidden && !c.merged && match != nil && !match.hidden {
				names = append(names, c.name)
			}
		}
		if names == nil {
			k.fail(ref, "the sides of NATURAL JOIN have no column in common")
		}
	}
	left, right = slices.Clone(left), slices.Clone(right)
	var terms []*expr.Expr
	for i, name := range names {
		if indexFold(names, name) < i {
			continue
		}
		l, r := k.usingColumn(left, name, "left", ref), k.usingColumn(right, name, "right", ref)
		terms = append(terms, k.compare(expr.OpEq, l.value, r.value, ref))
		both := column{name: l.name, value: l.value}
		switch ref.JoinType {
		case ast.JoinRight:
			both.value = r.value
		case ast.JoinFull:
			both.value = k.call("coalesce", ref, l.value, r.value)
		}
		at := slices.IndexFunc(left, func(c column) bool { return c == *l })
		l.merged, r.merged = true, true
		left = slices.Insert(left, at, both)
	}
	return expr.And(terms...), slices.Concat(left, right)
}

func (k *block) usingColumn(columns []column, name, side string, at ast.Node) *column {
	c := k.find(columns, "", name, at)
	if c == nil {
		var known []string
		for _, c := range columns {
			known = append(known, c.name)
		}
		k.fail(at, "the %s side of the join has no column %s%s", side, quoteName(name), didYouMean(name, known))
	}
	return c
}

func (b *binder) namedTable(ref *ast.BaseTableRef, outer environment) table {
	// A file's name without quotes is parsed as a schema and a table.
	parts := []string{ref.CatalogName, ref.SchemaName}
	if ref.Qualification != nil {
		parts = slices.Clone(ref.Qualification)
	}
	name := strings.Join(append(slices.DeleteFunc(parts, func(s string) bool { return s == "" }), ref.TableName), ".")
	if v := outer.views.find(name); v != nil {
		return b.use(v).as(v.name)
	}
	return b.scan(plan.TableRef{Name: name}, ref, outer)
}
