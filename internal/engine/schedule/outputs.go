package schedule

import (
	"io"

	"github.com/mrbatch/mrbatch/internal/engine/control"
	"github.com/mrbatch/mrbatch/internal/engine/input"
	"github.com/mrbatch/mrbatch/internal/engine/memory"
	"github.com/mrbatch/mrbatch/internal/engine/metrics"
	"github.com/mrbatch/mrbatch/internal/engine/ordered"
	"github.com/mrbatch/mrbatch/internal/engine/output"
)

// outputs are the files that a run writes.
type outputs struct {
	dest     *output.Destination
	rejects  *output.Rejects // or nil
	headed   func() bool
	encoders int
	tables   map[*Sink]*table
}

// table is a sink's rows so far.
type table struct {
	*output.Table
	parts int          // that earlier steps have written
	open  *output.Part // the only one, unless the output is a directory
}

func openOutputs(cfg *Config, ctl *control.Control, meter *metrics.Meter, headed func() bool) (o *outputs, err error) {
	o = &outputs{headed: headed, tables: map[*Sink]*table{}}
	meter.Update(func(s *metrics.Stats) { s.PartBytes = make([]int64, cfg.Reducers) })
	store := output.Store{Control: ctl, Systems: cfg.Input.Systems, Sync: cfg.Sync}
	store.Limits = output.Limits{Memory: cfg.Memory, MaxRecord: cfg.MaxRecord, Workers: cfg.Workers, Spill: cfg.Spill}
	if o.dest, err = store.Open(cfg.Output, meter); err != nil || cfg.Rejects == "" {
		return o, err
	}
	o.rejects, err = store.CreateRejects(cfg.Rejects)
	return o, err
}

// demand adds the memory that writing takes.
func (o *outputs) demand(d *memory.Demands, cfg *Config, graph *Graph) {
	d.Encoder = o.dest.EncoderMemory()
	sinks := int64(0)
	for step := range allSteps(graph.Steps) {
		sinks = max(sinks, int64(len(step.Sinks)))
	}
	containers := sinks * output.ContainerMemory
	switch columnar, isColumnar := cfg.Output.Container.(output.Columnar); {
	case isColumnar:
		once, each := columnar.Memory()
		d.Reserved, d.PerWorker, d.Files = d.Reserved+once, d.PerWorker+sinks*each, d.Files+int(sinks)
	case cfg.Output.Container == nil:
	case cfg.Reducers > 1 || o.dest.Dir() != nil && graph.Steps[0].TaskPart != nil:
		d.PerWorker += containers // each may be writing another part
	default:
		d.Encoder += containers
	}
	if o.rejects != nil {
		d.Reserved += o.rejects.Memory()
	}
}

// checking shows the header of each input to the rejects, whose old file may prove to be data.
func (o *outputs) checking(frame input.FrameFunc) input.FrameFunc {
	if frame == nil || o.rejects == nil {
		return frame
	}
	return func(file input.File, head []byte) (input.Framing, error) {
		framing, err := frame(file, head)
		if err == nil && framing != nil {
			err = o.rejects.CheckHeader(file.Name, head[:min(framing.Skip(), len(head))])
		}
		return framing, err
	}
}

func (o *outputs) rejectsWriter() io.Writer {
	if o.rejects == nil {
		return nil
	}
	return o.rejects
}

func (o *outputs) table(sink *Sink) *table {
	if o.tables[sink] == nil {
		o.tables[sink] = &table{Table: o.dest.NewTable(sink.Name, sink.Header, o.headed, o.encoders)}
	}
	return o.tables[sink]
}

// close ends the parts that several steps share.
func (o *outputs) close() error {
	for _, t := range o.tables {
		if t.open == nil {
			continue
		}
		if err := t.open.Close(); err != nil {
			return err
		}
	}
	return nil
}

// partQueue gives each task of a step its turn in its part of a sink.
type partQueue struct {
	table    *table
	pages    *ordered.Pages
	inDir    bool
	first    int // the number of the step's first part
	part     *output.Part
	sequence *ordered.Sequence
}

// next returns, with a part's last task, the function that closes the part too.
func (q *partQueue) next(part int, last bool) (turn *ordered.Turn, retire func() error) {
	if q.part == nil {
		q.begin(part)
	}
	if last && q.inDir {
		retire, q.part = q.part.Close, nil
	}
	return q.sequence.Next(), retire
}

func (q *partQueue) begin(part int) {
	q.open(part)
	q.sequence = q.pages.NewSequence(q.part)
}

func (q *partQueue) open(part int) {
	q.part = q.table.open
	if q.part == nil {
		q.part, q.table.parts = q.table.Part(q.first+part), max(q.table.parts, q.first+part+1)
	}
	if !q.inDir {
		q.table.open = q.part
	}
}

// finish closes a part whose last task was not known beforehand.
func (q *partQueue) finish() error {
	if q.part == nil || !q.inDir {
		return nil
	}
	return q.part.Close()
}
