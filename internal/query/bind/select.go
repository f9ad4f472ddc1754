package bind

import (
	"slices"

	"github.com/sqlc-dev/darkwing/ast"

	"github.com/mrbatch/mrbatch/internal/query/expr"
	"github.com/mrbatch/mrbatch/internal/query/plan"
	"github.com/mrbatch/mrbatch/internal/query/types"
)

// A block is one SELECT, or any other place where expressions are bound.
type block struct {
	*binder
	outer   environment
	depth   int
	columns []column
	items   []*item
	node    plan.Node // the operators so far

	grouping
	calls    []*computed // aggregates, window functions, unnests and subqueries
	inItem   bool
	inHaving bool // and outside any aggregate
}

// An item is an entry of the select list. It is bound when it is first needed,
// which may be through its alias.
type item struct {
	name    string
	at      ast.Node
	source  ast.Expr
	aliased bool
	binding bool
	bound   *expr.Expr
}

func (b *binder) newBlock(at ast.Node, outer environment) *block {
	b.blocks++
	if b.blocks > maxBlocks || b.plan.LastID > maxColumns {
		b.fail(at, "the query is too large: with its views written out it may have %d SELECTs and joins, and %d columns", maxBlocks, maxColumns)
	}
	k := &block{binder: b, outer: outer, node: oneRow()}
	if outer.block != nil {
		k.depth = outer.block.depth + 1
	}
	return k
}

// inner returns the environment of a query inside the block.
func (k *block) inner() environment { return environment{k, k.outer.views} }

// selectBlock binds a SELECT, and returns the modifiers that apply to its result.
func (b *binder) selectBlock(q *ast.SelectNode, outer environment) (relation, []ast.ResultModifier) {
	b.refuseIf(q.Sample != nil, q, "USING SAMPLE")
	from := b.from(q.FromTable, outer)
	k := b.newBlock(q, outer)
	k.enter(from.columns, from.node)
	k.selectList(q)
	k.groupBy(q)
	where := k.condition(q.Where)
	k.forbid(where, "WHERE", aggregateCall, windowCall, unnestCall)
	k.inHaving = true
	having := k.condition(q.Having)
	k.inHaving = false
	k.forbid(having, "HAVING", windowCall)
	qualify := k.condition(q.Qualify)
	last, rest := k.bindTail(q.Modifiers)

	k.filter(where)
	if having != nil || q.GroupSets != nil || len(k.groups) > 0 || k.has(aggregateCall) {
		k.aggregate(append(k.results(&last), &having, &qualify))
	}
	k.filter(having)
	if qualify != nil && !k.has(windowCall) {
		b.fail(q.Qualify, "QUALIFY needs a window function, in itself or in the select list")
	}
	k.windows()
	k.filter(qualify)
	return k.finish(last), rest
}

func (k *block) selectList(q *ast.SelectNode) {
	for _, e := range q.SelectList {
		if star, ok := e.(*ast.StarExpression); ok {
			k.items = append(k.items, k.star(star)...)
			continue
		}
		it := &item{name: k.columnName(e), at: e, source: e, aliased: e.GetAlias() != ""}
		if f, ok := e.(*ast.FunctionExpression); ok && functionName(f) == "unnest" && k.spread(f, it) {
			continue
		}
		k.items = append(k.items, it)
	}
	if len(k.items) == 0 {
		k.fail(q, "the select list is empty")
	}
	for _, it := range k.items {
		k.bindItem(it)
		// A column keeps its own spelling, whatever case the query uses.
		if ref, ok := it.source.(*ast.ColumnRefExpression); ok && !it.aliased {
			i := slices.IndexFunc(k.columns, func(c column) bool { return expr.Equal(c.value, it.bound) })
			if i >= 0 && indexFold(ref.ColumnNames, k.columns[i].name) >= 0 {
				it.name = k.columns[i].name
			}
		}
	}
}

// spread binds an item that is unnest(x). If x is a struct it adds an item for
// each field instead, and reports true.
func (k *block) spread(f *ast.FunctionExpression, it *item) bool {
	k.refuseQualified(f)
	k.refuseModifiers(f)
	k.inItem = true
	defer func() { k.inItem = false }()
	args := k.arguments(f.Arguments, f)
	if len(args) != 1 || args[0].Type.Kind != types.Struct {
		it.bound = k.unnest(args, f)
		return false
	}
	for _, c := range k.fields(args[0], f) {
		k.items = append(k.items, &item{name: c.name, at: f, bound: c.value})
	}
	return true
}

func (k *block) bindItem(it *item) *expr.Expr {
	if it.bound == nil {
		inItem := k.inItem
		k.inItem, it.binding = true, true
		it.bound = k.expr(it.source)
		k.inItem, it.binding = inItem, false
	}
	return it.bound
}

// results returns the places of the expressions that finish computes.
func (k *block) results(last *tail) []**expr.Expr {
	var places []**expr.Expr
	for _, it := range k.items {
		places = append(places, &it.bound)
	}
	for i := range last.order {
		places = append(places, &last.order[i].Expr)
	}
	for i := range last.distinctOn {
		places = append(places, &last.distinctOn[i])
	}
	return places
}

// filter applies a condition, which may be nil. The terms without subqueries go first.
func (k *block) filter(condition *expr.Expr) {
	var plain, rest []*expr.Expr
	for _, term := range expr.Conjuncts(condition) {
		if len(k.needed(term)) == 0 {
			plain = append(plain, term)
		} else {
			rest = append(rest, term)
		}
	}
	k.node = plan.Where(k.node, plain...)
	for _, term := range rest {
		if !k.semiJoin(term) {
			k.compute(term)
			k.node = plan.Where(k.node, term)
		}
	}
}

// project returns the block's rows as these values. A column of the input
// keeps its id the first time that it is listed.
func (k *block) project(values []*expr.Expr, names []string) *plan.Project {
	node := &plan.Project{Input: k.node}
	unlisted := map[expr.ColumnID]bool{}
	for _, c := range k.node.Columns() {
		unlisted[c.ID] = true
	}
	for i, value := range values {
		c := plan.Column{ID: value.Column, Name: names[i], Type: value.Type}
		if value.Op != expr.OpColumn || !unlisted[c.ID] {
			c = k.newColumn(names[i], value)
		}
		delete(unlisted, c.ID)
		node.Output = append(node.Output, plan.Assignment{Column: c, Expr: value})
	}
	return node
}
