package optimize

import (
	"slices"

	"github.com/mrbatch/mrbatch/internal/query/expr"
	"github.com/mrbatch/mrbatch/internal/query/plan"
	"github.com/mrbatch/mrbatch/internal/query/types"
)

var wholeFrame = plan.Frame{End: plan.Bound{Kind: plan.UnboundedFollowing}}

// splitWindows gives windows of their own to the calls that would hold all the
// values of a partition in memory, so that sorting does their work.
func (o *optimizer) splitWindows() {
	o.transform(func(n plan.Node) plan.Node {
		w, ok := n.(*plan.Window)
		if !ok {
			return n
		}
		columns := w.Columns()
		var apart, kept []plan.WindowCall
		for _, call := range w.Calls {
			if len(w.Order) == 0 && call.Frame.Range {
				call.Frame = wholeFrame
			}
			call.Distinct = call.Distinct && call.Func != "min" && call.Func != "max"
			if splits(w, call) {
				apart = append(apart, call)
			} else {
				kept = append(kept, call)
			}
		}
		w.Calls = kept
		if len(apart) == 0 {
			return w
		}
		n = o.stackWindows(w, apart)
		return &plan.Project{Input: n, Output: plan.Keep(columns)}
	})
}

func isQuantile(call plan.WindowCall) bool {
	return call.Func == "quantile_cont" || call.Func == "quantile_disc"
}

func splits(w *plan.Window, call plan.WindowCall) bool {
	for _, e := range plan.Exprs(&plan.Window{Partition: w.Partition, Order: w.Order, Calls: []plan.WindowCall{call}}) {
		if expr.Volatile(*e) {
			return false
		}
	}
	if isQuantile(call) {
		return call.Frame.IsWhole()
	}
	return call.Frame.Start.Kind == plan.UnboundedPreceding && (call.Distinct || call.Func == "mode")
}

// stackWindows returns w with further windows above it, for calls that it has lost.
func (o *optimizer) stackWindows(w *plan.Window, calls []plan.WindowCall) plan.Node {
	// Where peers do not count as one, all windows must see them in the same order.
	needsPlace := func(call plan.WindowCall) bool {
		return call.Frame.IsWhole() && plan.FindFunction(call.Func).Ordered || !call.Frame.IsWhole() && !call.Frame.Range
	}
	var byPlace []plan.SortKey
	if slices.ContainsFunc(calls, needsPlace) {
		numbered, place := o.RowNumber(w.Input, nil, nil)
		w.Calls, byPlace = append(w.Calls, numbered.(*plan.Window).Calls...), []plan.SortKey{{Expr: place}}
	}
	var n plan.Node = w
	if len(w.Calls) == 0 {
		n = w.Input
	}
	for _, call := range calls {
		order := w.Order
		if needsPlace(call) {
			order = byPlace
		} else if call.Frame.IsWhole() {
			order = nil
		}
		n = o.stackCall(n, w.Partition, order, call)
	}
	return n
}

func (o *optimizer) stackCall(n plan.Node, partition []*expr.Expr, order []plan.SortKey, call plan.WindowCall) plan.Node {
	bigint := types.BigInt.Type()
	filtered := func(e *expr.Expr) *expr.Expr {
		if call.Filter == nil {
			return e
		}
		return plan.Case(call.Filter, e, expr.Const(types.NullValue(e.Type)))
	}
	// count numbers the rows of each value that pass the filter, or counts them all.
	count := func(frame plan.Frame) *expr.Expr {
		byValue := slices.Clone(partition)
		for _, arg := range call.Args {
			byValue = append(byValue, filtered(arg))
		}
		counter := plan.Call{Column: o.NewColumn("count", bigint), Func: "count_star", Filter: call.Filter}
		n = &plan.Window{Input: n, Partition: byValue, Order: slices.Clone(order), Calls: []plan.WindowCall{{Call: counter, Frame: frame}}}
		return counter.Ref()
	}
	soFar := plan.Frame{End: plan.Bound{Kind: plan.CurrentRow}}
	if call.Distinct {
		first := plan.Compare(expr.OpEq, count(soFar), expr.Const(types.IntValue(bigint, 1)))
		call.Distinct, call.Filter = false, filtered(first)
	}
	switch {
	case isQuantile(call):
		call.Args, call.Filter = []*expr.Expr{filtered(call.Args[0]), call.Args[1]}, nil
		order = []plan.SortKey{{Expr: call.Args[0]}}
	case call.Func == "mode" && call.Frame.IsWhole():
		call.Func, call.Args = "arg_max", []*expr.Expr{call.Args[0], count(wholeFrame)}
	case call.Func == "mode":
		call.Func, call.Args = "arg_max", []*expr.Expr{call.Args[0], count(soFar)}
	}
	return &plan.Window{Input: n, Partition: slices.Clone(partition), Order: slices.Clone(order), Calls: []plan.WindowCall{call}}
}
