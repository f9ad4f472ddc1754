package optimize

import (
	"slices"

	"github.com/mrbatch/mrbatch/internal/query/expr"
	"github.com/mrbatch/mrbatch/internal/query/plan"
	"github.com/mrbatch/mrbatch/internal/query/types"
)

// A columnSet is a set of columns.
type columnSet map[expr.ColumnID]bool

func setOf(columns []plan.Column) columnSet {
	set := make(columnSet, len(columns))
	for _, c := range columns {
		set[c.ID] = true
	}
	return set
}

func outputOf(n plan.Node) columnSet { return setOf(n.Columns()) }

func (s columnSet) has(id expr.ColumnID) bool { return s[id] }

// add adds the columns that the expressions read.
func (s columnSet) add(list ...*expr.Expr) columnSet {
	for _, e := range list {
		for _, id := range expr.Columns(e) {
			s[id] = true
		}
	}
	return s
}

// covers reports whether e reads no column outside the set.
func (s columnSet) covers(e *expr.Expr) bool {
	return !slices.ContainsFunc(expr.Columns(e), func(id expr.ColumnID) bool { return !s[id] })
}

// touches reports whether e reads a column of the set.
func (s columnSet) touches(e *expr.Expr) bool { return slices.ContainsFunc(expr.Columns(e), s.has) }

// exprsOf returns a node's own expressions.
func exprsOf(n plan.Node) []*expr.Expr {
	var list []*expr.Expr
	for _, place := range plan.Exprs(n) {
		list = append(list, *place)
	}
	return list
}

// A substitution gives expressions to put in place of columns.
type substitution map[expr.ColumnID]*expr.Expr

func definitions(list []plan.Assignment) substitution {
	s := make(substitution, len(list))
	for _, a := range list {
		s[a.ID] = a.Expr
	}
	return s
}

func (s substitution) apply(e *expr.Expr) *expr.Expr {
	return expr.Replace(e, func(part *expr.Expr) *expr.Expr {
		if part.Op == expr.OpColumn {
			return s[part.Column]
		}
		return nil
	})
}

func (s substitution) applyAll(list []*expr.Expr) []*expr.Expr {
	applied := make([]*expr.Expr, len(list))
	for i, e := range list {
		applied[i] = s.apply(e)
	}
	return applied
}

// grows reports whether applying s adds many parts to e. Repeated through a
// stack of projections, that could double an expression at each.
func (s substitution) grows(e *expr.Expr) bool {
	const most = 500
	size, added := 0, 0
	expr.Walk(e, func(part *expr.Expr) bool {
		size++
		if definition := s[part.Column]; definition != nil {
			expr.Walk(definition, func(inner *expr.Expr) bool {
				added += len(inner.Args)
				return added <= most
			})
		}
		return true
	})
	return added > 0 && size+added > most
}

// split divides a list into the items that pass a test and the rest.
func split[T any](list []T, test func(T) bool) (yes, no []T) {
	for _, item := range list {
		if test(item) {
			yes = append(yes, item)
		} else {
			no = append(no, item)
		}
	}
	return yes, no
}

func contains(list []*expr.Expr, e *expr.Expr) bool {
	return slices.ContainsFunc(list, func(other *expr.Expr) bool { return expr.Equal(e, other) })
}

// conjuncts returns the terms of all the conditions, each once, without TRUE.
func conjuncts(conditions ...*expr.Expr) []*expr.Expr {
	var terms []*expr.Expr
	for _, term := range expr.Conjuncts(expr.And(conditions...)) {
		if (term.Op != expr.OpConst || !term.Value.IsTrue()) && (!contains(terms, term) || expr.Volatile(term)) {
			terms = append(terms, term)
		}
	}
	return terms
}

// harmless reports whether e may be evaluated again, or for more rows than the query asks.
func harmless(e *expr.Expr) bool { return !expr.Volatile(e) && !expr.CanFail(e) }

// equality returns the sides of an equality, the one that passes isLeft first.
func equality(e *expr.Expr, isLeft, isRight func(*expr.Expr) bool) (left, right *expr.Expr, ok bool) {
	if e.Op != expr.OpEq && e.Op != expr.OpNotDistinct {
		return nil, nil, false
	}
	if isLeft(e.Args[0]) && isRight(e.Args[1]) {
		return e.Args[0], e.Args[1], true
	}
	return e.Args[1], e.Args[0], isLeft(e.Args[1]) && isRight(e.Args[0])
}

// equatesColumns reports whether e is column = column.
func equatesColumns(e *expr.Expr) bool {
	return e.Op == expr.OpEq && e.Args[0].Op == expr.OpColumn && e.Args[1].Op == expr.OpColumn && e.Args[0].Column != e.Args[1].Column
}

func bigint(n int64) *expr.Expr { return expr.Const(types.IntValue(types.BigInt.Type(), n)) }

// assign returns a new column with the value of e.
func (o *optimizer) assign(e *expr.Expr) plan.Assignment {
	return plan.Assignment{Column: o.NewColumn(e.String(), e.Type), Expr: e}
}

// extend returns n with more columns.
func extend(n plan.Node, more ...plan.Assignment) *plan.Project {
	return &plan.Project{Input: n, Output: append(plan.Keep(n.Columns()), more...)}
}
