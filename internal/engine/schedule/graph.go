package schedule

import (
	"github.com/mrbatch/mrbatch/internal/engine/control"
	"github.com/mrbatch/mrbatch/internal/engine/input"
	"github.com/mrbatch/mrbatch/internal/engine/output"
	"github.com/mrbatch/mrbatch/sortmerge"
)

// A Graph is the work of one run: steps, in the order in which they run, joined
// by the datasets that they fill and read.
type Graph struct {
	Setups []func(*Setup) error
	Steps  []*Step
}

// A Step is a function that runs on every task of its input. That input is a
// Source, or else the datasets in From; with neither, there is one task.
type Step struct {
	Name  string
	Stage int // the number under which its progress and time are shown

	Source *Source
	From   []*Dataset
	// WholeParts asks for exactly one task for each part of From.
	WholeParts bool

	Into  []*Dataset
	Sinks []*Sink
	// TaskPart, if set, gives each map task a part of its own in an output directory.
	TaskPart func(*Task) int

	Run func(*Task) error
}

// A Source is files to be mapped.
type Source struct {
	Frame     input.FrameFunc
	SplitSize int64
	// Spans, unless nil, are the only tasks. They run on one worker.
	Spans []input.Span
}

// A Dataset is records, which are sorted between the steps that fill it and those that read it.
type Dataset struct {
	Stage       int // the number under which its sorting is shown
	Ranked      bool
	Limit       int64
	Parts       int
	Partitioner sortmerge.Partitioner
	GroupLen    func(key []byte) int
	// NewCombine, if set, returns the combiner of encoded values for so many workers.
	NewCombine func(workers int) func(worker int, dst, a, b []byte) ([]byte, error)
	NewEmitter func(ctl *control.Control, w *sortmerge.Writer, parts int) Emitter
}

// An Emitter encodes one worker's records for a dataset.
type Emitter interface {
	// BeginTask gives the records that follow their place among equal keys.
	BeginTask(rank int)
	// EndTask returns the number of records that the task emitted.
	EndTask() int64
}

// A Sink is an output of rows.
type Sink struct {
	Header func() output.Header
}
