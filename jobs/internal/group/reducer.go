package group

import (
	"bytes"
	"strconv"

	"github.com/mrbatch/mrbatch/codec"
	"github.com/mrbatch/mrbatch/jobs/internal/sortable"
	"github.com/mrbatch/mrbatch/mr"
	"github.com/mrbatch/mrbatch/mr/table"
)

// A reducer works out the aggregates of one group after another. The values of a
// measure come together, and its aggregates are done when they end, so the reducer
// holds one value and one sum, however many measures there are.
type reducer struct {
	*query
	gathered []gathered // for each measure
	ranks    []uint64   // for each aggregate that is a percentile
	results  results
	// firstValue is the first result as a sortable value, which --top ranks by.
	firstValue []byte

	// The measure whose values are being listed, or -1, and what they came to:
	listing  int
	listed   uint64
	distinct uint64
	value    []byte // the last of them, or the first for the least
	total    total

	printer sortable.Printer
	digits  []byte
}

// gathered is what a group's tallies say of one measure.
type gathered struct {
	cell cell
	gaps uint64 // rows without a value
}

// reduce calls done for each group, once the reducer has its results.
func reduce[T any](q *query, tally tallyType[T], groups *mr.Groups[[]byte, T], done func(group []byte, r *reducer) error) error {
	if err := q.table.CheckValues(); err != nil {
		return q.explain(err)
	}
	r := &reducer{query: q, gathered: make([]gathered, len(q.measures)), ranks: make([]uint64, len(q.aggregates)), listing: -1}
	r.results = results{slots: make([]slot, len(q.aggregates)), limit: q.heap.Short(), task: groups.Task}
	r.printer.Zone = q.table.Zone
	cells := make([]cell, tally.size)
	for firstKey, records := range groups.All() {
		group := firstKey[:q.keys.PartLen(firstKey)]
		clear(r.gathered)
		r.results.reset()
		r.firstValue = r.firstValue[:0]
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
		r.endListing()
		for i := range r.aggregates {
			if !r.results.slots[i].filled {
				r.finish(i)
			}
		}
		if err := done(group, r); err != nil {
			return err
		}
	}
	return nil
}

// meet takes the next listed value of a measure. They come in order, and the
// same one may come again.
func (r *reducer) meet(measure int, value []byte, times uint64) {
	if len(value) == 0 {
		r.gathered[measure].gaps += times
		return
	}
	if measure != r.listing {
		r.endListing()
		r.listing = measure
	}
	switch r.measures[measure].method {
	case summed:
		r.total.addDecimal(r.printer.Number(value), times)
	case least:
		if r.listed == 0 {
			r.value = append(r.value, value...)
		}
	case greatest, listed:
		if !bytes.Equal(value, r.value) {
			r.value = append(r.value[:0], value...)
			r.distinct++
		}
	case ranked:
		for _, i := range r.users[measure] {
			a := &r.aggregates[i]
			if a.function != percentile {
				continue
			}
			if r.listed == 0 {
				r.ranks[i] = a.share.rank(r.gathered[measure].cell.count())
			}
			if r.listed < r.ranks[i] && r.ranks[i] <= r.listed+times {
				r.choose(i, value)
			}
		}
	}
	r.listed += times
}

// endListing finishes the aggregates of the measure whose values have just ended.
func (r *reducer) endListing() {
	if r.listing < 0 {
		return
	}
	for _, i := range r.users[r.listing] {
		if !r.results.slots[i].filled {
			r.finish(i)
		}
	}
	r.listing, r.listed, r.distinct, r.value = -1, 0, 0, r.value[:0]
	r.total.reset()
}

// finish puts in the result of aggregate i, which is blank if it met no value.
// Any listed values that the reducer has are those of its measure.
func (r *reducer) finish(i int) {
	a := &r.aggregates[i]
	g := &r.gathered[a.measure]
	n := g.cell.count()
	r.digits = r.digits[:0]
	switch {
	case a.function == minimum || a.function == maximum:
		r.digits = g.cell.appendValue(r.digits)
		if r.listed > 0 && (g.cell.head == 0 || bytes.Compare(r.value, r.digits) < 0 == (a.function == minimum)) {
			r.choose(i, r.value)
		} else {
			r.choose(i, r.digits)
		}
		return
	case a.function == count:
		r.digits = strconv.AppendUint(r.digits, n+g.gaps, 10)
	case a.function == distinct && r.distinct > 0:
		r.digits = strconv.AppendUint(r.digits, r.distinct, 10)
	case a.function == percentile || n == 0:
	case a.function == sum && r.listed == 0 && g.cell.fraction == 0 && g.cell.high == signOf(g.cell.low):
		r.digits = strconv.AppendInt(r.digits, int64(g.cell.low), 10)
	default:
		r.putNumber(i, r.calculate(a.function, g))
		return
	}
	r.putNumber(i, r.digits)
}

// calculate returns a sum or a mean, borrowed from the printer.
func (r *reducer) calculate(function function, g *gathered) []byte {
	r.total.addCell(g.cell)
	d := &r.printer.Decimal
	r.total.settle(d)
	if r.listed == 0 {
		r.total.reset()
	} else { // the amount stays in the total, for the measure's other aggregates
		g.cell = cell{head: g.cell.head}
	}
	if function == average {
		divide(d, g.cell.count())
	}
	return d.Format()
}

// choose makes one of the values the result of aggregate i.
func (r *reducer) choose(i int, value []byte) {
	if i == 0 && r.top > 0 {
		r.firstValue = append(r.firstValue, value...)
	}
	text, isNumber := r.printer.Print(value, r.types[r.measures[r.aggregates[i].measure].column])
	r.results.put(i, text, isNumber)
}

// putNumber makes a number that was calculated the result of aggregate i.
func (r *reducer) putNumber(i int, digits []byte) {
	if i == 0 && r.top > 0 {
		// A mean is ranked as it is shown, so that those which look equal go by key.
		if number, ok := table.ParseNumber(digits); ok {
			r.firstValue = sortable.AppendNumberValue(r.firstValue, number)
		}
	}
	r.results.put(i, digits, true)
}
