package plan

import (
	"slices"

	"github.com/mrbatch/mrbatch/internal/query/expr"
)

// A JoinKind says which rows and columns a join gives.
type JoinKind uint8

// The kinds of join.
const (
	Inner JoinKind = iota // each matching pair
	Left                  // each matching pair, and each left row without a match, padded with NULL
	Right                 // each matching pair, and each right row without a match
	Full                  // each matching pair, and each row of either side without a match

	Semi   // each left row that has a match, once; only the left columns
	Anti   // each left row that has no match; only the left columns
	Mark   // each left row once; the left columns and Join.Mark
	Single // as Left, but a left row with two matches is an error

	// RightSemi and the rest are the four above with the sides exchanged, so
	// that the rows to keep can be the ones that are built.
	RightSemi
	RightAnti
	RightMark
	RightSingle
)

// Mirror returns the kind that gives the same rows with the inputs exchanged.
func (k JoinKind) Mirror() JoinKind {
	return [...]JoinKind{Inner, Right, Left, Full, RightSemi, RightAnti, RightMark, RightSingle, Semi, Anti, Mark, Single}[k]
}

func (k JoinKind) String() string {
	return [...]string{"inner", "left", "right", "full", "semi", "anti", "mark", "single",
		"right semi", "right anti", "right mark", "right single"}[k]
}

// Join combines two inputs. The right one is the build side, which the
// optimiser makes the smaller. A pair of rows matches when all Keys are equal
// and all of Residual are true. Any kind may come without keys, without a
// residual, or without both.
//
// The output is the left columns, the right columns and the mark, as far as
// the kind has them, less those in Unused.
type Join struct {
	Estimate
	Kind        JoinKind
	Left, Right Node
	Keys        []JoinKey
	// Residual reads columns of both sides. A condition sees only the pairs
	// whose keys are equal and that passed the conditions before it.
	Residual []*expr.Expr
	// Mark is the BOOLEAN column of Mark and RightMark: whether the row has a match.
	Mark Column
	// NullAware gives Mark the three values of IN: a row without a match gets
	// NULL if the right side has a NULL key, or if its own key is NULL and the
	// right side has rows. In an optimised plan such a join has the kind Mark,
	// exactly one key, which is not NullEqual, and no residual.
	NullAware bool
	// Unused are columns that no node above reads.
	Unused []expr.ColumnID
	// Dependent lets the right side read the columns of each left row. No
	// optimised plan has such a join.
	Dependent bool
}

// A JoinKey compares an expression of the left columns with one of the right
// columns. Both have the same type.
type JoinKey struct {
	Left, Right *expr.Expr
	NullEqual   bool // NULL equals NULL; otherwise it equals nothing
}

// Mirror exchanges the inputs. The rows stay the same, but not the order of their columns.
func (n *Join) Mirror() {
	n.Kind, n.Left, n.Right = n.Kind.Mirror(), n.Right, n.Left
	for i := range n.Keys {
		n.Keys[i].Left, n.Keys[i].Right = n.Keys[i].Right, n.Keys[i].Left
	}
}

// Inputs implements Node.
func (n *Join) Inputs() []*Node { return []*Node{&n.Left, &n.Right} }

// Columns implements Node.
func (n *Join) Columns() []Column {
	var columns []Column
	if n.Kind != RightSemi && n.Kind != RightAnti && n.Kind != RightMark {
		columns = append(columns, n.Left.Columns()...)
	}
	if n.Kind != Semi && n.Kind != Anti && n.Kind != Mark {
		columns = append(columns, n.Right.Columns()...)
	}
	if n.Kind == Mark || n.Kind == RightMark {
		columns = append(columns, n.Mark)
	}
	return slices.DeleteFunc(columns, func(c Column) bool { return slices.Contains(n.Unused, c.ID) })
}
