package mr

import (
	"io"
	"slices"
)

// openSplit finds the text of a task that is a stretch of a file. It starts
// after the first end of a record within the stretch, and runs to the first
// end within the next one.
func (in *Input) openSplit() error {
	s := in.source
	if s.format != nil {
		return in.openContainerSplit()
	}
	from, to := max(in.start, s.dataStart), max(in.end, s.dataStart)
	startState, endState, err := in.chainStates(from, to)
	if err != nil {
		return err
	}
	hasRecords := from < to
	if hasRecords && from > s.dataStart {
		if from, hasRecords, err = in.findEnd(startState, from, to); err != nil {
			return err
		}
	}
	if hasRecords {
		// If there is no end so near, reading the text will report the record.
		if to, _, err = in.findEnd(endState, to, min(to+in.dealer.plan.MaxRecord+1, s.Size)); err != nil {
			return err
		}
	}
	in.text = newText(&section{s.raw, from, to}, s.framing, in.worker.carry)
	in.textStart, in.endsMidFile = from, to < s.Size
	return nil
}

func (in *Input) openContainerSplit() error {
	s, plan := in.source, in.dealer.plan
	if !plan.fitsAnyWorker(s.memory) {
		if err := in.turn.Wait(); err != nil {
			return err
		}
	}
	lines, err := s.format.Open(s.rawHead, &section{s.raw, in.start, s.Size}, in.start, in.end, plan.MaxRecord)
	if err != nil {
		return err
	}
	in.closer, _ = lines.(io.Closer)
	in.text = newText(lines, s.framing, in.worker.carry)
	return nil
}

// findEnd returns the first end of a record from from on, or else limit.
func (in *Input) findEnd(state int, from, limit int64) (end int64, found bool, err error) {
	stretch := section{in.source.raw, from, limit}
	buf := in.buffer()
	for size := 1 << 10; stretch.at < limit; size = min(4*size, len(buf)) {
		at := stretch.at
		n, err := stretch.Read(buf[:size])
		if err != nil {
			return 0, false, err
		}
		var first int
		if state, first, _ = in.source.framing.Scan(state, buf[:n]); first >= 0 {
			return at + int64(first), true, nil
		}
	}
	return limit, false, nil
}

// chainStates returns the framing's states at both ends of a stretch. Until
// the previous task has said which state it starts in, it is scanned in all.
func (in *Input) chainStates(from, to int64) (start, end int, err error) {
	if in.stateAtEnd == nil {
		return 0, 0, nil
	}
	framing := in.source.framing
	known := in.stateAtStart == nil
	reached := make([]int, framing.States()) // by the state at the start
	for state := range reached {
		reached[state] = state
	}
	before := slices.Clone(reached)

	stretch, buf := section{in.source.raw, from, to}, in.buffer()
	for stretch.at < to && in.end < in.source.Size {
		n, err := stretch.Read(buf[:in.dealer.plan.chunk])
		if err != nil {
			return 0, 0, err
		}
		if !known {
			select {
			case start = <-in.stateAtStart:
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
		case start = <-in.stateAtStart:
		case <-in.run.ctx.Done():
			return 0, 0, in.run.failure()
		}
	}
	in.stateAtEnd <- reached[start]
	return start, reached[start], nil
}
