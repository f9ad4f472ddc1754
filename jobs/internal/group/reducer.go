package group

import (
	"bytes"
	"strconv"

	"github.com/mrbatch/mrbatch/codec"
	"github.com/mrbatch/mrbatch/jobs/internal/sortable"
	"github.com/mrbatch/mrbatch/mr"
)

// A reducer works out the aggregates of one group after another.
type reducer struct {
	*query
	gathered    []gathered // for each measure
	percentiles []pick     // for each aggregate

	printer   sortable.Printer
	sum, mean sortable.Decimal
	digits    []byte
	row       results
}

// gathered is all that a group's records say of one measure.
type gathered struct {
	cell     cell
	listed   uint64 // how many values have been listed so far
	distinct uint64
	gaps     uint64 // rows without a value
	value    []byte // the last of them, or the first for the least
	total    total  // their sum
}

type pick struct {
	rank  uint64
	value []byte
}

// reduce calls done for each group, once the reducer has read it.
func reduce[T any](q *query, tally tallyType[T], groups *mr.Groups[[]byte, T], done func(group []byte, r *reducer) error) error {
	r := &reducer{query: q, gathered: make([]gathered, len(q.measures)), percentiles: make([]pick, len(q.aggregates))}
	r.printer.Zone = q.table.Zone
	cells := make([]cell, tally.size)
	for firstKey, records := range groups.All() {
		group := firstKey[:q.keys.PartLen(firstKey)]
		r.reset()
		for key, t := range records.Pairs() {
			tally.unpack(cells, t)
			lane := 0
			if rest := key[len(group):]; len(rest) > 0 {
				size := codec.Uint64.PartLen(rest)
				n, err := codec.Uint64.DecodePart(rest[:size], nil)
				if err != nil {
					return err
				}
				if lane = int(n); lane >= q.cells {
					r.meet(lane-q.cells, rest[size:], cells[0].count())
					continue
				}
			}
			for i := range min(len(cells), q.cells-lane) {
				g := &r.gathered[lane+i]
				g.cell = merge(g.cell, cells[i])
			}
		}
		if err := done(group, r); err != nil {
			return err
		}
	}
	return nil
}

func (r *reducer) reset() {
	for i := range r.gathered {
		g := &r.gathered[i]
		g.cell, g.listed, g.distinct, g.gaps, g.value = cell{}, 0, 0, 0, g.value[:0]
		g.total.reset()
	}
}

// meet takes the next listed value of a measure. They come in order, and the
// same one may come again.
func (r *reducer) meet(measure int, value []byte, times uint64) {
	g := &r.gathered[measure]
	if len(value) == 0 {
		g.gaps += times
		return
	}
	switch r.measures[measure].method {
	case summed:
		g.total.addDecimal(r.printer.Number(value), times)
	case least:
		if g.listed == 0 {
			g.value = append(g.value, value...)
		}
	case greatest, listed:
		if !bytes.Equal(value, g.value) {
			g.value = append(g.value[:0], value...)
			g.distinct++
		}
	case ranked:
		for i := range r.aggregates {
			a, p := &r.aggregates[i], &r.percentiles[i]
			if a.function != percentile || a.measure != measure {
				continue
			}
			if g.listed == 0 {
				p.rank = a.share.rank(g.cell.count())
			}
			if g.listed < p.rank && p.rank <= g.listed+times {
				p.value = append(p.value[:0], value...)
			}
		}
	}
	g.listed += times
}

// results returns the group's aggregates, borrowed until the next group.
func (r *reducer) results() results {
	r.row = r.row[:0]
	for i := range r.aggregates {
		a := &r.aggregates[i]
		if value, isValue := r.chosenValue(i); isValue {
			r.row = r.row.append(r.printer.Print(value, r.types[r.measures[a.measure].column]))
		} else {
			r.digits = r.appendNumber(r.digits[:0], a)
			r.row = r.row.append(r.digits, true)
		}
	}
	return r.row
}

// chosenValue returns the result of aggregate i, if it is one of those that
// choose among the values rather than calculate. It is empty if there were none.
func (r *reducer) chosenValue(i int) (value []byte, chooses bool) {
	switch a := &r.aggregates[i]; a.function {
	case percentile:
		if r.gathered[a.measure].listed == 0 {
			return nil, true
		}
		return r.percentiles[i].value, true
	case minimum, maximum:
		g := &r.gathered[a.measure]
		r.digits = g.cell.appendValue(r.digits[:0])
		if g.listed > 0 && (g.cell.head == 0 || bytes.Compare(g.value, r.digits) < 0 == (a.function == minimum)) {
			return g.value, true
		}
		return r.digits, true
	}
	return nil, false
}

// appendNumber appends the result of an aggregate that calculates, or nothing if
// it met no value.
func (r *reducer) appendNumber(dst []byte, a *aggregate) []byte {
	g := &r.gathered[a.measure]
	n := g.cell.count()
	switch {
	case a.function == count:
		return strconv.AppendUint(dst, n+g.gaps, 10)
	case a.function == distinct && g.distinct > 0:
		return strconv.AppendUint(dst, g.distinct, 10)
	case n == 0:
		return dst
	case a.function == sum && len(g.total.gains) == 0 && g.cell.fraction == 0 && g.cell.high == signOf(g.cell.low):
		return strconv.AppendInt(dst, int64(g.cell.low), 10)
	}
	// The amount moves out of the cell, in case another aggregate asks for it again.
	g.total.addCell(g.cell)
	g.cell = cell{head: g.cell.head}
	if g.total.settle(&r.sum); a.function == sum {
		return r.sum.AppendText(dst)
	}
	divide(&r.mean, &r.sum, n)
	return r.mean.AppendText(dst)
}
