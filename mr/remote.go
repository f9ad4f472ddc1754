package mr

import (
	"bytes"
	"cmp"
	"io"
	"math"

	"github.com/mrbatch/mrbatch/internal/engine/cluster"
	"github.com/mrbatch/mrbatch/internal/engine/ordered"
	"github.com/mrbatch/mrbatch/sortmerge"
)

// tasksPerProcess keeps [Task.Index] distinct, and in order, across the processes of a cluster.
const tasksPerProcess = 1 << 24

// piece is a run that does one piece of a job on a cluster, with one worker. See package cluster.
type piece struct {
	*run
	out    *destination
	ledger *ledger
	pool   *ordered.Pool // empty, as one worker never waits for its turn
}

func (r *run) runPiece() (err error) {
	r.cfg.Workers = 1
	p := &piece{run: r}
	if p.pool, err = ordered.NewPool(r.ctx, 0); err != nil {
		return err
	}
	defer p.pool.Close()
	return cmp.Or(r.driver(p), r.failure())
}

func (p *piece) Stages() []cluster.Stage {
	var stages []cluster.Stage
	for i, s := range p.stages {
		cuts := map[sortmerge.Partitioner]cluster.Cut{sortmerge.Hash: cluster.Hash, sortmerge.Prefixed: cluster.Custom}
		stages = append(stages, cluster.Stage{
			Name: s.name, MapOnly: s.mapOnly != nil, PartPerTask: s.taskPart != nil, Limited: s.limit > 0,
			Parted: s.customPartition || s.wholePartitions, Cut: cuts[p.sorterOptions(i).Partitioner],
		})
	}
	return stages
}

// resume brings the jobs into the state that they would have in a whole run,
// once so many files are framed. The coordinator has reported what that finds.
func (p *piece) resume(task cluster.Task, framed int) (err error) {
	p.files = &listing{names: []byte{0}, decoders: task.Input.Decoders}
	for i, file := range task.Input.Files {
		p.files.folders = append(p.files.folders, folder{file.Name, file.Arg})
		p.files.entries = append(p.files.entries, listed{size: file.Size, folderID: uint32(i)})
		p.files.bytes += file.Size
	}
	if task.Bare {
		p.cfg.OutputFormat = nil
	}
	if p.out, err = p.openDestination(); err != nil {
		return err
	}
	if p.ledger, err = p.openLedger(); err != nil {
		return err
	}
	err = p.unrecorded(func(bad *ledger) error {
		if err := p.prepare(bad); err != nil || p.stages[0].frame == nil {
			return err
		}
		return p.frameFiles(framed, p.stages[0].frame, func(*source) {})
	})
	p.firstTask = task.Index * tasksPerProcess
	return err
}

// unrecorded keeps what work does out of the figures and the rejects.
func (p *piece) unrecorded(work func(bad *ledger) error) error {
	before, rejects := p.meter.snapshot(), p.cfg.Rejects
	p.cfg.Rejects = ""
	err := work(&ledger{run: p.run})
	p.cfg.Rejects = rejects
	p.meter.inputBytes.Store(before.InputBytes)
	p.meter.update(func(s *Stats) { *s, p.meter.sorters = before, nil })
	return err
}

func (p *piece) frameFiles(count int, frame FrameFunc, visit func(*source)) error {
	d := p.newDealer(p.files, frame, &p.plan, nil, p.pool)
	defer d.close()
	for d.nextFile < count {
		if err := cmp.Or(d.beginFile(), p.failure()); err != nil {
			return err
		}
		visit(d.current)
		d.endFile()
	}
	return nil
}

func (p *piece) Map(task cluster.MapTask, to cluster.Sink) (tally cluster.Tally, err error) {
	first := cluster.Span{}
	if len(task.Spans) > 0 {
		first = task.Spans[0]
	}
	if err := p.resume(task.Task, first.File); err != nil {
		return tally, err
	}
	d := p.newDealer(p.files, p.stages[0].frame, &p.plan, p.ledger, p.pool)
	d.tasks = p.firstTask
	if p.stages[0].mapOnly == nil {
		err = p.mapSorted(d, task.Spans, task.Route, to)
	} else {
		file := p.out.part(0)
		p.out.bare, d.output = task.Bare, p.pool.NewLane(file)
		if err = p.mapSpans(d, task.Spans, p.mapToRows(p.out)); err == nil {
			err = file.close()
		}
	}
	if err != nil {
		return tally, err
	}
	l := p.ledger
	tally = cluster.Tally{NextLine: l.nextLine, Relative: l.uncounted != nil, Usable: l.usable, Rejected: l.rejected, Width: p.out.width.Load()}
	return tally, l.commit()
}

func (p *piece) mapSorted(d *dealer, spans []cluster.Span, route cluster.Route, to cluster.Sink) error {
	sorter, err := p.routedSorter(0, route)
	if err != nil {
		return err
	}
	defer sorter.Close()
	if err := p.mapSpans(d, spans, p.mapToCollector); err != nil {
		return err
	}
	return p.drain(0, sorter, to)
}

