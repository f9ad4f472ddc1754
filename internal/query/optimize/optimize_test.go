package optimize

import (
	"flag"
	"fmt"
	"slices"
	"testing"

	"github.com/mrbatch/mrbatch/internal/query/bind"
	"github.com/mrbatch/mrbatch/internal/query/plan"
)

var seeds = flag.Uint64("seeds", 250, "the number of random queries")

func bound(t *testing.T, tables catalog, query string) *plan.Plan {
	t.Helper()
	p, err := bind.Bind(query, bind.Options{Catalog: tables})
	if err != nil {
		t.Fatalf("%s\n%v", query, err)
	}
	return p
}

// optimized runs the passes, and checks the plan after each.
func optimized(t *testing.T, tables catalog, query string) *plan.Plan {
	t.Helper()
	o := &optimizer{Plan: bound(t, tables, query)}
	for _, pass := range slices.Insert(passes(), 0, pass{"bind", func(*optimizer) {}}) {
		pass.run(o)
		if err := o.Check(); err != nil {
			t.Fatalf("%s\nafter %s: %v\n%s", query, pass.name, err, o.Explain(nil))
		}
	}
	scanned := map[*plan.Table]bool{}
	o.walk(func(n plan.Node) {
		switch n := n.(type) {
		case *plan.Join:
			if n.Dependent || n.NullAware && (n.Kind != plan.Mark || len(n.Keys) != 1 || len(n.Residual) > 0) {
				t.Fatalf("%s\nleaves %s", query, plan.Describe(n))
			}
		case *plan.Scan:
			if scanned[n.Table] && n.Table.Once {
				t.Fatalf("%s\nscans %s twice", query, n.Table.Name)
			}
			scanned[n.Table] = true
		}
	})
	return o.Plan
}

func sortedRows(t *testing.T, p *plan.Plan) []string {
	t.Helper()
	rows, err := interpret(p)
	if err != nil {
		t.Fatalf("%v\n%s", err, p.Explain(nil))
	}
	slices.Sort(rows)
	return rows
}

func TestOptimizingKeepsResults(t *testing.T) {
	withRows := uint64(0)
	for seed := range *seeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			tables, query := randomCase(seed)
			p := optimized(t, tables, query)
			got, want := sortedRows(t, p), sortedRows(t, bound(t, tables, query))
			if !slices.Equal(got, want) {
				t.Errorf("%s\n got %v\nwant %v\n%s", query, got, want, p.Explain(nil))
			}
			withRows += uint64(min(1, len(want)))
		})
	}
	t.Logf("%d of %d queries have rows", withRows, *seeds)
}
