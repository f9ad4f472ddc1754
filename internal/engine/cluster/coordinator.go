package cluster

import (
	"io"

	"github.com/mrbatch/mrbatch/internal/engine/input"
	"github.com/mrbatch/mrbatch/internal/engine/metrics"
	"github.com/mrbatch/mrbatch/internal/engine/schedule"
)

// A Coordinator is the piece of a job that stays on the user's machine: it owns
// the output, the rejects and the figures.
type Coordinator struct {
	engine   *Engine
	exec     *schedule.Executor
	input    Input
	framings map[int]input.Framing // by file, as a job frames each only once
}

// Coordinate lists and frames the input, sets the jobs up and claims the output.
func (e *Engine) Coordinate() (*Coordinator, error) {
	if err := e.exec.List(nil); err != nil {
		return nil, err
	}
	if err := e.exec.Open(false); err != nil {
		return nil, err
	}
	if err := e.exec.Prepare(); err != nil {
		return nil, err
	}
	files := e.exec.Files()
	c := &Coordinator{engine: e, exec: e.exec, input: Input{Decoders: files.Decoders}, framings: map[int]input.Framing{}}
	err := e.exec.Unrecorded(func() error {
		return e.exec.FrameFiles(e.steps[0].Source, files.Len(), func(file input.File, framing input.Framing, divisible bool) {
			c.framings[file.Index] = framing
			listed := files.Listed(file.Index)
			c.input.Files = append(c.input.Files, File{file, listed.Stamp, listed.Compressed, divisible})
		})
	})
	c.input.HasText = files.HasText.Load()
	return c, err
}

// Input is for every task.
func (c *Coordinator) Input() Input { return c.input }

// OutputLocation is the URL of the pending output directory, if tasks can write into it.
func (c *Coordinator) OutputLocation() (url string, shared bool) {
	if dir, shared := c.exec.Dir().(Shared); shared {
		return dir.Location(), true
	}
	return "", false
}

// Sample maps a little of the input, and leaves no trace of that in the figures.
func (c *Coordinator) Sample(spans []Span, to Sink) error {
	return c.exec.Unrecorded(func() error { return c.engine.mapSpans(c.framed, spans, Route{Cut: Ranges}, to) })
}

func (c *Coordinator) framed(file input.File, _ []byte) (input.Framing, error) {
	return c.framings[file.Index], nil
}

// Absorb adds up what tasks did. Map tasks come all at once, in order.
func (c *Coordinator) Absorb(reports []Report) error {
	bad, meter := c.exec.BadRecords(), c.exec.Meter()
	for _, report := range reports {
		for _, warning := range report.Warnings {
			c.exec.Control().Warn(warning)
		}
		bad.Absorb(report.LineCounts, report.Stats.BadSamples)
		c.engine.table().SetWidth(report.Width)
		meter.InputBytes.Add(report.Stats.InputBytes)
		meter.Update(func(s *metrics.Stats) { s.Add(report.Stats) })
	}
	return bad.CheckSomeGood()
}

// Rejects takes the bad records. It may be used only if the run saves them.
func (c *Coordinator) Rejects() io.Writer { return c.exec.BadRecords() }

// WritePart writes an output file, of the rows of tasks that were Bare.
func (c *Coordinator) WritePart(part int, rows func(io.Writer) error) error {
	file := c.engine.table().Part(part)
	if err := rows(file); err != nil {
		return err
	}
	return file.Close()
}

// Commit puts the rejects and the output in place.
func (c *Coordinator) Commit() error { return c.exec.Commit() }
