package exec_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/mrbatch/mrbatch/internal/engine/memory"
)

// repeated joins n copies of text, in which # stands for the copy's number.
func repeated(n int, text, separator string) string {
	list := make([]string, n)
	for i := range list {
		list[i] = strings.ReplaceAll(text, "#", fmt.Sprint(i))
	}
	return strings.Join(list, separator)
}

func TestVeryManyColumns(t *testing.T) {
	const columns, rows = 800, 200
	wide := fmt.Sprintf("WITH w AS MATERIALIZED (SELECT %s FROM (SELECT unnest(range(%d)) i)) ", repeated(columns, "i + # AS c#", ", "), rows)
	for _, query := range []string{
		"SELECT DISTINCT * FROM (FROM w UNION ALL FROM w) ORDER BY c0",
		fmt.Sprintf("SELECT w.* FROM range(%d) r(i) FULL JOIN w ON i * 2 = c0 WHERE coalesce(c0, -1) >= 0 QUALIFY lead(c1, 0) OVER (ORDER BY c0) > 0 ORDER BY c0", rows),
	} {
		got, err := (&fixture{workers: 2, memory: 24 << 20}).run(t.Context(), wide+query)
		if err != nil || len(got) != rows {
			t.Fatalf("%s: %d rows, %v", query, len(got), err)
		}
		for i, row := range got {
			for c, value := range strings.Split(row, "|") {
				if value != fmt.Sprint(i+c) {
					t.Fatalf("%s: row %d has %s in column %d", query, i, value, c)
				}
			}
		}
	}
}

func TestALongRowIsRefusedWithTheMemoryThatWouldDo(t *testing.T) {
	for _, query := range []string{
		"SELECT " + repeated(40, "len(repeat('x', 250000 + i + 0 * #))", " + ") + " FROM range(1) r(i)",
		"SELECT " + repeated(40, "len(string_agg(s, '') FILTER (i <> #))", " + ") + " FROM (SELECT i, repeat('x', 5000) s FROM range(51) r(i))",
		"SELECT " + repeated(40, "len(max(s) FILTER (i <> #))", " + ") + " FROM (SELECT i, repeat('x', 250000) s FROM range(2) r(i))",
		"SELECT " + repeated(40, "len(string_agg(s, '') FILTER (i <> #) OVER ())", " + ") + " FROM (SELECT i, repeat('x', 5000) s FROM range(51) r(i)) LIMIT 1",
		"SELECT 10000000 FROM range(1) r(i) WHERE " + repeated(40, "len(repeat('x', 250000 + i + 0 * #))", " + ") + " = 10000000",
	} {
		f := &fixture{workers: 2, memory: 20 << 20}
		_, err := f.run(t.Context(), query)
		refusal, ok := errors.AsType[*memory.Error](err)
		if !ok {
			t.Fatalf("%.60s: %v", query, err)
		}
		f.memory = refusal.Need
		if rows, err := f.run(t.Context(), query); err != nil || rows[0] != "10000000" {
			t.Errorf("%.60s in %d bytes: %v, %v", query, f.memory, rows, err)
		}
	}
}
