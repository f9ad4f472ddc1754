package exec

import (
	"fmt"

	"github.com/mrbatch/mrbatch/internal/engine/schedule"
	"github.com/mrbatch/mrbatch/internal/query/plan"
)

// An Aggregate, a Sort, a Window and an Exchange each have a half that fills a
// dataset and a half that reads it. On a cluster the halves run in different
// processes, and the engine takes the dataset from the one to the other.

// A Share is the part of a plan that one process of a cluster runs. The zero Share is all of it.
type Share struct {
	// Cuts are the nodes whose input is in a dataset already, from [NewDataset].
	Cuts map[plan.Node]*schedule.Dataset
	// Branches has the one branch to run of some unions.
	Branches map[*plan.UnionAll]plan.Node
	// The process runs the task numbered Task, of so many in the step numbered Step.
	Step, Task, Tasks int
	// Buckets is the number of classes into which every Exchange hashes its keys.
	Buckets int
}

// NewDataset returns the dataset between the halves of a node.
func NewDataset(n plan.Node) (*schedule.Dataset, error) {
	switch n := n.(type) {
	case *plan.Aggregate:
		layout, err := newGroupLayout(n, 0)
		if err != nil {
			return nil, err
		}
		return layout.newDataset(), nil
	case *plan.Sort:
		return &schedule.Dataset{Ranked: true, Limit: n.Limit}, nil
	case *plan.Window:
		return &schedule.Dataset{Ranked: true, GroupLen: partitionLen}, nil
	case *plan.Exchange:
		return &schedule.Dataset{}, nil
	}
	return nil, fmt.Errorf("a %T has no halves", n)
}

// SortsRows reports whether an aggregation's dataset takes its rows, as for a
// quantile, and not just a few states of each group.
func SortsRows(n *plan.Aggregate) bool {
	layout, err := newGroupLayout(n, 0)
	return err == nil && len(layout.streams) > 0
}

// Fill runs the first half of a node that is among the Cuts. It is to that what Execute is to the plan.
func (q *Query) Fill(s *schedule.Session, n plan.Node) error {
	defer q.begin(s)()
	q.current = q.figuresOf(n)
	into := q.Cuts[n]
	switch n := n.(type) {
	case *plan.Aggregate:
		return q.fillGroups(n, into)
	case *plan.Sort:
		return q.feed(n.Input, q.sortInput(n, into))
	case *plan.Window:
		return q.feed(n.Input, q.windowInput(n, into))
	case *plan.Exchange:
		return q.feed(n.Input, q.exchangeInput(n, into))
	}
	return fmt.Errorf("a %T has no halves", n)
}

// twoHalves runs a node whose input goes through a dataset: both halves, or the second of one that is cut.
func (q *Query) twoHalves(n plan.Node, input func(*schedule.Dataset) *Consumer, output func(*schedule.Dataset) error) error {
	d := q.Cuts[n]
	if d == nil {
		var err error
		if d, err = NewDataset(n); err != nil {
			return err
		}
		defer q.Session.Free(d)
		in := input(d)
		if err := q.Produce(*n.Inputs()[0], in); err != nil || !in.fed {
			return err
		}
	}
	q.noteHeld(d)
	return output(d)
}
