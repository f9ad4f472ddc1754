package optimize

import (
	"math"

	"github.com/mrbatch/mrbatch/internal/query/plan"
)

// pushLimits tells a sort how many of its rows a limit above it takes.
func (o *optimizer) pushLimits() {
	o.walk(func(n plan.Node) {
		limit, ok := n.(*plan.Limit)
		if !ok || limit.Count <= 0 || limit.Offset > math.MaxInt64-limit.Count {
			return
		}
		if sort, ok := (*belowProjections(&limit.Input)).(*plan.Sort); ok {
			sort.Limit = limit.Offset + limit.Count
		}
	})
}

// belowProjections returns the place of the first node, from this one down, that is no Project.
func belowProjections(place *plan.Node) *plan.Node {
	for {
		project, ok := (*place).(*plan.Project)
		if !ok {
			return place
		}
		place = &project.Input
	}
}
