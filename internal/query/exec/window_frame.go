package exec

import (
	"github.com/mrbatch/mrbatch/internal/query/plan"
	"github.com/mrbatch/mrbatch/internal/query/vector"
)

// A frameFunc returns the first row of a frame, and the one after its last. It
// is called once for each row, in order.
type frameFunc func(r *windowRow) (start, end int64)

func (w *windowWorker) newFrame(frame plan.Frame, places windowPlaces) frameFunc {
	start, end := w.newBound(frame.Start, frame.Range, places.start, 0), w.newBound(frame.End, frame.Range, places.end, 1)
	return func(r *windowRow) (int64, int64) {
		first := start(r)
		return first, max(first, end(r))
	}
}

// newBound returns the function for a start, or for an end if after is 1.
func (w *windowWorker) newBound(b plan.Bound, byValue bool, value []int, after int64) func(*windowRow) int64 {
	switch {
	case b.Kind == plan.UnboundedPreceding:
		return func(r *windowRow) int64 { return r.start }
	case b.Kind == plan.UnboundedFollowing:
		return func(r *windowRow) int64 { return r.end }
	case b.Value != nil:
		l := w.layout
		search := &valueBound{
			values: w.newCursor(value...), keys: w.newCursor(l.keys[len(l.Partition)]),
			order: l.Order[0], after: int(after), previous: vector.New(b.Value.Type),
		}
		search.previous.Reset(1)
		return search.find
	case byValue && after == 0:
		return func(r *windowRow) int64 { return r.peerStart }
	case byValue:
		return func(r *windowRow) int64 { return r.peerEnd }
	}
	distance := min(b.Rows, 1<<62)
	if b.Kind == plan.Preceding {
		distance = -distance
	}
	return func(r *windowRow) int64 { return min(max(r.row+after+distance, r.start), r.end) }
}

// A valueBound finds a bound of a RANGE frame by walking on from the last one.
type valueBound struct {
	values, keys *windowCursor
	order        plan.SortKey
	after        int
	at           int64
	previous     *vector.Vector // the last row's value
}

func (b *valueBound) find(r *windowRow) int64 {
	i := b.values.seek(r.row)
	value := b.values.cols[0]
	outside := func(row int64) bool {
		k := b.keys.seek(row)
		return b.compare(b.keys.cols[0], k, value, i) < b.after
	}
	if r.row == r.start {
		b.at = r.start
	} else if b.compare(value, i, b.previous, 0) < 0 {
		// A month before 31 March at 01:00 is earlier than one before 30 March at 02:00.
		for b.at > r.start && !outside(b.at-1) {
			b.at--
		}
	}
	for b.at < r.end && outside(b.at) {
		b.at++
	}
	b.previous.Copy(0, value, i)
	return b.at
}

// compare orders two values as the window does.
func (b *valueBound) compare(x *vector.Vector, i int, y *vector.Vector, j int) int {
	switch xNull, yNull := x.IsNull(i), y.IsNull(j); {
	case xNull && yNull:
		return 0
	case xNull || yNull:
		if xNull == b.order.NullsFirst {
			return -1
		}
		return 1
	case b.order.Desc:
		return vector.Compare(y, j, x, i)
	}
	return vector.Compare(x, i, y, j)
}
