package optimize

import (
	"slices"

	"github.com/mrbatch/mrbatch/internal/query/expr"
	"github.com/mrbatch/mrbatch/internal/query/plan"
)

// rescanViews gives each reader of a view its own scan, if the view only filters and
// computes from a columnar table. Each then reads just its own columns and rows.
func (o *optimizer) rescanViews() {
	o.transform(func(n plan.Node) plan.Node {
		read, ok := n.(*plan.Read)
		if !ok || !isColumnarView(read.Source.Root) {
			return n
		}
		renamed := substitution{}
		project := &plan.Project{Input: o.copyView(read.Source.Root, renamed)}
		for i, c := range read.Output {
			project.Output = append(project.Output, plan.Assignment{Column: c, Expr: renamed[read.From[i]]})
		}
		return project
	})
}

func isColumnarView(n plan.Node) bool {
	const deepest = 8 // so that views of views cannot multiply the plan
	for range deepest {
		if slices.ContainsFunc(plan.Exprs(n), func(e **expr.Expr) bool { return expr.Volatile(*e) }) {
			return false
		}
		switch node := n.(type) {
		case *plan.Scan:
			return node.Table.Columnar && !node.Table.Once
		case *plan.Project, *plan.Filter:
			n = *n.Inputs()[0]
		default:
			return false
		}
	}
	return false
}

// copyView copies such a view, and notes the new names of its columns.
func (o *optimizer) copyView(n plan.Node, renamed substitution) plan.Node {
	fresh := func(c plan.Column) plan.Column {
		column := o.NewColumn(c.Name, c.Type)
		renamed[c.ID] = column.Ref()
		return column
	}
	switch n := n.(type) {
	case *plan.Filter:
		input := o.copyView(n.Input, renamed)
		return &plan.Filter{Input: input, Conditions: renamed.applyAll(n.Conditions)}
	case *plan.Project:
		project := &plan.Project{Input: o.copyView(n.Input, renamed), Output: slices.Clone(n.Output)}
		for i, a := range n.Output {
			project.Output[i].Expr = renamed.apply(a.Expr)
		}
		for i, a := range n.Output {
			project.Output[i].Column = fresh(a.Column)
		}
		return project
	}
	scan := *n.(*plan.Scan)
	scan.Fields = slices.Clone(scan.Fields)
	for i, f := range scan.Fields {
		scan.Fields[i].Column = fresh(f.Column)
	}
	scan.Filters = renamed.applyAll(scan.Filters)
	return &scan
}
