package plan

import (
	"slices"

	"github.com/mrbatch/mrbatch/internal/query/expr"
)

// Scan reads the rows of a table for which every filter is true.
type Scan struct {
	Estimate
	Table *Table
	// Fields are the columns in use, each at most once. There may be none.
	Fields []Field
	// Filters read only Fields. The scan must apply them all, and in this
	// order where one can fail: a later one sees only the rows that passed.
	Filters []*expr.Expr
}

// A Field is a column that a Scan reads.
type Field struct {
	Column
	Index      int  // in Table.Columns
	FilterOnly bool // only the filters read it, and it is not in the output
}

// Values gives rows that are written in the query. Its expressions read no
// columns. It may have no rows, or one row of no columns.
type Values struct {
	Estimate
	Output []Column
	Tuples [][]*expr.Expr
}

// Range gives Count rows of one BIGINT column: Start, Start+Step and so on.
// No value overflows.
type Range struct {
	Estimate
	Output             Column
	Start, Step, Count int64
}

// Read gives the rows of a shared subplan.
type Read struct {
	Estimate
	Source *Shared
	Output []Column
	// From[i] is the column of Source.Root that becomes Output[i].
	From []expr.ColumnID
}

// Filter keeps the rows for which every condition is true. A condition sees
// only the rows that passed those before it.
type Filter struct {
	Estimate
	Input      Node
	Conditions []*expr.Expr
}

// Project computes its columns from each row, and drops all others.
type Project struct {
	Estimate
	Input  Node
	Output []Assignment
}

// Unnest repeats each row once for each element of its longest list, and adds
// a column for each list with the element at that place, or NULL where the
// list is shorter. A row whose lists are all empty or NULL is dropped.
type Unnest struct {
	Estimate
	Input Node
	// Lists have expressions of a list type, and columns of the element type.
	Lists []Assignment
}

// Aggregate gives one row for each group of rows with the same values of
// Groups, where NULL equals NULL. Its output is Groups, Calls and, with
// grouping sets, SetIndex. Without Groups there is one row, even for an empty
// input. Without Calls it is DISTINCT.
type Aggregate struct {
	Estimate
	Input  Node
	Groups []Assignment
	Calls  []Call
	// Sets, unless nil, are grouping sets: lists of indexes in Groups. The
	// output is then that of one aggregation for each set, with NULL for the
	// groups outside it. An empty set gives one row even for an empty input.
	Sets [][]int
	// SetIndex is an INTEGER column with the index in Sets of the row's set.
	SetIndex Column
}

// A Call applies an aggregate or window function. Its column is the result.
type Call struct {
	Column
	// Func is the Name of a [Function], never an alias.
	Func string
	// Args are already cast as the Function says.
	Args []*expr.Expr
	// Distinct counts rows with equal Args once. Order then sorts only by
	// expressions that are among Args.
	Distinct bool
	// Filter, unless nil, leaves out the rows for which it is not true.
	Filter *expr.Expr
	// Order is the order in which the function sees rows. It is set only for
	// functions that are Ordered, and never in a Window.
	Order []SortKey
}

// Sort orders rows by its keys.
type Sort struct {
	Estimate
	Input Node
	Keys  []SortKey
	// Limit, if positive, is the number of leading rows to keep.
	Limit int64
}

// A SortKey is one term of an order. NullsFirst holds whatever Desc is.
type SortKey struct {
	Expr       *expr.Expr
	Desc       bool
	NullsFirst bool
}

// NoLimit is the Count of a Limit that only skips rows.
const NoLimit = -1

// Limit skips Offset rows and gives at most Count of the rest.
type Limit struct {
	Estimate
	Input         Node
	Offset, Count int64
}

// UnionAll gives the rows of each branch in turn. Every branch has columns of
// the same number and types as Output, and they are matched by position.
type UnionAll struct {
	Estimate
	Branches []Node
	Output   []Column
}

// Columns implements Node.
func (n *Scan) Columns() []Column {
	var columns []Column
	for _, f := range n.Fields {
		if !f.FilterOnly {
			columns = append(columns, f.Column)
		}
	}
	return columns
}

// Columns implements Node.
func (n *Aggregate) Columns() []Column {
	columns := Assigned(n.Groups)
	for _, c := range n.Calls {
		columns = append(columns, c.Column)
	}
	if n.Sets != nil {
		columns = append(columns, n.SetIndex)
	}
	return columns
}

// Columns implements Node.
func (n *Values) Columns() []Column { return n.Output }

// Columns implements Node.
func (n *Range) Columns() []Column { return []Column{n.Output} }

// Columns implements Node.
func (n *Read) Columns() []Column { return n.Output }

// Columns implements Node.
func (n *Filter) Columns() []Column { return n.Input.Columns() }

// Columns implements Node.
func (n *Project) Columns() []Column { return Assigned(n.Output) }

// Columns implements Node.
func (n *Unnest) Columns() []Column { return slices.Concat(n.Input.Columns(), Assigned(n.Lists)) }

// Columns implements Node.
func (n *Sort) Columns() []Column { return n.Input.Columns() }

// Columns implements Node.
func (n *Limit) Columns() []Column { return n.Input.Columns() }

// Columns implements Node.
func (n *UnionAll) Columns() []Column { return n.Output }

// Inputs implements Node.
func (n *Scan) Inputs() []*Node { return nil }

// Inputs implements Node.
func (n *Values) Inputs() []*Node { return nil }

// Inputs implements Node.
func (n *Range) Inputs() []*Node { return nil }

// Inputs implements Node.
func (n *Read) Inputs() []*Node { return nil }

// Inputs implements Node.
func (n *Filter) Inputs() []*Node { return []*Node{&n.Input} }

// Inputs implements Node.
func (n *Project) Inputs() []*Node { return []*Node{&n.Input} }

// Inputs implements Node.
func (n *Unnest) Inputs() []*Node { return []*Node{&n.Input} }

// Inputs implements Node.
func (n *Aggregate) Inputs() []*Node { return []*Node{&n.Input} }

// Inputs implements Node.
func (n *Sort) Inputs() []*Node { return []*Node{&n.Input} }

// Inputs implements Node.
func (n *Limit) Inputs() []*Node { return []*Node{&n.Input} }

// Inputs implements Node.
func (n *UnionAll) Inputs() []*Node {
	inputs := make([]*Node, len(n.Branches))
	for i := range n.Branches {
		inputs[i] = &n.Branches[i]
	}
	return inputs
}

// Assigned returns the columns of a list of assignments.
func Assigned(list []Assignment) []Column {
	columns := make([]Column, len(list))
	for i, a := range list {
		columns[i] = a.Column
	}
	return columns
}
