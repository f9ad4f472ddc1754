package optimize

import (
	"slices"

	"github.com/mrbatch/mrbatch/internal/query/expr"
	"github.com/mrbatch/mrbatch/internal/query/plan"
)

// shareScans reads a table once for all its scans, if it can be read only once
// or if keeping the columns in use costs less than parsing it again.
func (o *optimizer) shareScans() {
	var tables []*plan.Table
	scans := map[*plan.Table][]*plan.Scan{}
	stopsEarly := map[plan.Node]bool{}
	o.walk(func(n plan.Node) {
		switch n := n.(type) {
		case *plan.Scan:
			if scans[n.Table] == nil {
				tables = append(tables, n.Table)
			}
			scans[n.Table] = append(scans[n.Table], n)
		case *plan.Limit:
			stopsEarly[*belowProjections(&n.Input)] = true
		}
	})
	readers := map[plan.Node]plan.Node{}
	for _, t := range tables {
		list := slices.DeleteFunc(scans[t], func(n *plan.Scan) bool { return stopsEarly[n] && !t.Once })
		if len(list) < 2 {
			continue
		}
		all, renamed := o.combinedScan(list)
		if !t.Once && !worthSharing(all, len(list)) {
			continue
		}
		shared := &plan.Shared{Name: t.Name, Root: all}
		o.Shared = slices.Insert(o.Shared, 0, shared)
		for _, n := range list {
			readers[n] = reader(n, shared, renamed)
		}
	}
	o.transform(func(n plan.Node) plan.Node {
		if readers[n] != nil {
			return readers[n]
		}
		return n
	})
}

// combinedScan returns a scan with the rows and columns of all, and its names for their columns.
func (o *optimizer) combinedScan(scans []*plan.Scan) (*plan.Scan, substitution) {
	all := &plan.Scan{Table: scans[0].Table}
	renamed := substitution{}
	var wanted []*expr.Expr
	for _, n := range scans {
		for _, f := range n.Fields {
			i := slices.IndexFunc(all.Fields, func(other plan.Field) bool { return other.Index == f.Index })
			if i < 0 {
				i = len(all.Fields)
				all.Fields = append(all.Fields, plan.Field{Column: o.NewColumn(f.Name, f.Type), Index: f.Index, FilterOnly: true})
			}
			renamed[f.ID] = all.Fields[i].Ref()
		}
		filters, _ := split(n.Filters, harmless)
		wanted = append(wanted, renamed.apply(expr.And(filters...)))
		all.Rows = min(all.Rows+n.Rows, tableRows(all.Table))
	}
	all.Filters = conjuncts(expr.Fold(factor(expr.Or(wanted...)), o.env))
	kept := columnSet{}
	for _, n := range scans {
		kept.add(renamed.applyAll(slices.Concat(plan.Refs(n.Columns()), remaining(n, all, renamed)))...)
	}
	for i := range all.Fields {
		all.Fields[i].FilterOnly = !kept[all.Fields[i].ID]
	}
	return all, renamed
}

// remaining returns the filters of n that the combined scan does not apply.
func remaining(n, all *plan.Scan, renamed substitution) []*expr.Expr {
	_, rest := split(n.Filters, func(e *expr.Expr) bool { return contains(all.Filters, renamed.apply(e)) })
	return rest
}

// worthSharing weighs writing a spool once and reading it for each scan against the parsing that it saves.
func worthSharing(all *plan.Scan, scans int) bool {
	const smallTable = 1 << 20
	const spoolCost = 1.5 // of a byte written or read, against a byte of text parsed
	var width float64
	for _, f := range all.Fields {
		if !f.FilterOnly {
			width += plan.Width(f.Type, all.Table.Columns[f.Index].Width)
		}
	}
	return !all.Table.Columnar && all.Table.Bytes > smallTable && all.Rows*width*spoolCost*float64(scans+1) < all.Table.Bytes*float64(scans-1)
}

// reader returns what replaces n when shared has its rows.
func reader(n *plan.Scan, shared *plan.Shared, renamed substitution) plan.Node {
	all := shared.Root.(*plan.Scan)
	filters := remaining(n, all, renamed)
	needed := outputOf(n).add(filters...)
	read := &plan.Read{Estimate: all.Estimate, Source: shared}
	for _, f := range n.Fields {
		if needed[f.ID] {
			read.Output, read.From = append(read.Output, f.Column), append(read.From, renamed[f.ID].Column)
		}
	}
	node := plan.Where(read, filters...)
	*node.Estimated() = n.Estimate
	return narrow(node, outputOf(n))
}
