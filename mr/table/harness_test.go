package table_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"github.com/mrbatch/mrbatch/mr"
	"github.com/mrbatch/mrbatch/mr/mrtest"
	"github.com/mrbatch/mrbatch/mr/table"
)

// A reading is what came of reading some files.
type reading struct {
	rows     string // each followed by a slash
	bad      string // "line: reason" for each
	warnings string
	err      error
}

// columnTexts shows a row as its columns, between bars.
func columnTexts(t *table.Table) func(*table.Row) string {
	return func(row *table.Row) string {
		var texts []string
		for i := range t.Columns {
			texts = append(texts, string(row.Text(i)))
		}
		return strings.Join(texts, "|")
	}
}

func newTable(t testing.TB, columns string, flags ...string) *table.Table {
	t.Helper()
	tab := &table.Table{}
	if columns != "" {
		tab.Columns = strings.Split(columns, ",")
	}
	set := pflag.NewFlagSet("test", pflag.ContinueOnError)
	tab.Flags(set)
	if err := set.Parse(flags); err != nil {
		t.Fatal(err)
	}
	return tab
}

func read(tab *table.Table, splitSize int64, show func(*table.Row) string, texts ...string) reading {
	cfg, files := mr.Config{SplitSize: splitSize, Workers: 2, Memory: 32 << 20}, map[string]string{}
	for i, text := range texts {
		name := fmt.Sprint("file", i+1)
		cfg.Inputs, files[name] = append(cfg.Inputs, "mem://"+name), text
	}
	job := mr.MapOnly{Frame: tab.Frame, Map: func(in *mr.Input, out *mr.Output) error {
		for row := range table.Rows(in) {
			out.Line([]byte(show(row)), '/')
		}
		return nil
	}}
	ran, err := mrtest.RunFiles(cfg, files, job.Stage())
	result := reading{rows: ran.Output, warnings: strings.Join(ran.Warnings, "\n"), err: err}
	for _, sample := range ran.Stats.BadSamples {
		result.bad += fmt.Sprintf("%d: %s\n", sample.Line, sample.Reason)
	}
	return result
}

// An example is files, how they are read, and the right result. The last three
// fields are parts of messages, and there must be none where they are empty.
type example struct {
	name, file, second string
	columns            string
	flags              []string
	adjust             func(*table.Table)
	show               func(*table.Row) string
	rows               string
	bad, warning, err  string
}

func check(t *testing.T, examples []example) {
	for _, e := range examples {
		t.Run(e.name, func(t *testing.T) {
			files := []string{e.file}
			if e.second != "" {
				files = append(files, e.second)
			}
			for _, splitSize := range []int64{0, 1 + int64(len(e.file))/200} {
				tab := newTable(t, e.columns, e.flags...)
				if e.adjust != nil {
					e.adjust(tab)
				}
				show := e.show
				if show == nil {
					show = columnTexts(tab)
				}
				got := read(tab, splitSize, show, files...)
				if got.err != nil || e.err != "" {
					checkMessage(t, "error", fmt.Sprint(got.err), e.err)
					continue
				}
				if got.rows != e.rows {
					t.Errorf("split size %d: got rows %.300q, want %.300q", splitSize, got.rows, e.rows)
				}
				checkMessage(t, "bad records", got.bad, e.bad)
				checkMessage(t, "warnings", got.warnings, e.warning)
			}
		})
	}
}

func checkMessage(t *testing.T, what, got, want string) {
	t.Helper()
	if !strings.Contains(got, want) || want == "" && got != "" {
		t.Errorf("%s: got %q, want %q", what, got, want)
	}
}
