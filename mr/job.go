package mr

import (
	"github.com/mrbatch/mrbatch/codec"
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
	// Reduce is called for each task: a range of keys in one part. Every part
	// has at least one task, even if it has no keys.
	Reduce func(groups *Groups[K, V], out *Output) error

	// Partitioner applies when [Config.Partitioner] is not set. Default: Hash.
	Partitioner Partitioner
	// WholePartitions asks for exactly one reduce task for each part.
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
type Stage struct {
	name      string
	setup     func(*Setup) error
	frame     FrameFunc
	splitSize int64
	header    func() Header
	invalid   string // what is wrong with the job

	mapOnly  func(*Input, *Output) error
	taskPart func(*Input) int

	// The rest is for a job that sorts.
	hasMap          bool
	partitioner     Partitioner
	customPartition bool
	wholePartitions bool
	ranked          bool
	limit           int64
	groupBy         codec.Part
	newCombine      func(r *run) func(worker int, dst, a, b []byte) ([]byte, error)
	newCollector    func(r *run, w *sortmerge.Writer, parts int) collector
	reduce          func(task *Task, slice *sortmerge.Slice, out *Output) error
}

// Stage captures the job as it is now.
func (j *Job[K, V]) Stage() Stage {
	job := *j
	s := Stage{
		name: job.Name, setup: job.Setup, frame: job.Frame, splitSize: job.SplitSize,
		header: headerFunc(job.Header, job.Columns),
		hasMap: job.Map != nil, partitioner: job.Partitioner, customPartition: job.Partition != nil,
		wholePartitions: job.WholePartitions, limit: job.Limit, groupBy: job.GroupBy,
		ranked: job.Combine == nil && !sameCodec(job.Value, codec.None),
		newCollector: func(r *run, w *sortmerge.Writer, parts int) collector {
			return newEmitter(&job, r, w, parts)
		},
		reduce: func(task *Task, slice *sortmerge.Slice, out *Output) error {
			return newGroups(&job, task, slice).reduce(job.Reduce, out)
		},
	}
	if job.Combine != nil {
		s.newCombine = job.encodedCombine
	}
	if job.Key == nil || job.Value == nil || job.Reduce == nil {
		s.invalid = "needs Key, Value and Reduce"
	}
	return s
}

// Stage captures the job as it is now. It can only be run alone.
func (j *MapOnly) Stage() Stage {
	return Stage{
		name: j.Name, setup: j.Setup, frame: j.Frame, splitSize: j.SplitSize,
		header: headerFunc(j.Header, j.Columns), hasMap: j.Map != nil, mapOnly: j.Map, taskPart: j.Part,
	}
}

// Emitter chains stages. The Reduce of the stage before j calls it on its
// Output, and emits j's keys and values directly, so j has no Map.
func (j *Job[K, V]) Emitter(out *Output) *Emitter[K, V] {
	emitter, ok := out.next.(*Emitter[K, V])
	if !ok {
		panic("the next stage is not the job " + j.Name + " whose Emitter was asked for")
	}
	return emitter
}

func headerFunc(header func() Header, columns []string) func() Header {
	if header != nil {
		return header
	}
	return func() Header { return Header{Columns: columns} }
}

// sameCodec compares codecs of perhaps different types.
func sameCodec[A, B any](a codec.Value[A], b codec.Value[B]) bool {
	converted, ok := a.(codec.Value[B])
	return ok && converted == b
}

// encodedCombine applies Combine to encoded values, for sorted runs.
func (j *Job[K, V]) encodedCombine(r *run) func(worker int, dst, a, b []byte) ([]byte, error) {
	return func(worker int, dst, a, b []byte) (combined []byte, err error) {
		// Merge passes run on the sorter's own goroutines.
		defer func() {
			if value := recover(); value != nil {
				err = panicError("the combiner", value)
			}
		}()
		scratch := &r.workers[worker].combineScratch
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
