package exec_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/mrbatch/mrbatch/internal/query/plan"
	"github.com/mrbatch/mrbatch/internal/query/types"
)

type tableRow = []types.Value

func equalIn(c int) func(a, b tableRow) bool {
	return func(a, b tableRow) bool { return !a[c].Null && !b[c].Null && types.Compare(a[c], b[c]) == 0 }
}

var plainConditions = []struct {
	sql   string
	holds func(a, b tableRow) bool
}{
	{"a.n = b.n", equalIn(colSmall)},
	{"a.w = b.w", equalIn(colWide)},
	{"a.s = b.s", equalIn(colText)},
	{"a.x = b.x", equalIn(colFloat)},
	{"a.id = b.id", equalIn(colID)},
	{"a.id // 2 * 1000003 = b.id // 3 * 1000003", func(a, b tableRow) bool { return a[colID].Int64()/2 == b[colID].Int64()/3 }},
	{"a.n = b.id", func(a, b tableRow) bool { return !a[colSmall].Null && a[colSmall].Int64() == b[colID].Int64() }},
	{"a.n IS NOT DISTINCT FROM b.n", func(a, b tableRow) bool { return a[colSmall].Identical(b[colSmall]) }},
	{"a.id > b.id", func(a, b tableRow) bool { return a[colID].Int64() > b[colID].Int64() }},
	{"(a.id + b.id) % 31 = 0", func(a, b tableRow) bool { return (a[colID].Int64()+b[colID].Int64())%31 == 0 }},
	{"a.s < b.s", func(a, b tableRow) bool {
		return !a[colText].Null && !b[colText].Null && a[colText].Str < b[colText].Str
	}},
}

// plainJoin returns the rows of one of the queries below, or false if it has to fail.
func plainJoin(kind string, left, right tableRows, holds func(a, b tableRow) bool) (rows []string, ok bool) {
	show := func(row tableRow) string { return showRow(row[colID], row[colText]) }
	paired := map[int]bool{}
	for _, a := range left {
		var pairs []string
		for i, b := range right {
			if holds(a, b) {
				paired[i], pairs = true, append(pairs, show(a)+"|"+show(b))
			}
		}
		switch {
		case kind == "SEMI" || kind == "ANTI":
			if (len(pairs) > 0) == (kind == "SEMI") {
				rows = append(rows, show(a))
			}
		case kind == "EXISTS":
			rows = append(rows, fmt.Sprint(show(a), "|", len(pairs) > 0))
		case kind == "SCALAR" && len(pairs) > 1:
			return nil, false
		case len(pairs) == 0 && kind != "INNER" && kind != "RIGHT":
			rows = append(rows, show(a)+"|NULL|NULL")
		default:
			rows = append(rows, pairs...)
		}
	}
	for i, b := range right {
		if !paired[i] && (kind == "RIGHT" || kind == "FULL") {
			rows = append(rows, "NULL|NULL|"+show(b))
		}
	}
	return rows, true
}

// randomPart returns a subquery for some of the table's rows, and those.
func (f *fixture) randomPart(r *rand.Rand) (string, tableRows) {
	step := int64(1 + r.IntN(3))
	end := int64(r.IntN(400>>(r.IntN(2)*4))) * step
	query := fmt.Sprintf("(FROM t WHERE id %% %d = 0 AND id < %d LIMIT %d)", step, end, end/step)
	if r.IntN(2) == 0 { // so that a key filter reaches the scan
		query = fmt.Sprintf("(FROM t WHERE id %% %d = 0 AND id < %d)", step, end)
	}
	return query, rowsWhere(f.rows, func(row tableRow) bool { return row[colID].Int64()%step == 0 && row[colID].Int64() < end })
}

func TestJoinsAgreeWithNestedLoops(t *testing.T) {
	kinds := []string{"INNER", "LEFT", "RIGHT", "FULL", "SEMI", "ANTI", "EXISTS", "SCALAR"}
	var plans strings.Builder
	for seed := range uint64(480) {
		r, f, kind := rand.New(rand.NewPCG(seed, 2)), fixtures()[seed/8%2*2], kinds[seed%8]
		f.fill(r)
		a, left := f.randomPart(r)
		b, right := f.randomPart(r)
		picked := r.Perm(len(plainConditions))[:1+r.IntN(1+r.IntN(3))]
		var terms []string
		for _, i := range picked {
			terms = append(terms, plainConditions[i].sql)
		}
		on := strings.Join(terms, " AND ")
		query := fmt.Sprintf("SELECT a.id, a.s, b.id, b.s FROM %s a %s JOIN %s b ON %s", a, kind, b, on)
		switch kind {
		case "SEMI", "ANTI":
			query = strings.Replace(query, ", b.id, b.s", "", 1)
		case "EXISTS":
			query = fmt.Sprintf("SELECT id, s, EXISTS (FROM %s b WHERE %s) FROM %s a", b, on, a)
		case "SCALAR":
			query = fmt.Sprintf("SELECT id, s, (SELECT id FROM %[1]s b WHERE %[2]s), (SELECT s FROM %[1]s b WHERE %[2]s) FROM %[3]s a", b, on, a)
		}
		want, ok := plainJoin(kind, left, right, func(a, b tableRow) bool {
			return !slices.ContainsFunc(picked, func(i int) bool { return !plainConditions[i].holds(a, b) })
		})
		got, err := f.run(t.Context(), query)
		slices.Sort(got)
		slices.Sort(want)
		if ok && (err != nil || !slices.Equal(got, want)) || !ok && (err == nil || !strings.Contains(err.Error(), "more than one row")) {
			t.Fatalf("seed %d: %s\n%s%d rows, %v; want %d, %v", seed, query, f.explain, len(got), err, len(want), ok)
		}
		if f.stressed {
			plans.WriteString(strings.ToLower(f.explain))
		}
	}
	for kind := range plan.RightSingle + 1 {
		if !strings.Contains(plans.String(), "join "+kind.String()) {
			t.Errorf("no plan had a %s join", kind)
		}
	}
}

