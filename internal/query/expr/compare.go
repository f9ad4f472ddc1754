package expr

import (
	"math"
	"math/bits"
	"slices"

	"github.com/mrbatch/mrbatch/internal/query/types"
	"github.com/mrbatch/mrbatch/internal/query/vector"
)

// test is a condition whose natural result is a selection: a comparison, IN or IS NULL.
type test struct {
	args    []evalFunc
	vectors []*vector.Vector
	// keep puts the rows that pass in dst, which may be rows.
	keep func(dst, rows []int32, args []*vector.Vector) []int32
	// strict says that a NULL argument gives NULL, so that keep never sees one.
	strict bool
	// unknown, if set, reports whether a row that does not pass is NULL and not false.
	unknown func(i int, args []*vector.Vector) bool
	buf     []int32
}

func (t *test) filter(b *vector.Batch, rows []int32) []int32 {
	present := rows
	for k, arg := range t.args {
		t.vectors[k] = arg(b, rows)
		if t.strict {
			present = withoutNulls(t.vectors[k], present, &t.buf)
		}
	}
	return t.keep(room(&t.buf, len(present)), present, t.vectors)
}

// eval returns the test as a BOOLEAN.
func (t *test) eval() evalFunc {
	out := vector.New(types.Boolean.Type())
	var buf []int32
	return func(b *vector.Batch, rows []int32) *vector.Vector {
		passed := t.filter(b, rows)
		out.Reset(b.N)
		clear(out.Ints)
		for _, i := range passed {
			out.Ints[i] = 1
		}
		if t.strict {
			propagateNulls(out, rows, &buf, t.vectors...)
		}
		if t.unknown != nil {
			for _, i := range rows {
				if out.Ints[i] == 0 && t.unknown(int(i), t.vectors) {
					out.SetNull(int(i))
				}
			}
		}
		return out
	}
}

func (ev *Evaluator) compileTest(e *Expr) *test {
	t, op, args := &test{}, e.Op, e.Args
	if op.IsComparison() && args[0].Op == OpConst {
		op, args = op.Swapped(), []*Expr{args[1], args[0]}
	}
	switch {
	case op == OpIsNull || op == OpIsNotNull:
		t.keep = keepIf(func(i int, v []*vector.Vector) bool { return v[0].IsNull(i) == (op == OpIsNull) })
	case op == OpDistinct || op == OpNotDistinct:
		t.keep = keepIf(func(i int, v []*vector.Vector) bool { return vector.Equal(v[0], i, v[1], i) == (op == OpNotDistinct) })
	case op == OpIn:
		args = t.prepareIn(args)
	case args[1].Op == OpConst && !args[1].Value.Null:
		t.strict, t.keep, args = true, compareConstant(op, args[1].Value), args[:1]
	default:
		t.strict, t.keep = true, compareColumns(op)
	}
	t.args, t.vectors = ev.compileAll(args), make([]*vector.Vector, len(args))
	return t
}

type keepFunc = func(dst, rows []int32, args []*vector.Vector) []int32

func keepIf(passes func(i int, args []*vector.Vector) bool) keepFunc {
	return func(dst, rows []int32, args []*vector.Vector) []int32 {
		n := 0
		for _, i := range rows {
			dst[n] = i
			n += btoi(passes(int(i), args))
		}
		return dst[:n]
	}
}

// outcomes returns, for less, equal and greater, 1 if the comparison then holds.
func outcomes(op Op) [3]int {
	return [...][3]int{{0, 1, 0}, {1, 0, 1}, {1, 0, 0}, {1, 1, 0}, {0, 0, 1}, {0, 1, 1}}[op-OpEq]
}

// selectRange keeps the values from low up to high, wrapping around if high is less.
func selectRange(dst, rows []int32, values []int64, low, high int64) []int32 {
	n, width := 0, uint64(high-low)
	for _, i := range rows {
		dst[n] = i
		n += btoi(uint64(values[i]-low) <= width)
	}
	return dst[:n]
}

func isNarrow(v *vector.Vector) bool { return v.Physical() <= types.WideInts && !v.IsWide() }

