package mr

import (
	"cmp"
	"math"
	"sync"

	"github.com/mrbatch/mrbatch/internal/engine/ordered"
)

// dealer hands out the map tasks in input order.
type dealer struct {
	run     *run
	plan    *Plan
	files   *listing
	frame   FrameFunc
	ledger  *ledger
	records *ordered.Lane // orders line counts and bad records
	output  *ordered.Lane // of a map-only job
	long    []byte        // the buffer for a long record, which only the oldest task uses

	mu       sync.Mutex
	head     []byte
	nextFile int
	tasks    int
	current  *source
	offset   int64    // of the current file's next split
	state    chan int // delivers the framing's state at offset
	shared   *text    // the current file, if it is a stream that tasks take turns to read
}

func (r *run) newDealer(files *listing, frame FrameFunc, plan *Plan, bad *ledger, pool *ordered.Pool) *dealer {
	return &dealer{
		run: r, plan: plan, files: files, frame: frame, ledger: bad,
		records: pool.NewLane(bad), head: make([]byte, HeadSize+len(byteOrderMark)),
	}
}

func (d *dealer) close() {
	d.endFile()
	d.run.decoders.close()
}

func (d *dealer) endFile() {
	if d.current != nil {
		d.current.release()
	}
	d.current, d.shared = nil, nil
}

// work runs tasks until there are none left.
func (d *dealer) work(w *worker, task func(*Input) error) error {
	for {
		in, err := d.next(w)
		if in == nil {
			return err
		}
		if err := in.perform(task); err != nil {
			return err
		}
	}
}

// next returns nil after the last task. A task on a shared stream keeps the
// dealer locked until it has read its share.
func (d *dealer) next(w *worker) (in *Input, err error) {
	d.mu.Lock()
	defer func() {
		if in == nil || !in.holdsDealer {
			d.mu.Unlock()
		}
	}()
	if d.shared != nil && d.shared.ended {
		d.endFile()
	}
	if err := d.run.failure(); err != nil {
		return nil, err
	}
	first := d.current == nil
	if first {
		if d.nextFile == len(d.files.entries) {
			return nil, nil
		}
		if err := d.beginFile(); err != nil {
			d.run.fail(err) // before another worker can take the next file
			return nil, err
		}
	}

	s := d.current
	s.users.Add(1)
	in = &Input{Task: &Task{run: d.run, worker: w, index: d.tasks}, dealer: d, source: s, turn: d.records.Next(), quota: math.MaxInt64}
	in.tally.firstOfFile, in.tally.file, in.tally.skippedLines = first, s.Name, s.skippedLines
	d.tasks++
	if d.output != nil {
		in.outputTurn = d.output.Next()
	}
	switch {
	case d.shared != nil:
		in.text, in.shared, in.holdsDealer, in.quota = d.shared, true, true, d.streamQuota()
		in.start = d.shared.offset
	case s.raw == nil:
		in.text, in.end = newText(s.stream, s.framing, w.carry), max(s.Size, 0)
		d.endFile()
	default:
		d.dealSplit(in)
	}
	return in, nil
}

func (d *dealer) beginFile() (err error) {
	if d.current, err = d.open(d.files.file(d.nextFile), d.head); err != nil {
		return err
	}
	d.nextFile++
	s := d.current
	d.offset, d.state = 0, nil
	if s.raw == nil && !d.takesWhole(s) {
		d.shared = newText(s.stream, s.framing, nil)
	}
	return nil
}

// takesWhole reports whether a stream is one task. That lets several files be
// decompressed at once, if there are enough of them to keep the workers busy.
func (d *dealer) takesWhole(s *source) bool {
	switch {
	case s.Size == unknownSize || d.run.cfg.SplitSize > 0:
		return false
	case !d.plan.fitsAnyWorker(s.memory):
		return false // there is room for only one such decompressor
	}
	return d.run.stages[0].splitSize > 0 || d.output == nil && s.Size <= d.files.bytes/int64(d.plan.Workers)
}

// streamQuota is the text that a task takes from a shared stream. By default
// that is one chunk, so that the next task can read while this one maps.
func (d *dealer) streamQuota() int64 {
	if d.run.cfg.SplitSize == 0 && d.run.stages[0].splitSize > 0 && d.current.Size != unknownSize {
		return math.MaxInt64 // such a job is promised a compressed file as one task
	}
	return cmp.Or(d.run.cfg.SplitSize, d.run.stages[0].splitSize, 1)
}

// splitEnd leaves no sliver at the end of a file: as in Hadoop, the last split
// may be a tenth longer than the others.
func splitEnd(start, fileSize, splitSize int64) int64 {
	if fileSize-start-splitSize > splitSize/10 {
		return start + splitSize
	}
	return fileSize
}

func (d *dealer) dealSplit(in *Input) {
	s := d.current
	in.start, in.end = d.offset, splitEnd(d.offset, s.Size, d.plan.SplitSize)
	if s.framing.States() > 1 {
		in.stateAtStart, in.stateAtEnd = d.state, make(chan int, 1)
		d.state = in.stateAtEnd
	}
	if d.offset = in.end; d.offset == s.Size {
		d.endFile()
	}
}
