package schedule

import (
	"errors"
	"io"
	"iter"
	"slices"

	"github.com/mrbatch/mrbatch/internal/engine/metrics"
	"github.com/mrbatch/mrbatch/spill"
)

const spoolBlock = 16 << 10

// Spool is a list of byte strings that overflows to disk. Package mr describes it.
type Spool struct {
	task    *Task
	memory  []byte // the first items
	limit   int
	length  int64
	file    *spill.File
	runs    []*spill.Run
	writing bool // the file has items that are in no run yet
	buf     []byte
}

// NewSpool returns an empty spool.
func (t *Task) NewSpool() *Spool {
	s := &Spool{task: t, limit: t.env.spoolMemory}
	t.spools = append(t.spools, s)
	return s
}

// Len is the number of items.
func (s *Spool) Len() int64 { return s.length }

// Add appends a copy of item.
func (s *Spool) Add(item []byte) {
	s.length++
	at, size := len(s.memory), spill.RecordSize(nil, item)
	if at+size <= s.limit && !s.writing && len(s.runs) == 0 {
		s.memory = slices.Grow(s.memory, size)[:at+size]
		spill.PutRecord(s.memory[at:], nil, item)
		return
	}
	ctl := s.task.env.control
	if s.file == nil {
		if ctl.Err() != nil {
			return
		}
		var err error
		opts := s.task.env.spill
		opts.BlockSize = spoolBlock
		if s.file, err = spill.Create(ctl.Context(), opts); err != nil {
			ctl.Fail(err)
			return
		}
	}
	s.writing = true
	s.file.Add(nil, item)
	ctl.Fail(s.file.Err())
}

// All yields the items in order. Each is borrowed until the next. The spool
// must not be changed or read again during the loop.
func (s *Spool) All() iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for at := s.start(); at.next(); {
			if !yield(at.item) {
				return
			}
		}
	}
}

type spoolCursor struct {
	spool  *Spool
	block  []byte
	item   []byte
	runs   []*spill.Run
	reader *spill.Reader
}

func (s *Spool) start() spoolCursor {
	s.finishRun()
	if s.task.env.control.Err() != nil {
		return spoolCursor{}
	}
	return spoolCursor{spool: s, block: s.memory, runs: s.runs}
}

func (c *spoolCursor) next() bool {
	if len(c.block) == 0 && !c.refill() {
		return false
	}
	_, value, end := spill.CutRecord(c.block)
	c.item, c.block = c.block[value:end:end], c.block[end:]
	return true
}

func (c *spoolCursor) refill() bool {
	for s := c.spool; len(c.runs) > 0 && s.task.env.control.Err() == nil; c.runs, c.reader = c.runs[1:], nil {
		if c.reader == nil {
			size := spoolBlock + c.runs[0].BufferSize()
			s.buf = slices.Grow(s.buf[:0], size)[:size]
			c.reader = c.runs[0].NewReader(0, s.buf[spoolBlock:], s.buf[:spoolBlock])
		}
		var err error
		if c.block, err = c.reader.Block(); !errors.Is(err, io.EOF) {
			s.task.env.control.Fail(err)
			return err == nil
		}
	}
	return false
}

func (s *Spool) finishRun() {
	if !s.writing {
		return
	}
	s.writing = false
	run, err := s.file.Finish()
	if err != nil {
		s.task.env.control.Fail(err)
		return
	}
	s.runs = append(s.runs, run)
	s.task.env.meter.Update(func(stats *metrics.Stats) {
		stats.SpilledBytes += run.DiskBytes()
		stats.SpilledRawBytes += run.Bytes()
	})
}

// Reset empties the spool.
func (s *Spool) Reset() {
	s.finishRun()
	for _, run := range s.runs {
		run.Discard()
	}
	s.memory, s.runs, s.length = s.memory[:0], s.runs[:0], 0
}

func (s *Spool) close() {
	if s.file != nil {
		s.file.Close()
	}
}
