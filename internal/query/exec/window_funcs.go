package exec

import (
	"github.com/mrbatch/mrbatch/internal/query/plan"
	"github.com/mrbatch/mrbatch/internal/query/vector"
)

func (w *windowWorker) newFunc(call *plan.WindowCall, places windowPlaces) (windowFunc, error) {
	switch call.Func {
	case "row_number":
		return intFunc(func(r *windowRow) int64 { return r.row - r.start + 1 }), nil
	case "rank":
		return intFunc(func(r *windowRow) int64 { return r.peerStart - r.start + 1 }), nil
	case "dense_rank":
		return denseRank(), nil
	case "percent_rank":
		return shareFunc(func(r *windowRow) (int64, int64) { return r.peerStart - r.start, max(r.end-r.start-1, 1) }), nil
	case "cume_dist":
		return shareFunc(func(r *windowRow) (int64, int64) { return r.peerEnd - r.start, r.end - r.start }), nil
	case "ntile":
		return ntile(call.Args[0].Value.Int64()), nil
	case "lag", "lead":
		return w.neighbour(call, places), nil
	case "first_value", "last_value", "nth_value":
		return w.frameValue(call, places), nil
	}
	return w.newAggregate(call, places)
}

func intFunc(f func(*windowRow) int64) windowFunc {
	return func(out *vector.Vector, i int, r *windowRow) error {
		out.Ints[i] = f(r)
		return nil
	}
}

func shareFunc(f func(*windowRow) (part, whole int64)) windowFunc {
	return func(out *vector.Vector, i int, r *windowRow) error {
		part, whole := f(r)
		out.Floats[i] = float64(part) / float64(whole)
		return nil
	}
}

func denseRank() windowFunc {
	var rank int64
	return intFunc(func(r *windowRow) int64 {
		if r.row == r.start {
			rank = 0
		}
		if r.row == r.peerStart {
			rank++
		}
		return rank
	})
}

func ntile(parts int64) windowFunc {
	return intFunc(func(r *windowRow) int64 {
		size, larger, at := (r.end-r.start)/parts, (r.end-r.start)%parts, r.row-r.start
		if at < larger*(size+1) {
			return at/(size+1) + 1
		}
		return (at-larger)/size + 1
	})
}

// A valueCounter numbers, from 0, the rows of a partition that a function
// counts: all, or those that are not NULL. It walks from where it last was.
type valueCounter struct {
	*windowCursor
	skipsNulls bool
	at, count  int64 // a row, and how many count before it
}

func (w *windowWorker) newCounter(call *plan.WindowCall, places windowPlaces) *valueCounter {
	return &valueCounter{windowCursor: w.newCursor(places.args[0]), skipsNulls: call.IgnoreNulls, at: -1}
}

func (c *valueCounter) weight(row int64) int64 {
	if i := c.seek(row); c.cols[0].IsNull(i) {
		return 0
	}
	return 1
}

// enter starts on r's partition, unless it has.
func (c *valueCounter) enter(r *windowRow) {
	if c.at <= r.start {
		c.at, c.count = r.start, 0
	}
}

// before returns how many rows count before one.
func (c *valueCounter) before(r *windowRow, row int64) int64 {
	if !c.skipsNulls {
		return row - r.start
	}
	for c.enter(r); c.at < row; c.at++ {
		c.count += c.weight(c.at)
	}
	for ; c.at > row; c.at-- {
		c.count -= c.weight(c.at - 1)
	}
	return c.count
}

// copyTo sets row i of out to the value with a number, and reports whether there is one.
func (c *valueCounter) copyTo(out *vector.Vector, i int, r *windowRow, number int64) bool {
	if number < 0 {
		return false
	}
	row := r.start + number
	if c.skipsNulls {
		for c.enter(r); c.count > number; c.at-- {
			c.count -= c.weight(c.at - 1)
		}
		for ; c.at < r.end && c.count+c.weight(c.at) <= number; c.at++ {
			c.count += c.weight(c.at)
		}
		row = c.at
	}
	if row >= r.end {
		return false
	}
	k := c.seek(row)
	out.Copy(i, c.cols[0], k)
	return true
}

// neighbour is lag or lead.
func (w *windowWorker) neighbour(call *plan.WindowCall, places windowPlaces) windowFunc {
	offset, lead := min(call.Args[1].Value.Int64(), 1<<62), call.Func == "lead"
	if offset == 0 {
		call = &plan.WindowCall{} // the row's own value, even NULL
	}
	own, values, defaults := w.newCounter(call, places), w.newCounter(call, places), w.newCursor(places.args[1])
	return func(out *vector.Vector, i int, r *windowRow) error {
		var number int64
		if lead {
			number = own.before(r, r.row+1) + offset - 1
		} else {
			number = own.before(r, r.row) - offset
		}
		if !values.copyTo(out, i, r, number) {
			k := defaults.seek(r.row)
			out.Copy(i, defaults.cols[0], k)
		}
		return nil
	}
}

// frameValue is first_value, last_value or nth_value.
func (w *windowWorker) frameValue(call *plan.WindowCall, places windowPlaces) windowFunc {
	skipped, last := int64(0), call.Func == "last_value"
	if call.Func == "nth_value" {
		skipped = min(call.Args[1].Value.Int64()-1, 1<<62)
	}
	frame := w.newFrame(call.Frame, places)
	starts, ends, values := w.newCounter(call, places), w.newCounter(call, places), w.newCounter(call, places)
	return func(out *vector.Vector, i int, r *windowRow) error {
		start, end := frame(r)
		start, end = starts.before(r, start), ends.before(r, end)
		number := start + skipped
		if last {
			number = end - 1
		}
		if number < start || number >= end || !values.copyTo(out, i, r, number) {
			out.SetNull(i)
		}
		return nil
	}
}