// checkQueries runs each query on the fixtures, and compares its rows in their order.
func checkQueries(t *testing.T, list []*fixture, cases map[string]string) {
	t.Helper()
	for query, want := range cases {
		for _, f := range list {
			rows, err := f.run(t.Context(), query)
			if got := strings.Join(rows, " "); err != nil || got != want {
				t.Errorf("%s\nwith %d bytes: %.300q, %v; want %q", query, f.memory, got, err, want)
			}
		}
	}
}

func TestJoinQueries(t *testing.T) {
	const o = " FROM (VALUES (1), (2), (NULL)) o(id) ORDER BY id"
	const a, b = "(SELECT nullif(i % 4, 3) FROM range(11) r(i))", "(SELECT nullif(i % 3, 0) FROM range(6) r(i))"
	checkQueries(t, fixtures(), map[string]string{
		"SELECT id IN (VALUES (1), (NULL))" + o:                                                                              "true NULL NULL",
		"SELECT id NOT IN (VALUES (1), (3))" + o:                                                                             "false true NULL",
		"SELECT id IN (SELECT NULL::INT FROM range(1))" + o:                                                                  "NULL NULL NULL",
		"SELECT id IN (FROM range(0))" + o:                                                                                   "false false false",
		"FROM (" + a + " INTERSECT " + b + ") ORDER BY 1":                                                                    "1 2 NULL",
		"SELECT count(*) FROM range(30) a, range(70) b":                                                                      "2100",
		"SELECT count(*) FROM (FROM range(9000) a, range(9) b LIMIT 500)":                                                    "500",
		"SELECT count(*) FROM (VALUES (0e0), ('nan')) a(x) JOIN (VALUES ('-0'::DOUBLE), ('nan')) b(x) USING (x)":             "2",
		"SELECT count(*) FROM (VALUES (-9223372036854775807), (9223372036854775807)) a(x) NATURAL JOIN range(5) b(x)":        "0",
		"SELECT sum(length(s)) FROM (SELECT i, repeat('x', 200000) s FROM range(9) r(i)) JOIN range(9000000) r(i) USING (i)": "1800000",
	})
}

func TestJoinsLargerThanMemory(t *testing.T) {
	const wide = "(SELECT i, i % 2 * i AS k, repeat('x', 100) s FROM range(150000) r(i))"
	for query, want := range map[string]string{
		"SELECT count(*), sum(b.i), min(a.s || b.s) > '' FROM " + wide + " a FULL JOIN " + wide + " b ON a.i = b.i + 50000":   "200000|11249925000|true",
		"SELECT count(*), count(b.s), min(a.s) > '' FROM " + wide + " a LEFT JOIN " + wide + " b ON a.i = b.k AND a.s >= b.s": "224999|150000|true",
	} {
		f := fixtures()[1]
		checkQueries(t, []*fixture{f}, map[string]string{query: want})
		if f.stats.Spills == 0 {
			t.Errorf("%s did not spill:\n%s", query, f.explain)
		}
	}
}

func TestCancellingEndsAJoin(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	f := fixtures()[0]
	f.onBatch = cancel
	if _, err := f.run(ctx, "FROM range(4000000000000) a, range(100000) b"); !errors.Is(err, context.Canceled) {
		t.Error(err)
	}
}

func BenchmarkJoins(b *testing.B) {
	const sides = " FROM range(4000000) a(i) JOIN (SELECT i * 7 AS k, i AS v FROM range(500000) r(i)) b ON "
	for name, query := range map[string]string{
		"Integer": "SELECT sum(v)" + sides + "i = k",
		"NoKeys":  "SELECT count(*) FROM range(4000) a(i), range(4000) b(j) WHERE i BETWEEN j AND j + 5",
		"TwoKeys": "SELECT sum(v)" + sides + "i = k AND i // 7 = v",
	} {
		for _, memory := range []int64{24, 256} {
			b.Run(fmt.Sprintf("%s/%dMiB", name, memory), func(b *testing.B) {
				for b.Loop() {
					if _, err := (&fixture{workers: 1, memory: memory << 20}).run(b.Context(), query); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
