package spread

import (
	"slices"

	"github.com/mrbatch/mrbatch/internal/engine/schedule"
	"github.com/mrbatch/mrbatch/internal/query/expr"
	"github.com/mrbatch/mrbatch/internal/query/plan"
)

// takesBroadcast reports whether a join's rows each follow from one left row and all the right ones.
func takesBroadcast(kind plan.JoinKind) bool {
	return slices.Contains([]plan.JoinKind{plan.Inner, plan.Left, plan.Semi, plan.Anti, plan.Mark, plan.Single}, kind)
}

// joinKeys returns those by which rows can be sent: the join must compute the same values again.
func joinKeys(n *plan.Join) (left, right []*expr.Expr) {
	for _, key := range n.Keys {
		if !expr.Volatile(key.Left) && !expr.Volatile(key.Right) {
			left, right = append(left, key.Left), append(right, key.Right)
		}
	}
	return left, right
}

func (c *cutter) join(place *plan.Node, n *plan.Join) flow {
	keys, _ := joinKeys(n)
	if !takesBroadcast(n.Kind) && n.Kind != plan.Full && (keys == nil || c.isSmall(n.Left)) {
		*place = &plan.Project{Estimate: n.Estimate, Input: n, Output: plan.Keep(n.Columns())}
		n.Mirror()
	}
	right, left := c.flow(&n.Right), c.flow(&n.Left)
	switch {
	case takesBroadcast(n.Kind) && (keys == nil || c.isSmall(n.Right)):
		return c.broadcastJoin(n, left, right)
	case keys == nil:
		rows := c.exchange(&n.Right, right, plan.Exchange{})
		f := c.reading(c.exchange(&n.Left, left, plan.Exchange{}), schedule.OneTask, "a full join has no equality")
		f.steps[0].read(rows, c.size(rows))
		return f
	}
	return c.hashJoin(n, left, right)
}

func (s *Step) read(n plan.Node, bytes float64) { s.From, s.bytes = append(s.From, n), s.bytes+bytes }

func (c *cutter) broadcastJoin(n *plan.Join, left, right flow) flow {
	c.keepSmallHere(right)
	side := c.exchange(&n.Right, right, plan.Exchange{Broadcast: true})
	if left.whole() && left.steps[0].Place == schedule.Here && (!c.isSmall(side) || !c.isSmall(n)) {
		left = c.reading(c.exchange(&n.Left, left, plan.Exchange{}), schedule.Spread, "")
	}
	for _, step := range left.steps {
		step.Sides, step.bytes = append(step.Sides, side), max(step.bytes+c.size(side), c.size(n))
	}
	return left
}

// hashJoin brings the rows of each key to one task. A side that is divided by some of the keys already stays where it is.
func (c *cutter) hashJoin(n *plan.Join, left, right flow) flow {
	leftKeys, rightKeys := joinKeys(n)
	only := func(indexes []int) {
		var l, r []*expr.Expr
		for _, i := range indexes {
			l, r = append(l, leftKeys[i]), append(r, rightKeys[i])
		}
		leftKeys, rightKeys = l, r
	}
	f := left
	var sent *plan.Exchange
	switch onLeft, onRight := left.matching(leftKeys), right.matching(rightKeys); {
	case onLeft != nil:
		only(onLeft)
		sent = c.exchange(&n.Right, right, plan.Exchange{Keys: rightKeys, Witnesses: n.NullAware})
	case onRight != nil && !n.NullAware:
		only(onRight)
		f, sent = right, c.exchange(&n.Left, left, plan.Exchange{Keys: leftKeys})
	default:
		c.keepSmallHere(right)
		sent = c.exchange(&n.Right, right, plan.Exchange{Keys: rightKeys, Witnesses: n.NullAware})
		f = c.reading(c.exchange(&n.Left, left, plan.Exchange{Keys: leftKeys}), schedule.Spread, "")
	}
	f.steps[0].read(sent, c.size(sent))

	// A side that may be padded has NULL keys in any task.
	f.hashed = make([][]expr.ColumnID, len(leftKeys))
	for k := range f.hashed {
		if takesBroadcast(n.Kind) && leftKeys[k].Op == expr.OpColumn {
			f.hashed[k] = append(f.hashed[k], leftKeys[k].Column)
		}
		if takesBroadcast(n.Kind.Mirror()) && rightKeys[k].Op == expr.OpColumn {
			f.hashed[k] = append(f.hashed[k], rightKeys[k].Column)
		}
	}
	return f
}
