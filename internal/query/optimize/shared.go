package optimize

import (
	"slices"

	"github.com/mrbatch/mrbatch/internal/query/plan"
)

// inlineShared drops the shared subplans that nothing reads, puts those with one
// reader in its place, and lists the rest so that each follows those it reads.
func (o *optimizer) inlineShared() {
	readers := map[*plan.Shared]int{}
	o.Shared = nil
	var visit func(n plan.Node)
	visit = func(n plan.Node) {
		read, ok := n.(*plan.Read)
		if !ok {
			return
		}
		readers[read.Source]++
		if readers[read.Source] == 1 {
			plan.Walk(read.Source.Root, visit)
			o.Shared = append(o.Shared, read.Source)
		}
	}
	plan.Walk(o.Root, visit)

	o.transform(func(n plan.Node) plan.Node {
		read, ok := n.(*plan.Read)
		if !ok || readers[read.Source] > 1 {
			return n
		}
		project := &plan.Project{Input: read.Source.Root}
		for i, c := range read.Output {
			source := plan.Column{ID: read.From[i], Name: c.Name, Type: c.Type}
			project.Output = append(project.Output, plan.Assignment{Column: c, Expr: source.Ref()})
		}
		return project
	})
	o.Shared = slices.DeleteFunc(o.Shared, func(s *plan.Shared) bool { return readers[s] == 1 })
}

// share makes n a shared subplan, and returns a reader that takes its place.
func (o *optimizer) share(name string, n plan.Node) *plan.Read {
	read := &plan.Read{Source: &plan.Shared{Name: name, Root: n}, Output: slices.Clone(n.Columns()), From: plan.IDs(n.Columns())}
	o.Shared = append(o.Shared, read.Source)
	return read
}

// readAgain returns another reader of the same rows, and its names for their columns.
func (o *optimizer) readAgain(first *plan.Read) (*plan.Read, substitution) {
	read := &plan.Read{Source: first.Source, From: slices.Clone(first.From)}
	renamed := substitution{}
	for _, c := range first.Output {
		fresh := o.NewColumn(c.Name, c.Type)
		read.Output = append(read.Output, fresh)
		renamed[c.ID] = fresh.Ref()
	}
	return read, renamed
}
