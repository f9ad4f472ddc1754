package exec_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/mrbatch/mrbatch/internal/query/types"
)

// A plainWindow is a sorted partition, and a row of it with its peers and its frame.
type plainWindow struct {
	rows, frame            tableRows
	at, peerStart, peerEnd int
	groups                 int
}

func showShare(part, whole int) string {
	return types.DoubleValue(float64(part) / float64(max(whole, 1))).String()
}

func valueOr(values []types.Value, i int, otherwise string) string {
	if i < 0 || i >= len(values) {
		return otherwise
	}
	return values[i].String()
}

// plainWindowCalls has a plain version of each function, in which % stands for any column.
var plainWindowCalls = []struct {
	sql  string
	eval func(w plainWindow, c int) string
}{
	{"row_number()", func(w plainWindow, _ int) string { return fmt.Sprint(w.at + 1) }},
	{"rank()", func(w plainWindow, _ int) string { return fmt.Sprint(w.peerStart + 1) }},
	{"dense_rank()", func(w plainWindow, _ int) string { return fmt.Sprint(w.groups) }},
	{"percent_rank()", func(w plainWindow, _ int) string { return showShare(w.peerStart, len(w.rows)-1) }},
	{"cume_dist()", func(w plainWindow, _ int) string { return showShare(w.peerEnd, len(w.rows)) }},
	{"ntile(7)", func(w plainWindow, _ int) string {
		var parts []int
		for i := range w.rows {
			parts = append(parts, i%7+1)
		}
		slices.Sort(parts)
		return fmt.Sprint(parts[w.at])
	}},
	{"lag(%)", func(w plainWindow, c int) string { return valueOr(columnOf(w.rows, c, true), w.at-1, "NULL") }},
	{"lead(%, 9, %)", func(w plainWindow, c int) string {
		return valueOr(columnOf(w.rows, c, true), w.at+9, w.rows[w.at][c].String())
	}},
	{"lag(%, 2 IGNORE NULLS)", func(w plainWindow, c int) string {
		values := columnOf(w.rows[:w.at], c, false)
		return valueOr(values, len(values)-2, "NULL")
	}},
	{"lead(% IGNORE NULLS)", func(w plainWindow, c int) string { return valueAt(columnOf(w.rows[w.at+1:], c, false), 0) }},
	{"first_value(%)", func(w plainWindow, c int) string { return valueAt(columnOf(w.frame, c, true), 0) }},
	{"last_value(%)", func(w plainWindow, c int) string { return valueAt(columnOf(w.frame, c, true), -1) }},
	{"last_value(% IGNORE NULLS)", func(w plainWindow, c int) string { return valueAt(columnOf(w.frame, c, false), -1) }},
	{"nth_value(%, 3)", func(w plainWindow, c int) string { return valueOr(columnOf(w.frame, c, true), 2, "NULL") }},
	{"nth_value(%, 3 IGNORE NULLS)", func(w plainWindow, c int) string { return valueOr(columnOf(w.frame, c, false), 2, "NULL") }},
}

// randomWindowCall returns a call without its OVER, and its plain version.
func (f *fixture) randomWindowCall(r *rand.Rand, whole bool) (string, func(plainWindow) string) {
	c := r.IntN(len(f.columns))
	if r.IntN(3) == 0 {
		call := plainWindowCalls[r.IntN(len(plainWindowCalls))]
		return strings.ReplaceAll(call.sql, "%", f.columns[c].Name), func(w plainWindow) string { return call.eval(w, c) }
	}
	call, filtered := plainCalls[r.IntN(len(plainCalls))], r.IntN(4) == 0
	// Which of several values a moving mode gives is open.
	if strings.Contains(call.sql, "ORDER BY") || strings.HasPrefix(call.sql, "mode") && !whole {
		return f.randomWindowCall(r, whole)
	}
	text := strings.ReplaceAll(call.sql, "%", f.columns[c].Name)
	filtered = filtered && !strings.HasPrefix(text, "first") && !strings.HasPrefix(text, "last") // which stand for first_value and last_value
	if filtered {
		text += " FILTER (n > 0)"
	}
	return text, func(w plainWindow) string {
		return call.eval(rowsWhere(w.frame, func(row tableRow) bool { return !filtered || row[colSmall].Int64() > 0 }), c)
	}
}

const farAway = 1 << 40

