// Package cluster is the door through which a cluster runs the pieces of a job
// apart: each map and each reduce alone, on bytes, in a process of its own.
//
// A [Driver] in the context of mr.Run takes over the run, and works it through
// an [Engine]. So the public API has no names for this, and a piece gets the
// validation, memory plan, cancellation and clean-up of any run.
//
// Package mr imports this one, so S stands for mr.Stats.
package cluster

import (
	"context"
	"io"

	"github.com/mrbatch/mrbatch/internal/compress"
)

// A Driver runs in place of a run's phases.
type Driver[S any] func(Engine[S]) error

type driverKey struct{}

// WithDriver returns a context under which mr.Run calls driver.
func WithDriver[S any](ctx context.Context, driver Driver[S]) context.Context {
	return context.WithValue(ctx, driverKey{}, driver)
}

// TakeDriver returns the driver, if any, and a context without it for the job's own code.
func TakeDriver[S any](ctx context.Context) (context.Context, Driver[S]) {
	driver, found := ctx.Value(driverKey{}).(Driver[S])
	if !found {
		return ctx, nil
	}
	return context.WithValue(ctx, driverKey{}, nil), driver
}

// An Engine is a run that has not begun. A driver calls one of Coordinate, Map and Reduce, once.
type Engine[S any] interface {
	// Stages touches no file.
	Stages() []Stage
	// Coordinate lists and frames the input, sets the jobs up and claims the output.
	Coordinate() (Coordinator[S], error)
	// Map runs the first stage's map and combine, and gives to the sorted records.
	// A map-only job writes its output instead.
	Map(task MapTask, to Sink) (Tally, error)
	// Reduce sorts the records that feed adds, keeping the order of equal keys,
	// and reduces them. The last stage writes the output; an earlier one gives to
	// the sorted records of the next.
	Reduce(task ReduceTask, feed func(add func(key, value []byte)) error, to Sink) (Tally, error)
}

// A Coordinator is the run on the machine that submits the job.
type Coordinator[S any] interface {
	Input() Input
	// OutputLocation is the URL of the pending output directory, if tasks can write into it.
	OutputLocation() (url string, shared bool)
	// Sample maps a little of the input, and leaves no trace of that in the figures.
	Sample(spans []Span, to Sink) error
	// Absorb adds up what tasks did. Map tasks come all at once, in order.
	Absorb(reports []Report[S]) error
	// Rejects takes the bad records. It may be used only if the run saves them.
	Rejects() io.Writer
	// WritePart writes an output file, of the rows of tasks that were Bare.
	WritePart(part int, rows func(io.Writer) error) error
	Commit() error
}

// Shared is a pending directory into which other machines can write.
type Shared interface {
	Location() string
}

// A Stage is what decides how a stage's records may be divided among reducers.
type Stage struct {
	Name        string
	MapOnly     bool
	PartPerTask bool // each map task names an output file of its own
	Limited     bool // only the first so many records, of all, are reduced
	Parted      bool // its parts are those of the output, even if it is not the last
	Cut         Cut  // of those parts
}

// A Cut is a way to divide records.
type Cut int

// Ranges leaves the dividing to the [Sink]; under the others the engine names each record's reducer.
const (
	Ranges Cut = iota
	Hash
	Custom
)

// A Route divides a stage's records among so many reducers.
type Route struct {
	Cut      Cut
	Reducers int
}

// A Sink takes records in the order of their reducers, and then of their keys.
// key[:group] names the record's group. The slices are borrowed.
type Sink func(reducer int, key, value []byte, group int) error

// Input is the list of files, made once so that all tasks agree on it.
type Input struct {
	Files    []File
	Decoders compress.Needs
	HasText  bool // not all are empty
}

// A File is an input file.
type File struct {
	Name string
	Arg  int
	Size int64
	// Divisible is set if a reader can find a record from any offset. Otherwise a span starts at 0.
	Divisible bool
}

// A Span is a stretch of the file of that index.
type Span struct {
	File       int
	Start, End int64
}

// A Task is what the two kinds have in common.
type Task struct {
	Input Input
	Index int
	Route Route // of the records that it gives to a Sink
	// Bare leaves the header and the container of the rows to [Coordinator.WritePart].
	Bare bool
}

// A MapTask reads one span, or several whole files.
type MapTask struct {
	Task
	Spans []Span
}

// A ReduceTask reduces one part, or one range of keys within the only part.
// That of a Limited stage does all the parts.
type ReduceTask struct {
	Task
	Stage int
	Part  int
}

// A Tally is what a task has to say besides its Stats.
type Tally struct {
	// NextLine is the number of the line after a map task's last. If Relative, it
	// and the lines of the bad records count from the task's first line, as 0.
	NextLine         int64
	Relative         bool
	Usable, Rejected int64
	Width            int64 // of the first row
}

// A Report is all that a task has to say.
type Report[S any] struct {
	Tally
	Stats    S
	Warnings []string
}
