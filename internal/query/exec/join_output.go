package exec

import (
	"slices"

	"github.com/mrbatch/mrbatch/internal/engine/schedule"
	"github.com/mrbatch/mrbatch/internal/query/plan"
	"github.com/mrbatch/mrbatch/internal/query/types"
	"github.com/mrbatch/mrbatch/internal/query/vector"
)

// joinOutput has the batches that a prober makes.
type joinOutput struct {
	left, right []*vector.Vector
	mark        *vector.Vector
	joined      vector.Batch // the left columns, the right ones and the mark
	from        []int        // the place there of each column of the output
	out         vector.Batch
	passed      [vector.MaxRows]int32
	next        Push
}

func (o *joinOutput) start(j *hashJoin, columns []plan.Column, next Push) {
	o.joined.Cols = vector.NewBatch(append(Types(columns), types.Boolean.Type())).Cols
	o.left = slices.Clone(o.joined.Cols[:len(j.probe.columns)])
	o.right, o.mark = o.joined.Cols[len(o.left):len(columns)], o.joined.Cols[len(columns)]
	ids := append(plan.IDs(columns), j.Mark.ID)
	for _, c := range j.Columns() {
		o.from = append(o.from, slices.Index(ids, c.ID))
	}
	o.out.Cols, o.next = make([]*vector.Vector, len(o.from)), next
}

// emit pushes the output's columns of a batch like joined.
func (o *joinOutput) emit(b *vector.Batch) error {
	for i, at := range o.from {
		o.out.Cols[i] = b.Cols[at]
	}
	o.out.N, o.out.Sel = b.N, b.Sel
	return pushBounded(&o.out, o.next)
}

// pushBounded pushes b in parts whose strings have at most [vector.MaxBytes], or
// which are one row. It changes b's selection.
func pushBounded(b *vector.Batch, push Push) error {
	rows := b.Rows()
	if len(rows) < 2 || vector.DataSize(b.Cols, rows) <= vector.MaxBytes+8*len(b.Cols)*len(rows) {
		return push(b)
	}
	b.Sel = rows[:len(rows)/2]
	if err := pushBounded(b, push); err != nil {
		return err
	}
	b.Sel = rows[len(rows)/2:]
	return pushBounded(b, push)
}

// borrow makes the left columns of joined those of b, with a selection.
func (o *joinOutput) borrow(b *vector.Batch, rows []int32) {
	copy(o.joined.Cols[:len(o.left)], b.Cols)
	o.joined.N, o.joined.Sel = b.N, rows
	if len(rows) == b.N {
		o.joined.Sel = nil
	}
}

func fillWithNulls(cols []*vector.Vector, n int) {
	for _, v := range cols {
		v.Fill(types.Value{Type: v.Type, Null: true}, n)
	}
}

// pair returns joined, with a row for each pair. The left columns are copied
// only if a left row repeats.
func (p *prober) pair(t *joinTable, b *vector.Batch, lefts []int32, rights []uint64) *vector.Batch {
	repeats := false
	for k := 1; k < len(lefts) && !repeats; k++ {
		repeats = lefts[k] == lefts[k-1]
	}
	if repeats {
		for c, v := range p.left {
			v.Gather(b.Cols[c], lefts)
		}
		p.borrow(&vector.Batch{Cols: p.left, N: len(lefts)}, lefts)
	} else {
		p.borrow(b, lefts)
	}
	p.decodeRight(t, rights)
	return &p.joined
}

// decodeRight sets the right columns of joined's rows from records.
func (p *prober) decodeRight(t *joinTable, refs []uint64) {
	if len(p.right) == 0 {
		return
	}
	for _, v := range p.right {
		v.Reset(p.joined.N)
	}
	for k, i := range p.joined.Rows() {
		_, row := p.join.splitRecord(t.record(refs[k]))
		vector.DecodeRow(p.right, int(i), row)
	}
}

// emitLeft pushes what the join gives for left rows that have met all right rows.
func (p *prober) emitLeft(b *vector.Batch, rows []int32) error {
	j := p.join
	switch {
	case j.Kind == plan.Mark:
		p.mark.Reset(b.N)
		for _, i := range rows {
			p.mark.Ints[i] = 0
			if p.matched[i] {
				p.mark.Ints[i] = 1
			} else if j.NullAware && (j.hasNullKey || j.hasRows && p.cols[0].IsNull(int(i))) {
				p.mark.SetNull(int(i))
			}
		}
	case j.keepsLeft() || j.Kind == plan.Semi:
		n, wanted := 0, j.Kind == plan.Semi
		for _, i := range rows {
			p.passed[n] = i
			if p.matched[i] == wanted {
				n++
			}
		}
		rows = p.passed[:n]
		if n > 0 && !onlyLeft(j.Kind) {
			fillWithNulls(p.right, b.N)
		}
	default:
		return nil
	}
	p.borrow(b, rows)
	return p.emit(&p.joined)
}

// emitRight pushes what the join gives for a table that has met all left rows.
func (j *hashJoin) emitRight(t *joinTable) error {
	if len(t.blocks) == 0 || !j.keepsRight() && j.Kind != plan.RightSemi {
		return nil
	}
	return j.query.Run(&schedule.Step{Tasks: len(t.blocks)}, j.out, func(w *Worker, push Push) error {
		p, err := j.prober(w, push)
		for block, at := w.Task.Index(), 0; err == nil && at < len(t.blocks[block]); {
			var refs []uint64
			refs, at = t.appendRefs(p.rights[:0:j.query.batchRows], block, at)
			err = p.emitRecords(t, refs)
		}
		return err
	})
}

func (p *prober) emitRecords(t *joinTable, refs []uint64) error {
	matched := func(ref uint64) bool { return t.record(ref)[flagsAt] == flagMatched }
	if kind := p.join.Kind; kind == plan.RightMark {
		p.mark.Reset(len(refs))
		for i, ref := range refs {
			p.mark.Ints[i] = int64(t.record(ref)[flagsAt] & flagMatched)
		}
	} else {
		refs = slices.DeleteFunc(refs, func(ref uint64) bool { return matched(ref) != (kind == plan.RightSemi) })
	}
	fillWithNulls(p.left, len(refs))
	p.borrow(&vector.Batch{Cols: p.left, N: len(refs)}, vector.All(len(refs)))
	p.decodeRight(t, refs)
	return p.emit(&p.joined)
}
