package expr

import (
	"errors"
	"strings"

	"github.com/mrbatch/mrbatch/internal/query/types"
	"github.com/mrbatch/mrbatch/internal/query/vector"
)

func (ev *Evaluator) compileSelect(e *Expr) selectFunc {
	switch {
	case e.Op == OpAnd:
		return selectAll(ev.compileSelects(e.Args))
	case e.Op == OpOr:
		return selectAny(ev.compileSelects(e.Args))
	case e.Op >= OpIsNull:
		return ev.compileTest(e).filter
	}
	want := int64(1)
	if e.Op == OpNot {
		e, want = e.Args[0], 0
	}
	eval := ev.compile(e)
	var buf []int32
	return func(b *vector.Batch, rows []int32) []int32 {
		v := eval(b, rows)
		rows = withoutNulls(v, rows, &buf)
		return selectRange(room(&buf, len(rows)), rows, v.Ints, want, want)
	}
}

func (ev *Evaluator) compileSelects(list []*Expr) []selectFunc {
	compiled := make([]selectFunc, len(list))
	for i, e := range list {
		compiled[i] = ev.compileSelect(e)
	}
	return compiled
}

func selectAll(terms []selectFunc) selectFunc {
	return func(b *vector.Batch, rows []int32) []int32 {
		for k := 0; k < len(terms) && len(rows) > 0; k++ {
			rows = terms[k](b, rows)
		}
		return rows
	}
}

func selectAny(terms []selectFunc) selectFunc {
	var restBuf, buf []int32
	return func(b *vector.Batch, rows []int32) []int32 {
		rest := rows
		for k := 0; k < len(terms) && len(rest) > 0; k++ {
			rest = subtract(room(&restBuf, len(rows)), rest, terms[k](b, rest))
		}
		return subtract(room(&buf, len(rows)), rows, rest)
	}
}

// subtract returns rows without some of them. The result is rows itself or is
// in dst, which may be rows.
func subtract(dst, rows, some []int32) []int32 {
	if len(some) == 0 {
		return rows
	}
	n, k := 0, 0
	for _, i := range rows {
		found := btoi(k < len(some) && some[k] == i)
		dst[n] = i
		n, k = n+1-found, k+found
	}
	return dst[:n]
}

// compileConnective gives AND or OR as a value, in three-valued logic. A term is
// evaluated only on the rows that those before it left open.
func (ev *Evaluator) compileConnective(e *Expr) evalFunc {
	terms, out := ev.compileAll(e.Args), vector.New(e.Type)
	decisive := int64(btoi(e.Op == OpOr))
	var buf []int32
	return func(b *vector.Batch, rows []int32) *vector.Vector {
		out.Reset(b.N)
		for _, i := range rows {
			out.Ints[i] = 1 - decisive
		}
		for k := 0; k < len(terms) && len(rows) > 0; k++ {
			v, open := terms[k](b, rows), room(&buf, len(rows))[:0]
			for _, i := range rows {
				if v.IsNull(int(i)) {
					out.SetNull(int(i))
				} else if v.Ints[i] == decisive {
					out.Copy(int(i), v, int(i))
					continue
				}
				open = append(open, i)
			}
			rows = open
		}
		return out
	}
}

func (ev *Evaluator) compileNot(e *Expr) evalFunc {
	arg, out := ev.compile(e.Args[0]), vector.New(e.Type)
	return func(b *vector.Batch, rows []int32) *vector.Vector {
		out.Reset(b.N)
		out.Merge(arg(b, rows), rows)
		for _, i := range rows {
			out.Ints[i] ^= 1
		}
		return out
	}
}

// compileBranch returns a function that sets some rows of out to e's value.
func (ev *Evaluator) compileBranch(e *Expr, out *vector.Vector) func(*vector.Batch, []int32) {
	if e.Op == OpConst && !e.Value.Null && out.Physical() == types.Strings {
		// A long CASE of labels would otherwise hold a vector for each.
		return func(_ *vector.Batch, rows []int32) {
			for _, i := range rows {
				out.Strs[i] = e.Value.Str
			}
		}
	}
	eval := ev.compile(e)
	return func(b *vector.Batch, rows []int32) {
		if len(rows) > 0 {
			out.Merge(eval(b, rows), rows)
		}
	}
}

