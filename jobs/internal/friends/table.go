package friends

import (
	"bytes"
	"cmp"

	"github.com/spf13/pflag"

	"github.com/mrbatch/mrbatch/mr"
	"github.com/mrbatch/mrbatch/mr/table"
)

// givenTableFlag returns the name of one that the command line has, or "".
func givenTableFlag(flags *pflag.FlagSet) (name string) {
	known := pflag.NewFlagSet("", pflag.ContinueOnError)
	new(table.Options).Flags(known, tableFlags...)
	_ = known.Parse(nil) // which declares those that give way to a program's own
	flags.Visit(func(flag *pflag.Flag) {
		if known.Lookup(flag.Name) != nil {
			name = flag.Name
		}
	})
	return name
}

var tableFlags = []string{"input-format", "delimiter", "header", "no-header"}

// edgeFrame reads a file of edges as a table if the flags or its first lines call for
// that, and otherwise as lines, each of which may have its own separator.
func edgeFrame(options table.Options, always bool) mr.FrameFunc {
	options.Comment = cmp.Or(options.Comment, "#")
	// A header of two names is an edge between strangers, which shows in no row.
	options.Header = cmp.Or(options.Header, table.NoHeader)
	return func(file mr.File, head []byte) (mr.Framing, error) {
		if !always && file.Parquet == nil && !needsTable(head) {
			return mr.Lines, nil
		}
		edges := &table.Table{Options: options}
		if options.Format == 0 && options.Delimiter == 0 && !bytes.ContainsAny(head, "\t,;|{") {
			edges.Delimiter = ' '
		}
		return edges.Frame(file, head)
	}
}

// needsTable reports whether the head has quoted names or JSON, or opens with an edge
// that only a table's rules can cut.
func needsTable(head []byte) bool {
	first := true
	for line := range bytes.Lines(head) {
		line = withoutComment(line)
		if len(line) == 0 {
			continue
		}
		if line[0] == '"' || line[len(line)-1] == '"' && bytes.Count(line, []byte(`"`)) > 1 && bytes.ContainsAny(line, "\t,;|") {
			return true
		}
		otherDelimiter := bytes.ContainsAny(line, ";|") && !bytes.ContainsAny(line, "\t,")
		isJSON := len(bytes.TrimLeft(line, "[{")) == 0 || bytes.HasPrefix(bytes.TrimLeft(line, "[ "), []byte(`{"`))
		if first && (otherDelimiter || isJSON || bytes.IndexByte(line, '\r') >= 0) {
			return true
		}
		first = false
	}
	return false
}

func readEdgeTable(in *mr.Input, lists func(person, friend []byte)) {
	for row := range table.Rows(in) {
		names, whole := row.Fields()
		for len(names) > 2 && len(bytes.TrimSpace(names[len(names)-1])) == 0 {
			names = names[:len(names)-1]
		}
		switch {
		case len(names) > 2 || !whole:
			row.Reject("more than two names")
		case len(names) < 2 || len(bytes.TrimSpace(names[0])) == 0 || len(bytes.TrimSpace(names[1])) == 0:
			row.Reject("fewer than two names")
		default:
			a, b := bytes.TrimSpace(names[0]), bytes.TrimSpace(names[1])
			lists(a, b)
			lists(b, a)
		}
	}
}
