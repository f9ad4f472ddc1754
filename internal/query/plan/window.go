package plan

import (
	"slices"

	"github.com/mrbatch/mrbatch/internal/query/expr"
)

// Window adds a column for each call to the rows of its input. Rows with the
// same values of Partition, where NULL equals NULL, form a partition, which is
// sorted by Order. Rows that are equal in Order are peers; without Order all
// the rows of a partition are.
type Window struct {
	Estimate
	Input     Node
	Partition []*expr.Expr
	Order     []SortKey
	Calls     []WindowCall
}

// A WindowCall applies a function to each row's frame. The ranking functions,
// lag and lead ignore the frame.
type WindowCall struct {
	Call
	Frame Frame
	// IgnoreNulls makes lag, lead, first_value, last_value and nth_value pass
	// over the rows whose first argument is NULL.
	IgnoreNulls bool
}

// A Frame is the rows of a partition from Start to End, both included. It may
// be empty.
type Frame struct {
	// Range counts by the value of the order, so that CurrentRow includes the
	// row's peers. Otherwise bounds count rows.
	Range      bool
	Start, End Bound
}

// IsWhole reports whether the frame is the whole partition.
func (f Frame) IsWhole() bool {
	return f.Start.Kind == UnboundedPreceding && f.End.Kind == UnboundedFollowing
}

// A BoundKind says where a frame starts or ends.
type BoundKind uint8

// The kinds of bound.
const (
	UnboundedPreceding BoundKind = iota // never an End
	Preceding
	CurrentRow
	Following
	UnboundedFollowing // never a Start
)

// A Bound is one end of a frame.
type Bound struct {
	Kind BoundKind
	// Rows is the distance of Preceding and Following in a ROWS frame. It is
	// not negative.
	Rows int64
	// Value is set for Preceding and Following in a RANGE frame, whose window
	// has one order key. It is that key moved by a constant distance, in the
	// right direction for the order, and it has the key's type. The frame
	// starts at the first row that does not sort before the current row's
	// Value, and ends at the last that does not sort after it. Value is NULL
	// where the key is, which makes the bound that of the row's peers.
	Value *expr.Expr
}

// Inputs implements Node.
func (n *Window) Inputs() []*Node { return []*Node{&n.Input} }

// Columns implements Node.
func (n *Window) Columns() []Column {
	columns := slices.Clone(n.Input.Columns())
	for _, c := range n.Calls {
		columns = append(columns, c.Column)
	}
	return columns
}
