package plan

import (
	"errors"
	"fmt"
	"slices"

	"github.com/mrbatch/mrbatch/internal/query/expr"
	"github.com/mrbatch/mrbatch/internal/query/types"
)

// Check reports the first way in which a plan breaks the rules of its nodes.
func (p *Plan) Check() error {
	c := checker{seen: map[Node]bool{}}
	for _, s := range p.Shared {
		c.node(s.Root, nil)
		c.shared = append(c.shared, s)
	}
	c.node(p.Root, nil)
	if c.err == nil && len(p.Root.Columns()) != len(p.Names) {
		return errors.New("invalid plan: the result's columns and names differ in number")
	}
	return c.err
}

type checker struct {
	shared []*Shared
	seen   map[Node]bool
	err    error
}

func (c *checker) require(ok bool, n Node, problem string) {
	if !ok && c.err == nil {
		c.err = fmt.Errorf("invalid plan: %s at %s", problem, Describe(n))
	}
}

// node checks a tree that may read these columns from outside it.
func (c *checker) node(n Node, outer []Column) {
	c.require(!c.seen[n], n, "a node is used twice")
	c.seen[n] = true
	visible := outer
	for _, input := range n.Inputs() {
		if join, ok := n.(*Join); ok && join.Dependent {
			c.node(*input, visible)
		} else {
			c.node(*input, outer)
		}
		visible = slices.Concat(visible, (*input).Columns())
	}
	ids := IDs(n.Columns())
	slices.Sort(ids)
	c.require(len(slices.Compact(ids)) == len(ids), n, "a column occurs twice")

	switch n := n.(type) {
	case *Scan:
		visible = slices.Clip(visible)
		for _, f := range n.Fields {
			visible = append(visible, f.Column)
		}
	case *Read:
		c.require(slices.Contains(c.shared, n.Source), n, "a shared subplan is read before it is computed")
		for i, id := range n.From {
			c.reads(n, n.Source.Root.Columns(), expr.Column(id, n.Output[i].Type, n.Output[i].Name))
		}
	case *Project:
		for _, a := range n.Output {
			c.require(a.Type.Equal(a.Expr.Type), n, "a column and its expression differ in type")
		}
	case *Filter:
		c.require(!slices.ContainsFunc(n.Conditions, func(e *expr.Expr) bool { return e.Type.Kind != types.Boolean }), n, "a condition is not BOOLEAN")
	case *UnionAll:
		for _, branch := range n.Branches {
			c.require(slices.EqualFunc(branch.Columns(), n.Output, func(a, b Column) bool { return a.Type.Equal(b.Type) }), n, "a branch has other columns")
		}
	case *Join:
		for _, key := range n.Keys {
			c.require(key.Left.Type.Equal(key.Right.Type), n, "the sides of a key differ in type")
			c.reads(n, slices.Concat(outer, n.Left.Columns()), key.Left)
			c.reads(n, slices.Concat(outer, n.Right.Columns()), key.Right)
		}
	}
	var list []*expr.Expr
	for _, place := range Exprs(n) {
		list = append(list, *place)
	}
	c.reads(n, visible, list...)
}

func (c *checker) reads(n Node, visible []Column, list ...*expr.Expr) {
	typeOf := make(map[expr.ColumnID]types.Type, len(visible))
	for _, column := range visible {
		typeOf[column.ID] = column.Type
	}
	for _, e := range list {
		expr.Walk(e, func(part *expr.Expr) bool {
			if t, ok := typeOf[part.Column]; part.Op == expr.OpColumn && (!ok || !t.Equal(part.Type)) {
				c.require(false, n, "the column "+part.Name+" is missing or has another type")
			}
			return true
		})
	}
}
