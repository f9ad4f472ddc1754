package plan

import "github.com/mrbatch/mrbatch/internal/query/expr"

// An Exchange passes rows from the tasks of one step on a cluster to those of
// another. Only a plan that has been cut into such steps has one.
type Exchange struct {
	Estimate
	Input Node
	// Keys, if there are any, bring rows with equal values to one task, from all
	// exchanges alike. Without them the rows keep their order.
	Keys []*expr.Expr
	// Witnesses also gives every task some row, and some row whose key is NULL,
	// if the input has any. A NullAware join asks no more of the other keys' rows.
	Witnesses bool
	// Broadcast gives every task all the rows.
	Broadcast bool
}

// Columns implements Node.
func (n *Exchange) Columns() []Column { return n.Input.Columns() }

// Inputs implements Node.
func (n *Exchange) Inputs() []*Node { return []*Node{&n.Input} }

func (n *Exchange) text() string {
	switch {
	case n.Broadcast:
		return "Broadcast"
	case len(n.Keys) > 0:
		return "Exchange by " + commas(n.Keys, short)
	}
	return "Exchange in order"
}
