// Package expr has the bound expressions of a query: how they are typed, what
// an optimiser may assume of them, and their evaluation a batch at a time.
//
// An [Expr] is plain data and is never changed once built. The constructors
// resolve names and insert casts, so that evaluation decides nothing about
// types. [Compile] turns an Expr into a tree of loops for one worker.
package expr

import (
	"slices"

	"github.com/mrbatch/mrbatch/internal/query/types"
)

// ColumnID names a column throughout a plan.
type ColumnID int32

// Op is the kind of an expression.
type Op uint8

// The kinds of expression, with the fields that each uses.
const (
	OpColumn    Op = iota // Column, and Name for display
	OpConst               // Value
	OpCall                // Name and Overload applied to Args; see Call
	OpCast                // Args[0] as Type
	OpTryCast             // the same, but NULL where that fails
	OpCase                // Args are WHEN, THEN, WHEN, THEN... ELSE
	OpCoalesce            // the first of Args that is not NULL
	OpAnd                 // two or more Args
	OpOr                  // two or more Args
	OpNot                 // Args[0]
	OpIsNull              // Args[0]
	OpIsNotNull           // Args[0]
	OpIn                  // Args[0] IN (Args[1:]), all of one type

	// The comparisons have two Args of one type.
	OpEq
	OpNe
	OpLt
	OpLe
	OpGt
	OpGe
	OpDistinct    // IS DISTINCT FROM
	OpNotDistinct // IS NOT DISTINCT FROM
)

// IsComparison reports whether op is one of OpEq to OpNotDistinct.
func (op Op) IsComparison() bool { return op >= OpEq }

// Swapped returns the comparison that gives the same answer with its arguments exchanged.
func (op Op) Swapped() Op {
	switch op {
	case OpLt, OpLe:
		return op + 2
	case OpGt, OpGe:
		return op - 2
	}
	return op
}

// Expr is a typed expression.
type Expr struct {
	Op   Op
	Type types.Type
	Args []*Expr

	Column   ColumnID
	Name     string
	Overload int // the function's row in the table of this build
	Value    types.Value
	Literal  bool // a constant that may still take the type of its context
}

// Column returns a reference to a column. The name is only for display.
func Column(id ColumnID, t types.Type, name string) *Expr {
	return &Expr{Op: OpColumn, Type: t, Column: id, Name: name}
}

// Const returns a constant of a fixed type.
func Const(v types.Value) *Expr { return &Expr{Op: OpConst, Type: v.Type, Value: v} }

// Literal returns a constant as it is written in a query. A string takes any
// type that its context asks for, and an integer any that holds it.
func Literal(v types.Value) *Expr {
	e := Const(v)
	e.Literal = !v.Null && (v.Type.Kind == types.Varchar || v.Type.IsInteger())
	return e
}

// Bool returns TRUE or FALSE.
func Bool(b bool) *Expr { return Const(types.BoolValue(b)) }

// Null returns the NULL of a type.
func Null(t types.Type) *Expr { return Const(types.NullValue(t)) }

// Walk calls visit for e and, where that returns true, for the arguments.
func Walk(e *Expr, visit func(*Expr) bool) {
	if !visit(e) {
		return
	}
	for _, arg := range e.Args {
		Walk(arg, visit)
	}
}

// Rewrite replaces each node, from the leaves up, by what f returns for it,
// which must have the same type. Parts that do not change are shared.
func Rewrite(e *Expr, f func(*Expr) *Expr) *Expr {
	return f(e.mapArgs(func(arg *Expr) *Expr { return Rewrite(arg, f) }))
}

// Replace is Rewrite from the root down. Where f returns nil the node stays and
// its arguments are visited; any other result takes its place as it is.
func Replace(e *Expr, f func(*Expr) *Expr) *Expr {
	if replaced := f(e); replaced != nil {
		return replaced
	}
	return e.mapArgs(func(arg *Expr) *Expr { return Replace(arg, f) })
}

func (e *Expr) mapArgs(f func(*Expr) *Expr) *Expr {
	result := e
	for i, arg := range e.Args {
		mapped := f(arg)
		if mapped == arg {
			continue
		}
		if result == e {
			clone := *e
			clone.Args = slices.Clone(e.Args)
			result = &clone
		}
		result.Args[i] = mapped
	}
	return result
}

// Equal reports whether a and b are the same expression.
func Equal(a, b *Expr) bool {
	if a == b || a == nil || b == nil {
		return a == b
	}
	return a.Op == b.Op && a.Column == b.Column && a.Overload == b.Overload && a.Type.Equal(b.Type) &&
		a.Value.Identical(b.Value) && slices.EqualFunc(a.Args, b.Args, Equal)
}

// Columns returns the columns that e reads, each once, in order of appearance.
func Columns(e *Expr) []ColumnID {
	var ids []ColumnID
	Walk(e, func(n *Expr) bool {
		if n.Op == OpColumn && !slices.Contains(ids, n.Column) {
			ids = append(ids, n.Column)
		}
		return true
	})
	return ids
}

// Conjuncts returns the terms of an AND, or else e alone. It returns none for nil.
func Conjuncts(e *Expr) []*Expr { return terms(OpAnd, e) }

// Disjuncts returns the terms of an OR, or else e alone.
func Disjuncts(e *Expr) []*Expr { return terms(OpOr, e) }

func terms(op Op, list ...*Expr) []*Expr {
	var flat []*Expr
	for _, e := range list {
		switch {
		case e == nil:
		case e.Op == op:
			flat = append(flat, terms(op, e.Args...)...)
		default:
			flat = append(flat, e)
		}
	}
	return flat
}

// And returns the conjunction of BOOLEAN terms (see [Condition]), or TRUE for
// none. It skips nil terms.
func And(list ...*Expr) *Expr { return connect(OpAnd, list) }

// Or returns the disjunction of BOOLEAN terms, or FALSE for none.
func Or(list ...*Expr) *Expr { return connect(OpOr, list) }

func connect(op Op, list []*Expr) *Expr {
	list = terms(op, list...)
	switch len(list) {
	case 0:
		return Bool(op == OpAnd)
	case 1:
		return list[0]
	}
	return predicate(op, list...)
}

func predicate(op Op, args ...*Expr) *Expr {
	return &Expr{Op: op, Type: types.Boolean.Type(), Args: args}
}

// Not returns the negation of a BOOLEAN, pushed into comparisons, AND and OR.
func Not(e *Expr) *Expr {
	opposite := [...]Op{
		OpIsNull: OpIsNotNull, OpIsNotNull: OpIsNull, OpEq: OpNe, OpNe: OpEq, OpLt: OpGe, OpLe: OpGt, OpGt: OpLe, OpGe: OpLt,
		OpDistinct: OpNotDistinct, OpNotDistinct: OpDistinct,
	}
	switch {
	case e.Op == OpNot:
		return e.Args[0]
	case e.Op == OpAnd:
		return Or(e.mapArgs(Not).Args...)
	case e.Op == OpOr:
		return And(e.mapArgs(Not).Args...)
	case opposite[e.Op] != 0:
		return predicate(opposite[e.Op], e.Args...)
	}
	return predicate(OpNot, e)
}

// IsNull returns e IS NULL.
func IsNull(e *Expr) *Expr { return predicate(OpIsNull, e) }

// IsNotNull returns e IS NOT NULL.
func IsNotNull(e *Expr) *Expr { return predicate(OpIsNotNull, e) }
