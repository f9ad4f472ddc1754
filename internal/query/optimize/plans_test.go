package optimize

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/mrbatch/mrbatch/internal/query/plan"
	"github.com/mrbatch/mrbatch/internal/query/types"
)

// table returns a table of a and b that claims so many rows. A value of -1 is NULL.
func table(name string, rows float64, values ...int64) *plan.Table {
	t := &plan.Table{Name: name, Rows: rows, Columns: []plan.TableColumn{{Name: "a", Type: types.BigInt.Type()}, {Name: "b", Type: types.BigInt.Type()}}}
	for i, n := range values {
		v := bigint(n).Value
		v.Null = n < 0
		t.Columns[i%2].Sample = append(t.Columns[i%2].Sample, v)
	}
	return t
}

func TestResults(t *testing.T) {
	tables := catalog{"o": table("o", 3, 1, 10, 2, 20, -1, 30), "i": table("i", 3, 1, 5, 1, 6, -1, 7)}
	for query, want := range map[string]string{
		"SELECT count(*) FROM o WHERE a NOT IN (SELECT a FROM i)":                                    "0",
		"SELECT count(*) FROM o WHERE NOT EXISTS (FROM i WHERE i.a = o.a)":                           "2",
		"SELECT b, (SELECT count(*) + 1 FROM i WHERE i.a = o.a) FROM o ORDER BY b":                   "10|3 20|1 30|1",
		"SELECT (a, b) IN (SELECT NULL::INT, 10) FROM o ORDER BY b":                                  "NULL false false",
		"SELECT a > ALL (SELECT a FROM i), a > ALL (SELECT a FROM i WHERE b > 9) FROM o ORDER BY b":  "false|true NULL|true NULL|true",
		"SELECT (SELECT sum(o.b)) FROM o":                                                            "60",
		"SELECT a, grouping(a), sum(b) FROM i GROUP BY ROLLUP(a) ORDER BY ALL":                       "1|0|11 NULL|0|7 NULL|1|18",
		"SELECT a + 1 AS a, sum(b) AS b FROM i GROUP BY a + 1 HAVING a + 1 = 2 AND b > 10":           "2|11",
		"SELECT b * 2 AS c, c + 1 FROM o WHERE c > 20 ORDER BY -c":                                   "60|61 40|41",
		"SELECT DISTINCT ON (a) a, b FROM i ORDER BY a NULLS FIRST, b DESC":                          "NULL|7 1|6",
		"SELECT a FROM i EXCEPT ALL SELECT a FROM o":                                                 "1",
		"SELECT a FROM (VALUES (3), (1)) v(a) FULL JOIN o USING (a) ORDER BY 1":                      "1 2 3 NULL",
		"SELECT unnest([1, 2]), unnest([b]) FROM o WHERE a = 2":                                      "1|20 2|NULL",
		"SELECT b, n FROM o LEFT JOIN range(a - 1) r(n) ON true ORDER BY b":                          "10|NULL 20|0 30|NULL",
		"FROM range(5, 0, -2) UNION ALL FROM generate_series(1, 3, 2)":                               "5 3 1 1 3",
		"SELECT a FROM i QUALIFY row_number() OVER (PARTITION BY a ORDER BY b) = 2":                  "1",
		"(SELECT b FROM o ORDER BY b DESC LIMIT 2) ORDER BY b LIMIT 1":                               "20",
		"SELECT n FROM (SELECT s::INT n FROM (VALUES ('1'), ('x')) v(s) WHERE s <> 'x') WHERE n > 0": "1",
	} {
		got, err := interpret(optimized(t, tables, query))
		if err != nil || strings.Join(got, " ") != want {
			t.Errorf("%s\n got %v, %v\nwant %s", query, got, err, want)
		}
	}
	if _, err := interpret(optimized(t, tables, "SELECT (SELECT b FROM i WHERE i.a = o.a) FROM o")); err == nil {
		t.Error("a scalar subquery gave two rows without an error")
	}
}

func TestPlans(t *testing.T) {
	tables := catalog{"big": table("big", 1e6), "small": table("small", 100), "wide": table("wide", 1e6)}
	tables["wide"].Bytes = 1e9
	for query, want := range map[string][]string{
		"SELECT big.b FROM small, big WHERE big.a = small.a AND small.a > 5": {
			"Join inner on a = a", "Scan big: a, b where a > 5", "Scan small: a where a > 5",
		},
		"SELECT count(*) FROM big x, small y WHERE x.a = y.a AND x.b = 1 AND y.b = 2 OR y.a = x.a AND x.b = 3 AND y.b = 4": {
			"Scan big: a, b where (b = 1) OR (b = 3)", "Scan small: a, b where (b = 2) OR (b = 4)",
		},
		"SELECT big.a FROM big LEFT JOIN small USING (a) WHERE small.b > 0":             {"Join inner on a = a", "Scan small: a where b > 0"},
		"FROM small WHERE EXISTS (FROM big WHERE big.a = small.a AND big.b <> small.b)": {"Join right semi on a = a where b <> b"},
		"FROM small WHERE b > (SELECT max(b) FROM big WHERE big.a = small.a)":           {"Aggregate max(b) by a", "Scan big: a, b"},
		"FROM big ORDER BY a LIMIT 3 OFFSET 2":                                          {"Top 5 by a"},
		"SELECT count(*) FROM wide x JOIN wide y ON x.a = y.b":                          {"Shared wide", "Read wide: a", "Read wide: b"},
		"WITH w AS (FROM big) FROM w WHERE a = 1 UNION ALL FROM w WHERE a = 2":          {"Shared w", "Scan big: a, b where (a = 1) OR (a = 2)"},
	} {
		text := optimized(t, tables, query).Explain(nil)
		var lines []string
		for line := range strings.Lines(text) {
			line, _, _ = strings.Cut(line, " (~")
			lines = append(lines, strings.TrimSpace(line))
		}
		if slices.ContainsFunc(want, func(line string) bool { return !slices.Contains(lines, line) }) {
			t.Errorf("%s\nwant %q in\n%s", query, want, text)
		}
	}
}

func TestManyTablesNeedNoCrossProduct(t *testing.T) {
	for _, count := range []int{20, 64} {
		tables := catalog{}
		var names, links []string
		for i := range count {
			// Neighbours in the list are never linked.
			name := fmt.Sprint("t", i*7%count)
			tables[name], names = table(name, float64(1+i*i*i)), append(names, name)
			if i > 0 {
				links = append(links, fmt.Sprintf("t%d.a = t%d.b", i-1, i))
			}
		}
		p := optimized(t, tables, "SELECT count(*) FROM "+strings.Join(names, ", ")+" WHERE "+strings.Join(links, " AND "))
		plan.Walk(p.Root, func(n plan.Node) {
			if join, ok := n.(*plan.Join); ok && len(join.Keys) == 0 {
				t.Errorf("%d tables have a join without a key", count)
			}
		})
	}
}
