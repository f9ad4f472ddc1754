package exec

import (
	"bytes"
	"errors"
	"slices"

	"github.com/mrbatch/mrbatch/internal/query/plan"
	"github.com/mrbatch/mrbatch/internal/query/vector"
)

var errTwoRows = errors.New("more than one row was returned by a subquery that is used as a value")

// A prober is one worker's part in matching left rows.
type prober struct {
	joinKeys
	joinOutput
	join     *hashJoin
	worker   *Worker
	residual *Projection
	key      []byte
	one      *vector.Batch // a right row, in a join without keys

	matched [vector.MaxRows]bool // of the current batch's rows
	// The rows that have a chain to follow, and those chains.
	active [vector.MaxRows]int32
	chains [vector.MaxRows]uint64
	// The second records of the chains, and a sum that keeps their reading from being left out.
	seconds [vector.MaxRows]uint64
	fetched byte
	// Pairs of rows with equal keys.
	lefts  [vector.MaxRows]int32
	rights [vector.MaxRows]uint64
	done   [vector.MaxRows]int32 // the rows that do not go to disk
}

// probing returns a consumer that gives its batches to push, with the worker's prober.
func (j *hashJoin) probing(push func(*prober, *vector.Batch) error) *Consumer {
	return &Consumer{Next: j.out, Ordered: j.out.Ordered, Open: func(w *Worker, next Push) (Operator, error) {
		p, err := j.prober(w, next)
		return Operator{Push: func(b *vector.Batch) error { return push(p, b) }}, err
	}}
}

// prober returns that of a worker, which pushes to j.out through next.
func (j *hashJoin) prober(w *Worker, next Push) (*prober, error) {
	if p := j.probers[w.Index]; p != nil {
		return p, nil
	}
	columns := slices.Concat(j.probe.columns, j.build.columns)
	residual, err := j.query.NewProjection(j.Residual, columns)
	p := &prober{join: j, worker: w, residual: residual}
	p.start(j, columns, next)
	j.probers[w.Index] = p
	return p, err
}

// begin starts on a batch, and returns the rows that may match.
func (p *prober) begin(b *vector.Batch) []int32 {
	clear(p.matched[:b.N])
	return p.pick(p.join, &p.join.probe, b)
}

// lookUp fills active, chains and words for those of rows that may have a record
// with their word, and returns their number. It fetches the slots, the first
// records and the second ones in a pass each, so that their cache misses overlap.
func (p *prober) lookUp(t *joinTable, rows []int32) int {
	words, found, seconds := p.hash(p.join, rows), 0, 0
	for k, word := range words {
		at, tag := t.slot(word)
		slot := t.slots[at]
		p.active[found], p.chains[found], words[found] = rows[k], slot&refMask, word
		if slot&tag == tag {
			found++
		}
	}
	for k, ref := range p.chains[:found] {
		record := t.record(ref)
		next := nextInChain(record)
		p.seconds[seconds] = next
		if next != 0 {
			seconds++
		}
		if recordWord(record) == words[k] {
			next = ref
		}
		p.chains[k] = next
	}
	for _, ref := range p.seconds[:seconds] {
		p.fetched += t.record(ref)[wordAt]
	}
	return found
}

// match finds the matches of some rows of b. It notes them on both sides, and
// pushes the pairs if the join gives pairs.
func (p *prober) match(t *joinTable, b *vector.Batch, rows []int32) error {
	if p.loops(b, len(rows)) {
		return p.loop(t, b, rows)
	}
	j := p.join
	leftOnce, rightOnce, plain := onlyLeft(j.Kind), onlyLeft(j.Kind.Mirror()), len(j.Residual) == 0
	pairs, steps := 0, 0
	for k := range p.lookUp(t, rows) {
		row, word := p.active[k], p.words[k]
		if !j.intKey {
			p.key = vector.AppendKey(p.key[:0], p.cols, nil, int(row))
		}
		for next := p.chains[k]; next != 0 && (!leftOnce || !p.matched[row]); {
			ref, record := next, t.record(next)
			next = nextInChain(record)
			steps++
			if steps&0xffff == 0 && p.worker.Err() != nil {
				return p.worker.Err()
			}
			if recordWord(record) != word || !j.intKey && !p.hasKey(record) {
				continue
			}
			switch {
			case leftOnce && plain:
				p.matched[row] = true
			case rightOnce && record[flagsAt] != 0:
				if plain {
					next = 0 // whoever marked this record marks all with its key
				}
			case rightOnce && plain:
				record[flagsAt] = flagMatched
			default:
				p.lefts[pairs], p.rights[pairs] = row, ref
				pairs++
			}
			if pairs == p.join.query.batchRows {
				if err := p.flush(t, b, pairs); err != nil {
					return err
				}
				pairs = 0
			}
		}
	}
	return p.flush(t, b, pairs)
}

func (p *prober) hasKey(record []byte) bool {
	key, _ := p.join.splitRecord(record)
	return bytes.Equal(key, p.key)
}

// flush deals with the first n pairs.
func (p *prober) flush(t *joinTable, b *vector.Batch, n int) error {
	if n == 0 {
		return nil
	}
	j, lefts, rights := p.join, p.lefts[:n], p.rights[:n]
	pairs := p.pair(t, b, lefts, rights)
	if len(j.Residual) > 0 {
		all := pairs.Rows()
		var err error
		if pairs, err = p.residual.Select(pairs); err != nil {
			return err
		}
		k := 0
		for at, row := range pairs.Rows() {
			for all[k] != row {
				k++
			}
			p.passed[at], rights[at] = lefts[k], rights[k]
		}
		lefts, rights = p.passed[:pairs.Len()], rights[:pairs.Len()]
	}
	if err := p.note(t, lefts, rights); err != nil || onlyLeft(j.Kind) || onlyLeft(j.Kind.Mirror()) {
		return err
	}
	return p.emit(pairs)
}

// note marks the rows of matching pairs, as far as the kind of join asks.
func (p *prober) note(t *joinTable, lefts []int32, rights []uint64) error {
	j := p.join
	if j.keepsLeft() || j.Kind == plan.Semi {
		for _, row := range lefts {
			if j.Kind == plan.Single && p.matched[row] {
				return errTwoRows
			}
			p.matched[row] = true
		}
	}
	if !j.keepsRight() && j.Kind != plan.RightSemi {
		return nil
	}
	// Otherwise workers need no lock, as all that write a flag write the same byte.
	if j.Kind == plan.RightSingle {
		t.mu.Lock()
		defer t.mu.Unlock()
	}
	for _, ref := range rights {
		if record := t.record(ref); record[flagsAt] == 0 {
			record[flagsAt] = flagMatched
		} else if j.Kind == plan.RightSingle {
			return errTwoRows
		}
	}
	return nil
}
