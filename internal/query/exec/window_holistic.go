package exec

import (
	"strings"

	"github.com/mrbatch/mrbatch/internal/query/aggregate"
	"github.com/mrbatch/mrbatch/internal/query/plan"
	"github.com/mrbatch/mrbatch/internal/query/types"
	"github.com/mrbatch/mrbatch/internal/query/vector"
)

// quantileOf sets row i of out to a call's quantile of count sorted values. A
// string is not copied.
func quantileOf(out *vector.Vector, i int, call *plan.WindowCall, count int64, value func(n int64) types.Value) {
	if count == 0 {
		out.SetNull(i)
		return
	}
	low, high, weight := aggregate.QuantileRows(count, call.Args[1].Value.Float, call.Func == "quantile_cont")
	v := value(low)
	if weight != 0 {
		v = aggregate.Interpolate(v, value(high), weight)
	}
	if out.Physical() == types.Strings {
		out.Strs[i] = v.Str
	} else {
		out.Set(i, v)
	}
}

// sortedQuantile is for a window that is ordered by the argument, with NULL last.
func (w *windowWorker) sortedQuantile(call *plan.WindowCall, places windowPlaces) frameResult {
	values, kept := w.newCursor(places.args...), vector.New(call.Type)
	value := func(row int64) types.Value {
		k := values.seek(row)
		return values.cols[0].Value(k)
	}
	return func(out *vector.Vector, i int, start, end int64) error {
		for low, high := start, end; low < high; {
			if mid := (low + high) / 2; value(mid).Null {
				high, end = mid, mid
			} else {
				low = mid + 1
			}
		}
		quantileOf(out, i, call, end-start, func(n int64) types.Value {
			kept.Reset(0) // as the page may go before the frame changes
			kept.AppendValue(value(start + n))
			return kept.Value(0)
		})
		return nil
	}
}

// keepsValues reports whether a call is likely to need a [valueSet], which is slow on disk.
func keepsValues(call plan.WindowCall) bool {
	return call.Distinct || call.Func == "mode" || strings.HasPrefix(call.Func, "quantile") && !call.Frame.IsWhole()
}

// A holisticAggregate is a quantile, a mode or a call with DISTINCT over a
// moving frame, whose different values it keeps in order.
type holisticAggregate struct {
	*aggregate.Func
	call           *plan.WindowCall
	entering, gone *frameRows
	start, end     int64
	set            *valueSet
	key            []byte
	decoded        []*vector.Vector
	state          frameStates
}

func (w *windowWorker) newHolistic(call *plan.WindowCall, f *aggregate.Func, places windowPlaces) *holisticAggregate {
	h := &holisticAggregate{
		Func: f, call: call, entering: w.newFrameRows(places), gone: w.newFrameRows(places),
		set: &valueSet{memory: w.memory, worker: w.worker, distinct: call.Distinct, name: call.Func}, decoded: vector.NewBatch(exprTypes(f.Args)).Cols,
	}
	w.sets, w.onDisk = append(w.sets, h.set), true
	return h
}

// change adds rows to the set if by is 1, and takes them out if it is -1.
func (h *holisticAggregate) change(from *frameRows, start, end int64, by int32) error {
	skipsNulls := h.Need > aggregate.InOrder || h.call.Func == "count"
	for start < end {
		args, rows, rest := from.next(start, end)
		for _, i := range rows {
			if skipsNulls && args[0].IsNull(int(i)) {
				continue
			}
			h.key = vector.AppendKey(h.key[:0], args, nil, int(i))
			if err := h.set.change(h.key, by); err != nil {
				return err
			}
		}
		start = rest
	}
	return nil
}

func (h *holisticAggregate) decode(key []byte) types.Value {
	vector.DecodeKeys(h.decoded, nil, [][]byte{key})
	return h.decoded[0].Value(0)
}

func (h *holisticAggregate) result(out *vector.Vector, i int, start, end int64) error {
	if start < h.start || end < h.end || start >= h.end {
		h.start, h.end = start, start
		h.set.clear()
	}
	if err := h.change(h.gone, h.start, start, -1); err != nil {
		return err
	}
	if err := h.change(h.entering, h.end, end, 1); err != nil {
		return err
	}
	h.start, h.end = start, end
	switch count := h.set.total(); {
	case h.call.Func == "count":
		out.Ints[i] = count
	case h.Need == aggregate.SortedAndCounted:
		quantileOf(out, i, h.call, count, func(n int64) types.Value { return h.decode(h.set.nth(n)) })
	case h.Need != aggregate.SortedAndRanked:
		return h.aggregateAll(out, i)
	case count == 0:
		out.SetNull(i)
	case out.Physical() == types.Strings:
		out.Strs[i] = h.decode(h.set.mostFrequent()).Str
	default:
		out.Set(i, h.decode(h.set.mostFrequent()))
	}
	return nil
}

// aggregateAll gives the function each value of the set, unless those are as last time.
func (h *holisticAggregate) aggregateAll(out *vector.Vector, i int) error {
	if !h.set.unchanged {
		h.state.reset(h.Words)
		in := &aggregate.Input{Args: h.decoded, Rows: vector.All(1), Words: h.state.words, Heap: &h.state.heap}
		err := h.set.each(h.set.root, func(key []byte) error {
			h.decode(key)
			in.Position++
			return h.Update(in)
		})
		if err != nil {
			return err
		}
		h.set.unchanged = true
	}
	return h.Result(out, i, h.state.at(0))
}
