package bind

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"testing"

	"github.com/mrbatch/mrbatch/internal/query/expr"
	"github.com/mrbatch/mrbatch/internal/query/optimize"
	"github.com/mrbatch/mrbatch/internal/query/plan"
	"github.com/mrbatch/mrbatch/internal/query/types"
)

// catalog has the tables orders and users, and read_csv.
type catalog struct{ asked []plan.TableRef }

func (*catalog) Names() (tables, functions []string) {
	return []string{"orders", "users"}, []string{"read_csv"}
}

func (c *catalog) Table(ref plan.TableRef) (*plan.Table, error) {
	c.asked = append(c.asked, ref)
	number, text := types.BigInt.Type(), types.Varchar.Type()
	switch {
	case ref.Name == "orders" || ref.Name == "orders.csv" || ref.Func == "read_csv":
		return &plan.Table{Name: "orders", Columns: []plan.TableColumn{
			{Name: "id", Type: number}, {Name: "Qty", Type: number}, {Name: "price", Type: text, WhyText: "n/a"},
			{Name: "filename", Type: text, Hidden: true},
		}}, nil
	case ref.Name == "users":
		return &plan.Table{Name: "users", Columns: []plan.TableColumn{
			{Name: "id", Type: number}, {Name: "full name", Type: text}, {Name: "tags", Type: types.ListOf(text)},
			{Name: "home", Type: types.StructOf(types.Field{Name: "city", Type: text})}, {Name: "extra", Type: types.JSON.Type()},
		}}, nil
	case ref.Name == "locked":
		return nil, fs.ErrPermission
	}
	return nil, plan.ErrNoTable
}

func bind(query string) (*plan.Plan, error) {
	return Bind(query, Options{Catalog: &catalog{}, Params: map[string]types.Value{"least": types.TextValue("5"), "half": types.TextValue("0.5")}})
}

// results has queries with the names and types of their columns.
var results = [][2]string{
	{"FROM orders", "id BIGINT, Qty BIGINT, price VARCHAR"},
	{"SELECT qty, filename, orders.ID FROM orders.csv", "Qty BIGINT, filename VARCHAR, id BIGINT"},
	{"SELECT * EXCLUDE (id) REPLACE (qty / 2 AS qty) RENAME (price AS p) FROM orders", "qty DOUBLE, p VARCHAR"},
	{"SELECT * EXCLUDE (tags, home, extra) FROM orders FULL JOIN users USING (id)", "id BIGINT, Qty BIGINT, price VARCHAR, full name VARCHAR"},
	{"FROM (SELECT 1 a, 2 a, 3 A)", "a INTEGER, a_1 INTEGER, A_2 INTEGER"},
	{"SELECT count(*), sum(DISTINCT qty) FILTER (id > 1), avg(qty), median(price) FROM orders",
		"count_star() BIGINT, sum(DISTINCT qty) FILTER (WHERE (id > 1)) HUGEINT, avg(qty) DOUBLE, median(price) VARCHAR"},
	{`SELECT id + 1, -id, id::INT, id NOT IN (1, 2), "full name" LIKE 'x' FROM users`,
		`(id + 1) BIGINT, (-(id)) BIGINT, CAST(id AS INTEGER) INTEGER, (NOT (id IN (1, 2))) BOOLEAN, ("full name" ~~ 'x') BOOLEAN`},
	{"SELECT (select max(id) from orders), rank() over (order by 1 desc rows 1 preceding)",
		"(SELECT max(id) FROM orders) BIGINT, rank() OVER (ORDER BY 1 DESC ROWS BETWEEN 1 PRECEDING AND CURRENT ROW) BIGINT"},
	{"SELECT home.city, u.home.city c, home.*, unnest(tags) t, extra->'a'->>'b' = 'c' ok FROM users u", "city VARCHAR, c VARCHAR, city VARCHAR, t VARCHAR, ok BOOLEAN"},
	{"SELECT unnest(home), extra.a.b, extra[0] e, tags[1] t, tags[2:] s FROM users", "city VARCHAR, b JSON, e JSON, t VARCHAR, s VARCHAR[]"},
	{"SELECT quantile_cont(qty, [0.5, 0.9]) q, percentile_disc(0.5) WITHIN GROUP (ORDER BY qty DESC) p FROM orders", "q DOUBLE[], p BIGINT"},
	{"SELECT qty + $least q FROM orders LIMIT $LEAST", "q BIGINT"},
	{"SELECT 3 * $half n, $half || 1 s", "n DECIMAL(12,1), s VARCHAR"},
	{"SELECT price.upper() p, {'a': id} s, if(id > 1, 1, 2) i FROM orders", "p VARCHAR, s STRUCT(a BIGINT), i INTEGER"},
	{"VALUES (1, 'a'), (2.5, NULL)", "col0 DECIMAL(11,1), col1 VARCHAR"},
	{"SELECT 1 a UNION ALL BY NAME SELECT 2 b, 'x' a", "a VARCHAR, b INTEGER"},
	{"FROM range(3), generate_series(1, 2) g, unnest([1]) u(x)", "range BIGINT, g BIGINT, x INTEGER"},
	{"CREATE VIEW v(n) AS FROM orders; CREATE OR REPLACE TEMP VIEW v AS SELECT n FROM v; FROM v;", "n BIGINT"},
	{"WITH RECURSIVE w AS (SELECT 1 n UNION SELECT 2) FROM w", "n INTEGER"},
	{"SELECT sum(id) OVER (ORDER BY DATE '2024-01-01' + id::INT RANGE INTERVAL 1 DAY PRECEDING) s, lag(id) OVER w l FROM orders WINDOW w AS (ORDER BY id)", "s HUGEINT, l BIGINT"},
	{"SELECT column_name FROM (DESCRIBE orders)", "column_name VARCHAR"},
	{"\uFEFF-- a comment\r\nSELECT 1 n", "n INTEGER"},
}

