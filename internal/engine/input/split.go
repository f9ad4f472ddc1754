package input

import (
	"io"
	"slices"
)

// openSplit finds the text of a task that is a stretch of a file. It starts
// after the first end of a record within the stretch, and runs to the first
// end within the next one.
func (t *Task) openSplit() error {
	s := t.source
	if s.format != nil {
		return t.openContainerSplit()
	}
	from, to := max(t.start, s.dataStart), max(t.end, s.dataStart)
	startState, endState, err := t.chainStates(from, to)
	if err != nil {
		return err
	}
	hasRecords := from < to
	if hasRecords && from > s.dataStart {
		if from, hasRecords, err = t.findEnd(startState, from, to); err != nil {
			return err
		}
	}
	if hasRecords {
		// If there is no end so near, reading the text will report the record.
		if to, _, err = t.findEnd(endState, to, min(to+t.queue.plan.MaxRecord+1, s.Size)); err != nil {
			return err
		}
	}
	t.text = newText(&section{s.raw, from, to}, s.framing, t.buffers.carry)
	t.textStart, t.endsMidFile = from, to < s.Size
	return nil
}

func (t *Task) openContainerSplit() error {
	s, plan := t.source, t.queue.plan
	if !plan.FitsAnyWorker(s.memory) {
		if err := t.turn.Wait(); err != nil {
			return err
		}
	}
	lines, err := s.format.Open(s.rawHead, &section{s.raw, t.start, s.Size}, t.start, t.end, plan.MaxRecord)
	if err != nil {
		return err
	}
	t.closer, _ = lines.(io.Closer)
	t.text = newText(lines, s.framing, t.buffers.carry)
	return nil
}

// findEnd returns the first end of a record from from on, or else limit.
func (t *Task) findEnd(state int, from, limit int64) (end int64, found bool, err error) {
	stretch := section{t.source.raw, from, limit}
	buf := t.buffer()
	for size := 1 << 10; stretch.at < limit; size = min(4*size, len(buf)) {
		at := stretch.at
		n, err := stretch.Read(buf[:size])
		if err != nil {
			return 0, false, err
		}
		var first int
		if state, first, _ = t.source.framing.Scan(state, buf[:n]); first >= 0 {
			return at + int64(first), true, nil
		}
	}
	return limit, false, nil
}

// chainStates returns the framing's states at both ends of a stretch. Until
// the previous task has said which state it starts in, it is scanned in all.
func (t *Task) chainStates(from, to int64) (start, end int, err error) {
	if t.stateAtEnd == nil {
		return 0, 0, nil
	}
	framing := t.source.framing
	known := t.stateAtStart == nil
	reached := make([]int, framing.States()) // by the state at the start
	for state := range reached {
		reached[state] = state
	}
	before := slices.Clone(reached)

	stretch, buf := section{t.source.raw, from, to}, t.buffer()
	for stretch.at < to && t.end < t.source.Size {
		n, err := stretch.Read(buf[:t.queue.plan.Chunk])
		if err != nil {
			return 0, 0, err
		}
		if !known {
			select {
			case start = <-t.stateAtStart:
				known = true
			default:
			}
		}
		copy(before, reached)
		for i, state := range before {
			if twin := slices.Index(before, state); known && i == start || !known && twin == i {
				reached[i], _, _ = framing.Scan(state, buf[:n])
			} else if !known {
				reached[i] = reached[twin]
			}
		}
	}
	if !known {
		select {
		case start = <-t.stateAtStart:
		case <-t.queue.control.Context().Done():
			return 0, 0, t.queue.control.Err()
		}
	}
	t.stateAtEnd <- reached[start]
	return start, reached[start], nil
}
