package spread

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/mrbatch/mrbatch/internal/engine/schedule"
	"github.com/mrbatch/mrbatch/internal/query/plan"
)

// Explain returns the steps of a plan as text, each with its nodes as [plan.Plan.Explain] shows them.
// Unless figures is nil, what it returns for a node in a step is added to the node's line.
func Explain(p *plan.Plan, steps []*Step, options Options, figures func(step int, n plan.Node) string) string {
	var text strings.Builder
	for index, step := range steps {
		fmt.Fprintf(&text, "Step %d: %s\n", index+1, step.where(options))
		step.Walk(p, func(n plan.Node, depth int) {
			var notes []string
			if n == step.Into {
				notes = append(notes, "to "+numbers(steps, func(s *Step) bool { return s.reads(n) }))
			} else if cut := cutOf(n); step.reads(cut) {
				notes = append(notes, "from "+numbers(steps, func(s *Step) bool { return s.Into == cut }))
			}
			if figures != nil && n != step.Into {
				notes = append(notes, figures(index, n))
			}
			text.WriteString(strings.Repeat("  ", depth+1) + plan.Line(n, strings.Join(notes, "; ")))
		})
	}
	return text.String()
}

// Walk calls visit for the nodes that a step runs, each before its inputs.
func (s *Step) Walk(p *plan.Plan, visit func(n plan.Node, depth int)) {
	var walk func(n plan.Node, depth int)
	walk = func(n plan.Node, depth int) {
		visit(n, depth)
		if union, ok := n.(*plan.UnionAll); ok && s.Branches[union] != nil {
			walk(s.Branches[union], depth+1)
		} else if !s.reads(n) {
			for _, input := range n.Inputs() {
				walk(*input, depth+1)
			}
		}
	}
	if s.Into != nil {
		walk(s.Into, 0)
	} else {
		walk(p.Root, 0)
	}
}

// Name says in a word or two what a step starts with.
func (s *Step) Name() string {
	switch source := s.Source.(type) {
	case *plan.Scan:
		return "scan " + source.Table.Name
	case *plan.Range:
		return "range"
	}
	if len(s.From) == 0 {
		return "values"
	}
	if len(s.From) > 1 {
		return "join"
	}
	return strings.ToLower(strings.TrimPrefix(fmt.Sprintf("%T", s.From[0]), "*plan."))
}

func (s *Step) where(options Options) string {
	_, scans := s.Source.(*plan.Scan)
	switch {
	case s.Place == schedule.Here:
		return "on this machine"
	case scans:
		return "a job with a task for each split"
	case s.Why != "":
		return "a job of one task, as " + s.Why
	case options.Reducers == 1:
		return "a job of one task"
	}
	return fmt.Sprintf("a job of %d tasks", options.Reducers)
}

func (s *Step) reads(n plan.Node) bool {
	return slices.Contains(s.From, n) || slices.Contains(s.Sides, n)
}

// cutOf returns the node whose dataset n would read.
func cutOf(n plan.Node) plan.Node {
	if read, ok := n.(*plan.Read); ok {
		return read.Source.Root
	}
	return n
}

func numbers(steps []*Step, has func(*Step) bool) string {
	var list []string
	for i, step := range steps {
		if has(step) {
			list = append(list, strconv.Itoa(i+1))
		}
	}
	if len(list) == 1 {
		return "step " + list[0]
	}
	return "steps " + strings.Join(list, ", ")
}
