package schedule

import (
	"github.com/mrbatch/mrbatch/internal/engine/control"
	"github.com/mrbatch/mrbatch/internal/engine/input"
	"github.com/mrbatch/mrbatch/internal/engine/metrics"
	"github.com/mrbatch/mrbatch/internal/engine/output"
	"github.com/mrbatch/mrbatch/sortmerge"
)

// A Graph is the work of one run: steps, in the order in which they run, joined
// by the datasets that they fill and read.
type Graph struct {
	Setups []func(*Setup) error
	Steps  []*Step
	IsLine bool // it was made of jobs, each of which feeds the next
	// Retry, if set, is asked after a failure whether to start the run again, with new outputs and figures.
	// If not, it returns the error to report.
	Retry func(error) (again bool, err error)
	// PackError and UnpackError, if set, carry the cause of a task's failure across a cluster. Nil is no cause.
	PackError   func(error) []byte
	UnpackError func([]byte) error
}

// A Step is a function that runs on every task of its input. That input is a
// Source, or else the datasets in From, of which two are read side by side. With
// neither, the tasks have only their numbers.
type Step struct {
	Name  string
	Stage int // the number under which its progress and time are shown

	Source *Source
	From   []*Dataset
	// Sides are datasets that a Drive reads too. On a cluster every task has them whole.
	Sides []*Dataset
	Place Place
	// WholeParts asks for exactly one task for each part of From.
	WholeParts bool
	// OnePart reads From as one part, however many it was meant for.
	OnePart bool
	// Tasks is their number, if the step has no input. Default 1.
	Tasks int

	Into  []*Dataset
	Sinks []*Sink
	// TaskPart, if set, gives each map task a part of its own in an output directory.
	TaskPart func(*Task) int

	Run func(*Task) error
	// EndWorker, if set, is called on each worker after its last task, and may still emit.
	EndWorker func(*Task) error

	// A step with one of these has no tasks of its own. Drive runs steps that read its input and fill its Into
	// and Sinks; on a cluster it is called in each task, with that task's share of the input.
	Loop  *Loop
	Drive func(*Session) error

	// Plumbing only moves records, and is not listed among the stages.
	Plumbing bool
}

// A Place is where on a cluster a step runs.
type Place int

const (
	// Spread divides the input among tasks. A step with neither input nor Tasks runs Here.
	Spread Place = iota
	// OneTask gives one task all the input.
	OneTask
	// Here is the process that submits the jobs.
	Here
)

// A Loop runs its Body until a test holds. In the first round Current stands for
// the records of Start, and after that for those that the last round gave to Next.
type Loop struct {
	Body                         []*Step
	Start, Current, Next, Result *Dataset
	Local                        []*Dataset // that each round fills anew
	Rounds                       int        // at most
	Until                        func(round *metrics.Totals) bool
}

// A Source is files to be mapped.
type Source struct {
	Paths []string // nil for Config.Inputs
	// Files, from [Setup.List], replaces Paths in a step of a [Session].
	Files *input.Listing
	// Again says that the files were read before, so their bad records are not counted or saved.
	Again     bool
	Frame     input.FrameFunc
	SplitSize int64
	// Opened asks for one task, which opens the files from [Task.Queue].
	Opened bool
	// Spans, unless nil, are the only tasks. They run on one worker.
	Spans []input.Span
}

// A Dataset is records, which are sorted between the steps that fill it and those that read it.
type Dataset struct {
	Origin      any // what the job knows it by
	Stage       int // the number under which its sorting is shown
	Ranked      bool
	Limit       int64
	Parts       int
	Partitioner sortmerge.Partitioner
	GroupLen    func(key []byte) int
	// Overflow says that it only takes what a table in the same step has no room for.
	Overflow bool
	// NewCombine, if set, returns the combiner of encoded values for so many workers.
	NewCombine func(workers int) func(worker int, dst, a, b []byte) ([]byte, error)
	// NewEmitter may be nil, if tasks use [Task.Writer].
	NewEmitter func(ctl *control.Control, w *sortmerge.Writer, parts int) Emitter
}

// An Emitter encodes one worker's records for a dataset.
type Emitter interface {
	// EndTask returns the number of records that the task emitted.
	EndTask() int64
}

// A Sink is an output of rows.
type Sink struct {
	Name   string // of its folder in the output directory, or ""
	Header func() output.Header
}
