package optimize

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/mrbatch/mrbatch/internal/query/expr"
	"github.com/mrbatch/mrbatch/internal/query/plan"
	"github.com/mrbatch/mrbatch/internal/query/types"
)

// This file runs a plan in the plainest way, a row at a time with nested
// loops. It has only the functions that the tests use.

type row map[expr.ColumnID]types.Value

func merge(a, b row) row {
	merged := maps.Clone(a)
	maps.Copy(merged, b)
	return merged
}

// A runError is an error of the query, as opposed to one of the plan.
type runError struct{ error }

// interpret returns the rows of a plan as text. Each table's sample is all its rows.
func interpret(p *plan.Plan) (lines []string, err error) {
	defer func() {
		switch problem := recover().(type) {
		case nil:
		case runError:
			err = problem
		default:
			panic(problem)
		}
	}()
	for _, r := range run(p.Root, row{}) {
		line := ""
		for _, c := range p.Root.Columns() {
			line += "|" + r[c.ID].String()
		}
		lines = append(lines, line[1:])
	}
	return lines, nil
}

// eval decides the logic itself, and leaves the rest to package expr.
func eval(e *expr.Expr, r row) types.Value {
	switch e.Op {
	case expr.OpConst:
		return e.Value
	case expr.OpColumn:
		v, ok := r[e.Column]
		if !ok {
			panic("no column " + e.Name)
		}
		return v
	case expr.OpCase:
		args := e.Args
		for ; len(args) > 1; args = args[2:] {
			if eval(args[0], r).IsTrue() {
				return eval(args[1], r)
			}
		}
		return eval(args[0], r)
	case expr.OpAnd, expr.OpOr:
		result := types.BoolValue(e.Op == expr.OpAnd)
		for _, arg := range e.Args {
			if v := eval(arg, r); v.Null {
				result = v
			} else if v.IsTrue() == (e.Op == expr.OpOr) {
				return v
			}
		}
		return result
	}
	constant := *e
	constant.Args = nil
	key := fmt.Appendf(nil, "%d %d %v", e.Op, e.Overload, e.Type)
	for _, arg := range e.Args {
		v := eval(arg, r)
		constant.Args = append(constant.Args, expr.Const(v))
		key = types.AppendElement(append(key, v.Type.String()...), v)
	}
	if _, ok := results[string(key)]; !ok {
		v, err := expr.Evaluate(&constant, expr.Env{})
		if err != nil {
			panic(runError{err})
		}
		results[string(key)] = v
	}
	return results[string(key)]
}

// results remembers operations on constants, which are slow to compile.
var results = map[string]types.Value{}

func holds(conditions []*expr.Expr, r row) bool {
	return !slices.ContainsFunc(conditions, func(e *expr.Expr) bool { return !eval(e, r).IsTrue() })
}

// run returns the rows of n, each with the outer row's columns too.
func run(n plan.Node, outer row) []row {
	var in, out []row
	if inputs := n.Inputs(); len(inputs) == 1 {
		in = run(*inputs[0], outer)
	}
	emit := func(columns []plan.Column, value func(i int) types.Value) {
		r := maps.Clone(outer)
		for i, c := range columns {
			r[c.ID] = value(i)
		}
		out = append(out, r)
	}
	switch n := n.(type) {
	case *plan.Scan:
		for i := range n.Table.Columns[0].Sample {
			r := maps.Clone(outer)
			for _, f := range n.Fields {
				r[f.ID] = n.Table.Columns[f.Index].Sample[i]
			}
			if holds(n.Filters, r) {
				out = append(out, r)
			}
		}
	case *plan.Values:
		for _, tuple := range n.Tuples {
			emit(n.Output, func(i int) types.Value { return eval(tuple[i], nil) })
		}
	case *plan.Range:
		for i := range n.Count {
			emit(n.Columns(), func(int) types.Value { return bigint(n.Start + i*n.Step).Value })
		}
	case *plan.Read:
		for _, r := range run(n.Source.Root, row{}) {
			emit(n.Output, func(i int) types.Value { return r[n.From[i]] })
		}
	case *plan.Filter:
		out, _ = split(in, func(r row) bool { return holds(n.Conditions, r) })
	case *plan.Project:
		for _, r := range in {
			emit(n.Columns(), func(i int) types.Value { return eval(n.Output[i].Expr, r) })
		}
	case *plan.Unnest:
		for _, r := range in {
			out = append(out, runUnnest(n, r)...)
		}
	case *plan.Sort:
		slices.SortStableFunc(in, ordering(n.Keys))
		out = in
		if n.Limit > 0 {
			out = in[:min(int(n.Limit), len(in))]
		}
	case *plan.Limit:
		out = in[min(int(n.Offset), len(in)):]
		if n.Count != plan.NoLimit {
			out = out[:min(int(n.Count), len(out))]
		}
	case *plan.UnionAll:
		for _, branch := range n.Branches {
			for _, r := range run(branch, outer) {
				emit(n.Output, func(i int) types.Value { return r[branch.Columns()[i].ID] })
			}
		}
	case *plan.Aggregate:
		return runAggregate(n, in, outer)
	case *plan.Window:
		return runWindow(n, in)
	case *plan.Join:
		return runJoin(*n, outer)
	}
	return out
}

func runUnnest(n *plan.Unnest, r row) []row {
	var out []row
	for _, list := range n.Lists {
		v := eval(list.Expr, r)
		if v.Null {
			continue
		}
		for i, element := range v.Elements() {
			if i == len(out) {
				out = append(out, merge(r, nulls(plan.Assigned(n.Lists))))
			}
			out[i][list.ID] = element
		}
	}
	return out
}

func nulls(columns []plan.Column) row {
	r := row{}
	for _, c := range columns {
		r[c.ID] = types.NullValue(c.Type)
	}
	return r
}

