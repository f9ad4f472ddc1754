package input

import (
	"fmt"
	"io"

	"github.com/mrbatch/mrbatch/internal/engine/control"
	"github.com/mrbatch/mrbatch/internal/engine/metrics"
)

// Reject counts and reports a record of the current chunk that was skipped.
func (t *Task) Reject(record []byte, reason string) {
	t.counts.rejected++
	t.Flag(record, reason)
}

// Flag is Reject for a record of which a part was used.
func (t *Task) Flag(record []byte, reason string) {
	c := &t.counts
	line := t.lineOf(record)
	at := position{line, t.lineCursor}
	if c.bad > 0 && at == c.lastBad {
		return
	}
	c.bad, c.lastBad = c.bad+1, at
	if len(c.samples) < metrics.MaxBadSamples {
		c.samples = append(c.samples, metrics.BadRecord{File: c.file, Line: line, Reason: reason, Text: string(record[:min(len(record), control.ShownBytes)])})
	}
	switch {
	case t.queue.opts.Strict:
		_ = t.Fail(record, fmt.Errorf("%s (--strict fails on a bad record)", reason)) // it has ended the run
	case t.queue.bad.rejects != nil:
		t.saveReject(record)
	}
}

// Fail ends the run with err, placed at a record, once all earlier tasks are done.
func (t *Task) Fail(record []byte, err error) error {
	line := t.lineOf(record)
	if t.turn.Wait() == nil {
		if uncounted := t.queue.bad.uncounted; uncounted != nil {
			line += uncounted()
		}
		t.queue.control.Fail(fmt.Errorf("%s:%d: %w", t.source.Name, t.queue.bad.firstLine(&t.counts)+line, err))
	}
	return t.queue.control.Err()
}

func (t *Task) saveReject(record []byte) {
	const bufferSize = 32 << 10
	if len(t.rejects)+len(record) > bufferSize {
		t.queue.control.Fail(t.flushRejects())
	}
	if len(record) > bufferSize {
		_, err := t.turn.Write(record)
		t.queue.control.Fail(err)
	} else {
		t.rejects = append(t.rejects, record...)
	}
	if len(record) == 0 || record[len(record)-1] != '\n' {
		t.rejects = append(t.rejects, '\n')
	}
}

func (t *Task) flushRejects() error {
	_, err := t.turn.Write(t.rejects)
	t.rejects = t.rejects[:0]
	return err
}

type position struct {
	line   int64
	offset int
}

// taskCounts are what a task found. Their lines count from the task's first, whose
// number is known only when all earlier tasks are done.
type taskCounts struct {
	file         string
	firstOfFile  bool
	skippedLines int64

	lines, blank  int64
	counted       bool
	records       int64
	bad, rejected int64
	lastBad       position
	samples       []metrics.BadRecord
}

// BadRecords adds the tasks' counts up in input order, and saves what they reject.
type BadRecords struct {
	meter    *metrics.Meter
	rejects  io.Writer // nil if they are not saved
	limit    *BadLimit
	nextLine int64
	// Since the last check:
	usable, rejected int64
	firstBad         metrics.BadRecord
	// uncounted is set where nextLine started from 0 in the middle of a file, and finds what that lacks.
	uncounted func() int64
}

// BadLimit is mr.BadLimit.
type BadLimit struct {
	Records int64
	Percent float64
}

// NewBadRecords saves the records in rejects, and holds them to limit. Either may be nil.
func NewBadRecords(meter *metrics.Meter, rejects io.Writer, limit *BadLimit) *BadRecords {
	return &BadRecords{meter: meter, rejects: rejects, limit: limit}
}

// checkLimit judges a share only once all is read.
func (b *BadRecords) checkLimit(allRead bool) (err error) {
	if b.limit == nil || b.limit.Percent > 0 && !allRead {
		return nil
	}
	b.meter.Update(func(s *metrics.Stats) {
		if s.BadRecords > b.limit.Records && 100*float64(s.BadRecords) > b.limit.Percent*float64(s.InputRecords) {
			first := s.BadSamples[0]
			err = fmt.Errorf("%d of %d records read are bad, which is more than --max-bad allows; the first is %s:%d: %s",
				s.BadRecords, s.InputRecords, first.File, first.Line, first.Reason)
		}
	})
	return err
}

func (b *BadRecords) Write(records []byte) (int, error) { return b.rejects.Write(records) }

// LineCounts are what a process that read a part of the input tells of its lines.
type LineCounts struct {
	// NextLine is the number of the line after its last. If Relative, it and the
	// lines of the bad records count from its first line, as 0.
	NextLine         int64
	Relative         bool
	Usable, Rejected int64
}

// LineCounts are what has been counted since the last check.
func (b *BadRecords) LineCounts() LineCounts {
	return LineCounts{b.nextLine, b.uncounted != nil, b.usable, b.rejected}
}

// Absorb counts the lines of the next process, and gives its samples their true line numbers.
func (b *BadRecords) Absorb(lines LineCounts, samples []metrics.BadRecord) {
	if !lines.Relative {
		b.nextLine = 0
	}
	for i := range samples {
		samples[i].Line += b.nextLine
	}
	b.nextLine += lines.NextLine
	b.count(lines.Usable, lines.Rejected, samples)
}

// firstLine is the number of the oldest task's first line.
func (b *BadRecords) firstLine(t *taskCounts) int64 {
	if t.firstOfFile {
		return t.skippedLines + 1
	}
	return b.nextLine
}

func (b *BadRecords) retire(t *taskCounts) {
	first := b.firstLine(t)
	b.nextLine = first + t.lines
	if !t.counted {
		t.records = t.lines
		b.usable -= t.blank
	}
	for i := range t.samples {
		t.samples[i].Line += first
	}
	b.count(t.records-t.rejected, t.rejected, t.samples)
	b.meter.Update(func(s *metrics.Stats) {
		s.Splits++
		s.InputRecords += t.records
		s.BadRecords += t.bad
		s.AddBadSamples(t.samples)
	})
}

func (b *BadRecords) count(usable, rejected int64, samples []metrics.BadRecord) {
	if b.rejected == 0 && rejected > 0 {
		b.firstBad = samples[0]
	}
	b.usable += usable
	b.rejected += rejected
}

// CheckSomeGood judges all that was read since it was last called: the input, or some side files.
func (b *BadRecords) CheckSomeGood() error {
	usable, rejected, first := b.usable, b.rejected, b.firstBad
	b.usable, b.rejected = 0, 0
	if rejected == 0 || usable > 0 {
		return b.checkLimit(true)
	}
	return fmt.Errorf("every record is bad (%d in all); the first is %s:%d: %s", rejected, first.File, first.Line, first.Reason)
}