// mapSpans makes a task of each span, by setting the dealer to it.
func (p *piece) mapSpans(d *dealer, spans []cluster.Span, task func(*Input) error) error {
	defer d.close()
	return p.parallel(p.workers, 0, PhaseMap, func(w *worker) error {
		for _, span := range spans {
			d.endFile()
			d.nextFile = span.File
			if err := d.beginFile(); err != nil {
				return err
			}
			s := d.current
			d.offset = span.Start
			in, err := d.next(w)
			if err != nil {
				return err
			}
			switch {
			case s.raw != nil:
				in.end = span.End
			case span.End < s.Size:
				in.quota = span.End
			default:
				in.quota = math.MaxInt64
			}
			d.ledger.nextLine, d.ledger.uncounted = 0, nil
			if in.tally.firstOfFile = span.Start <= s.dataStart; !in.tally.firstOfFile {
				d.ledger.uncounted = func() int64 { return d.lineAt(s, span.Start) }
			}
			if err := in.perform(task); err != nil {
				return err
			}
		}
		return nil
	})
}

// lineAt is the number of the first line of the split that starts at offset.
// It reads all that comes before, which is worth it only to place a failure.
func (d *dealer) lineAt(s *source, offset int64) int64 {
	line := int64(1)
	var before io.Reader = &section{s.raw, 0, offset}
	if s.format != nil {
		var err error
		if before, err = s.format.Open(s.rawHead, &section{s.raw, 0, s.Size}, 0, offset, d.plan.MaxRecord); err != nil {
			return line
		}
	} else if endsAtNewline(s.framing) {
		line++ // the line that holds offset belongs to the split before
	}
	for buf := make([]byte, d.plan.chunk); ; {
		n, err := before.Read(buf)
		if line += int64(bytes.Count(buf[:n], newline)); err != nil {
			return line
		}
	}
}

// routedSorter is a stage's sorter with the reducers for its parts.
func (p *piece) routedSorter(stage int, route cluster.Route) (*sortmerge.Sorter, error) {
	opts := p.sorterOptions(stage)
	if opts.Parts = route.Reducers; route.Cut == cluster.Ranges {
		opts.Parts, opts.Partitioner = 1, sortmerge.Range
	}
	return p.openSorter(stage, opts)
}

func (p *piece) drain(stage int, sorter *sortmerge.Sorter, to cluster.Sink) error {
	merge, err := sorter.Merge(sortmerge.MergeOptions{Borrow: p.lend})
	if err != nil {
		return err
	}
	groupBy := p.stages[stage].groupBy
	for {
		slice, err := merge.Next(0)
		if slice == nil {
			return err
		}
		for slice.Next() {
			key := slice.Key()
			group := len(key)
			if groupBy != nil {
				if n := groupBy.PartLen(key); n >= 0 {
					group = n
				}
			}
			if err := to(slice.Part, key, slice.Value(), group); err != nil {
				return err
			}
		}
		if err := slice.Err(); err != nil {
			return err
		}
	}
}

func (p *piece) Reduce(task cluster.ReduceTask, feed func(add func(key, value []byte)) error, to cluster.Sink) (tally cluster.Tally, err error) {
	if err := p.resume(task.Task, len(task.Input.Files)); err != nil {
		return tally, err
	}
	p.firstPart, p.out.bare = task.Part, task.Bare
	p.sawText.Store(task.Input.HasText)
	opts := p.sorterOptions(task.Stage)
	if opts.Limit <= 0 {
		opts.Parts, opts.Partitioner = 1, sortmerge.Range
	}
	sorter, err := p.openSorter(task.Stage, opts)
	if err != nil {
		return tally, err
	}
	defer sorter.Close()
	writer, empty := sorter.Writer(0), true
	if err := feed(func(key, value []byte) { writer.Add(key, value); empty = false }); err != nil {
		return tally, err
	}

	last := task.Stage == len(p.stages)-1
	switch {
	case empty && task.Index != task.Part: // a whole run has no empty task in the middle of a part
		if last {
			err = p.out.part(0).close()
		}
	case last:
		err = p.reduceToOutput(sorter, p.out)
	default:
		err = p.reduceOnward(task, sorter, to)
	}
	return cluster.Tally{Width: p.out.width.Load()}, err
}

func (p *piece) reduceOnward(task cluster.ReduceTask, sorter *sortmerge.Sorter, to cluster.Sink) error {
	merge, err := p.merge(task.Stage, sorter, 0)
	if err != nil {
		return err
	}
	next, err := p.routedSorter(task.Stage+1, task.Route)
	if err != nil {
		return err
	}
	defer next.Close()
	if err := p.reduceInto(task.Stage, merge, next); err != nil {
		return err
	}
	sorter.Close()
	return p.drain(task.Stage+1, next, to)
}
