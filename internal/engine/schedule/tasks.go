package schedule

import (
	"sync"
	"sync/atomic"

	"github.com/mrbatch/mrbatch/internal/engine/input"
	"github.com/mrbatch/mrbatch/internal/engine/metrics"
	"github.com/mrbatch/mrbatch/sortmerge"
)

// stepRun is a step while its tasks run.
type stepRun struct {
	*Step
	env                  *taskEnv
	files                *input.Listing
	queue                *input.Queue
	into                 []*records
	chunk                int
	firstTask, firstPart int

	mu    sync.Mutex
	feed  feed
	parts []*partQueue
	tasks int

	ended   atomic.Bool
	records atomic.Int64 // emitted or written
	totals  metrics.Totals
}

func (s *stepRun) hasPartPerTask() bool { return s.TaskPart != nil && s.parts[0].inDir }

// work runs tasks until there are none left.
func (s *stepRun) work(w *worker) error {
	var writers []*sortmerge.Writer
	var emitters []Emitter
	for i, d := range s.Into {
		writers = append(writers, s.into[i].sorter.Writer(w.index))
		if d.NewEmitter != nil {
			emitters = append(emitters, d.NewEmitter(s.env.control, writers[i], d.Parts))
		}
	}
	newTask := func() *Task {
		return &Task{env: s.env, step: s, worker: w, partition: s.firstPart, writers: writers, emitters: emitters}
	}
	for {
		t := newTask()
		retire, more, err := s.claim(t)
		if err != nil {
			return err
		}
		if !more {
			break
		}
		if err := s.feed.run(t, func() error { return s.runTask(t, s.Run, retire) }); err != nil {
			return err
		}
	}
	w.input = input.Buffers{}
	if s.EndWorker != nil {
		t := newTask()
		s.mu.Lock()
		t.index = s.firstTask + s.tasks + w.index // after every task that this worker has run
		s.mu.Unlock()
		if err := s.runTask(t, s.EndWorker, nil); err != nil {
			return err
		}
	}
	for _, writer := range writers {
		if err := writer.Close(); err != nil {
			return err
		}
	}
	return nil
}

// claim gives t the next input, and its turn in each sink. retire has what follows each turn.
func (s *stepRun) claim(t *Task) (retire []func() error, more bool, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ended.Load() {
		return nil, false, nil
	}
	if more, err = s.feed.next(t); !more {
		return nil, false, err
	}
	t.index = s.firstTask + s.tasks
	s.tasks++
	part, last := t.partition, t.slice != nil && t.slice.Last
	if s.hasPartPerTask() {
		part, last = part+s.TaskPart(t), true
	}
	for i, q := range s.parts {
		turn, closePart := q.next(part, last)
		t.rows = append(t.rows, q.table.NewRows(turn, t.worker.outputBuffer(i, s.chunk)))
		retire = append(retire, closePart)
	}
	return retire, true, nil
}

func (s *stepRun) runTask(t *Task, run func(*Task) error, retire []func() error) error {
	defer t.close()
	setRanks := func() {
		for i, writer := range t.writers {
			writer.SetRank(s.into[i].tasks + t.index - s.firstTask)
		}
	}
	setRanks()
	defer setRanks() // which drops the buffers that a long record grew
	err := run(t)
	var records int64
	for _, emitter := range t.emitters {
		records += emitter.EndTask()
	}
	for i, rows := range t.rows {
		records += rows.Count()
		if err == nil {
			err = rows.Finish(retire[i])
		}
	}
	s.records.Add(records)
	if s.Source != nil {
		s.env.meter.Update(func(stats *metrics.Stats) { stats.MapOutputRecords += records })
	}
	return err
}
