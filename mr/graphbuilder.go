package mr

import (
	"cmp"
	"slices"

	"github.com/mrbatch/mrbatch/codec"
	"github.com/mrbatch/mrbatch/internal/engine/control"
	"github.com/mrbatch/mrbatch/internal/engine/metrics"
	"github.com/mrbatch/mrbatch/internal/engine/schedule"
)

// graphBuilder turns a Graph into the engine's steps for one run, and finds the
// mistakes that the compiler cannot.
type graphBuilder struct {
	steps    []*schedule.Step
	count    int // of stages, with those of loops
	datasets map[anyDataset]*datasetUse
	order    []*datasetUse // as they were first named
	sinks    map[*Sink]*schedule.Sink
	depth    int // of loops
	err      error
}

// anyDataset is a *Dataset of any types.
type anyDataset interface {
	untyped() (_ *schedule.Dataset, invalid string)
}

// datasetUse is what the stages so far have done with a dataset.
type datasetUse struct {
	*schedule.Dataset
	depth        int  // of the loop that it belongs to
	filled, read bool // once it is read, it is complete
	ended        bool // with its loop
}

func buildGraph(setup func(*schedule.Setup) error, stages []func(*graphBuilder)) (*schedule.Graph, error) {
	b := &graphBuilder{datasets: map[anyDataset]*datasetUse{}, sinks: map[*Sink]*schedule.Sink{}}
	for _, build := range stages {
		build(b)
	}
	graph := &schedule.Graph{Steps: b.steps}
	if setup != nil {
		graph.Setups = append(graph.Setups, setup)
	}
	return graph, b.err
}

func (g *Graph) add(name string, define func(*graphBuilder, *schedule.Step)) {
	g.stages = append(g.stages, func(b *graphBuilder) {
		step := &schedule.Step{Name: name, Stage: b.count}
		define(b, step)
		b.steps = append(b.steps, step)
		b.count++
	})
}

func (b *graphBuilder) failf(format string, args ...any) {
	b.err = cmp.Or(b.err, control.ConfigErrorf(format, args...))
}

// checkPaths refuses an empty list, which would be taken for standard input.
func (b *graphBuilder) checkPaths(paths []string, stage string) {
	if paths != nil && len(paths) == 0 {
		b.failf("the stage %q has an empty list of paths", stage)
	}
}

func (b *graphBuilder) dataset(d anyDataset, stage string) *datasetUse {
	if b.datasets[d] == nil {
		untyped, invalid := d.untyped()
		if invalid != "" {
			b.failf("a dataset of the stage %q %s", stage, invalid)
		}
		untyped.Origin, untyped.Stage, untyped.Parts = d, b.count, 1
		b.datasets[d] = &datasetUse{Dataset: untyped, depth: b.depth}
		b.order = append(b.order, b.datasets[d])
	}
	use := b.datasets[d]
	if use.ended {
		b.failf("the stage %q uses a dataset that lasts only for a round of a loop; use what Repeat returns", stage)
	}
	return use
}

func (b *graphBuilder) reading(d anyDataset, stage string) *schedule.Dataset {
	use := b.dataset(d, stage)
	if !use.filled {
		b.failf("the stage %q reads a dataset that no earlier stage fills", stage)
	}
	use.read = true
	return use.Dataset
}

func (d *Dataset[K, V]) job() *Job[K, V] {
	return &Job[K, V]{Key: d.Key, Value: d.Value, GroupBy: d.GroupBy, Combine: d.Combine, Limit: d.Limit}
}

func (d *Dataset[K, V]) untyped() (_ *schedule.Dataset, invalid string) {
	if d.Key == nil || d.Value == nil {
		return &schedule.Dataset{}, "needs Key and Value"
	}
	return d.job().dataset(), d.job().checkGroupBy()
}

func (d *Dataset[K, V]) read(b *graphBuilder, step *schedule.Step) *Job[K, V] {
	step.From = append(step.From, b.reading(d, step.Name))
	step.WholeParts = step.WholeParts || d.WholePartitions
	return d.job()
}

func (d *Dataset[K, V]) attach(b *graphBuilder, step *schedule.Step) func(*schedule.Task) *Emitter[K, V] {
	use := b.dataset(d, step.Name)
	switch {
	case use.read:
		b.failf("the stage %q fills a dataset that is read by then; a loop needs Repeat", step.Name)
	case use.depth != b.depth:
		b.failf("the stage %q, in a loop, fills a dataset from outside it", step.Name)
	case slices.Contains(step.Into, use.Dataset):
		b.failf("the stage %q has one dataset as two of its targets", step.Name)
	}
	index := len(step.Into)
	use.filled, use.Stage, step.Into = true, step.Stage, append(step.Into, use.Dataset)
	return func(t *schedule.Task) *Emitter[K, V] { return emitterOf[K, V](t.Emitters()[index]) }
}

func (s *Sink) attach(b *graphBuilder, step *schedule.Step) func(*schedule.Task) *Output {
	if b.sinks[s] == nil {
		b.sinks[s] = &schedule.Sink{Name: s.Name, Header: engineHeader(s.Header, s.Columns)}
	}
	if slices.Contains(step.Sinks, b.sinks[s]) {
		b.failf("the stage %q has one sink as two of its targets", step.Name)
	}
	index := len(step.Sinks)
	step.Sinks = append(step.Sinks, b.sinks[s])
	return func(t *schedule.Task) *Output { return &Output{rows: t.Rows()[index]} }
}

func (p both[A, B]) attach(b *graphBuilder, step *schedule.Step) func(*schedule.Task) codec.Pair[A, B] {
	first, second := p.first.attach(b, step), p.second.attach(b, step)
	return func(t *schedule.Task) codec.Pair[A, B] { return codec.Pair[A, B]{First: first(t), Second: second(t)} }
}

// loopPlan is a call of Repeat without its types.
type loopPlan struct {
	rounds                       int
	until                        func(*metrics.Totals) bool
	start, current, next, result anyDataset
	body                         []func(*graphBuilder)
}

func (p loopPlan) build(b *graphBuilder) {
	const name = "Repeat"
	loop := &schedule.Loop{Rounds: p.rounds, Until: p.until, Start: b.reading(p.start, name)}
	outer, known := b.steps, len(b.order)
	b.steps = nil
	b.depth++
	current, next := b.dataset(p.current, name), b.dataset(p.next, name)
	current.filled, current.read = true, true
	for _, build := range p.body {
		build(b)
	}
	b.depth--
	if p.rounds < 1 || !next.filled {
		b.failf("a loop needs at least one round, and a stage that fills the next round's dataset")
	}
	for _, use := range b.order[known:] {
		use.ended, loop.Local = true, append(loop.Local, use.Dataset)
	}
	result := b.dataset(p.result, name)
	result.filled, result.read = true, true
	loop.Body, loop.Current, loop.Next, loop.Result = b.steps, current.Dataset, next.Dataset, result.Dataset
	b.steps = append(outer, &schedule.Step{Name: name, Stage: max(b.count-1, 0), Loop: loop}) //nolint:gocritic // outer is what b.steps was
}
