package plan

import (
	"slices"

	"github.com/mrbatch/mrbatch/internal/query/expr"
	"github.com/mrbatch/mrbatch/internal/query/types"
)

// Refs returns an expression that reads each column.
func Refs(columns []Column) []*expr.Expr {
	refs := make([]*expr.Expr, len(columns))
	for i, c := range columns {
		refs[i] = c.Ref()
	}
	return refs
}

// Compare compares two expressions of one type.
func Compare(op expr.Op, a, b *expr.Expr) *expr.Expr {
	return &expr.Expr{Op: op, Type: types.Boolean.Type(), Args: []*expr.Expr{a, b}}
}

// Coalesce returns the first of two expressions of one type that is not NULL.
func Coalesce(a, b *expr.Expr) *expr.Expr {
	return &expr.Expr{Op: expr.OpCoalesce, Type: a.Type, Args: []*expr.Expr{a, b}}
}

// Case returns a CASE of WHEN, THEN, WHEN, THEN... ELSE, whose results have one type.
func Case(args ...*expr.Expr) *expr.Expr {
	return &expr.Expr{Op: expr.OpCase, Type: args[1].Type, Args: args}
}

// Where returns input with a Filter, if there are conditions.
func Where(input Node, conditions ...*expr.Expr) Node {
	if len(conditions) == 0 {
		return input
	}
	return &Filter{Input: input, Conditions: slices.Clone(conditions)}
}

// RowNumber adds a column that numbers the rows of each partition from 1.
func (p *Plan) RowNumber(input Node, partition []*expr.Expr, order []SortKey) (Node, *expr.Expr) {
	call := WindowCall{
		Call:  Call{Column: p.NewColumn("row_number", types.BigInt.Type()), Func: "row_number"},
		Frame: Frame{End: Bound{Kind: CurrentRow}},
	}
	return &Window{Input: input, Partition: slices.Clone(partition), Order: slices.Clone(order), Calls: []WindowCall{call}}, call.Ref()
}

// Free returns a reference to each column that a tree reads from outside
// itself, as the right side of a dependent join does.
func Free(root Node) []*expr.Expr {
	var free []*expr.Expr
	known := map[expr.ColumnID]bool{}
	Walk(root, func(n Node) {
		for _, place := range Exprs(n) {
			expr.Walk(*place, func(e *expr.Expr) bool {
				if e.Op == expr.OpColumn {
					free = append(free, e)
				}
				return true
			})
		}
		for _, c := range n.Columns() {
			known[c.ID] = true
		}
		if scan, ok := n.(*Scan); ok {
			for _, f := range scan.Fields {
				known[f.ID] = true
			}
		}
	})
	return slices.DeleteFunc(free, func(e *expr.Expr) bool {
		seen := known[e.Column]
		known[e.Column] = true
		return seen
	})
}

// Rewrite replaces every expression of a tree by what f returns for it.
func Rewrite(root Node, f func(*expr.Expr) *expr.Expr) {
	Walk(root, func(n Node) {
		for _, place := range Exprs(n) {
			*place = f(*place)
		}
	})
}
