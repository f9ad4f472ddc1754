// Package optimize rewrites a bound plan into one that the executor can run well.
//
// It is a list of passes, each in a file of its own. Every pass leaves a valid
// plan with the same result. Until the last passes, the conditions of a join
// are all in its Residual, and no join is mirrored.
//
// A scan parses its files again each time, and memory is small. So the passes
// filter in the scan, avoid a second scan where a small spool serves, and
// choose the joins that build the least.
package optimize

import (
	"github.com/mrbatch/mrbatch/internal/query/expr"
	"github.com/mrbatch/mrbatch/internal/query/plan"
)

type optimizer struct {
	*plan.Plan
	env expr.Env
}

type pass struct {
	name string
	run  func(*optimizer)
}

func passes() []pass {
	return []pass{
		{"rescan views", (*optimizer).rescanViews},
		{"inline shared subplans", (*optimizer).inlineShared},
		{"fold constants", (*optimizer).foldConstants},
		{"prune columns", (*optimizer).pruneColumns},
		{"decorrelate", (*optimizer).decorrelate},
		{"inline shared subplans", (*optimizer).inlineShared},
		{"factor OR", (*optimizer).factorOr},
		{"narrow outer joins", (*optimizer).narrowOuterJoins},
		{"push filters", (*optimizer).pushFilters},
		{"fold constants", (*optimizer).foldConstants},
		{"prune columns", (*optimizer).pruneColumns},
		{"merge projections", (*optimizer).mergeProjections},
		{"push limits", (*optimizer).pushLimits},
		{"split windows", (*optimizer).splitWindows},
		{"order joins", (*optimizer).orderJoins},
		{"prune columns", (*optimizer).pruneColumns},
		{"choose keys and sides", (*optimizer).chooseKeysAndSides},
		{"share scans", (*optimizer).shareScans},
		{"trim rows", (*optimizer).trimRows},
	}
}

// Optimize rewrites p in place, and sets its estimates. An error is a fault of
// the optimiser, never of the query.
func Optimize(p *plan.Plan, env expr.Env) error {
	o := &optimizer{p, env}
	for _, pass := range passes() {
		pass.run(o)
	}
	return p.Check()
}

// transform replaces each node of the plan, inputs first, by what f returns.
func (o *optimizer) transform(f func(plan.Node) plan.Node) {
	for _, root := range o.Roots() {
		*root = transform(*root, f)
	}
}

func transform(n plan.Node, f func(plan.Node) plan.Node) plan.Node {
	for _, input := range n.Inputs() {
		*input = transform(*input, f)
	}
	return f(n)
}

func (o *optimizer) walk(visit func(plan.Node)) {
	for _, root := range o.Roots() {
		plan.Walk(*root, visit)
	}
}
