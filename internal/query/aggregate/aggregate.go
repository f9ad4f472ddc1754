// Package aggregate has the aggregate functions: their states, and how those are
// updated from batches, combined and turned into results.
//
// A state is a few words without pointers, all zero at first, so it can lie in
// mapped memory. What has no fixed size is in a [Heap]. A result depends only on
// the rows and their positions, not on how they were divided among states: sums
// are exact until they are rounded, and ties go by position.
package aggregate

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/mrbatch/mrbatch/internal/query/expr"
	"github.com/mrbatch/mrbatch/internal/query/plan"
	"github.com/mrbatch/mrbatch/internal/query/types"
	"github.com/mrbatch/mrbatch/internal/query/vector"
)

// A State is that of one function for one group. Words may be longer than Func.Words.
type State struct {
	Words []uint64
	Heap  *Heap
}

// Input is some rows, and the states that they go to.
type Input struct {
	Args []*vector.Vector // for Func.Args
	Rows []int32
	// The state for row i starts at Words[At[i]]. If At is nil, all rows have the one at Words[0].
	Words []uint64
	At    []uint32
	Heap  *Heap
	// Position plus i is the place of row i in the order of the input. It is below 1<<62.
	Position uint64
}

var zeros [vector.MaxRows]uint32

func (in *Input) places() []uint32 {
	if in.At == nil {
		return zeros[:]
	}
	return in.At
}

func (in *Input) state(i int32) State { return State{in.Words[in.places()[i]:], in.Heap} }

// A Need says how a function has to be given its rows.
type Need uint8

const (
	// AnyOrder lets rows come, and states be combined, in any order.
	AnyOrder Need = iota
	// InOrder is for list and string_agg. Update and Combine append.
	InOrder
	// SortedAndCounted is for quantiles. Rows come sorted by the argument, and a
	// second one, of BIGINT, is how many of the group's are not NULL. There is no Combine.
	SortedAndCounted
	// SortedAndRanked is for mode. Rows come sorted by the argument and then by a
	// second one, of BLOB, whose least breaks a tie. There is no Combine.
	SortedAndRanked
)

// A Func is a call of an aggregate function. It leaves the call's Distinct,
// Filter and Order to its user, and is for one goroutine.
type Func struct {
	Args  []*expr.Expr // those of the call that are not constant parameters
	Words int          // in a state
	Need  Need
	// Kind is the same for functions whose states are, given the same arguments.
	Kind string

	update  func(in *Input) error
	combine func(dst, src State) error
	result  func(out *vector.Vector, i int, s State) error
	blobs   []int // the words that are handles in the heap
	nulls   bool  // rows with a NULL argument count
	rows    []int32
	in      Input
}

// New prepares a call. A list or text that it makes may have maxValue bytes, or 64 MiB for 0.
func New(call *plan.Call, maxValue int) (*Func, error) {
	var t types.Type
	if len(call.Args) > 0 {
		t = call.Args[0].Type
	}
	if maxValue == 0 {
		maxValue = 64 << 20
	}
	f := &Func{Args: call.Args}
	switch name := call.Func; name {
	case "count_star", "count":
		f.count()
	case "count_if", "sum", "avg":
		f.sum(t, call.Type, name == "avg")
	case "min", "bool_and":
		f.extreme(t, -1)
	case "max", "bool_or":
		f.extreme(t, 1)
	case "arg_min":
		f.argExtreme(t, call.Args[1].Type, -1)
	case "arg_max":
		f.argExtreme(t, call.Args[1].Type, 1)
	case "first", "last", "any_value":
		f.positional(t, name)
	case "var_samp", "var_pop", "stddev_samp", "stddev_pop":
		f.variance(name)
	case "corr":
		f.correlation()
	case "quantile_cont", "quantile_disc":
		f.quantile(t, call.Args[1].Value.Float, name == "quantile_cont")
	case "mode":
		f.mode(t)
	case "string_agg":
		f.concatenation(name, call.Args[1].Value.Str, maxValue)
	case "list":
		f.concatenation(name, "", maxValue)
	default:
		return nil, fmt.Errorf("%s is not an aggregate function", name)
	}
	return f, nil
}

// LongValues is how many values of a state have no fixed size.
func (f *Func) LongValues() int { return len(f.blobs) }

// Update adds rows to their states.
func (f *Func) Update(in *Input) error {
	f.in = *in
	for _, v := range in.Args {
		if !f.nulls && v.HasNulls() {
			f.rows = v.NotNull(f.in.Rows, f.rows)
			f.in.Rows = f.rows
		}
	}
	return f.update(&f.in)
}

// Combine adds to dst the rows of src, which it does not change.
func (f *Func) Combine(dst, src State) error { return f.combine(dst, src) }

// Result sets row i of out, which has the call's type and is not NULL there. It
// does not change s. A string points into the heap.
func (f *Func) Result(out *vector.Vector, i int, s State) error { return f.result(out, i, s) }

// Append appends a state as bytes.
func (f *Func) Append(dst []byte, s State) []byte {
	for i, word := range s.Words[:f.Words] {
		if word != 0 && slices.Contains(f.blobs, i) {
			data := s.Heap.Bytes(word)
			dst = append(binary.AppendVarint(dst, int64(len(data))+1), data...)
		} else {
			dst = binary.AppendVarint(dst, int64(word))
		}
	}
	return dst
}

// Decode overwrites s with the state at the start of src, and returns what follows it.
func (f *Func) Decode(s State, src []byte) []byte {
	for i := range f.Words {
		word, n := binary.Varint(src)
		s.Words[i], src = uint64(word), src[n:]
		if word != 0 && slices.Contains(f.blobs, i) {
			s.Words[i], src = s.Heap.Set(0, vector.View(src[:word-1])), src[word-1:]
		}
	}
	return src
}

func outOfRange(what string, t types.Type) error {
	return fmt.Errorf("%s is out of range for %s", what, t)
}
