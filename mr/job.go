package mr

import (
	"cmp"
	"slices"

	"github.com/mrbatch/mrbatch/codec"
	"github.com/mrbatch/mrbatch/internal/engine/control"
	"github.com/mrbatch/mrbatch/internal/engine/output"
	"github.com/mrbatch/mrbatch/internal/engine/schedule"
	"github.com/mrbatch/mrbatch/internal/keyshape"
	"github.com/mrbatch/mrbatch/sortmerge"
)

// Job is a map, a sort by key and a reduce. Key, Value and Reduce are
// required, and Map too in a first stage.
type Job[K, V any] struct {
	// Name appears in errors, progress and reports.
	Name string

	Key   codec.Key[K]
	Value codec.Value[V]
	// GroupBy, the codec of a tuple key's leading parts, gives a secondary
	// sort: groups, hashes and range cuts use only those parts, and a group's
	// values come in the order of the whole key.
	GroupBy codec.Part

	// Setup runs once, before the memory is divided.
	Setup func(setup *Setup) error
	// Frame says where the records of each file end. Default: [Lines].
	Frame FrameFunc
	// Map is called for each task: a contiguous stretch of one file.
	Map func(in *Input, out *Emitter[K, V]) error
	// Combine merges two values of one key, any number of times and in any
	// order, so it must be exactly associative and commutative (adding floats
	// is not). Reduce may still see several values. It is fastest when V holds
	// no pointers, slices or strings.
	Combine func(a, b V) V
	// Partition, if set, chooses each record's part, from 0 to parts-1.
	Partition func(key K, value V, parts int) int
	// Reduce is called for each task: a range of keys in one part. Every part has
	// at least one task, even if it has no keys, and a large one has many. So what
	// follows its loop runs many times, unless WholePartitions is set.
	Reduce func(groups *Groups[K, V], out *Output) error

	// Partitioner applies when [Config.Partitioner] is not set. Default: Hash.
	Partitioner Partitioner
	// WholePartitions asks for exactly one reduce task for each part, as in Hadoop.
	// A part is then reduced on one core.
	WholePartitions bool
	// Limit, if positive, lets only the first so many records, in key order and
	// after combining, reach Reduce.
	Limit int64
	// SplitSize applies when [Config.SplitSize] is not set. It is for tasks
	// that are costly to start; a compressed file is then one task.
	SplitSize int64

	// Columns name the fields of the output, for the formats that show names.
	Columns []string
	// Header replaces Columns when they are known only from the input. It is
	// called once, after the first file is framed and before any row is written.
	Header func() Header
}

// Header opens each output file, unless the input was empty.
type Header struct {
	// Columns name the fields, for the formats that show names.
	Columns []string
	// Raw, if not nil, is written as it is, in place of the format's header.
	Raw []byte
	// Types are the columns' types as SQL spells them, such as "DECIMAL(9,2)" or "VARCHAR[]", for a
	// format that has types. Fields are cast to them, lists and structs from JSON. One
	// that is "" or missing follows from the fields.
	Types []string
}

// MapOnly is a job without a sort. Its output is in input order. The fields
// are as in [Job].
type MapOnly struct {
	Name      string
	Setup     func(setup *Setup) error
	Frame     FrameFunc
	Map       func(in *Input, out *Output) error
	SplitSize int64
	Columns   []string
	Header    func() Header

	// Part, if set, gives each task a part file of its own in [Config.OutputDir].
	// It returns the part's number, which no other task may have.
	Part func(in *Input) int
}

// Stage is a job without its types, ready for [Run].
type Stage schedule.Stage

// Stage captures the job as it is now.
func (j *Job[K, V]) Stage() Stage {
	job := *j
	untyped := &schedule.Job{
		Name: job.Name, Setup: engineSetup(job.Setup), Reduce: job.reduce, Dataset: job.dataset(),
		Source:      schedule.Source{Frame: job.Frame.engine(), SplitSize: job.SplitSize},
		Sink:        schedule.Sink{Header: engineHeader(job.Header, job.Columns)},
		Partitioner: job.Partitioner.engine(), WholeParts: job.WholePartitions,
	}
	if job.Map != nil {
		untyped.Map = func(t *schedule.Task) error {
			return job.Map(newInput(t), emitterOf[K, V](t.Emitters()[0]))
		}
	}
	if job.Partition != nil {
		untyped.Partitioner = sortmerge.Prefixed
	}
	if job.Key == nil || job.Value == nil || job.Reduce == nil {
		untyped.Invalid = "needs Key, Value and Reduce"
	} else {
		untyped.Invalid = job.checkGroupBy()
	}
	untyped.Dataset.Origin = j
	return Stage(schedule.JobStage(untyped))
}