func (ev *Evaluator) compileCase(e *Expr) evalFunc {
	out := vector.New(e.Type)
	var whens []selectFunc
	var thens []func(*vector.Batch, []int32)
	for k := 0; k+1 < len(e.Args); k += 2 {
		whens, thens = append(whens, ev.compileSelect(e.Args[k])), append(thens, ev.compileBranch(e.Args[k+1], out))
	}
	otherwise := ev.compileBranch(e.Args[len(e.Args)-1], out)
	var buf []int32
	return func(b *vector.Batch, rows []int32) *vector.Vector {
		out.Reset(b.N)
		for k := 0; k < len(whens) && len(rows) > 0; k++ {
			chosen := whens[k](b, rows)
			thens[k](b, chosen)
			rows = subtract(room(&buf, len(rows)), rows, chosen)
		}
		otherwise(b, rows)
		return out
	}
}

func (ev *Evaluator) compileCoalesce(e *Expr) evalFunc {
	out, last := vector.New(e.Type), len(e.Args)-1
	args, otherwise := ev.compileAll(e.Args[:last]), ev.compileBranch(e.Args[last], out)
	var presentBuf, buf []int32
	return func(b *vector.Batch, rows []int32) *vector.Vector {
		out.Reset(b.N)
		for k := 0; k < last && len(rows) > 0; k++ {
			v := args[k](b, rows)
			if k == 0 && !v.HasNulls() {
				return v
			}
			present := withoutNulls(v, rows, &presentBuf)
			out.Merge(v, present)
			rows = subtract(room(&buf, len(rows)), rows, present)
		}
		otherwise(b, rows)
		return out
	}
}

func conditionFunctions() []function {
	comparison := func(op Op) impl {
		return macro(func(args []*Expr) (*Expr, error) { return Compare(op, args[0], args[1]) })
	}
	const two = "a ANY, b ANY -> BOOLEAN"
	return []function{
		{"= ==", two, "Equal. Like the other comparisons it is NULL if either side is.", "1 = 1.0", comparison(OpEq)},
		{"<> !=", two, "Not equal.", "'a' <> 'A'", comparison(OpNe)},
		{"<", two, "Less. Text compares by its bytes.", "'Z' < 'a'", comparison(OpLt)},
		{"<=", two, "Less or equal.", "[1, 2] <= [1, 3]", comparison(OpLe)},
		{">", two, "Greater. NaN is greater than any number.", "'nan'::DOUBLE > 1e300", comparison(OpGt)},
		{">=", two, "Greater or equal.", "DATE '2024-03-01' >= '2024-02-29'", comparison(OpGe)},
		{"coalesce ifnull", "value ANY... -> ANY", "The first value that is not NULL.", "coalesce(NULL, 2, 3)", impl{bind: func(e *Expr) (*Expr, error) {
			return unified(&Expr{Op: OpCoalesce, Args: e.Args})
		}}},
		{"nullif", "a ANY, b ANY -> ANY", "NULL if a equals b, and otherwise a.", "nullif('-', '-')", macro(func(args []*Expr) (*Expr, error) {
			equal, err := Compare(OpEq, args[0], args[1])
			if err != nil {
				return nil, err
			}
			return Case([]*Expr{equal}, []*Expr{Null(args[0].Type)}, args[0])
		})},
		{"if", "condition ANY, a ANY, b ANY -> ANY", "a if the condition is true, and otherwise b.", "if(1 > 2, 'yes', 'no')", macro(func(args []*Expr) (*Expr, error) {
			return Case(args[:1], args[1:2], args[2])
		})},
		{"greatest", "value ANY... -> ANY", "The greatest value that is not NULL.", "greatest(1, NULL, 2.5)", extreme(1)},
		{"least", "value ANY... -> ANY", "The least value that is not NULL.", "least('b', 'a')", extreme(-1)},
		{"typeof", "value ANY -> VARCHAR", "The name of the value's type.", "typeof(0.10)", macro(func(args []*Expr) (*Expr, error) {
			return Const(types.TextValue(args[0].Type.String())), nil
		})},
		{"error", "message VARCHAR -> NULL", "Ends the query with a message.", "if(1 < 2, 1, error('impossible'))", eachRow(func(c *call) {
			fail(errors.New(strings.Clone(c.str(0))))
		}).with(volatile)},
	}
}

func extreme(sign int) impl {
	return eachRow(func(c *call) {
		best := c.args[0]
		for _, v := range c.args[1:] {
			if best.IsNull(c.i) || !v.IsNull(c.i) && vector.Compare(v, c.i, best, c.i) == sign {
				best = v
			}
		}
		c.out.Merge(best, vector.All(c.i + 1)[c.i:])
	}).with(total | seesNulls).bound(unified)
}