func TestNamesAndTypes(t *testing.T) {
	for _, c := range results {
		p, err := bind(c[0])
		if err == nil {
			err = optimize.Optimize(p, expr.Env{})
		}
		if err != nil {
			t.Errorf("%s: %v", c[0], err)
			continue
		}
		var got []string
		for i, column := range p.Root.Columns() {
			got = append(got, p.Names[i]+" "+column.Type.String())
		}
		if strings.Join(got, ", ") != c[1] {
			t.Errorf("%s\n got %s\nwant %s", c[0], strings.Join(got, ", "), c[1])
		}
	}
}

// mistakes has queries with a part of their message.
var mistakes = [][2]string{
	{"", "the query is empty"},
	{"SELECT 1 FORM orders", "did you mean FROM?"},
	{"SELEC 1", "did you mean SELECT?"},
	{"SELECT 'a", "unterminated"},
	{"SELECT pirce FROM orders", "there is no column pirce; did you mean price?"},
	{"SELECT full_name FROM users", `did you mean "full name"?`},
	{`FROM orders WHERE price = "zzzzz"`, "text goes in single quotes"},
	{"SELECT order.id FROM orders", "syntax error"},
	{"SELECT ordrs.id FROM orders", "did you mean orders?"},
	{"SELECT home.cty FROM users", "did you mean city?"},
	{"FROM user", "did you mean users?"},
	{"FROM read_cvs('x')", "did you mean read_csv?"},
	{"FROM read_csv('x', skip = 1, SKIP := 2)", "skip is given twice"},
	{"SELECT uper(price) FROM orders", "did you mean upper?"},
	{"SELECT 1::INTEGR", "did you mean INTEGER?"},
	{"SELECT $laest", "did you mean least?"},
	{"SELECT id FROM orders, users", "write orders.id or users.id"},
	{"SELECT sum(price) FROM orders", `price is text because it holds "n/a"; if that marks a missing value, name it with --null, or else convert the column with TRY_CAST`},
	{"WITH w AS (FROM orders) SELECT price * 2 FROM w", `holds "n/a"`},
	{"SELECT qty, count(*) FROM orders", "Qty must be in GROUP BY"},
	{"SELECT (SELECT qty) FROM orders GROUP BY id", "Qty must be in GROUP BY"},
	{"SELECT count(*) n FROM orders WHERE n > 1", "use HAVING"},
	{"FROM orders WHERE rank() OVER () = 1", "use QUALIFY"},
	{"SELECT sum(max(id)) FROM orders", "an aggregate is not allowed in an aggregate"},
	{"SELECT sum(rank() OVER ()) OVER ()", "not allowed in a window function"},
	{"SELECT count(*) FROM orders GROUP BY 1", "not allowed in GROUP BY"},
	{"SELECT grouping(qty) FROM orders GROUP BY id", "must be in GROUP BY"},
	{"SELECT 1 a UNION SELECT 2 ORDER BY sum(a)", "an aggregate is not allowed in the ORDER BY"},
	{"SELECT rank()", "needs OVER"},
	{"SELECT 1 ORDER BY 2", "out of range"},
	{"FROM orders ORDER BY 'id'", "has no effect"},
	{"FROM orders LIMIT -1", "cannot be negative"},
	{"FROM orders LIMIT id", "must be a constant"},
	{"SELECT quantile_cont(id, 2) FROM orders", "from 0 to 1"},
	{"SELECT (SELECT 1, 2)", "2 columns where 1 would fit"},
	{"SELECT 1 UNION SELECT 1, 2", "has 2 columns"},
	{"VALUES " + strings.Repeat("(1), ", 100) + "(1, 2)", "has 2 values"},
	{"SELECT * EXCLUDE (idd) FROM orders", "did you mean id?"},
	{"SELECT a + 1 AS b, b + 1 AS a", "there is no column"},
	{"SELECT random() r, r", "cannot be reused"},
	{"SELECT upper(DISTINCT price) FROM orders", "is not an aggregate"},
	{"WITH unused AS (SELECT nothing) SELECT 1", "there is no column nothing"},
	{"SELECT 1; SELECT 2", "only CREATE VIEW may come before"},
	{"CREATE VIEW v AS SELECT 1", "a query must follow"},
	{"CREATE VIEW v AS SELECT 1; CREATE VIEW V AS SELECT 1; FROM v", "already a view"},

	{"COPY orders TO 'out.csv'", "COPY is not supported"},
	{"/* why */ delete from orders", "DELETE is not supported"},
	{"SET threads = 1; SELECT 1", "SET is not supported"},
	{"CREATE TABLE t AS SELECT 1", "CREATE of anything but a VIEW"},
	{"WITH w AS (DELETE FROM orders RETURNING *) FROM w", "a query only reads"},
	{"EXPLAIN (FORMAT json) SELECT 1", "options of EXPLAIN"},
	{"WITH RECURSIVE w AS (SELECT 1 n UNION SELECT n + 1 FROM w) FROM w", "WITH RECURSIVE is not supported"},
	{"SUMMARIZE orders", "SUMMARIZE is not supported"},
	{"SHOW TABLES", "SHOW is not supported"},
	{"PIVOT orders ON id IN (1) USING sum(qty)", "PIVOT is not supported"},
	{"UNPIVOT orders ON id", "UNPIVOT is not supported"},
	{"FROM orders USING SAMPLE 10", "SAMPLE is not supported"},
	{"FROM orders TABLESAMPLE 10%", "SAMPLE is not supported"},
	{"FROM orders AT (VERSION => 1)", "AT is not supported"},
	{"FROM orders ASOF JOIN users USING (id)", "ASOF JOIN is not supported"},
	{"FROM orders POSITIONAL JOIN users", "POSITIONAL JOIN is not supported"},
	{"FROM orders o LEFT JOIN users u ON (SELECT o.id = u.id)", "reads both sides"},
	{"FROM range(2) WITH ORDINALITY", "WITH ORDINALITY is not supported"},
	{"FROM orders LIMIT 10%", "percentage is not supported"},
	{"SELECT COLUMNS('i.*') FROM orders", "COLUMNS is not supported"},
	{"SELECT 'a' COLLATE nocase", "COLLATE is not supported"},
	{"SELECT TRY(1)", "TRY is not supported"},
	{"SELECT ?", "a parameter without a name"},
	{"SELECT [1, 2][1:2:1]", "a slice with a step"},
	{"SELECT unnest([1], recursive := true)", "the named argument recursive"},
	{"SELECT sum(1) OVER (ORDER BY 1 GROUPS 1 PRECEDING)", "GROUPS frame is not supported"},
	{"SELECT sum(1) OVER (ROWS 1 PRECEDING EXCLUDE CURRENT ROW)", "EXCLUDE in a frame"},
	{"SELECT sum(1 IGNORE NULLS) OVER ()", "IGNORE NULLS in sum"},
	{"SELECT 1::BIT", "the type BIT is not supported"},
}

