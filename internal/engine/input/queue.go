package input

import (
	"cmp"
	"math"

	"github.com/mrbatch/mrbatch/internal/engine/memory"
	"github.com/mrbatch/mrbatch/internal/engine/ordered"
)

// Job is what a job says of the way its files are cut.
type Job struct {
	Frame     FrameFunc // nil for lines
	SplitSize int64     // for tasks that are costly to start, or 0
	// InOrder is set if tasks write rows, which wait in memory for their turn.
	InOrder bool
}

// Queue hands out the map tasks in input order. It is not safe for concurrent use.
type Queue struct {
	*Reader
	job     Job
	plan    *memory.Plan
	files   *Listing
	bad     *BadRecords
	turns   *ordered.Sequence // orders line counts and bad records
	longest []byte            // the buffer for a long record, which only the oldest task uses

	head     []byte
	nextFile int
	current  *source
	offset   int64         // of the current file's next split
	state    chan int      // delivers the framing's state at offset
	shared   *text         // the current file, if it is a stream that tasks take turns to read
	reading  chan struct{} // closed when the last task has read its share of that
}

// NewQueue starts at the first of files. Bad records wait for their turn in pages.
func (r *Reader) NewQueue(files *Listing, job Job, plan *memory.Plan, bad *BadRecords, pages *ordered.Pages) *Queue {
	return &Queue{
		Reader: r, job: job, plan: plan, files: files, bad: bad,
		turns: pages.NewSequence(bad), head: make([]byte, HeadSize+len(byteOrderMark)),
	}
}

// Close lets go of the current file and the decompressors, once no task is running.
func (q *Queue) Close() {
	q.endFile()
	q.decoders.close()
}

func (q *Queue) endFile() {
	if q.current != nil {
		q.current.release()
	}
	q.current, q.shared = nil, nil
}

// Next returns a task that must be run, or nil after the last. On a shared
// stream it waits until the task before has read its share.
func (q *Queue) Next(buffers *Buffers) (*Task, error) {
	if q.reading != nil {
		select {
		case <-q.reading:
			q.reading = nil
		case <-q.control.Context().Done():
			return nil, q.control.Err()
		}
	}
	if q.shared != nil && q.shared.ended {
		q.endFile()
	}
	if err := q.control.Err(); err != nil {
		return nil, err
	}
	first := q.current == nil
	if first {
		if q.nextFile == q.files.Len() {
			return nil, nil
		}
		if err := q.beginFile(); err != nil {
			q.control.Fail(err) // before another worker can take the next file
			return nil, err
		}
	}

	s := q.current
	s.users.Add(1)
	t := &Task{queue: q, buffers: buffers, source: s, turn: q.turns.Next(), quota: math.MaxInt64}
	t.counts = taskCounts{firstOfFile: first, file: s.Name, skippedLines: s.skippedLines}
	switch {
	case s.Parquet != nil:
		t.counts.firstOfFile, t.counts.counted = true, true // as rows have their numbers from the footer
		q.assignRowGroups(t)
	case q.shared != nil:
		q.reading = make(chan struct{})
		t.text, t.shared, t.reading, t.quota = q.shared, true, q.reading, q.streamQuota()
		t.start = q.shared.offset
	case s.raw == nil:
		t.text, t.end = newText(s.stream, s.framing, buffers.carry), max(s.Size, 0)
		q.endFile()
	default:
		q.assignSplit(t)
	}
	return t, nil
}

func (q *Queue) beginFile() (err error) {
	if q.current, err = q.open(q.files.File(q.nextFile), q.head); err != nil {
		return err
	}
	q.nextFile++
	s := q.current
	q.offset, q.state = 0, nil
	if s.raw == nil && !q.takesWhole(s) {
		q.shared = newText(s.stream, s.framing, nil)
	}
	return nil
}

// takesWhole reports whether a stream is one task. That lets several files be
// decompressed at once, if there are enough of them to keep the workers busy.
func (q *Queue) takesWhole(s *source) bool {
	switch {
	case s.Size == UnknownSize || q.opts.SplitSize > 0:
		return false
	case !q.plan.FitsAnyWorker(s.memory):
		return false // there is room for only one such decompressor
	}
	return q.job.SplitSize > 0 || !q.job.InOrder && s.Size <= q.files.bytes/int64(q.plan.Workers)
}

// streamQuota is the text that a task takes from a shared stream. By default
// that is one chunk, so that the next task can read while this one maps.
func (q *Queue) streamQuota() int64 {
	if q.opts.SplitSize == 0 && q.job.SplitSize > 0 && q.current.Size != UnknownSize {
		return math.MaxInt64 // such a job is promised a compressed file as one task
	}
	return cmp.Or(q.opts.SplitSize, q.job.SplitSize, 1)
}

// splitEnd leaves no sliver at the end of a file: as in Hadoop, the last split
// may be a tenth longer than the others.
func splitEnd(start, fileSize, splitSize int64) int64 {
	if fileSize-start-splitSize > splitSize/10 {
		return start + splitSize
	}
	return fileSize
}

func (q *Queue) assignSplit(t *Task) {
	s := q.current
	t.start, t.end = q.offset, splitEnd(q.offset, s.Size, q.plan.SplitSize)
	if s.framing.States() > 1 {
		t.stateAtStart, t.stateAtEnd = q.state, make(chan int, 1)
		q.state = t.stateAtEnd
	}
	q.offset = t.end
	if q.offset == s.Size {
		q.endFile()
	}
}
