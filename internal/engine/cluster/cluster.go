// Package cluster lets the pieces of a job run apart: each map and each reduce
// alone, on bytes, in a process of its own.
//
// A [Driver] in the context of mr.Run takes over the run, and works it through
// an [Engine]. So the public API has no names for this, and a piece gets the
// validation, memory plan, cancellation and clean-up of any run.
package cluster

import (
	"context"

	"github.com/mrbatch/mrbatch/internal/compress"
	"github.com/mrbatch/mrbatch/internal/engine/input"
	"github.com/mrbatch/mrbatch/internal/engine/metrics"
)

// A Driver runs in place of a run's steps.
type Driver func(*Engine) error

type driverKey struct{}

// WithDriver returns a context under which mr.Run calls driver.
func WithDriver(ctx context.Context, driver Driver) context.Context {
	return context.WithValue(ctx, driverKey{}, driver)
}

// TakeDriver returns the driver, if any, and a context without it for the job's own code.
func TakeDriver(ctx context.Context) (context.Context, Driver) {
	driver, found := ctx.Value(driverKey{}).(Driver)
	if !found {
		return ctx, nil
	}
	return context.WithValue(ctx, driverKey{}, nil), driver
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
	input.File
	Stamp      input.Stamp
	Compressed bool
	// Divisible is set if a reader can find a record from any offset. Otherwise a span starts at 0.
	Divisible bool
}

// A Span is a stretch of the file of that index.
type Span = input.Span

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

// A Report is all that a task has to say.
type Report struct {
	input.LineCounts
	Width    int64 // of the first row
	Stats    metrics.Stats
	Warnings []string
}