func showBound(distance int) string {
	switch {
	case distance == 0:
		return "CURRENT ROW"
	case distance < 0:
		return strings.Replace(fmt.Sprint(-distance, " PRECEDING"), fmt.Sprint(farAway), "UNBOUNDED", 1)
	}
	return strings.Replace(fmt.Sprint(distance, " FOLLOWING"), fmt.Sprint(farAway), "UNBOUNDED", 1)
}

// plainWindows returns one for each row of a partition that is sorted by n, with NULL last.
func plainWindows(rows tableRows, sign int, byValue bool, from, to int) (windows []plainWindow) {
	place := func(i int) int {
		if rows[i][colSmall].Null {
			return farAway / 2
		}
		return sign * int(rows[i][colSmall].Int64())
	}
	for at := range rows {
		w := plainWindow{rows: rows, at: at}
		for i, row := range rows {
			distance := place(i) - place(at)
			if distance < 0 {
				w.peerStart++
			}
			if distance <= 0 {
				w.peerEnd++
			}
			if distance <= 0 && (i == 0 || place(i) != place(i-1)) {
				w.groups++
			}
			if !byValue {
				distance = i - at
			}
			// Any distance from NULL is that of the row's peers.
			low, high := from, to
			if byValue && rows[at][colSmall].Null {
				low, high = from/farAway*farAway, to/farAway*farAway
			}
			if low <= distance && distance <= high {
				w.frame = append(w.frame, row)
			}
		}
		windows = append(windows, w)
	}
	return windows
}

func TestWindowsAgreeWithPlainVersions(t *testing.T) {
	for seed := range uint64(120) {
		r, f := rand.New(rand.NewPCG(seed, 3)), fixtures()[seed%2*2]
		f.fill(r)
		f.rows = f.rows[:min(len(f.rows), 90)]
		// A long column makes pages of a few rows.
		padding, key, sign, byValue := r.IntN(2)*r.IntN(20000), r.IntN(4), 1-2*r.IntN(2), r.IntN(2) == 0
		from, to := []int{-farAway, 0, r.IntN(9) - 6, -r.IntN(60)}[r.IntN(4)], []int{farAway, 0, r.IntN(9) - 3}[r.IntN(3)]
		if from >= 0 && to <= 0 { // which the grammar may refuse
			to = from
		}
		over := fmt.Sprintf(" OVER (PARTITION BY %s ORDER BY n %s %s BETWEEN %s AND %s)", []string{"0", "s", "w", "id // 3"}[key],
			map[int]string{1: "ASC", -1: "DESC"}[sign], map[bool]string{true: "RANGE", false: "ROWS"}[byValue], showBound(from), showBound(to))
		query := "SELECT id"
		var evals []func(plainWindow) string
		for range 1 + r.IntN(5) {
			text, eval := f.randomWindowCall(r, to-from == 2*farAway)
			query, evals = query+", "+text+over, append(evals, eval)
		}
		query += fmt.Sprintf(", length(p) + 0 * row_number()%s FROM (SELECT *, repeat('x', %d + id %% 2) p FROM t) ORDER BY id", over, padding)

		partitions, want := map[string]tableRows{}, make([]string, len(f.rows))
		for id, row := range f.rows {
			name := []string{"", row[colText].String(), row[colWide].String(), fmt.Sprint(id / 3)}[key]
			partitions[name] = append(partitions[name], row)
		}
		for _, rows := range partitions {
			for _, w := range plainWindows(sortedBy(rows, colSmall, sign), sign, byValue, from, to) {
				id := int(w.rows[w.at][colID].Int64())
				want[id] = fmt.Sprint(id)
				for _, eval := range evals {
					want[id] += "|" + eval(w)
				}
				want[id] += fmt.Sprint("|", padding+id%2)
			}
		}
		got, err := f.run(t.Context(), query)
		if err != nil || len(got) != len(want) {
			t.Fatalf("seed %d: %s\n%d rows, %v; want %d", seed, query, len(got), err, len(want))
		}
		for i := range want {
			if got[i] != want[i] {
				t.Fatalf("seed %d: %s\n%s got %q\nwant %q", seed, query, f.explain, got[i], want[i])
			}
		}
	}
}

