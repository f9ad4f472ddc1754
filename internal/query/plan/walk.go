package plan

import (
	"slices"

	"github.com/mrbatch/mrbatch/internal/query/expr"
)

// Ref returns an expression that reads the column.
func (c Column) Ref() *expr.Expr { return expr.Column(c.ID, c.Type, c.Name) }

// IDs returns the ids of columns, as expr.Compile takes them.
func IDs(columns []Column) []expr.ColumnID {
	ids := make([]expr.ColumnID, len(columns))
	for i, c := range columns {
		ids[i] = c.ID
	}
	return ids
}

// Keep returns assignments that pass columns through under their own ids.
func Keep(columns []Column) []Assignment {
	list := make([]Assignment, len(columns))
	for i, c := range columns {
		list[i] = Assignment{c, c.Ref()}
	}
	return list
}

// Roots returns the places of the shared subplans' roots, and last of the plan's.
func (p *Plan) Roots() []*Node {
	var roots []*Node
	for _, s := range p.Shared {
		roots = append(roots, &s.Root)
	}
	return append(roots, &p.Root)
}

// Walk calls visit for the nodes of a tree, inputs first. It does not enter shared subplans.
func Walk(n Node, visit func(Node)) {
	for _, input := range n.Inputs() {
		Walk(*input, visit)
	}
	visit(n)
}

// Exprs returns the places of a node's own expressions. None is nil.
func Exprs(n Node) []**expr.Expr {
	var places exprPlaces
	switch n := n.(type) {
	case *Scan:
		places.list(n.Filters)
	case *Values:
		for _, tuple := range n.Tuples {
			places.list(tuple)
		}
	case *Filter:
		places.list(n.Conditions)
	case *Project:
		places.assignments(n.Output)
	case *Unnest:
		places.assignments(n.Lists)
	case *Aggregate:
		places.assignments(n.Groups)
		for i := range n.Calls {
			places = append(places, n.Calls[i].Exprs()...)
		}
	case *Window:
		places.list(n.Partition)
		places.order(n.Order)
		for i := range n.Calls {
			places = append(places, n.Calls[i].Exprs()...)
			places = append(places, &n.Calls[i].Frame.Start.Value, &n.Calls[i].Frame.End.Value)
		}
	case *Join:
		for i := range n.Keys {
			places = append(places, &n.Keys[i].Left, &n.Keys[i].Right)
		}
		places.list(n.Residual)
	case *Sort:
		places.order(n.Keys)
	case *Exchange:
		places.list(n.Keys)
	}
	return places.present()
}

// Exprs returns the places of a call's expressions. None is nil.
func (c *Call) Exprs() []**expr.Expr {
	places := exprPlaces{&c.Filter}
	places.list(c.Args)
	places.order(c.Order)
	return places.present()
}

type exprPlaces []**expr.Expr

func (p exprPlaces) present() []**expr.Expr {
	return slices.DeleteFunc(p, func(e **expr.Expr) bool { return *e == nil })
}

func (p *exprPlaces) list(list []*expr.Expr) {
	for i := range list {
		*p = append(*p, &list[i])
	}
}

func (p *exprPlaces) assignments(list []Assignment) {
	for i := range list {
		*p = append(*p, &list[i].Expr)
	}
}

func (p *exprPlaces) order(keys []SortKey) {
	for i := range keys {
		*p = append(*p, &keys[i].Expr)
	}
}

// Origin follows a column of n down to the Scan that reads it, and returns the
// column's id there. It goes only where dropping all the scan's rows with some
// value removes just the rows of n with that value. So a
// join that discards n's unmatched rows, by a key that is not NullEqual, may
// have the scan skip the keys that its other side lacks. It returns nil if
// there is no such scan.
func Origin(n Node, id expr.ColumnID) (*Scan, expr.ColumnID) {
	through := func(input Node, list []Assignment) (*Scan, expr.ColumnID) {
		i := slices.IndexFunc(list, func(a Assignment) bool { return a.ID == id && a.Expr.Op == expr.OpColumn })
		if i < 0 {
			return nil, 0
		}
		return Origin(input, list[i].Expr.Column)
	}
	has := func(input Node) bool { return slices.Contains(IDs(input.Columns()), id) }
	switch n := n.(type) {
	case *Scan:
		if has(n) {
			return n, id
		}
	case *Filter:
		return Origin(n.Input, id)
	case *Unnest:
		return Origin(n.Input, id)
	case *Project:
		return through(n.Input, n.Output)
	case *Aggregate:
		if n.Sets == nil {
			return through(n.Input, n.Groups)
		}
	case *Join:
		// Dropping rows of a padded side would turn matched rows into padded ones.
		if has(n.Left) && n.Kind != Right && n.Kind != Full && n.Kind != RightSingle {
			return Origin(n.Left, id)
		}
		if has(n.Right) && n.Kind != Left && n.Kind != Full && n.Kind != Single {
			return Origin(n.Right, id)
		}
	}
	return nil, 0
}
