package exec

import (
	"cmp"
	"slices"

	"github.com/mrbatch/mrbatch/internal/query/vector"
)

// firstRow gathers row 0 again and again.
var firstRow [vector.MaxRows]int32

// loops reports whether so many rows of b are worth matching with [prober.loop].
func (p *prober) loops(b *vector.Batch, rows int) bool {
	return len(p.join.Keys) == 0 && rows >= max(16, b.N/16)
}

// loop is match for a join without keys. It sets one right row at a time beside
// all the left ones, so no value is decoded or copied for each pair.
func (p *prober) loop(t *joinTable, b *vector.Batch, rows []int32) error {
	j := p.join
	leftOnce, rightOnce := onlyLeft(j.Kind), onlyLeft(j.Kind.Mirror())
	rows = append(p.active[:0], rows...)
	at, _ := t.slot(0) // the hash of no keys
	for ref := t.slots[at] & refMask; ref != 0 && len(rows) > 0; ref = nextInChain(t.record(ref)) {
		record := t.record(ref)
		if rightOnce && record[flagsAt] != 0 {
			continue
		}
		p.borrow(b, rows)
		p.repeatRight(record)
		pairs, err := p.residual.Select(&p.joined)
		if err != nil {
			return err
		}
		// Twice is as good as any number of matches for the right row.
		p.rights[0], p.rights[1] = ref, ref
		if err := cmp.Or(p.note(t, pairs.Rows(), p.rights[:min(pairs.Len(), 2)]), p.worker.Err()); err != nil {
			return err
		}
		switch {
		case pairs.Len() == 0 || rightOnce:
		case leftOnce:
			rows = slices.DeleteFunc(rows, func(i int32) bool { return p.matched[i] })
		default:
			if err := p.emit(pairs); err != nil {
				return err
			}
		}
	}
	return nil
}

// repeatRight sets the right columns of all joined's rows from one record.
func (p *prober) repeatRight(record []byte) {
	if p.one == nil {
		p.one = vector.NewBatch(Types(p.join.build.columns))
	}
	p.one.Reset(1)
	_, row := p.join.splitRecord(record)
	vector.DecodeRow(p.one.Cols, 0, row)
	for c, v := range p.right {
		v.Gather(p.one.Cols[c], firstRow[:p.joined.N])
	}
}
