package mr

import (
	"iter"
	"slices"

	"github.com/mrbatch/mrbatch/codec"
	"github.com/mrbatch/mrbatch/internal/engine/metrics"
	"github.com/mrbatch/mrbatch/internal/engine/schedule"
)

// A Graph is a job of any number of stages, joined by datasets. [Map], [Read], [From],
// [Reduce], [CoGroup], [Collect] and [Repeat] add the stages, which run in that
// order of adding, each on all workers. The zero value is an empty graph.
type Graph struct {
	// Setup runs once, before the memory is divided.
	Setup func(setup *Setup) error

	stages []func(*graphBuilder)
}

// A Source is files for [Map].
type Source struct {
	// Paths are as in [Config.Inputs], which nil stands for.
	Paths []string
	// Frame says where the records of each file end. Default: [Lines].
	Frame FrameFunc
}

// A Dataset is keys and values between stages. Any number of stages fill it, and
// then any number read it in key order. It is sorted once, spills as it must, and
// is freed after its last reader. The values of a key come in the order of the
// stages that emitted them, and then of their input.
//
// The fields are as in [Job]. Key and Value are required.
type Dataset[K, V any] struct {
	Key     codec.Key[K]
	Value   codec.Value[V]
	GroupBy codec.Part
	Combine func(a, b V) V
	Limit   int64
	// WholePartitions asks for one reduce task, or one for each part that it writes.
	WholePartitions bool
}

// A Sink is an output of rows. Any number of stages may write to it, in turn.
type Sink struct {
	// Name is the sink's folder in [Config.OutputDir], all of which is committed
	// together. The sink without a name goes where a job's rows do.
	Name string
	// Columns and Header are as in [Job].
	Columns []string
	Header  func() Header
}

// A Target is where a stage's results go, and W is what its function writes them
// with: an *Emitter[K, V] for a *Dataset[K, V], an *Output for a *Sink, and a pair
// of those for [Both].
type Target[W any] interface {
	attach(b *graphBuilder, step *schedule.Step) func(*schedule.Task) W
}

// Both lets a stage write to two targets, each of which may be another Both.
func Both[A, B any](first Target[A], second Target[B]) Target[codec.Pair[A, B]] {
	return both[A, B]{first, second}
}

type both[A, B any] struct {
	first  Target[A]
	second Target[B]
}

// Map adds a stage that calls mapper for each stretch of the source's files.
func Map[W any](g *Graph, name string, from Source, to Target[W], mapper func(in *Input, out W) error) {
	g.add(name, func(b *graphBuilder, step *schedule.Step) {
		step.Source = &schedule.Source{Paths: from.Paths, Frame: from.Frame.engine()}
		b.checkPaths(from.Paths, name)
		out := to.attach(b, step)
		step.Run = func(t *schedule.Task) error { return mapper(newInput(t), out(t)) }
	})
}

// From adds a stage that emits the records of a Go iterator, which is ranged over
// once in each run. It is left early if the run fails.
func From[K, V any](g *Graph, name string, records iter.Seq2[K, V], to *Dataset[K, V]) {
	g.add(name, func(b *graphBuilder, step *schedule.Step) {
		emitter := to.attach(b, step)
		step.Run = func(t *schedule.Task) error {
			out, ctx := emitter(t), t.Control().Context()
			for key, value := range records {
				if ctx.Err() != nil {
					break
				}
				out.Emit(key, value)
			}
			return nil
		}
	})
}

// Reduce adds a stage that calls reducer for each range of a dataset's keys.
func Reduce[K, V, W any](g *Graph, name string, from *Dataset[K, V], to Target[W], reducer func(groups *Groups[K, V], out W) error) {
	g.add(name, func(b *graphBuilder, step *schedule.Step) {
		job, out := from.read(b, step), to.attach(b, step)
		step.Run = func(t *schedule.Task) error {
			groups := newGroups(job, t, t.Slice())
			return groups.reduce(func() error { return reducer(groups, out(t)) })
		}
	})
}

// CoGroup adds a stage that reads two datasets side by side. They must have the
// same Key and GroupBy. reducer is called for each range of the keys.
func CoGroup[K, L, R, W any](g *Graph, name string, left *Dataset[K, L], right *Dataset[K, R], to Target[W],
	reducer func(groups *CoGroups[K, L, R], out W) error,
) {
	g.add(name, func(b *graphBuilder, step *schedule.Step) {
		leftJob, rightJob, out := left.read(b, step), right.read(b, step), to.attach(b, step)
		if step.From[0] == step.From[1] {
			b.failf("the stage %q co-groups a dataset with itself; put a group's values in a Spool to read them again", name)
		}
		step.Run = func(t *schedule.Task) error {
			groups := newCoGroups(newGroups(leftJob, t, t.Slice()), newGroups(rightJob, t, t.Slice().Other()))
			return groups.reduce(func() error { return reducer(groups, out(t)) })
		}
	})
}

// Collect adds a stage that calls read once, with all the records of a dataset in
// key order. It is the way to get typed results back into a program.
func Collect[K, V any](g *Graph, name string, from *Dataset[K, V], read func(records *Groups[K, V]) error) {
	g.add(name, func(b *graphBuilder, step *schedule.Step) {
		job := from.read(b, step)
		step.WholeParts, step.Place = true, schedule.Here
		step.Run = func(t *schedule.Task) error {
			groups := newGroups(job, t, t.Slice())
			return groups.reduce(func() error { return read(groups) })
		}
	})
}

// Repeat adds a loop, and returns the dataset that its last round filled.
//
// body is called once, now, to add the stages of a round. They read current, which
// is start in the first round, and fill next, which is current in the round after.
// Both have the fields of start. They may also read datasets that were filled before
// the loop; any other that they fill lasts for one round.
//
// The loop ends after so many rounds, or as soon as until, which may be nil, is true
// of the counters of the round's stages.
func Repeat[K, V any](g *Graph, start *Dataset[K, V], rounds int, until func(round Counters) bool, body func(current, next *Dataset[K, V])) *Dataset[K, V] {
	current, next, result := new(*start), new(*start), new(*start)
	outer := g.stages
	g.stages = nil
	body(current, next)
	inner := g.stages
	loop := loopPlan{rounds: rounds, start: start, current: current, next: next, result: result, body: inner}
	if until != nil {
		loop.until = func(round *metrics.Totals) bool { return until(Counters{round}) }
	}
	g.stages = append(outer, loop.build) //nolint:gocritic // outer is what g.stages was
	return result
}

// Stage captures the graph's stages so far, for [Run] and for package tool. It can only be run alone.
func (g *Graph) Stage() Stage {
	setup, stages := engineSetup(g.Setup), slices.Clone(g.stages)
	return Stage(schedule.GraphStage(func() (*schedule.Graph, error) { return buildGraph(setup, stages) }))
}

// Counters are the totals of some finished stages. A counter that none of them had is 0.
type Counters struct{ totals *metrics.Totals }

// Int is the total of a [Task.Counter].
func (c Counters) Int(name string) int64 { return c.totals.Counters[name] }

// Float is the total of a [Task.FloatCounter].
func (c Counters) Float(name string) float64 { return c.totals.Floats[name].Value() }

// Counters gives a task of a later stage the counters of the stages that filled
// the dataset. Call it before the task's loop. It panics if there were none.
func (d *Dataset[K, V]) Counters(t *Task) Counters {
	totals := t.engine().Totals(func(other *schedule.Dataset) bool { return other.Origin == d })
	if totals == nil {
		panic("the counters of a dataset were asked for before a stage that fills it had finished")
	}
	return Counters{totals}
}
