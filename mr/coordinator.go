package mr

import (
	"io"

	"github.com/mrbatch/mrbatch/internal/engine/cluster"
)

// coordinator is the piece of a job on a cluster that stays on the user's
// machine: it owns the output, the rejects and the figures. See package cluster.
type coordinator struct {
	*piece
	input    cluster.Input
	framings map[int]Framing // by file, as a job frames each only once
}

func (p *piece) Coordinate() (_ cluster.Coordinator[Stats], err error) {
	if p.files, err = p.list(p.cfg.Inputs); err != nil {
		return nil, err
	}
	if p.out, err = p.openDestination(); err != nil {
		return nil, err
	}
	if p.ledger, err = p.openLedger(); err != nil {
		return nil, err
	}
	if err := p.prepare(p.ledger); err != nil {
		return nil, err
	}
	c := &coordinator{piece: p, input: cluster.Input{Decoders: p.files.decoders}, framings: map[int]Framing{}}
	err = p.unrecorded(func(*ledger) error {
		return p.frameFiles(len(p.files.entries), p.stages[0].frame, func(s *source) {
			c.framings[s.Index] = s.framing
			divisible := s.raw != nil && s.framing.States() == 1
			c.input.Files = append(c.input.Files, cluster.File{Name: s.Name, Arg: s.Arg, Size: s.Size, Divisible: divisible})
		})
	})
	c.input.HasText = p.sawText.Load()
	return c, err
}

func (c *coordinator) Input() cluster.Input { return c.input }

func (c *coordinator) OutputLocation() (string, bool) {
	if dir, shared := c.out.dir.(cluster.Shared); shared {
		return dir.Location(), true
	}
	return "", false
}

func (c *coordinator) Sample(spans []cluster.Span, to cluster.Sink) error {
	return c.unrecorded(func(bad *ledger) error {
		return c.mapSorted(c.newDealer(c.files, c.framed, &c.plan, bad, c.pool), spans, cluster.Route{Cut: cluster.Ranges}, to)
	})
}

func (c *coordinator) framed(file File, _ []byte) (Framing, error) {
	return c.framings[file.Index], nil
}

func (c *coordinator) Absorb(reports []cluster.Report[Stats]) error {
	l := c.ledger
	for _, report := range reports {
		for _, warning := range report.Warnings {
			c.warn(warning)
		}
		if !report.Relative {
			l.nextLine = 0
		}
		for i := range report.Stats.BadSamples {
			report.Stats.BadSamples[i].Line += l.nextLine
		}
		l.nextLine += report.NextLine
		l.count(report.Usable, report.Rejected, report.Stats.BadSamples)
		c.out.width.CompareAndSwap(0, report.Width)
		c.meter.inputBytes.Add(report.Stats.InputBytes)
		c.meter.update(func(s *Stats) { s.add(report.Stats) })
	}
	return l.checkSomeGood()
}

func (s *Stats) add(task Stats) {
	s.InputRecords += task.InputRecords
	s.BadRecords += task.BadRecords
	s.Splits += task.Splits
	s.MapOutputRecords += task.MapOutputRecords
	s.Spills += task.Spills
	s.SpilledBytes += task.SpilledBytes
	s.SpilledRawBytes += task.SpilledRawBytes
	s.MergePasses = max(s.MergePasses, task.MergePasses)
	s.OutputRecords += task.OutputRecords
	s.SortBufferBytes = max(s.SortBufferBytes, task.SortBufferBytes)
	s.addBadSamples(task.BadSamples)
	for name, n := range task.Counters {
		s.Counters[name] += n
	}
	for part, n := range task.PartBytes {
		s.PartBytes[part] += n
		s.OutputBytes += n
	}
}

func (c *coordinator) Rejects() io.Writer { return c.ledger }

func (c *coordinator) WritePart(part int, rows func(io.Writer) error) error {
	file := c.out.part(part)
	if err := rows(file); err != nil {
		return err
	}
	return file.close()
}

func (c *coordinator) Commit() error { return c.commit(c.ledger, c.out) }
