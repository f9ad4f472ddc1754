package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mrbatch/mrbatch/internal/query/expr"
)

// Explain returns the plan as text: a line for each node, with its inputs
// indented below it, and the shared subplans first. Unless figures is nil, what
// it returns for a node is added to the node's line.
func (p *Plan) Explain(figures func(Node) string) string {
	var text strings.Builder
	var write func(n Node, indent string)
	write = func(n Node, indent string) {
		note := ""
		if figures != nil {
			note = figures(n)
		}
		text.WriteString(indent + Line(n, note))
		for _, input := range n.Inputs() {
			write(*input, indent+"  ")
		}
	}
	for _, s := range p.Shared {
		text.WriteString("Shared " + s.Name + "\n")
		write(s.Root, "  ")
	}
	write(p.Root, "")
	return text.String()
}

// Line returns a node's line in an explanation. The note may be empty.
func Line(n Node, note string) string {
	return fmt.Sprintf("%s (~%.0f rows)%s\n", Describe(n), n.Estimated().Rows, clause(" [", note, "]"))
}

// Describe returns one line that says what a node does.
func Describe(n Node) string {
	switch n := n.(type) {
	case *Scan:
		return "Scan " + n.Table.Name + clause(": ", columnNames(n.Columns()), "") + clause(" where ", conditions(n.Filters), "")
	case *Values:
		return "Values" + clause(": ", columnNames(n.Output), "")
	case *Range:
		return fmt.Sprintf("Range from %d by %d", n.Start, n.Step)
	case *Read:
		return "Read " + n.Source.Name + clause(": ", columnNames(n.Output), "")
	case *Filter:
		return "Filter " + conditions(n.Conditions)
	case *Project:
		return "Project" + clause(" ", commas(n.Output, Assignment.text), "")
	case *Unnest:
		return "Unnest " + commas(n.Lists, Assignment.text)
	case *Aggregate:
		text := "Aggregate" + clause(" ", commas(n.Calls, Call.text), "") + clause(" by ", commas(n.Groups, Assignment.text), "")
		if n.Sets != nil {
			text += fmt.Sprintf(" in %d grouping sets", len(n.Sets))
		}
		return text
	case *Window:
		return "Window " + commas(n.Calls, WindowCall.text) + clause(" partition by ", commas(n.Partition, short), "") +
			clause(" order by ", commas(n.Order, SortKey.text), "")
	case *Join:
		return n.text()
	case *Exchange:
		return n.text()
	case *Sort:
		if n.Limit > 0 {
			return fmt.Sprintf("Top %d by %s", n.Limit, commas(n.Keys, SortKey.text))
		}
		return "Sort by " + commas(n.Keys, SortKey.text)
	case *Limit:
		switch {
		case n.Count == NoLimit:
			return fmt.Sprintf("Offset %d", n.Offset)
		case n.Offset > 0:
			return fmt.Sprintf("Limit %d offset %d", n.Count, n.Offset)
		}
		return fmt.Sprintf("Limit %d", n.Count)
	}
	return "Union all"
}

func clause(before, text, after string) string {
	if text == "" {
		return ""
	}
	return before + text + after
}

func commas[T any](items []T, text func(T) string) string {
	parts := make([]string, len(items))
	for i, item := range items {
		parts[i] = text(item)
	}
	return strings.Join(parts, ", ")
}

// short keeps an expression on one line, and cuts one such as a long IN list.
func short(e *expr.Expr) string {
	const longest = 300
	text := strings.ReplaceAll(e.String(), "\n", `\n`)
	if len(text) > longest {
		return strings.ToValidUTF8(text[:longest], "") + "..."
	}
	return text
}

func conditions(list []*expr.Expr) string { return commas(list, short) }

func columnNames(columns []Column) string {
	return commas(columns, func(c Column) string { return c.Name })
}

func (a Assignment) text() string { return short(a.Expr) }

func (k SortKey) text() string {
	text := short(k.Expr)
	if k.Desc {
		text += " desc"
	}
	if k.NullsFirst {
		text += " nulls first"
	}
	return text
}

func (c Call) text() string {
	args := commas(c.Args, short) + clause(" order by ", commas(c.Order, SortKey.text), "")
	if c.Distinct {
		args = "distinct " + args
	}
	text := c.Func + "(" + args + ")"
	if c.Filter != nil {
		text += " filter " + short(c.Filter)
	}
	return text
}

func (c WindowCall) text() string { return c.Call.text() }

func (n *Join) text() string {
	keys := commas(n.Keys, func(k JoinKey) string {
		if k.NullEqual {
			return short(k.Left) + " is not distinct from " + short(k.Right)
		}
		return short(k.Left) + " = " + short(k.Right)
	})
	words := []string{"Join", n.Kind.String()}
	if n.Kind == Inner && len(n.Keys)+len(n.Residual) == 0 {
		words[1] = "cross"
	}
	if n.NullAware {
		words = slices.Insert(words, 1, "null-aware")
	}
	return strings.Join(words, " ") + clause(" on ", keys, "") + clause(" where ", conditions(n.Residual), "")
}
