// Package plan is the logical plan of a query: a tree of relational
// operators, which package bind builds, package optimize rewrites and the
// executor runs.
//
// A plan is plain data. A column has an id that is unique in the plan, and
// expressions refer to columns by id, never by position. An expression of a
// node reads only columns of that node's inputs. A node is used once in the
// tree; what is read twice is a [Shared] subplan.
//
// Scan, Values, Range and Sort give their rows in order. Filter, Project,
// Unnest, Limit, UnionAll and Read keep the order of their input. The order
// of rows from any other node is open.
package plan

import (
	"github.com/mrbatch/mrbatch/internal/query/expr"
	"github.com/mrbatch/mrbatch/internal/query/types"
)

// A Mode says what a statement asks for.
type Mode uint8

// The modes.
const (
	Run     Mode = iota // the rows of the query
	Explain             // the text of the plan, without running it
	Analyze             // the text of the plan with the figures of a run, whose rows are discarded
)

// A Plan is a whole query.
type Plan struct {
	Mode Mode
	// Root gives the result. Its columns are the result's, in order.
	Root Node
	// Names are the result's column names, one for each column of Root. They
	// may repeat.
	Names []string
	// Shared lists the subplans that Read nodes read. Each reads only those
	// before it.
	Shared []*Shared
	// LastID is the highest column id in use. Ids start at 1.
	LastID expr.ColumnID
}

// NewColumn returns a column with an unused id.
func (p *Plan) NewColumn(name string, t types.Type) Column {
	p.LastID++
	return Column{ID: p.LastID, Name: name, Type: t}
}

// A Column is one column of a node's output. Its name is only for people.
type Column struct {
	ID   expr.ColumnID
	Name string
	Type types.Type
}

// An Assignment gives a column the value of an expression of the same type.
// When the expression is just a column, the two may have the same id.
type Assignment struct {
	Column
	Expr *expr.Expr
}

// A Shared subplan is computed once, kept, and read by several Read nodes.
type Shared struct {
	Name string // for people
	Root Node
}

// A Node is an operator: a pointer to Scan, Values, Range, Read, Filter,
// Project, Unnest, Aggregate, Window, Join, Sort, Limit, UnionAll or Exchange.
type Node interface {
	// Columns returns the node's output, which may have no columns and still
	// have rows. No id occurs twice. The caller must not change the slice.
	Columns() []Column
	// Inputs returns the places of the node's inputs, left before right.
	Inputs() []*Node
	// Estimated returns the place of the optimiser's estimate for the node.
	Estimated() *Estimate
}

// An Estimate is the optimiser's guess at a node's output. No result may
// depend on it.
type Estimate struct {
	Rows float64
}

// Estimated implements part of Node.
func (e *Estimate) Estimated() *Estimate { return e }
