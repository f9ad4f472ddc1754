package plan

import (
	"slices"

	"github.com/mrbatch/mrbatch/internal/query/expr"
)

// IsDistinct reports whether DISTINCT makes a difference to a call.
func (c *Call) IsDistinct() bool {
	return c.Distinct && len(c.Args) > 0 && !slices.Contains([]string{"min", "max", "bool_and", "bool_or", "first", "any_value"}, c.Func)
}

// SplitDistinct serves calls that are all DISTINCT over one argument by two
// aggregations, which need no sort while they fit in memory. It returns the
// outer one, or nil if n's calls are not such.
func (p *Plan) SplitDistinct(n *Aggregate) *Aggregate {
	if len(n.Calls) == 0 || n.Sets != nil {
		return nil
	}
	for _, call := range n.Calls {
		if !call.IsDistinct() || call.Filter != nil || FindFunction(call.Func).Ordered || call.Func == "corr" ||
			!expr.Equal(call.Args[0], n.Calls[0].Args[0]) {
			return nil
		}
	}
	arg := n.Calls[0].Args[0]
	column := p.NewColumn("distinct", arg.Type)
	inner := &Aggregate{Estimate: *n.Input.Estimated(), Input: n.Input}
	inner.Groups = append(slices.Clone(n.Groups), Assignment{Column: column, Expr: arg})
	outer := &Aggregate{Estimate: n.Estimate, Input: inner, Groups: Keep(Assigned(n.Groups))}
	for _, call := range n.Calls {
		call.Distinct, call.Args = false, append([]*expr.Expr{column.Ref()}, call.Args[1:]...)
		outer.Calls = append(outer.Calls, call)
	}
	return outer
}