func TestMistakes(t *testing.T) {
	for _, c := range mistakes {
		_, err := bind(c[0])
		var problem *Error
		if !errors.As(err, &problem) || !problem.Mistake || !strings.Contains(problem.Err.Error(), c[1]) {
			t.Errorf("%s\n got %v\nwant %s", c[0], err, c[1])
		}
	}
}

func TestCaret(t *testing.T) {
	_, err := bind("SELECT id,\r\n\t'é', pirce\r\nFROM orders")
	want := "there is no column pirce; did you mean price?\nline 2:  'é', pirce\n              ^"
	if err == nil || err.Error() != want {
		t.Errorf("got\n%v\nwant\n%s", err, want)
	}
	var problem *Error
	_, err = bind("FROM orders WHERE id IN (" + strings.Repeat("1,\n", 200) + "oops)")
	if !errors.As(err, &problem) || problem.Line != 201 || problem.Column != 1 {
		t.Errorf("in a long list: %v", err)
	}
}

func TestCatalog(t *testing.T) {
	var problem *Error
	if _, err := bind("FROM locked"); !errors.Is(err, fs.ErrPermission) || !errors.As(err, &problem) || problem.Mistake {
		t.Errorf("an error of the catalog became %v", err)
	}
	c := &catalog{}
	const call = "read_csv('a' || '.csv', Delim = ';', header := true, format = tsv)"
	if _, err := Bind("FROM "+call+" a, "+call+" b", Options{Catalog: c}); err != nil {
		t.Fatal(err)
	}
	if got, want := fmt.Sprint(c.asked), "[{ read_csv [a.csv] [{delim ;} {header true} {format tsv}]}]"; got != want {
		t.Errorf("asked for %s, want %s", got, want)
	}
}

