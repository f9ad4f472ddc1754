package exec

import (
	"encoding/binary"
	"slices"

	"github.com/mrbatch/mrbatch/internal/engine/schedule"
	"github.com/mrbatch/mrbatch/internal/query/aggregate"
	"github.com/mrbatch/mrbatch/internal/query/expr"
	"github.com/mrbatch/mrbatch/internal/query/plan"
	"github.com/mrbatch/mrbatch/internal/query/types"
	"github.com/mrbatch/mrbatch/internal/query/vector"
)

// groupLayout is how an aggregation keeps its groups. Expressions are named by their places in list.
type groupLayout struct {
	node     *plan.Aggregate
	maxValue int
	list     exprList
	groups   []int
	key      groupKey // of the groups, and then the index of the grouping set
	ordered  bool

	// calls are the node's, and then one for each interval among the groups,
	// which picks how to show it. Calls that can share a state do.
	calls   []groupCall
	states  []*groupState
	hashed  []*groupState // those that the tables hold, which come first in a group's words
	streams []*groupStream

	hashedWords, words int
}

type groupCall struct {
	*plan.Call
	state *groupState
}

type groupState struct {
	index  int // in states
	call   *plan.Call
	fn     *aggregate.Func // only to describe it
	args   []int
	filter int // or -1
	stream *groupStream
	count  *groupState // of the values, for a quantile
	at     int         // in a group's words
}

// A groupStream is rows that go through the sort, for states that need them in order or only once.
type groupStream struct {
	keyedLayout
	filter   int
	distinct bool
	need     aggregate.Need
	states   []*groupState
}

func newGroupLayout(n *plan.Aggregate, maxValue int) (*groupLayout, error) {
	l := &groupLayout{node: n, maxValue: maxValue}
	l.groups = l.list.add(expressions(n.Groups)...)
	keyTypes, calls := Types(plan.Assigned(n.Groups)), slices.Clone(n.Calls)
	if n.Sets != nil {
		keyTypes = append(keyTypes, n.SetIndex.Type)
	}
	l.key = newGroupKey(keyTypes)
	for _, group := range n.Groups {
		if group.Type.Kind == types.Interval {
			calls = append(calls, plan.Call{Column: group.Column, Func: "min", Args: []*expr.Expr{group.Expr}})
		}
	}
	for i := range calls {
		state, err := l.stateOf(&calls[i])
		if err != nil {
			return nil, err
		}
		l.calls = append(l.calls, groupCall{&calls[i], state})
		l.ordered = l.ordered || plan.FindFunction(calls[i].Func).Ordered
	}
	for _, s := range l.hashed {
		s.at, l.hashedWords = l.hashedWords, l.hashedWords+s.fn.Words
	}
	l.words = l.hashedWords
	for _, s := range l.states {
		if s.stream != nil {
			s.at, l.words = l.words, l.words+s.fn.Words
		}
	}
	return l, nil
}

func (l *groupLayout) stateOf(call *plan.Call) (*groupState, error) {
	fn, err := aggregate.New(call, l.maxValue)
	if err != nil {
		return nil, err
	}
	s := &groupState{call: call, fn: fn, filter: -1}
	if call.Filter != nil {
		s.filter = l.list.add(call.Filter)[0]
	}
	for _, arg := range fn.Args {
		if call.Filter != nil && expr.CanFail(arg) {
			if arg, err = expr.Case([]*expr.Expr{call.Filter}, []*expr.Expr{arg}, nil); err != nil {
				return nil, err
			}
		}
		s.args = append(s.args, l.list.add(arg)...)
	}
	if fn.Need == aggregate.SortedAndCounted { // and so its stream is an earlier one
		count := &plan.Call{Func: "count", Args: fn.Args, Distinct: call.Distinct, Filter: call.Filter}
		if s.count, err = l.stateOf(count); err != nil {
			return nil, err
		}
	}
	s.stream = l.streamOf(s)
	for _, other := range l.states {
		if other.fn.Kind == fn.Kind && other.filter == s.filter && other.stream == s.stream && slices.Equal(other.args, s.args) {
			return other, nil
		}
	}
	s.index, l.states = len(l.states), append(l.states, s)
	if s.stream == nil {
		l.hashed = append(l.hashed, s)
	} else {
		s.stream.states = append(s.stream.states, s)
		s.stream.want(l.list, s.args, func(t types.Type) bool { return t.Kind != types.Interval })
	}
	return s, nil
}

