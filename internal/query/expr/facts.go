package expr

import (
	"slices"

	"github.com/mrbatch/mrbatch/internal/query/types"
)

// contains reports whether any node of e satisfies f.
func contains(e *Expr, f func(*Expr) bool) bool {
	return f(e) || slices.ContainsFunc(e.Args, func(arg *Expr) bool { return contains(arg, f) })
}

// Volatile reports whether e may give another value each time, as random() does.
func Volatile(e *Expr) bool { return contains(e, (*Expr).isVolatile) }

func (e *Expr) isVolatile() bool { return e.Op == OpCall && e.impl().flags&volatile != 0 }

// CanFail reports whether e may be an error for some row, so that it must not
// be evaluated on rows that a filter or a join would have removed.
func CanFail(e *Expr) bool {
	return contains(e, func(n *Expr) bool {
		if n.Op == OpCall {
			return n.impl().flags&total == 0 && !n.cannotOverflow()
		}
		if n.Op != OpCast {
			return false
		}
		from, to := n.Args[0].Type, n.Type
		widens := types.Implicit(from, to) && to.Kind != types.Decimal && to.Kind != types.JSON && !to.IsNested()
		return !lossless(from, to) && !widens && to.Kind != types.Varchar
	})
}

// cannotOverflow reports whether e is arithmetic that has a result for any operands.
func (e *Expr) cannotOverflow() bool {
	if e.Name == "%" || e.Name == "//" {
		return e.Args[1].Value.Int.Sign() > 0
	}
	roomy := e.Type.IsFloat() || e.Type.Kind == types.Decimal && e.Type.Precision < types.MaxPrecision
	return roomy && (e.Name == "+" || e.Name == "-" || e.Name == "*")
}

// NullOnNull reports whether e is surely NULL when the columns for which null
// returns true are all NULL.
func NullOnNull(e *Expr, null func(ColumnID) bool) bool {
	isNull := func(arg *Expr) bool { return NullOnNull(arg, null) }
	switch e.Op {
	case OpColumn:
		return null(e.Column)
	case OpConst:
		return e.Value.Null
	case OpCall:
		return e.impl().flags&seesNulls == 0 && slices.ContainsFunc(e.Args, isNull)
	case OpCast, OpTryCast, OpNot, OpIn:
		return isNull(e.Args[0])
	case OpCoalesce, OpAnd, OpOr:
		return all(e.Args, isNull)
	case OpEq, OpNe, OpLt, OpLe, OpGt, OpGe:
		return slices.ContainsFunc(e.Args, isNull)
	}
	return false
}

func all(list []*Expr, f func(*Expr) bool) bool {
	return !slices.ContainsFunc(list, func(e *Expr) bool { return !f(e) })
}

// RejectsNull reports whether a condition is surely not true when those columns are all NULL.
func RejectsNull(e *Expr, null func(ColumnID) bool) bool {
	rejects := func(arg *Expr) bool { return RejectsNull(arg, null) }
	switch e.Op {
	case OpAnd:
		return slices.ContainsFunc(e.Args, rejects)
	case OpOr:
		return all(e.Args, rejects)
	case OpIsNotNull:
		return NullOnNull(e.Args[0], null)
	}
	return NullOnNull(e, null)
}

func (e *Expr) isConst() bool { return e.Op == OpConst }

// Fold computes the constant parts of e, and simplifies AND, OR and CASE around
// them. A part that fails is left, to fail only if a row reaches it.
func Fold(e *Expr, env Env) *Expr {
	return Rewrite(e, func(n *Expr) *Expr {
		switch {
		case n.Op == OpColumn || n.Op == OpConst || n.isVolatile():
		case all(n.Args, (*Expr).isConst):
			if v, err := Evaluate(n, env); err == nil {
				return Const(v)
			}
		case n.Op == OpAnd || n.Op == OpOr:
			return foldConnective(n)
		case n.Op == OpCase:
			return foldCase(n)
		case n.Op == OpIn || n.Op.IsComparison():
			return uncast(n)
		}
		return n
	})
}

func foldConnective(e *Expr) *Expr {
	var open []*Expr
	for _, term := range e.Args {
		switch {
		case !term.isConst() || term.Value.Null:
			open = append(open, term)
		case term.Value.IsTrue() == (e.Op == OpOr):
			return term
		}
	}
	return connect(e.Op, open)
}

func foldCase(e *Expr) *Expr {
	var args []*Expr
	rest := e.Args
	for ; len(rest) > 1; rest = rest[2:] {
		if !rest[0].isConst() {
			args = append(args, rest[:2]...)
		} else if rest[0].Value.IsTrue() {
			rest = rest[1:]
			break
		}
	}
	if args == nil {
		return rest[0]
	}
	return &Expr{Op: OpCase, Type: e.Type, Args: append(args, rest[0])}
}

// uncast compares a value with constants in its own type, where they all are
// values of that type, so that no row needs a cast.
func uncast(e *Expr) *Expr {
	at := slices.IndexFunc(e.Args, func(arg *Expr) bool { return !arg.isConst() })
	if e.Args[at].Op != OpCast {
		return e
	}
	inner, wide := e.Args[at].Args[0], e.Args[at].Type
	exact := inner.Type.IsExact() && wide.IsExact() && wide.Scale >= inner.Type.Scale && (wide.Precision == types.MaxPrecision || lossless(inner.Type, wide))
	if !exact && (inner.Type.Kind != types.Date || wide.Kind != types.Timestamp) {
		return e
	}
	args := slices.Clone(e.Args)
	for i, arg := range args {
		if i == at {
			args[i] = inner
			continue
		}
		if !arg.isConst() {
			return e
		}
		narrow, ok := types.Convert(arg.Value, inner.Type, nil)
		if !ok {
			return e
		}
		if back, _ := types.Convert(narrow, wide, nil); !back.Identical(arg.Value) {
			return e
		}
		args[i] = Const(narrow)
	}
	return predicate(e.Op, args...)
}
