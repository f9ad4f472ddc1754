package bind

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sqlc-dev/darkwing/ast"

	"github.com/mrbatch/mrbatch/internal/query/expr"
	"github.com/mrbatch/mrbatch/internal/query/plan"
	"github.com/mrbatch/mrbatch/internal/query/types"
)

// An environment is what a query can name outside itself.
type environment struct {
	block *block // the enclosing one, or nil
	views *view
}

// A view is a query with a name, from WITH or CREATE VIEW.
type view struct {
	name    string
	query   ast.QueryNode
	aliases []string
	outer   environment // its views are the ones defined earlier
	inline  bool        // bound again for each use

	shared *plan.Shared
	names  []string
}

func (v *view) find(name string) *view {
	for v != nil && !strings.EqualFold(v.name, name) {
		v = v.outer.views
	}
	return v
}

// define binds a view at once, so that a mistake shows even if nothing uses it.
func (b *binder) define(v *view) *view {
	r := b.query(v.query, v.outer)
	v.names = b.rename(r.names, v.aliases, v.query)
	v.inline = v.inline || len(plan.Free(r.node)) > 0
	if !v.inline {
		v.shared = &plan.Shared{Name: v.name, Root: r.node}
		b.plan.Shared = append(b.plan.Shared, v.shared)
	}
	return v
}

func (b *binder) use(v *view) relation {
	if v.inline {
		return relation{b.query(v.query, v.outer).node, v.names}
	}
	read := &plan.Read{Source: v.shared}
	for i, c := range v.shared.Root.Columns() {
		read.Output = append(read.Output, b.newColumn(v.names[i], c.Ref()))
		read.From = append(read.From, c.ID)
	}
	return relation{read, v.names}
}

// rename gives the leading columns new names, and numbers names that repeat.
func (b *binder) rename(names, aliases []string, at ast.Node) []string {
	if len(aliases) > len(names) {
		b.fail(at, "%s are given for %s", plural(len(aliases), "name"), plural(len(names), "column"))
	}
	names = slices.Concat(aliases, names[len(aliases):])
	taken := map[string]bool{}
	for i, name := range names {
		for n := 1; taken[strings.ToLower(names[i])]; n++ {
			names[i] = fmt.Sprintf("%s_%d", name, n)
		}
		taken[strings.ToLower(names[i])] = true
	}
	return names
}

func (b *binder) query(node ast.QueryNode, outer environment) relation {
	for _, entry := range node.CTEMapRef().Entries {
		cte := entry.CTE
		b.refuseIf(len(cte.KeyTargets) > 0, cte, "USING KEY")
		outer.views = b.define(&view{
			name: entry.Name, query: cte.Query, aliases: cte.Aliases, outer: outer,
			inline: cte.Materialized == ast.CTEMaterializeNever,
		})
	}
	var r relation
	modifiers := *node.ModifiersRef()
	switch q := node.(type) {
	case *ast.SelectNode:
		r, modifiers = b.selectBlock(q, outer)
	case *ast.SetOperationNode:
		r = b.setOperation(q, outer)
	case *ast.RecursiveCTENode:
		r = b.recursive(q, outer)
	default:
		b.fail(node, "a statement that writes is not supported in WITH: a query only reads")
	}
	for len(modifiers) > 0 {
		k := b.newBlock(node, outer)
		k.enter(relationColumns(r, ""), r.node)
		for _, c := range k.columns {
			k.items = append(k.items, &item{name: c.name, at: node, bound: c.value})
		}
		var last tail
		last, modifiers = k.bindTail(modifiers)
		for _, place := range k.results(&last) {
			k.forbid(*place, "the ORDER BY of a set operation or of a query in parentheses", aggregateCall, windowCall, unnestCall)
		}
		r = k.finish(last)
	}
	return r
}

// recursive binds a UNION under WITH RECURSIVE, which need not refer to itself.
func (b *binder) recursive(q *ast.RecursiveCTENode, outer environment) relation {
	inspect(q.Right, func(n ast.Node) bool {
		table, ok := n.(*ast.BaseTableRef)
		b.refuseIf(ok && strings.EqualFold(table.TableName, q.CTEName), n, "WITH RECURSIVE")
		return true
	})
	return b.setOperation(&ast.SetOperationNode{SetOpType: ast.SetOpUnion, SetOpAll: q.UnionAll, Inputs: []ast.QueryNode{q.Left, q.Right}}, outer)
}