func (j *Job[K, V]) checkGroupBy() (invalid string) {
	if j.GroupBy != nil && keyshape.Leads(j.GroupBy, j.Key) == keyshape.No {
		return "has a GroupBy that is not the codec of its Key's leading parts"
	}
	return ""
}

// groupLen is how much of an encoded key names its group, or -1 for all of it.
func (j *Job[K, V]) groupLen(key []byte) int {
	if j.GroupBy == nil {
		return -1
	}
	return j.GroupBy.PartLen(key)
}

func (j *Job[K, V]) dataset() *schedule.Dataset {
	d := &schedule.Dataset{Ranked: j.Combine == nil && !sameCodec(j.Value, codec.None), Limit: j.Limit}
	d.NewEmitter = func(ctl *control.Control, w *sortmerge.Writer, parts int) schedule.Emitter {
		return (*taskEmitter[K, V])(newEmitter(j, ctl, w, parts))
	}
	if j.GroupBy != nil {
		d.GroupLen = j.GroupBy.PartLen
	}
	if j.Combine != nil {
		d.NewCombine = j.encodedCombine
	}
	return d
}

func (j *Job[K, V]) reduce(t *schedule.Task) error {
	groups := newGroups(j, t, t.Slice())
	if len(t.Rows()) > 0 {
		return groups.reduce(func() error { return j.Reduce(groups, &Output{rows: t.Rows()[0]}) })
	}
	out := &Output{rows: output.NoRows(t.Control()), chained: t}
	return cmp.Or(groups.reduce(func() error { return j.Reduce(groups, out) }), out.rows.Finish(nil))
}

// Stage captures the job as it is now. It can only be run alone.
func (j *MapOnly) Stage() Stage {
	job := *j
	untyped := &schedule.Job{
		Name: job.Name, Setup: engineSetup(job.Setup),
		Source: schedule.Source{Frame: job.Frame.engine(), SplitSize: job.SplitSize},
		Sink:   schedule.Sink{Header: engineHeader(job.Header, job.Columns)},
	}
	if job.Map != nil {
		untyped.Map = func(t *schedule.Task) error { return job.Map(newInput(t), &Output{rows: t.Rows()[0]}) }
	}
	if job.Part != nil {
		untyped.TaskPart = func(t *schedule.Task) int { return job.Part(newInput(t)) }
	}
	return Stage(schedule.JobStage(untyped))
}

// Emitter chains stages. The Reduce of the stage before j calls it on its
// Output, and emits j's keys and values directly, so j has no Map.
func (j *Job[K, V]) Emitter(out *Output) *Emitter[K, V] {
	if t := out.chained; t != nil && j.isNext(t) {
		return emitterOf[K, V](t.Emitters()[0])
	}
	panic("the next stage is not the job " + j.Name + " whose Emitter was asked for")
}

// isNext lets a copy of the next stage's job stand for it, unless that is itself a stage.
func (j *Job[K, V]) isNext(t *schedule.Task) bool {
	next, sameTypes := t.Step().Into[0].Origin.(*Job[K, V])
	if next == j || !sameTypes {
		return sameTypes
	}
	if t.Stressed() && next.Name != j.Name {
		return false
	}
	return !slices.ContainsFunc(t.Graph().Steps[1:], func(step *schedule.Step) bool { return step.From[0].Origin == j })
}

// sameCodec compares codecs of perhaps different types.
func sameCodec[A, B any](a codec.Value[A], b codec.Value[B]) bool {
	converted, ok := a.(codec.Value[B])
	return ok && converted == b
}

// encodedCombine applies Combine to encoded values, for sorted runs.
func (j *Job[K, V]) encodedCombine(workers int) func(worker int, dst, a, b []byte) ([]byte, error) {
	scratches := make([]struct {
		codec.Scratch
		_ [64]byte // keeps the workers off each other's cache lines
	}, workers)
	return func(worker int, dst, a, b []byte) (combined []byte, err error) {
		// Merge passes run on the sorter's own goroutines.
		defer func() {
			if value := recover(); value != nil {
				err = control.PanicError("the combiner", value)
			}
		}()
		scratch := &scratches[worker].Scratch
		scratch.Reset()
		x, err := j.Value.Decode(a, scratch)
		if err != nil {
			return nil, decodeError("value", a, err)
		}
		y, err := j.Value.Decode(b, scratch)
		if err != nil {
			return nil, decodeError("value", b, err)
		}
		return j.Value.Append(dst, j.Combine(x, y)), nil
	}
}
