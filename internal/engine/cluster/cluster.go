// Package cluster lets the steps of a graph run apart: each as many tasks, on bytes,
// in processes of their own.
//
// A [Coordinator] stays with the user. It lists the input, owns the output and the figures,
// and describes each step as a [Piece]. A task gives that to [RunTask], which sorts the
// records that arrive, runs the step on them, and sends on what it emits. How processes
// are started, and where records wait between them, is left to the caller: see [Records].
package cluster

import (
	"github.com/mrbatch/mrbatch/internal/engine/input"
	"github.com/mrbatch/mrbatch/internal/engine/metrics"
	"github.com/mrbatch/mrbatch/internal/engine/schedule"
)

// Shared is a pending directory into which other machines can write.
type Shared interface {
	Location() string
}

// A Sink takes records in the order of their reducers, and then of their keys.
// key[:group] names the record's group. The slices are borrowed.
type Sink func(reducer int, key, value []byte, group int) error

// Records carries the datasets of a step to and from the process that runs it.
type Records interface {
	// Receive adds this process's share of an input, with equal keys in their order.
	// It is called for each of the step's From in turn, and then for each of its Sides.
	Receive(input int, add func(key, value []byte)) error
	// Send calls send, which gives to all that the step has put in one of its Into.
	Send(output int, send func(to Sink) error) error
}

// A File is an input file.
type File struct {
	input.File
	// Divisible is set if a reader can find a record from any offset. Otherwise a span starts at 0.
	Divisible bool
}

// A Span is a stretch of the file of that index.
type Span = input.Span

// A Piece tells the tasks of a step what the command line does not.
type Piece struct {
	Step   int // among schedule.AllSteps
	Tasks  int
	Route  Route   // of its From
	Onward []Route // of each of its Into

	Spans [][]Span          // of each task, if they divide a source
	Files *schedule.Listing // of that source, if it has its own
	Again bool              // its bad records have been counted

	Totals map[int]counters // the counters of datasets, by their place in schedule.AllDatasets

	// Bare leaves the header and the container of the rows to [Coordinator.WritePart].
	// Otherwise the tasks write parts of the output, which in each sink follow so many others.
	Bare       bool
	PartsAhead []int
}

// FirstPart is the part that a task is told it writes.
func (p *Piece) FirstPart(task int) int {
	if p.Route.Parted {
		return task
	}
	return 0
}

// A Report is all that a task has to say.
type Report struct {
	input.LineCounts
	Rows     []Rows // of each sink
	Stats    metrics.Stats
	Warnings []string
}

// Rows describes what a task wrote to a sink.
type Rows struct {
	Parts int
	Width int64 // of the first row
}