// streamOf returns nil for a state that takes its rows as they come.
func (l *groupLayout) streamOf(s *groupState) *groupStream {
	stream := &groupStream{filter: s.filter, distinct: s.call.IsDistinct()}
	if s.fn.Need == aggregate.AnyOrder && !stream.distinct && len(s.call.Order) == 0 {
		return nil
	}
	stream.keys, stream.orders = l.list.addOrder(s.call.Order)
	switch s.fn.Need {
	case aggregate.SortedAndCounted, aggregate.SortedAndRanked:
		stream.need = s.fn.Need
		stream.keys, stream.orders = slices.Concat(s.args, stream.keys), slices.Insert(stream.orders, 0, vector.Order{})
	default:
		for _, arg := range s.args {
			if stream.distinct && !slices.Contains(stream.keys, arg) {
				stream.keys = append(stream.keys, arg)
			}
		}
	}
	for _, other := range l.streams {
		if other.filter == stream.filter && other.distinct == stream.distinct && other.need == stream.need &&
			slices.Equal(other.keys, stream.keys) && slices.Equal(other.orders, stream.orders) {
			return other
		}
	}
	l.streams = append(l.streams, stream)
	return stream
}

func (l *groupLayout) rowWords() int { return l.key.stored + l.hashedWords }

// newFuncs returns one worker's function for each state.
func (l *groupLayout) newFuncs() (funcs []*aggregate.Func) {
	for _, s := range l.states {
		funcs = append(funcs, l.newFunc(s.call))
	}
	return funcs
}

func (l *groupLayout) newFunc(call *plan.Call) *aggregate.Func {
	fn, _ := aggregate.New(call, l.maxValue) // which stateOf has seen succeed
	return fn
}

// A record's key is that of its group. Where there are streams it is
//
//	| length | key of the group | 0 for partial states, or the stream from 1 | key within the stream |
func (l *groupLayout) newDataset() *schedule.Dataset {
	d := &schedule.Dataset{Overflow: len(l.streams) == 0}
	for _, stream := range l.streams {
		d.Ranked = d.Ranked || len(stream.rest) > 0 || stream.need == aggregate.SortedAndRanked
		d.GroupLen = func(key []byte) int {
			size, n := binary.Uvarint(key)
			if n <= 0 || n+int(size) > len(key) {
				return -1
			}
			return n + int(size)
		}
	}
	return d
}

// emptyGroups returns the keys of the groups that even an empty input has.
func (l *groupLayout) emptyGroups() *vector.Batch {
	keys := vector.NewBatch(l.key.types)
	if len(l.key.types) == 0 {
		keys.N = 1
	}
	for index, set := range l.node.Sets {
		if len(set) > 0 {
			continue
		}
		for _, v := range keys.Cols[:len(l.groups)] {
			v.AppendValue(types.NullValue(v.Type))
		}
		keys.Cols[len(l.groups)].AppendValue(types.IntValue(l.node.SetIndex.Type, int64(index)))
		keys.N++
	}
	return keys
}

// appendTagged appends the start of a key where there are streams.
func appendTagged(dst, group []byte, tag int) []byte {
	return types.AppendOrderedInt(append(binary.AppendUvarint(dst, uint64(len(group))), group...), int64(tag))
}

// cutTagged undoes appendTagged.
func cutTagged(key []byte) (group []byte, tag int, rest []byte) {
	size, n := binary.Uvarint(key)
	group, rest = key[n:][:size], key[n+int(size):]
	number, n := types.ReadOrderedInt(rest, 0)
	return group, int(number.Lo), rest[n:]
}