func ordering(keys []plan.SortKey) func(a, b row) int {
	return func(a, b row) int {
		for _, key := range keys {
			x, y := eval(key.Expr, a), eval(key.Expr, b)
			c := types.Compare(x, y)
			if x.Null != y.Null && key.NullsFirst || !x.Null && !y.Null && key.Desc {
				c = -c
			}
			if c != 0 {
				return c
			}
		}
		return 0
	}
}

func groupBy(rows []row, keys []*expr.Expr) [][]row {
	var groups [][]row
	index := map[string]int{}
	for _, r := range rows {
		var key []byte
		for _, e := range keys {
			key = types.AppendElement(key, eval(e, r))
		}
		if _, ok := index[string(key)]; !ok {
			index[string(key)] = len(groups)
			groups = append(groups, nil)
		}
		groups[index[string(key)]] = append(groups[index[string(key)]], r)
	}
	return groups
}

func runAggregate(n *plan.Aggregate, in []row, outer row) []row {
	sets := n.Sets
	if sets == nil {
		sets = [][]int{nil}
		for i := range n.Groups {
			sets[0] = append(sets[0], i)
		}
	}
	var out []row
	for index, set := range sets {
		var keys []*expr.Expr
		for _, i := range set {
			keys = append(keys, n.Groups[i].Expr)
		}
		groups := [][]row{in}
		if keys != nil {
			groups = groupBy(in, keys)
		}
		for _, group := range groups {
			r := merge(outer, nulls(n.Columns()))
			for _, i := range set {
				r[n.Groups[i].ID] = eval(n.Groups[i].Expr, group[0])
			}
			for _, call := range n.Calls {
				r[call.ID] = aggregate(call, group)
			}
			if n.Sets != nil {
				r[n.SetIndex.ID] = types.IntValue(n.SetIndex.Type, int64(index))
			}
			out = append(out, r)
		}
	}
	return out
}

func aggregate(call plan.Call, rows []row) types.Value {
	rows, _ = split(rows, func(r row) bool { return holds(expr.Conjuncts(call.Filter), r) })
	if call.Func == "count_star" {
		return bigint(int64(len(rows))).Value
	}
	var values []types.Value
	for _, r := range rows {
		if v := eval(call.Args[0], r); !v.Null && (!call.Distinct || !slices.ContainsFunc(values, v.Identical)) {
			values = append(values, v)
		}
	}
	switch {
	case call.Func == "count":
		return bigint(int64(len(values))).Value
	case values == nil:
		return types.NullValue(call.Type)
	case call.Func == "min":
		return slices.MinFunc(values, types.Compare)
	case call.Func == "max":
		return slices.MaxFunc(values, types.Compare)
	case call.Func != "sum":
		panic("the interpreter lacks " + call.Func)
	}
	sum := types.Value{Type: call.Type}
	for _, v := range values {
		sum.Int, _ = sum.Int.Add(v.Int)
	}
	return sum
}

// runWindow knows only the default frame.
func runWindow(n *plan.Window, in []row) []row {
	var out []row
	compare := ordering(n.Order)
	for _, partition := range groupBy(in, n.Partition) {
		slices.SortStableFunc(partition, compare)
		for i, r := range partition {
			r = maps.Clone(r)
			for _, call := range n.Calls {
				switch call.Func {
				case "row_number":
					r[call.ID] = bigint(int64(i + 1)).Value
				case "rank":
					r[call.ID] = bigint(int64(1 + slices.IndexFunc(partition, func(other row) bool { return compare(other, r) == 0 }))).Value
				default:
					frame, _ := split(partition, func(other row) bool { return compare(other, r) <= 0 })
					r[call.ID] = aggregate(call.Call, frame)
				}
			}
			out = append(out, r)
		}
	}
	return out
}

func runJoin(n plan.Join, outer row) []row {
	if n.Kind == plan.Right || n.Kind >= plan.RightSemi {
		n.Keys = slices.Clone(n.Keys)
		n.Mirror()
	}
	var keys []*expr.Expr
	for _, key := range n.Keys {
		if key.NullEqual {
			keys = append(keys, plan.Compare(expr.OpNotDistinct, key.Left, key.Right))
		} else {
			keys = append(keys, plan.Compare(expr.OpEq, key.Left, key.Right))
		}
	}
	var out, right []row
	if !n.Dependent {
		right = run(n.Right, outer)
	}
	used := map[int]bool{}
	for _, l := range run(n.Left, outer) {
		if n.Dependent {
			right = run(n.Right, l)
		}
		var pairs []row
		mark := types.BoolValue(false)
		for i, r := range right {
			pair := merge(l, r)
			if !holds(n.Residual, pair) {
				continue
			}
			if equal := eval(expr.And(keys...), pair); equal.IsTrue() {
				pairs, used[i], mark = append(pairs, pair), true, equal
			} else if equal.Null && n.NullAware && pairs == nil {
				mark = equal
			}
		}
		switch {
		case n.Kind == plan.Mark:
			out = append(out, merge(l, row{n.Mark.ID: mark}))
		case n.Kind == plan.Semi || n.Kind == plan.Anti:
			if mark.IsTrue() == (n.Kind == plan.Semi) {
				out = append(out, l)
			}
		case n.Kind == plan.Single && len(pairs) > 1:
			panic(runError{errors.New("more than one row")})
		case pairs == nil && n.Kind != plan.Inner:
			out = append(out, merge(l, nulls(n.Right.Columns())))
		default:
			out = append(out, pairs...)
		}
	}
	for i, r := range right {
		if n.Kind == plan.Full && !used[i] {
			out = append(out, merge(r, nulls(n.Left.Columns())))
		}
	}
	return out
}
