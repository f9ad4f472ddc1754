package schedule

import (
	"iter"
	"slices"

	"github.com/mrbatch/mrbatch/internal/engine/metrics"
)

// Walk gives runner the run's steps in order, and those of a loop once for each round.
func (e *Engine) Walk(runner StepRunner) error {
	return e.walk(runner, e.steps, func(*Dataset) bool { return false })
}

// walk frees each dataset after the last step that uses it, unless that is needed later.
func (e *Engine) walk(runner StepRunner, steps []*Step, later func(*Dataset) bool) error {
	for i, step := range steps {
		keep := func(d *Dataset) bool { return later(d) || uses(steps[i+1:], d) }
		var err error
		if step.Loop != nil {
			err = e.walkLoop(runner, step.Loop, keep)
		} else {
			err = runner.RunStep(step, keep)
		}
		if err != nil {
			return err
		}
		for d := range datasetsOf(steps[i : i+1]) {
			if !keep(d) {
				runner.Free(d)
			}
		}
	}
	return nil
}

func (e *Engine) walkLoop(runner StepRunner, loop *Loop, keep func(*Dataset) bool) error {
	runner.Alias(loop.Current, loop.Start)
	if !keep(loop.Start) && !uses(loop.Body, loop.Start) {
		runner.Free(loop.Start)
	}
	// What the body reads from outside lasts for all the rounds.
	later := func(d *Dataset) bool { return d == loop.Next || d != loop.Current && !slices.Contains(loop.Local, d) }
	outerRound, outerTotals := e.round, e.roundTotals
	defer func() { e.round, e.roundTotals = outerRound, outerTotals }()
	for round, done := 1, false; !done; round++ {
		totals := &metrics.Totals{}
		e.round, e.roundTotals = round, totals
		if err := e.walk(runner, loop.Body, later); err != nil {
			return err
		}
		outerTotals.Merge(*totals)
		runner.Alias(loop.Current, loop.Next)
		runner.Free(loop.Next)
		done = loop.Until != nil && loop.Until(totals) || round >= loop.Rounds
	}
	runner.Alias(loop.Result, loop.Current)
	runner.Free(loop.Current)
	return nil
}

// allSteps yields steps, and those within their loops.
func allSteps(steps []*Step) iter.Seq[*Step] {
	return func(yield func(*Step) bool) {
		for _, step := range steps {
			if !yield(step) {
				return
			}
			if step.Loop == nil {
				continue
			}
			for inner := range allSteps(step.Loop.Body) {
				if !yield(inner) {
					return
				}
			}
		}
	}
}

// datasetsOf yields the datasets that steps fill or read, some of them repeatedly.
func datasetsOf(steps []*Step) iter.Seq[*Dataset] {
	var all []*Dataset
	for step := range allSteps(steps) {
		all = append(all, slices.Concat(step.From, step.Sides, step.Into)...)
		if step.Loop != nil {
			all = append(all, step.Loop.Start, step.Loop.Result)
		}
	}
	return slices.Values(all)
}

func uses(steps []*Step, d *Dataset) bool {
	return slices.Contains(slices.Collect(datasetsOf(steps)), d)
}

// mostAtOnce is the most datasets that exist at one time, or a few more.
func mostAtOnce(steps []*Step) (most int) {
	for i, step := range steps {
		live := map[*Dataset]bool{}
		for d := range datasetsOf(steps[:i+1]) {
			if uses(steps[i:], d) && (step.Loop == nil || !slices.Contains(step.Loop.Local, d)) {
				live[d] = true
			}
		}
		count := len(live)
		if step.Loop != nil {
			count += mostAtOnce(step.Loop.Body)
		}
		most = max(most, count)
	}
	return most
}
