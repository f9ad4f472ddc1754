package exec

import (
	"slices"

	"github.com/mrbatch/mrbatch/internal/query/aggregate"
	"github.com/mrbatch/mrbatch/internal/query/expr"
	"github.com/mrbatch/mrbatch/internal/query/plan"
	"github.com/mrbatch/mrbatch/internal/query/types"
	"github.com/mrbatch/mrbatch/internal/query/vector"
)

// A frameResult sets row i of out to an aggregate of the rows from start to end.
// A string may point into memory that lasts until the next call.
type frameResult func(out *vector.Vector, i int, start, end int64) error

func (w *windowWorker) newAggregate(call *plan.WindowCall, places windowPlaces) (windowFunc, error) {
	f, err := aggregate.New(&call.Call, w.memory.query.Env.MaxValue)
	if err != nil {
		return nil, err
	}
	var result frameResult
	switch order := w.layout.Order; {
	case f.Need == aggregate.SortedAndCounted && !call.Distinct && call.Filter == nil &&
		len(order) > 0 && !order[0].Desc && !order[0].NullsFirst && call.Frame.IsWhole() && expr.Equal(order[0].Expr, call.Args[0]):
		result = w.sortedQuantile(call, places)
	case call.Distinct || f.Need > aggregate.InOrder:
		result = w.newHolistic(call, f, places).result
	default:
		s := &slidingAggregate{Func: f, front: w.newFrameRows(places), back: w.newFrameRows(places), fanOut: 256}
		// Few states are kept of what may be long.
		if slices.ContainsFunc(f.Args, func(e *expr.Expr) bool { return e.Type.Physical() == types.Strings }) && call.Func != "count" {
			s.fanOut = 4
		}
		s.tail.reset(f.Words)
		result = s.result
	}
	frame := w.newFrame(call.Frame, places)
	var last types.Value
	lastStart, lastEnd := int64(-1), int64(-1)
	return func(out *vector.Vector, i int, r *windowRow) error {
		start, end := frame(r)
		if start == lastStart && end == lastEnd {
			out.Set(i, last)
			return nil
		}
		if err := result(out, i, start, end); err != nil {
			return err
		}
		last, lastStart, lastEnd = out.Value(i), start, end
		if !last.Null && out.Physical() == types.Strings {
			out.SetString(i, last.Str)
		}
		return nil
	}, nil
}

// frameRows reads the arguments of the rows that pass a call's filter.
type frameRows struct {
	*windowCursor
	args int
	rows []int32
}

func (w *windowWorker) newFrameRows(places windowPlaces) *frameRows {
	return &frameRows{windowCursor: w.newCursor(slices.Concat(places.args, places.filter)...), args: len(places.args)}
}

// next returns those from start to end that are in one page, and the start of the rest.
func (f *frameRows) next(start, end int64) (args []*vector.Vector, rows []int32, rest int64) {
	i := f.seek(start)
	rest = min(end, f.first+int64(len(f.starts)))
	rows = vector.All(int(rest - f.first))[i:]
	if len(f.cols) > f.args {
		filter := f.cols[f.args]
		f.rows = f.rows[:0]
		for _, k := range rows {
			if !filter.IsNull(int(k)) && filter.Ints[k] != 0 {
				f.rows = append(f.rows, k)
			}
		}
		rows = f.rows
	}
	return f.cols[:f.args], rows, rest
}

// frameStates are some states of one function.
type frameStates struct {
	words []uint64
	heap  aggregate.Heap
}

func (s *frameStates) reset(words int) {
	s.words = slices.Grow(s.words[:0], words)[:words]
	clear(s.words)
	if s.heap.Used() > 0 {
		s.heap.Reset()
	}
}

func (s *frameStates) at(word int) aggregate.State {
	return aggregate.State{Words: s.words[word:], Heap: &s.heap}
}

// A slidingAggregate follows a frame that moves forward, though states cannot
// give rows back. It divides the frame at a row, mid. The rows after that are
// added to one state as they enter. For those before it there are states of all
// rows from some points up to mid: far apart on the first level, and ever closer
// around the frame's start on the next. When the start passes mid, mid moves to
// the end. So each row is added once for each level, and memory grows only with
// the logarithm of the frame.
type slidingAggregate struct {
	*aggregate.Func
	front, back     *frameRows
	start, mid, end int64
	tail, sum       frameStates
	levels          []*suffixLevel
	depth           int // of the levels in use
	fanOut          int64
	input           aggregate.Input
}

// A suffixLevel has the states from the rows from, from+step, and so on, and last from to.
type suffixLevel struct {
	frameStates
	from, to, step int64
}

func (s *slidingAggregate) result(out *vector.Vector, i int, start, end int64) error {
	// The states of a list would be as long as its results, so it starts again instead.
	if start < s.start || end < s.end || start >= s.end || start > s.mid {
		s.mid, s.depth = end, 0
		if s.Need == aggregate.InOrder || start >= s.end {
			s.mid = start
		}
		s.end = s.mid
		s.tail.reset(s.Words)
	}
	if err := s.add(s.back, s.tail.at(0), s.end, end); err != nil {
		return err
	}
	s.start, s.end = start, end
	if start == s.mid {
		return s.Result(out, i, s.tail.at(0))
	}
	head, err := s.suffix(start)
	if err != nil {
		return err
	}
	s.sum.reset(s.Words)
	for _, part := range [...]aggregate.State{head, s.tail.at(0)} {
		if err := s.Combine(s.sum.at(0), part); err != nil {
			return err
		}
	}
	return s.Result(out, i, s.sum.at(0))
}

func (s *slidingAggregate) add(from *frameRows, state aggregate.State, start, end int64) (err error) {
	in := &s.input
	for in.Words, in.Heap = state.Words, state.Heap; start < end && err == nil; {
		in.Args, in.Rows, start = from.next(start, end)
		in.Position = uint64(from.first)
		err = s.Update(in)
	}
	return err
}

// suffix returns the state of the rows from start to mid.
func (s *slidingAggregate) suffix(start int64) (aggregate.State, error) {
	for s.depth > 0 && start >= s.levels[s.depth-1].to {
		s.depth--
	}
	end, rest := s.mid, aggregate.State{}
	if s.depth > 0 {
		l := s.levels[s.depth-1]
		k := (start - l.from) / l.step
		if start == l.from+k*l.step {
			return l.at(int(k) * s.Words), nil
		}
		end, rest = min(l.from+(k+1)*l.step, l.to), l.at(int(k+1)*s.Words)
	}
	return s.addLevel(start, end, rest)
}

// addLevel divides the rows from start to end, after which comes the state rest
// if that has words. It returns the first state.
func (s *slidingAggregate) addLevel(start, end int64, rest aggregate.State) (_ aggregate.State, err error) {
	if s.depth == len(s.levels) {
		s.levels = append(s.levels, &suffixLevel{})
	}
	l := s.levels[s.depth]
	s.depth++
	l.from, l.to, l.step = start, end, (end-start-1)/s.fanOut+1
	count := int((end-start-1)/l.step + 1)
	l.reset((count + 1) * s.Words)
	if rest.Words != nil {
		err = s.Combine(l.at(count*s.Words), rest)
	}
	for k := 0; k < count && err == nil; k, start = k+1, start+l.step {
		err = s.add(s.front, l.at(k*s.Words), start, min(start+l.step, end))
	}
	for k := count - 1; k >= 0 && err == nil; k-- {
		err = s.Combine(l.at(k*s.Words), l.at((k+1)*s.Words))
	}
	return l.at(0), err
}
