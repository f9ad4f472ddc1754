package spread

import (
	"math"
	"slices"

	"github.com/mrbatch/mrbatch/internal/engine/schedule"
	"github.com/mrbatch/mrbatch/internal/query/exec"
	"github.com/mrbatch/mrbatch/internal/query/expr"
	"github.com/mrbatch/mrbatch/internal/query/plan"
)

func (c *cutter) union(n *plan.UnionAll) (all flow) {
	for i := range n.Branches {
		for _, step := range c.flow(&n.Branches[i]).steps {
			if step.Branches == nil {
				step.Branches = map[*plan.UnionAll]plan.Node{}
			}
			step.Branches[n] = n.Branches[i]
			all.steps = append(all.steps, step)
		}
	}
	if !slices.ContainsFunc(all.steps, func(s *Step) bool { return s.Source != nil || len(s.From)+len(s.Sides) > 0 }) {
		return flow{steps: []*Step{{Place: schedule.Here}}} // all its rows are written in the query
	}
	return all
}

func (c *cutter) limit(n *plan.Limit) flow {
	f := c.flow(&n.Input)
	if f.whole() {
		return f
	}
	if n.Count != plan.NoLimit {
		most := n.Count + min(n.Offset, math.MaxInt64-n.Count)
		n.Input = &plan.Limit{Estimate: plan.Estimate{Rows: min(n.Input.Estimated().Rows, float64(most))}, Input: n.Input, Count: most}
	}
	rows := c.exchange(&n.Input, f, plan.Exchange{})
	return c.gathering(rows, c.isSmall(rows), "LIMIT and OFFSET count rows in their order")
}

func (c *cutter) sort(n *plan.Sort) flow {
	f := c.flow(&n.Input)
	if f.whole() {
		return f
	}
	c.end(f, n)
	if small := c.isSmall(n); small || n.Limit > 0 {
		return c.gathering(n, small, "LIMIT counts rows in their order")
	}
	return c.reading(n, schedule.Spread, "")
}

func (c *cutter) window(n *plan.Window) flow {
	f := c.flow(&n.Input)
	if f.whole() {
		return f
	}
	c.end(f, n)
	if len(n.Partition) == 0 {
		return c.reading(n, schedule.OneTask, "a window has no PARTITION BY")
	}
	return c.reading(n, schedule.Spread, "")
}

func (c *cutter) aggregate(n *plan.Aggregate) flow {
	f := c.flow(&n.Input)
	var groups []*expr.Expr
	for _, group := range n.Groups {
		groups = append(groups, group.Expr)
	}
	if n.Sets != nil {
		f.hashed = nil
	}
	if f = c.renamed(f, n.Groups); f.whole() || f.matching(groups) != nil {
		return f
	}
	// The position of a row, by which such calls choose, counts the tasks of one step.
	if len(f.steps) > 1 && slices.ContainsFunc(n.Calls, func(call plan.Call) bool { return plan.FindFunction(call.Func).Ordered }) {
		if f = c.reading(c.exchange(&n.Input, f, plan.Exchange{}), schedule.Spread, ""); f.whole() {
			return f
		}
	}
	c.end(f, n)
	if len(n.Groups) == 0 {
		return c.gathering(n, !exec.SortsRows(n), "an aggregate without GROUP BY needs all rows in order")
	}
	return c.reading(n, schedule.Spread, "")
}
