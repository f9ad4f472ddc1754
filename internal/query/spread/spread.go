// Package spread cuts a plan into the steps that a cluster runs one after the other.
//
// Rows flow from a scan through filters, projections and the probes of joins
// until an operator needs rows that other tasks have. There a step ends:
//
//   - An Aggregate, a Sort or a Window is cut in two at the dataset that it has
//     anyway. The engine divides that dataset among the next step's tasks by
//     ranges of its keys, so the result is in the order of a local run.
//   - A join gets an Exchange on its right side, which sends a small side to every
//     task, or else one on both sides, which bring equal keys together.
//   - A Limit and a shared subplan get an Exchange that keeps the order.
//
// Each branch of a union is a step of its own, up to the next cut. Cutting
// depends on nothing but the plan and the options, so every process gets the same steps.
package spread

import (
	"slices"

	"github.com/mrbatch/mrbatch/internal/engine/schedule"
	"github.com/mrbatch/mrbatch/internal/query/expr"
	"github.com/mrbatch/mrbatch/internal/query/plan"
)

// Options describe the cluster.
type Options struct {
	// Reducers is the number of tasks in a step that reads no table.
	Reducers int
	// Small is the most bytes that are sent to every task, or that the submitting process works on.
	Small float64
	// Gather has the submitting process give the result.
	Gather bool
}

// A Step is a stretch of a plan. Nodes that it reads or fills are cut.
type Step struct {
	Place schedule.Place
	// Why says what keeps it to one task.
	Why string

	// Its tasks divide among them a Scan or a Range, or else the rows of From.
	Source plan.Node
	From   []plan.Node
	// Sides are the exchanges that every task reads whole.
	Sides []plan.Node
	// Branches has the one that it runs of each union on its way.
	Branches map[*plan.UnionAll]plan.Node
	// Into is the node whose first half it ends with, or nil if it gives the result.
	Into plan.Node

	bytes float64 // that it is likely to read
}

// A flow is the steps that give a node's rows, and have not ended yet.
type flow struct {
	steps []*Step
	// hashed, unless nil, says that the only step reads exchanges by hash. It has
	// for each of their keys the columns that are equal to it.
	hashed [][]expr.ColumnID
}

// whole reports whether one process has all the rows.
func (f flow) whole() bool { return len(f.steps) == 1 && f.steps[0].Place != schedule.Spread }

type cutter struct {
	Options
	plan   *plan.Plan
	steps  []*Step
	widths map[expr.ColumnID]float64 // of text, where a sample tells
}

// Cut adds exchanges to an optimised plan, and returns its steps in the order in which they run.
func Cut(p *plan.Plan, options Options) []*Step {
	c := &cutter{Options: options, plan: p, widths: map[expr.ColumnID]float64{}}
	for _, shared := range p.Shared {
		f := c.flow(&shared.Root)
		c.keepSmallHere(f)
		c.exchange(&shared.Root, f, plan.Exchange{})
	}
	f := c.flow(&p.Root)
	if c.Gather && (!f.whole() || f.steps[0].Place != schedule.Here) {
		f = c.reading(c.exchange(&p.Root, f, plan.Exchange{}), schedule.Here, "")
	}
	c.end(f, nil)
	return c.steps
}

// flow cuts what is below a node, and may put another in its place.
func (c *cutter) flow(place *plan.Node) flow {
	switch n := (*place).(type) {
	case *plan.Scan:
		for _, f := range n.Fields {
			c.widths[f.ID] = n.Table.Columns[f.Index].Width
		}
		return flow{steps: []*Step{{Source: n, bytes: n.Table.Bytes}}}
	case *plan.Range:
		if !c.isSmall(n) {
			return flow{steps: []*Step{{Source: n, bytes: c.size(n)}}}
		}
	case *plan.Read:
		for i, id := range n.From {
			c.widths[n.Output[i].ID] = c.widths[id]
		}
		return c.reading(n.Source.Root, schedule.Spread, "")
	case *plan.Filter:
		return c.flow(&n.Input)
	case *plan.Unnest:
		return c.flow(&n.Input)
	case *plan.Project:
		return c.renamed(c.flow(&n.Input), n.Output)
	case *plan.UnionAll:
		return c.union(n)
	case *plan.Limit:
		return c.limit(n)
	case *plan.Sort:
		return c.sort(n)
	case *plan.Window:
		return c.window(n)
	case *plan.Aggregate:
		if outer := c.plan.SplitDistinct(n); outer != nil {
			*place, n = outer, outer
		}
		return c.aggregate(n)
	case *plan.Join:
		return c.join(place, n)
	}
	return flow{steps: []*Step{{Place: schedule.Here}}}
}

// end lets the steps of a flow fill a node.
func (c *cutter) end(f flow, into plan.Node) {
	for _, step := range f.steps {
		step.Into = into
	}
	c.steps = append(c.steps, f.steps...)
}

// exchange ends a flow with an exchange, which takes the place of its node.
func (c *cutter) exchange(place *plan.Node, f flow, e plan.Exchange) *plan.Exchange {
	e.Estimate, e.Input = *(*place).Estimated(), *place
	*place = &e
	c.end(f, &e)
	return &e
}

// reading starts a flow at the second half of a node.
func (c *cutter) reading(n plan.Node, place schedule.Place, why string) flow {
	if place == schedule.Spread && c.Reducers == 1 {
		place = schedule.OneTask
	}
	return flow{steps: []*Step{{Place: place, Why: why, From: []plan.Node{n}, bytes: c.size(*n.Inputs()[0])}}}
}

// gathering is reading for rows that one process must have.
func (c *cutter) gathering(n plan.Node, small bool, why string) flow {
	if small {
		return c.reading(n, schedule.Here, "")
	}
	return c.reading(n, schedule.OneTask, why)
}

// keepSmallHere spares steps with little to read the wait for a job.
func (c *cutter) keepSmallHere(f flow) {
	for _, step := range f.steps {
		if step.bytes <= c.Small {
			step.Place, step.Why = schedule.Here, ""
		}
	}
}

// size estimates the bytes in a node's rows.
func (c *cutter) size(n plan.Node) float64 {
	width := 8.0
	for _, column := range n.Columns() {
		width += plan.Width(column.Type, c.widths[column.ID])
	}
	return n.Estimated().Rows * width
}

func (c *cutter) isSmall(n plan.Node) bool { return c.size(n) <= c.Small }

// renamed follows what is known of columns to their new ids.
func (c *cutter) renamed(f flow, list []plan.Assignment) flow {
	for _, a := range list {
		if a.Expr.Op != expr.OpColumn {
			continue
		}
		c.widths[a.ID] = c.widths[a.Expr.Column]
		for k, equal := range f.hashed {
			if slices.Contains(equal, a.Expr.Column) {
				f.hashed[k] = append(equal, a.ID)
			}
		}
	}
	return f
}

// matching returns for each key of the hash the index of an expression that is equal to it, or else nil.
func (f flow) matching(list []*expr.Expr) (indexes []int) {
	for _, equal := range f.hashed {
		i := slices.IndexFunc(list, func(e *expr.Expr) bool { return e.Op == expr.OpColumn && slices.Contains(equal, e.Column) })
		if i < 0 {
			return nil
		}
		indexes = append(indexes, i)
	}
	return indexes
}
