package cluster

import (
	"slices"
	"strconv"

	"github.com/mrbatch/mrbatch/internal/engine/schedule"
	"github.com/mrbatch/mrbatch/sortmerge"
)

// A Cut is a way to divide records.
type Cut int

// Ranges leaves the dividing to the [Sink]; under the others the engine names each record's reducer.
const (
	Ranges Cut = iota
	Hash
	Custom
)

// A Route divides the datasets that a step reads among so many reducers.
type Route struct {
	Cut      Cut
	Reducers int
	Parted   bool // each has a part of its own, and not a range within the only one
	Whole    bool // the only one makes all the parts
}

// NeedsBounds reports whether the reducers' ranges have to be found from a sample of the keys.
func (r Route) NeedsBounds() bool { return r.Cut == Ranges && r.Reducers > 1 }

// RouteOf uses up to so many reducers, such that the output, which has so many
// parts, is what one machine would write. A step that reads no dataset has none.
func RouteOf(step *schedule.Step, reducers, parts int) Route {
	if len(step.From) == 0 {
		return Route{}
	}
	cut := map[sortmerge.Partitioner]Cut{sortmerge.Hash: Hash, sortmerge.Prefixed: Custom}[step.From[0].Partitioner]
	// Under a limit each task sends only its first records, so one reducer is enough.
	limited := slices.ContainsFunc(step.From, func(d *schedule.Dataset) bool { return d.Limit > 0 })
	switch {
	case limited || step.Place != schedule.Spread || step.WholeParts && step.OnePart:
		return Route{Reducers: 1, Whole: true}
	case step.Drive == nil && (cut == Custom || step.WholeParts || len(step.Sinks) > 0 && parts == reducers):
		return Route{Cut: cut, Reducers: parts, Parted: true}
	}
	return Route{Reducers: reducers}
}

// RunsHere reports whether a step stays in the coordinator's process.
func RunsHere(step *schedule.Step) bool {
	return step.Place == schedule.Here || step.Place == schedule.Spread && step.Source == nil && step.From == nil && step.Tasks == 0
}

// Describe says which tasks run a step.
func Describe(step *schedule.Step, reducers int) string {
	tasks := max(RouteOf(step, reducers, reducers).Reducers, step.Tasks)
	switch {
	case RunsHere(step):
		return "here"
	case step.Place == schedule.OneTask || tasks == 1:
		return "one task"
	case step.Source != nil:
		return "a task for each split"
	}
	return strconv.Itoa(tasks) + " tasks"
}