func TestLimits(t *testing.T) {
	doubling := func(first, step string) string {
		for i := range 40 {
			first += fmt.Sprintf(step, i, i+1)
		}
		return first
	}
	for query, want := range map[string]string{
		"SELECT 1 -- " + strings.Repeat("x", MaxLength):                                                           "the limit is",
		"SELECT " + strings.Repeat("(", 10_000):                                                                   "nests more than",
		"SELECT " + strings.Repeat("CASE WHEN ", 1000):                                                            "nests more than",
		"SELECT " + strings.Repeat("1+", 10_000) + "1":                                                            "outside IN and VALUES lists",
		"SELECT 1 IN (" + strings.Repeat("1,", maxTokens) + "1)":                                                  "put long lists in a file",
		"SELECT 1 GROUP BY CUBE(" + strings.Repeat("a,", 15) + "a)":                                               "CUBE takes at most",
		doubling("SELECT id a0", ", a%[1]d + a%[1]d a%[2]d") + " FROM orders":                                     "with its aliases written out",
		doubling("WITH w0 AS (SELECT 1)", ", w%[2]d AS NOT MATERIALIZED (FROM w%[1]d a, w%[1]d b)") + " SELECT 1": "with its views written out",
	} {
		if _, err := bind(query); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.50s: got %v, want %s", query, err, want)
		}
	}
}

// The parser alone would hold about 30 MiB for each of these.
func TestLongListsTakeLittleMemory(t *testing.T) {
	var numbers []string
	for i := range 5000 {
		numbers = append(numbers, fmt.Sprint(i-10))
	}
	in := "FROM orders WHERE id IN (" + strings.Join(numbers, ", ") + ")"
	values := "VALUES (" + strings.Join(numbers, ", 'a'), (") + ", 'a')"
	for _, query := range []string{in, values} {
		s := &source{text: query}
		masked := []byte(query)
		s.mask(masked)
		if words := len(strings.Fields(string(masked))); words > 10 {
			t.Errorf("the parser sees %d words of %.30s", words, query)
		}
		p, err := bind(query)
		if err != nil {
			t.Fatal(err)
		}
		count := 0
		plan.Walk(p.Root, func(n plan.Node) {
			switch n := n.(type) {
			case *plan.Filter:
				count = len(n.Conditions[0].Args) - 1
			case *plan.Values:
				count = len(n.Tuples)
			}
		})
		if count != len(numbers) {
			t.Errorf("%.30s has %d items", query, count)
		}
	}
}

func FuzzBind(f *testing.F) {
	for _, c := range slices.Concat(results, mistakes) {
		f.Add(c[0])
	}
	f.Fuzz(func(t *testing.T, query string) {
		p, err := bind(query)
		if err != nil {
			return
		}
		if err := optimize.Optimize(p, expr.Env{}); err != nil {
			t.Fatal(err)
		}
		p.Explain(nil)
	})
}