func (b *binder) setOperation(q *ast.SetOperationNode, outer environment) relation {
	inputs := make([]relation, len(q.Inputs))
	for i, input := range q.Inputs {
		inputs[i] = b.query(input, outer)
	}
	names, rows := b.lineUp(q, inputs)
	branches := make([]plan.Node, len(inputs))
	for i := range inputs {
		branches[i] = &plan.Project{Input: inputs[i].node}
	}
	for j, name := range names {
		var t types.Type
		for _, row := range rows {
			common, ok := types.Common(t, row[j].Type)
			if !ok {
				common = types.Varchar.Type()
			}
			t = common
		}
		for i, row := range rows {
			value := b.cast(row[j], t, q.Inputs[i])
			project := branches[i].(*plan.Project)
			project.Output = append(project.Output, plan.Assignment{Column: b.newColumn(name, value), Expr: value})
		}
	}
	if q.SetOpType == ast.SetOpIntersect || q.SetOpType == ast.SetOpExcept {
		node := branches[0]
		for _, branch := range branches[1:] {
			node = b.intersectOrExcept(q, node, branch)
		}
		return relation{node, names}
	}
	union := b.unionAll(branches)
	if !q.SetOpAll {
		union = b.distinct(union)
	}
	return relation{union, names}
}

// lineUp returns the names of a set operation's columns, and each input's value for them.
func (b *binder) lineUp(q *ast.SetOperationNode, inputs []relation) (names []string, rows [][]*expr.Expr) {
	if q.SetOpType != ast.SetOpUnionByName {
		for i, input := range inputs {
			if len(input.names) != len(inputs[0].names) {
				b.fail(q.Inputs[i], "this side of %s has %s, and the first has %d", q.SetOpType, plural(len(input.names), "column"), len(inputs[0].names))
			}
			rows = append(rows, plan.Refs(input.node.Columns()))
		}
		return inputs[0].names, rows
	}
	for i := range inputs {
		inputs[i].names = b.rename(inputs[i].names, nil, q)
		for _, name := range inputs[i].names {
			if indexFold(names, name) < 0 {
				names = append(names, name)
			}
		}
	}
	for _, input := range inputs {
		row := slices.Repeat([]*expr.Expr{expr.Null(types.Type{})}, len(names))
		for j, c := range input.node.Columns() {
			row[indexFold(names, input.names[j])] = c.Ref()
		}
		rows = append(rows, row)
	}
	return names, rows
}

func indexFold(names []string, name string) int {
	return slices.IndexFunc(names, func(n string) bool { return strings.EqualFold(n, name) })
}

func (b *binder) unionAll(branches []plan.Node) plan.Node {
	union := &plan.UnionAll{Branches: branches}
	for _, c := range branches[0].Columns() {
		union.Output = append(union.Output, b.newColumn(c.Name, c.Ref()))
	}
	return union
}

func (b *binder) distinct(input plan.Node) plan.Node {
	node := &plan.Aggregate{Input: input}
	for _, c := range input.Columns() {
		node.Groups = append(node.Groups, plan.Assignment{Column: b.newColumn(c.Name, c.Ref()), Expr: c.Ref()})
	}
	return node
}

// intersectOrExcept makes a semi or an anti join. With ALL, the copies of each
// row are numbered on both sides, so that the nth copy matches only the nth.
func (b *binder) intersectOrExcept(q *ast.SetOperationNode, left, right plan.Node) plan.Node {
	output := left.Columns()
	if q.SetOpAll {
		left, _ = b.plan.RowNumber(left, plan.Refs(left.Columns()), nil)
		right, _ = b.plan.RowNumber(right, plan.Refs(right.Columns()), nil)
	}
	join := &plan.Join{Kind: plan.Semi, Left: left, Right: right}
	if q.SetOpType == ast.SetOpExcept {
		join.Kind = plan.Anti
	}
	rightColumns := right.Columns()
	for i, c := range left.Columns() {
		join.Residual = append(join.Residual, plan.Compare(expr.OpNotDistinct, c.Ref(), rightColumns[i].Ref()))
	}
	if q.SetOpAll {
		return &plan.Project{Input: join, Output: plan.Keep(output)}
	}
	return b.distinct(join)
}