func compareConstant(op Op, value types.Value) keepFunc {
	holds, c := outcomes(op), value.Int64()
	ranges := [...][2]int64{{c, c}, {c + 1, c - 1}, {math.MinInt64, c - 1}, {math.MinInt64, c}, {c + 1, math.MaxInt64}, {c, math.MaxInt64}}
	bounds := ranges[op-OpEq]
	inRange := value.Int.IsInt64() && c != math.MinInt64 && c != math.MaxInt64
	other := vector.New(value.Type)
	other.Fill(value, 1)
	return func(dst, rows []int32, args []*vector.Vector) []int32 {
		v, n := args[0], 0
		switch {
		case isNarrow(v) && inRange:
			return selectRange(dst, rows, v.Ints, bounds[0], bounds[1])
		case v.Physical() == types.Strings && op <= OpNe:
			s, want := value.Str, op == OpEq
			for _, i := range rows {
				dst[n] = i
				n += btoi(equalStrings(v.Strs[i], s) == want)
			}
		default:
			for _, i := range rows {
				dst[n] = i
				n += holds[vector.Compare(v, int(i), other, 0)+1]
			}
		}
		return dst[:n]
	}
}

// equalStrings looks at the first byte before it pays for a call.
func equalStrings(a, b string) bool {
	return len(a) == len(b) && (len(a) == 0 || a[0] == b[0] && (len(a) == 1 || a == b))
}

func compareColumns(op Op) keepFunc {
	holds := outcomes(op)
	return func(dst, rows []int32, args []*vector.Vector) []int32 {
		a, b, n := args[0], args[1], 0
		if isNarrow(a) && isNarrow(b) {
			x, y := a.Ints, b.Ints
			for _, i := range rows {
				dst[n] = i
				n += holds[btoi(x[i] >= y[i])+btoi(x[i] > y[i])]
			}
			return dst[:n]
		}
		for _, i := range rows {
			dst[n] = i
			n += holds[vector.Compare(a, int(i), b, int(i))+1]
		}
		return dst[:n]
	}
}

// prepareIn sets t up for args[0] IN (args[1:]), and returns the arguments that
// must be evaluated: the first, and those of the list that are not constants.
func (t *test) prepareIn(args []*Expr) []*Expr {
	variable, hasNull := []*Expr{args[0]}, false
	constants := vector.New(args[0].Type)
	for _, arg := range args[1:] {
		switch {
		case arg.Op != OpConst:
			variable = append(variable, arg)
		case arg.Value.Null:
			hasNull = true
		default:
			constants.AppendValue(arg.Value)
		}
	}
	set := newValueSet(constants)
	t.strict, t.keep = len(variable) == 1, set.keep
	if !t.strict {
		t.keep = keepIf(func(i int, v []*vector.Vector) bool {
			equal := func(item *vector.Vector) bool { return vector.Equal(v[0], i, item, i) }
			return !v[0].IsNull(i) && (set.has(v[0], i) || slices.ContainsFunc(v[1:], equal))
		})
	}
	if hasNull || !t.strict {
		t.unknown = func(i int, v []*vector.Vector) bool {
			return hasNull || slices.ContainsFunc(v, func(item *vector.Vector) bool { return item.IsNull(i) })
		}
	}
	return variable
}

// valueSet is a hash set of the constants of an IN list.
type valueSet struct {
	values *vector.Vector
	slots  []int32 // a row of values plus one, or 0
}

func newValueSet(values *vector.Vector) *valueSet {
	s := &valueSet{values, make([]int32, 4<<bits.Len(uint(values.Len())))}
	for i := range values.Len() {
		*s.slot(values, i) = int32(i + 1)
	}
	return s
}

func (s *valueSet) slot(v *vector.Vector, i int) *int32 {
	for at := v.HashAt(i); ; at++ {
		slot := &s.slots[at&uint64(len(s.slots)-1)]
		if *slot == 0 || vector.Compare(v, i, s.values, int(*slot-1)) == 0 {
			return slot
		}
	}
}

func (s *valueSet) has(v *vector.Vector, i int) bool { return *s.slot(v, i) != 0 }

func (s *valueSet) keep(dst, rows []int32, args []*vector.Vector) []int32 {
	v, n, short := args[0], 0, s.values.Len() <= 8
	switch {
	case short && v.Physical() == types.Strings:
		for _, i := range rows {
			dst[n] = i
			text := v.Strs[i]
			for _, item := range s.values.Strs {
				if equalStrings(text, item) {
					n++
					break
				}
			}
		}
	case short && isNarrow(v) && isNarrow(s.values):
		for _, i := range rows {
			dst[n] = i
			n += btoi(slices.Contains(s.values.Ints, v.Ints[i]))
		}
	default:
		for _, i := range rows {
			dst[n] = i
			n += btoi(s.has(v, int(i)))
		}
	}
	return dst[:n]
}