func TestWindowQueries(t *testing.T) {
	const a, b = "(SELECT nullif(i % 4, 3) FROM range(11) r(i))", "(SELECT nullif(i % 3, 0) FROM range(6) r(i))"
	checkQueries(t, fixtures(), map[string]string{
		"FROM (" + a + " EXCEPT ALL " + b + ") ORDER BY 1":               "0 0 0 1 2",
		"FROM (" + a + " INTERSECT ALL " + b + ") ORDER BY 1":            "1 1 2 2 NULL NULL",
		"SELECT row_number() OVER (), sum(i) OVER () FROM range(0) r(i)": "",
		"SELECT count(*) OVER (ORDER BY t RANGE INTERVAL 1 MONTH PRECEDING) FROM (VALUES (TIMESTAMP '2023-02-28 01:30'), ('2023-03-30 02:00'), ('2023-03-31 01:00')) v(t) ORDER BY t": "1 1 3",
		"SELECT mode(x) OVER (ORDER BY i ROWS 2 PRECEDING), mode(x) OVER (ORDER BY i) FROM (VALUES (1, 'a'), (2, 'a'), (3, 'b'), (4, 'b'), (5, 'b')) v(i, x) ORDER BY i":              "a|a a|a a|a b|a b|b",
		"SELECT sum(s::INT) FILTER (s <> 'x') OVER () FROM (VALUES ('1'), ('x')) v(s)":                                                                                                "1 1",
		// Ties after a join go by the rows' values.
		"SELECT count(*) FROM (SELECT i, row_number() OVER () n FROM range(9000) a(i) JOIN range(9000) b(i) USING (i)) WHERE n = i + 1": "9000",
		"SELECT sum(length(s)) FROM (SELECT first_value(repeat('x', 200000 * (i = 0)::INT)) OVER (ORDER BY i) s FROM range(300) r(i))":  "60000000",
	})
}

func TestPartitionsLargerThanMemory(t *testing.T) {
	const rows = `SELECT i, s, row_number() OVER w AS n, sum(i) OVER () AS total, lag(i, 70000) OVER w AS back,
		min(i) OVER (w ROWS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING) AS least, count(*) OVER (w RANGE 1000 PRECEDING) AS near,
		median(i) OVER (w ROWS 6000 PRECEDING) AS middle
		FROM (SELECT i, repeat('x', 100) s FROM range(100000) r(i)) WINDOW w AS (ORDER BY i)`
	f := fixtures()[1]
	checkQueries(t, []*fixture{f}, map[string]string{
		"SELECT count(s), count(back) FROM (" + rows + `) WHERE n = i + 1 AND total = 4999950000 AND coalesce(back, i - 70000) = i - 70000
			AND least = i AND near = least(i, 1000) + 1 AND middle = greatest(i - 3000, i / 2)`: "100000|30000",
	})
	if f.stats.Spills == 0 {
		t.Errorf("nothing spilled:\n%s", f.explain)
	}
}

func TestMovingFramesLargerThanMemory(t *testing.T) {
	checkQueries(t, fixtures()[2:], map[string]string{
		`SELECT count(*) FROM (SELECT i, median(lpad(i::TEXT, 1500, '0')) OVER w AS middle, mode(lpad((i - (i = 900)::INT)::TEXT, 700, '0')) OVER w AS most
			FROM range(2000) r(i) WINDOW w AS (ORDER BY i ROWS 600 PRECEDING))
			WHERE middle::INT = greatest(i - 300, i // 2) AND (most::INT = 899) = (i BETWEEN 900 AND 1500)`: "2000",
		`SELECT count(*) FROM (SELECT i, count(DISTINCT i * 7919 % 7001) OVER (ORDER BY i ROWS 8000 PRECEDING) AS n FROM range(16000) r(i))
			WHERE n = least(i + 1, 7001)`: "16000",
	})
}

func BenchmarkWindows(b *testing.B) {
	for name, call := range map[string]string{
		"RowNumber":      "row_number() OVER (ORDER BY i)",
		"TinyPartitions": "sum(i) OVER (PARTITION BY i // 3)",
		"Running":        "sum(i) OVER (ORDER BY i)",
		"Sliding":        "max(i) OVER (ORDER BY i ROWS 1000 PRECEDING)",
		"MovingMedian":   "median(i * 7919 % 1000003) OVER (ORDER BY i ROWS 1000 PRECEDING)",
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if _, err := (&fixture{workers: 1, memory: 256 << 20}).run(b.Context(), "SELECT max(x) FROM (SELECT "+call+" x FROM range(1000000) r(i))"); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
