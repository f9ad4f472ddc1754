package cluster

import (
	"io"
	"slices"
	"time"

	"github.com/mrbatch/mrbatch/internal/engine/input"
	"github.com/mrbatch/mrbatch/internal/engine/metrics"
	"github.com/mrbatch/mrbatch/internal/engine/schedule"
)

// A Coordinator is the piece of a job that stays on the user's machine: it owns
// the output, the rejects and the figures.
type Coordinator struct {
	engine          *schedule.Engine
	steps           []*schedule.Step
	reducers, parts int
	files           map[*schedule.Step][]File
	framings        []input.Framing // of the first step's files, as a job frames each only once
}

// Coordinate lists the input, claims an output of so many parts, and sets the jobs up.
func Coordinate(e *schedule.Engine, reducers, parts int) (*Coordinator, error) {
	if err := e.List(); err != nil {
		return nil, err
	}
	if err := e.Open(false); err != nil {
		return nil, err
	}
	if err := e.Prepare(); err != nil {
		return nil, err
	}
	return &Coordinator{engine: e, steps: schedule.AllSteps(e.Steps()), reducers: reducers, parts: parts, files: map[*schedule.Step][]File{}}, nil
}

// Frame shows every step its files, and so learns which can be divided.
func (c *Coordinator) Frame() error {
	return c.engine.Unrecorded(func() error {
		for i, step := range c.steps {
			if step.Source == nil {
				continue
			}
			err := c.engine.FrameFiles(step.Source, c.engine.Files(step.Source).Len(), func(file input.File, framing input.Framing, divisible bool) {
				if c.files[step] = append(c.files[step], File{file, divisible}); i == 0 {
					c.framings = append(c.framings, framing)
				}
			})
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// Files are those of a step's source, after Frame.
func (c *Coordinator) Files(step *schedule.Step) []File { return c.files[step] }

// Piece describes a step that is about to run, whose tasks may read totals. The caller divides its source, if it has one.
func (c *Coordinator) Piece(step *schedule.Step, totals map[*schedule.Dataset]*metrics.Totals) *Piece {
	p := &Piece{Step: slices.Index(c.steps, step), Route: RouteOf(step, c.reducers, c.parts), Totals: map[int]counters{}}
	if p.Tasks = max(p.Route.Reducers, step.Tasks, 1); step.Place == schedule.OneTask {
		p.Tasks = 1
	}
	for _, d := range step.Into {
		var onward Route
		// A dataset that is not cut into ranges has one reader.
		if i := slices.IndexFunc(c.steps, func(reader *schedule.Step) bool { return slices.Contains(reader.From, d) }); i >= 0 {
			onward = RouteOf(c.steps[i], c.reducers, c.parts)
		}
		p.Onward = append(p.Onward, onward)
	}
	for i, d := range schedule.AllDatasets(c.engine.Steps()) {
		if totals[d] != nil {
			p.Totals[i] = countersOf(totals[d])
		}
	}
	if source := step.Source; source != nil {
		if p.Again = c.engine.ReadsAgain(step); source.Files != nil {
			p.Files = new(schedule.ListingOf(nil, source.Files))
		}
	}
	// The rows of a step that reads no dataset are one part, which only one process can write.
	_, shared := c.OutputLocation()
	if p.Bare = !shared || step.From == nil && step.Drive == nil; !p.Bare {
		for _, sink := range step.Sinks {
			p.PartsAhead = append(p.PartsAhead, c.engine.Parts(sink))
		}
	}
	return p
}

// OutputLocation is the URL of the pending output directory, if tasks can write into it.
func (c *Coordinator) OutputLocation() (url string, shared bool) {
	if dir, shared := c.engine.Dir().(Shared); shared {
		return dir.Location(), true
	}
	return "", false
}

// RunHere runs a piece in this process.
func (c *Coordinator) RunHere(piece *Piece, records Records) error {
	return runPiece(c.engine, c.steps[piece.Step], piece, 0, records)
}

// Sample maps a little of the first step's input, and leaves no trace of that in the figures.
func (c *Coordinator) Sample(spans []Span, to Sink) error {
	step, source := *c.steps[0], *c.steps[0].Source
	source.Files = c.engine.Files(step.Source)
	source.Frame = func(file input.File, _ []byte) (input.Framing, error) { return c.framings[file.Index], nil }
	step.Source = &source
	return c.engine.Unrecorded(func() error {
		return runPiece(c.engine, &step, &Piece{Spans: [][]Span{spans}, Onward: []Route{{}}}, 0, sampling(to))
	})
}

// sampling is the records of a step that reads none.
type sampling Sink

func (sampling) Receive(int, func(key, value []byte)) error { return nil }
func (s sampling) Send(_ int, send func(Sink) error) error  { return send(Sink(s)) }

// Absorb adds up what the tasks of a piece did, given in order, and returns their counters.
func (c *Coordinator) Absorb(piece *Piece, reports []Report, wall time.Duration) (metrics.Totals, error) {
	step, bad, meter := c.steps[piece.Step], c.engine.BadRecords(), c.engine.Meter()
	round := metrics.StageStats{Wall: wall}
	for _, report := range reports {
		for _, warning := range report.Warnings {
			c.engine.Control().Warn(warning)
		}
		stats := report.Stats
		bad.Absorb(report.LineCounts, stats.BadSamples)
		for i, rows := range report.Rows {
			c.engine.Table(step.Sinks[i]).SetWidth(rows.Width)
			if !piece.Bare {
				c.engine.SkipParts(step.Sinks[i], max(rows.Parts, 1))
			}
		}
		meter.InputBytes.Add(stats.InputBytes)
		meter.Update(func(s *metrics.Stats) { s.Add(stats) })
		task := metrics.StageStats{Tasks: 1, Spills: stats.Spills, SpilledBytes: stats.SpilledBytes, Totals: stats.Totals}
		for _, stage := range stats.Stages { // of which a Drive has several
			task.Records, task.PeakMemory = stage.Records, max(task.PeakMemory, stage.PeakMemory)
		}
		round.Add(task)
	}
	c.engine.Record(step, round)
	return round.Totals, bad.CheckSomeGood()
}

// Rejects takes the bad records. It may be used only if the run saves them.
func (c *Coordinator) Rejects() io.Writer { return c.engine.BadRecords() }

// WritePart adds to a sink the rows of tasks that were Bare.
func (c *Coordinator) WritePart(sink *schedule.Sink, rows func(io.Writer) error) error {
	return c.engine.WritePart(sink, rows)
}
