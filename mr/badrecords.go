package mr

import (
	"fmt"
	"io"

	"github.com/mrbatch/mrbatch/internal/compress"
	"github.com/mrbatch/mrbatch/internal/sys/disk"
)

// Reject counts and reports a record that the job cannot use and has skipped.
// record is a slice of the current chunk, which tells its line. Under
// [Config.Strict] it fails the run.
func (in *Input) Reject(record []byte, reason string) {
	in.tally.rejected++
	in.Flag(record, reason)
}

// Flag is [Input.Reject] for a record of which the job still used a part.
// Flagging a record again does nothing.
func (in *Input) Flag(record []byte, reason string) {
	t := &in.tally
	line := in.lineOf(record)
	at := position{line, in.lineCursor}
	if t.bad > 0 && at == t.lastBad {
		return
	}
	t.bad, t.lastBad = t.bad+1, at
	if len(t.samples) < maxBadSamples {
		t.samples = append(t.samples, BadRecord{t.file, line, reason, string(record[:min(len(record), shownBytes)])})
	}
	switch {
	case in.run.cfg.Strict:
		_ = in.Fail(record, fmt.Errorf("%s (--strict fails on a bad record)", reason)) // it has ended the run
	case in.run.cfg.Rejects != "":
		in.saveReject(record)
	}
}

// Fail ends the run with err, placed at a record of the current chunk as
// "file:line: err", and returns that. If several tasks fail in this way, the
// earliest record is the one reported.
func (in *Input) Fail(record []byte, err error) error {
	line := in.lineOf(record)
	if in.turn.Wait() == nil {
		if uncounted := in.dealer.ledger.uncounted; uncounted != nil {
			line += uncounted()
		}
		in.run.fail(fmt.Errorf("%s:%d: %w", in.source.Name, in.dealer.ledger.firstLine(&in.tally)+line, err))
	}
	return in.run.failure()
}

func (in *Input) saveReject(record []byte) {
	const bufferSize = 32 << 10
	if len(in.rejects)+len(record) > bufferSize {
		in.run.fail(in.flushRejects())
	}
	if len(record) > bufferSize {
		_, err := in.turn.Write(record)
		in.run.fail(err)
	} else {
		in.rejects = append(in.rejects, record...)
	}
	if len(record) == 0 || record[len(record)-1] != '\n' {
		in.rejects = append(in.rejects, '\n')
	}
}

func (in *Input) flushRejects() error {
	_, err := in.turn.Write(in.rejects)
	in.rejects = in.rejects[:0]
	return err
}

type position struct {
	line   int64
	offset int
}

// tally is what a task found. Its lines count from the task's first, whose
// number is known only when all earlier tasks are done.
type tally struct {
	file         string
	firstOfFile  bool
	skippedLines int64

	lines, blank  int64
	counted       bool
	records       int64
	bad, rejected int64
	lastBad       position
	samples       []BadRecord
}

// ledger adds the tallies up in input order, and keeps the rejects.
type ledger struct {
	run      *run
	file     *namedFile
	w        io.Writer
	encoder  io.Closer
	nextLine int64
	// Since the last check:
	usable, rejected int64
	firstBad         BadRecord
	// uncounted is set where nextLine started from 0 in the middle of a file, and finds what that lacks.
	uncounted func() int64
}

func (r *run) openLedger() (l *ledger, err error) {
	l = &ledger{run: r}
	if r.cfg.Rejects == "" {
		return l, nil
	}
	if r.cfg.Rejects == r.cfg.Output || disk.SameFile(r.cfg.Rejects, r.cfg.Output) {
		return nil, configErrorf("--rejects and the output are the same file")
	}
	if l.file, err = r.createFile(r.cfg.Rejects); err != nil {
		return nil, err
	}
	if l.w = l.file; l.file.codec != compress.None {
		encoder := l.file.codec.NewWriter(l.file, 1)
		l.w, l.encoder = encoder, encoder
		r.demands.reserved += l.file.codec.WriterMemory()
	}
	return l, nil
}

func (l *ledger) Write(records []byte) (int, error) {
	n, err := l.w.Write(records)
	return n, writeError(l.file.name, err)
}

func (l *ledger) commit() error {
	if l.file == nil {
		return nil
	}
	if l.encoder != nil {
		if err := l.encoder.Close(); err != nil {
			return writeError(l.file.name, err)
		}
	}
	return l.file.commit()
}

// firstLine is the number of the oldest task's first line.
func (l *ledger) firstLine(t *tally) int64 {
	if t.firstOfFile {
		return t.skippedLines + 1
	}
	return l.nextLine
}

func (l *ledger) retire(t *tally) {
	first := l.firstLine(t)
	l.nextLine = first + t.lines
	if !t.counted {
		t.records = t.lines
		l.usable -= t.blank
	}
	for i := range t.samples {
		t.samples[i].Line += first
	}
	l.count(t.records-t.rejected, t.rejected, t.samples)
	l.run.meter.update(func(s *Stats) {
		s.Splits++
		s.InputRecords += t.records
		s.BadRecords += t.bad
		s.addBadSamples(t.samples)
	})
}

func (s *Stats) addBadSamples(samples []BadRecord) {
	s.BadSamples = append(s.BadSamples, samples[:min(len(samples), maxBadSamples-len(s.BadSamples))]...)
}

func (l *ledger) count(usable, rejected int64, samples []BadRecord) {
	if l.rejected == 0 && rejected > 0 {
		l.firstBad = samples[0]
	}
	l.usable += usable
	l.rejected += rejected
}

// checkSomeGood judges all that was read since it was last called: the input, or some side files.
func (l *ledger) checkSomeGood() error {
	usable, rejected, first := l.usable, l.rejected, l.firstBad
	if l.usable, l.rejected = 0, 0; rejected == 0 || usable > 0 {
		return nil
	}
	return fmt.Errorf("every record is bad (%d in all); the first is %s:%d: %s", rejected, first.File, first.Line, first.Reason)
}
