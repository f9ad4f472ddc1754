package exec_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/mrbatch/mrbatch/internal/engine/metrics"
	"github.com/mrbatch/mrbatch/internal/engine/output"
	"github.com/mrbatch/mrbatch/internal/engine/schedule"
	"github.com/mrbatch/mrbatch/internal/query/bind"
	"github.com/mrbatch/mrbatch/internal/query/exec"
	"github.com/mrbatch/mrbatch/internal/query/expr"
	"github.com/mrbatch/mrbatch/internal/query/optimize"
	"github.com/mrbatch/mrbatch/internal/query/plan"
	"github.com/mrbatch/mrbatch/internal/query/types"
	"github.com/mrbatch/mrbatch/internal/query/vector"
	"github.com/mrbatch/mrbatch/internal/sys/disk"
	"github.com/mrbatch/mrbatch/internal/sys/stress"
	"github.com/mrbatch/mrbatch/spill"
)

// fixture runs queries over one table in memory, t.
type fixture struct {
	columns []plan.TableColumn
	rows    [][]types.Value
	perTask int

	workers  int
	memory   int64
	stressed bool
	onBatch  func()

	stats   metrics.Stats
	explain string
}

func (f *fixture) Names() (tables, functions []string) { return []string{"t"}, nil }

func (f *fixture) Table(plan.TableRef) (*plan.Table, error) {
	return &plan.Table{Name: "t", Columns: f.columns, Rows: float64(len(f.rows))}, nil
}

func (f *fixture) Scan(q *exec.Query, n *plan.Scan, keys []exec.KeyFilter, c *exec.Consumer) error {
	var fields []plan.Column
	for _, field := range n.Fields {
		fields = append(fields, field.Column)
	}
	return q.Run(&schedule.Step{Tasks: len(f.rows)/f.perTask + 1}, c, func(w *exec.Worker, push exec.Push) error {
		filters, err := q.NewProjection(n.Filters, fields)
		if err != nil {
			return err
		}
		rows := f.rows[w.Task.Index()*f.perTask:]
		for part := range slices.Chunk(rows[:min(len(rows), f.perTask)], min(f.perTask/2+1, q.BatchRows())) {
			b := vector.NewBatch(exec.Types(fields))
			b.Reset(len(part))
			var shown []*vector.Vector
			for c, field := range n.Fields {
				for i, row := range part {
					b.Cols[c].Set(i, row[field.Index])
				}
				if !field.FilterOnly {
					shown = append(shown, b.Cols[c])
				}
			}
			for _, key := range keys {
				b.Sel = key.NewSelector()(b.Cols[slices.Index(plan.IDs(fields), key.Column)], b.Rows())
			}
			if b, err = filters.Select(b); err == nil {
				err = push(&vector.Batch{Cols: shown, N: b.N, Sel: b.Sel})
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// run returns the rows of a query, each as its values between bars.
func (f *fixture) run(ctx context.Context, query string) (rows []string, err error) {
	env := expr.Env{MaxValue: 256 << 10}
	p, err := bind.Bind(query, bind.Options{Catalog: f, Env: env})
	if err == nil {
		err = optimize.Optimize(p, env)
	}
	if err != nil {
		return nil, err
	}
	result := &exec.Consumer{Ordered: true, Open: func(w *exec.Worker, _ exec.Push) (exec.Operator, error) {
		return exec.Operator{Push: func(b *vector.Batch) error {
			if err := w.AwaitTurn(); err != nil {
				return err
			}
			if f.onBatch != nil {
				f.onBatch()
			}
			for _, i := range b.Rows() {
				var row []types.Value
				for _, v := range b.Cols {
					row = append(row, v.Value(int(i)))
				}
				rows = append(rows, showRow(row...))
			}
			return nil
		}}, nil
	}}
	q := exec.New(p, f, env)
	graph := &schedule.Graph{
		Setups: []func(*schedule.Setup) error{func(s *schedule.Setup) error { return s.ReservePerWorker(exec.HeapPerWorker(p)) }},
		Steps: []*schedule.Step{{Drive: func(s *schedule.Session) error {
			free := s.Pool().Free()
			if err := q.Execute(s, result); err != nil || s.Pool().Free() == free {
				return err
			}
			return errors.New("the query has kept memory")
		}}},
	}
	cfg := schedule.Config{
		Output: output.Options{Stdout: io.Discard}, Reducers: 1,
		Memory: f.memory, MaxRecord: int64(env.MaxValue), Workers: f.workers,
	}
	if f.stressed {
		ctx = stress.With(ctx)
	}
	if f.stats, err = (schedule.Local{}).Execute(ctx, cfg, graph); err == nil {
		f.explain = p.Explain(q.Figures)
	}
	return rows, err
}

func showRow(row ...types.Value) string {
	var texts []string
	for _, v := range row {
		texts = append(texts, v.String())
	}
	return strings.Join(texts, "|")
}

// fixtures have ample memory, little, and none.
func fixtures() []*fixture {
	return []*fixture{{workers: 3, memory: 1 << 30}, {workers: 2, memory: 20 << 20}, {workers: 2, memory: 64 << 20, stressed: true}}
}

func TestQueries(t *testing.T) {
	for _, c := range []struct{ query, want string }{
		{"SELECT i * 2 FROM range(300000) r(i) WHERE i % 70000 = 1", "2 140002 280002 420002 560002"},
		{"FROM range(4000000000000) LIMIT 3 OFFSET 131071", "131071 131072 131073"},
		{"FROM range(100) OFFSET 98", "98 99"},
		{"FROM range(100) LIMIT 0", ""},
		{"FROM ((FROM range(9) LIMIT 2) UNION ALL (FROM range(5, 9) LIMIT 3) UNION ALL FROM range(4000000000000)) LIMIT 4", "0 1 5 6"},
		{"SELECT i + 1 FROM (FROM range(50) r(i) ORDER BY i DESC LIMIT 5) LIMIT 2 OFFSET 1", "49 48"},
		{"WITH w AS MATERIALIZED (SELECT i, i * i FROM range(40) r(i) WHERE i % 15 = 2) FROM w UNION ALL FROM w", "2|4 17|289 32|1024 2|4 17|289 32|1024"},
		{"SELECT i, unnest(a), unnest(['x']) FROM (VALUES (1, [4, NULL]), (2, []), (3, NULL)) v(i, a)", "1|4|x 1|NULL|NULL 2|NULL|x 3|NULL|x"},
		{"SELECT count(*), sum(n) FROM (SELECT unnest(l) n FROM (SELECT list(i) l FROM range(3000) r(i)))", "3000|4498500"},
		{"SELECT count(*), sum(i), list(i), median(i), count(DISTINCT i) FROM range(0) r(i)", "0|NULL|NULL|NULL|0"},
		{"SELECT i, count(*) FROM range(0) r(i) GROUP BY ROLLUP (i)", "NULL|0"},
		{"SELECT i, count(*) FROM range(0) r(i) GROUP BY i", ""},
		{"SELECT i % 2, i % 3, sum(i), median(i) FROM range(4) r(i) GROUP BY CUBE (i % 2, i % 3) HAVING count(*) > 1 ORDER BY 1, 2",
			"0|NULL|2|1.0 1|NULL|4|2.0 NULL|0|3|1.5 NULL|NULL|6|1.5"},
		{"SELECT a = INTERVAL 1 MONTH, length(a::TEXT), count(*) FROM (VALUES (INTERVAL 1 MONTH), (INTERVAL 30 DAY), (INTERVAL 45 DAY)) v(a) GROUP BY a ORDER BY a", "true|7|2 false|7|1"},
		{"SELECT x, count(*) FROM (VALUES (0::DOUBLE), ('-0'::DOUBLE), ('nan'), ('nan')) v(x) GROUP BY x ORDER BY x", "0.0|2 nan|2"},
		{"SELECT count(*) FROM (SELECT DISTINCT x FROM (VALUES (0), (NULL), (-9223372036854775807 - 1), (4611686018427387904), (-1)) v(x))", "5"},
		{"SELECT count(*) FROM (SELECT DISTINCT i % 3 * 1073741824, i % 4, nullif(repeat(chr(1), i % 5), chr(1)) FROM range(9000) r(i))", "60"},
		{"SELECT count(*) FROM (SELECT DISTINCT i % 3 - 1, i % 4, nullif(repeat(chr(1), i % 5 // 2), chr(1)) FROM range(9000) r(i))", "36"},
		{"SELECT sum(x), avg(x) FROM (VALUES (1e300), (1e150), (1e0), (-1e300), (-1e150)) v(x)", "1.0|0.2"},
		{"SELECT sum(x) FROM (VALUES (1e308), (1e308), (-1e308)) v(x)", "1e+308"},
		{"SELECT sum(x) FROM (VALUES (1e0), ('inf'::DOUBLE)) v(x)", "inf"},
		{"SELECT sum(x) FROM (VALUES (9223372036854775807), (9223372036854775807)) v(x)", "18446744073709551614"},
		{"SELECT var_pop(1e9 + i), var_samp(i), corr(i, -2 * i), corr(i, 1), stddev_samp(i) FILTER (i = 0) FROM range(3) r(i)", "0.6666666666666666|1.0|-1.0|nan|NULL"},
		{"SELECT median(x), quantile_cont(-x, 0.26), quantile_disc(x, 0.26), avg(x) FROM (VALUES (1.0), (1.1), (1.2), (1.5)) v(x)", "1.1|-1.2|1.1|1.2"},
		{"SELECT avg(t), median(t) FROM (VALUES (TIME '01:00:00'), (TIME '02:00:00')) v(t)", "01:30:00|01:30:00"},
		{"SELECT avg(a)::TEXT = '15 days 12:00:00' FROM (VALUES (INTERVAL 1 MONTH), (INTERVAL 1 DAY)) v(a)", "true"},
		{"SELECT sum(s::INT) FILTER (s <> 'x'), bool_and(s < 'x'), bool_or(s < 'x'), count_if(s = '1') FROM (VALUES ('1'), ('x')) v(s)", "1|false|true|1"},
	} {
		for _, f := range fixtures() {
			rows, err := f.run(t.Context(), c.query)
			if got := strings.Join(rows, " "); err != nil || got != c.want {
				t.Errorf("%s\nwith %d bytes: %q, %v; want %q", c.query, f.memory, got, err, c.want)
			}
		}
	}
}

func TestQueriesThatFail(t *testing.T) {
	for query, want := range map[string]string{
		"SELECT sum(170141183460469231731687303715884105727) FROM range(2)": "the sum is out of range for HUGEINT",
		"SELECT sum(9999999999999999999999999999999999999.9) FROM range(2)": "the sum is out of range for DECIMAL(38,1)",
		"SELECT sum(1e308) FROM range(2)":                                   "the sum is out of range for DOUBLE",
		"SELECT stddev(1e200 * i) FROM range(2) r(i)":                       "stddev_samp is out of range",
		"SELECT list(i) FROM range(100000) r(i)":                            "list is longer than 256 KiB (raise --max-record",
		"SELECT string_agg(i::TEXT) FROM range(100000) r(i)":                "string_agg is longer than 256 KiB",
	} {
		if _, err := fixtures()[0].run(t.Context(), query); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v; want %q", query, err, want)
		}
	}
}

func TestLargeQueriesSpill(t *testing.T) {
	for query, want := range map[string]string{
		"SELECT count(*), sum(n), max(s) FROM (SELECT i % 200000, count(*) n, min('a long text, number ' || i) s FROM range(400000) r(i) GROUP BY 1)": "200000|400000|a long text, number 299999",
		"SELECT median(i), count(DISTINCT i // 2), mode(i // 7) FROM range(400000) r(i)":                                                              "199999.5|200000|0",
		"WITH w AS MATERIALIZED (SELECT i, repeat('x', 100) s FROM range(200000) r(i)) SELECT last(i), count(s) FROM (FROM w UNION ALL FROM w)":       "199999|400000",
		"SELECT i, length(s) FROM (SELECT i, repeat('x', 100) s FROM range(200000) r(i) ORDER BY i % 2, i DESC OFFSET 199999)":                        "1|100",
	} {
		for i, f := range fixtures()[:2] {
			rows, err := f.run(t.Context(), query)
			if got := strings.Join(rows, " "); err != nil || got != want {
				t.Errorf("%s\nwith %d bytes: %q, %v; want %q", query, f.memory, got, err, want)
			}
			if spills := i == 1; (f.stats.Spills > 0) != spills || strings.Contains(f.explain, "spills") != spills {
				t.Errorf("%s\nwith %d bytes: %d spills in\n%s", query, f.memory, f.stats.Spills, f.explain)
			}
		}
	}
}

func TestLongValues(t *testing.T) {
	const long = "SELECT i, repeat(chr(65 + (i % 26)::INT), (i * 79190 % 200000)::INT + 1) s FROM range(12) r(i)"
	var total, last int
	for i := range 12 {
		last = i*79190%200000 + 1
		total += last
	}
	for _, query := range []string{
		"SELECT sum(length(s)), length(last(s)) FROM (" + long + ")",
		"SELECT sum(length(s)), arg_max(length(s), i) FROM (SELECT s, max(i) i FROM (" + long + ") GROUP BY s)",
		"SELECT sum(length(s)), arg_max(length(s), i) FROM (SELECT i, max(s) s FROM (" + long + ") GROUP BY i)",
		"SELECT sum(length(a) + length(b) + length(c)) // 3, arg_max(length(c), i) FROM (SELECT i, min(s) a, first(s) b, last(s) c FROM (" + long + ") GROUP BY i)",
		"SELECT sum(length(s)), arg_max(length(s), i) FROM (SELECT i, mode(s) s FROM (" + long + ") GROUP BY i)",
		"SELECT sum(length(s)), arg_max(length(s), i) FROM (" + long + " ORDER BY s LIMIT 100)",
		"WITH w AS MATERIALIZED (" + long + ") SELECT sum(length(s)) // 2, length(last(s)) FROM (FROM w UNION ALL FROM w)",
	} {
		for _, f := range fixtures() {
			rows, err := f.run(t.Context(), query)
			if want := fmt.Sprint(total, "|", last); err != nil || !slices.Equal(rows, []string{want}) {
				t.Errorf("%s\nwith %d bytes: %q, %v; want %q", query, f.memory, rows, err, want)
			}
		}
	}
}

func TestStoresNoticeAFaultyDisk(t *testing.T) {
	const query = "WITH w AS MATERIALIZED (FROM range(100)) FROM w UNION ALL FROM w"
	for want, fault := range map[error]disk.Hook{
		syscall.ENOSPC: func(disk.Op, string, []byte) error { return syscall.ENOSPC },
		spill.ErrCorrupt: func(_ disk.Op, _ string, data []byte) error {
			if len(data) > 0 {
				data[len(data)-1]++
			}
			return nil
		},
	} {
		if _, err := fixtures()[2].run(disk.WithHook(t.Context(), fault), query); !errors.Is(err, want) {
			t.Errorf("%v; want %v", err, want)
		}
	}
}

func TestStagesAreNodes(t *testing.T) {
	f := fixtures()[0]
	if _, err := f.run(t.Context(), "SELECT i % 7 FROM range(100) r(i) GROUP BY 1"); err != nil {
		t.Fatal(err)
	}
	rows := map[string]int64{}
	for _, stage := range f.stats.Stages {
		rows[stage.Name] = stage.Records
	}
	if rows["range"] != 100 || rows["aggregate"] != 7 {
		t.Errorf("the stages have the rows %v", rows)
	}
}

func TestCancellingEndsAQuery(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	f, batches := fixtures()[0], 0
	f.onBatch = func() {
		batches++
		cancel()
	}
	if _, err := f.run(ctx, "FROM range(4000000000000)"); !errors.Is(err, context.Canceled) || batches != 1 {
		t.Errorf("%v after %d batches", err, batches)
	}
}

func BenchmarkQueries(b *testing.B) {
	for name, query := range map[string]string{
		"NoKey":    "SELECT count(*), sum(i), max(i) FROM range(2000000) r(i)",
		"FewKeys":  "SELECT CASE WHEN i & 1 = 0 THEN 'A' ELSE 'B' END, i & 2, count(*), sum(i), avg(i) FROM range(2000000) r(i) GROUP BY ALL",
		"ManyKeys": "SELECT max(n) FROM (SELECT i // 4, sum(i) n FROM range(2000000) r(i) GROUP BY 1)",
		"Median":   "SELECT median(i * 7919 % 1000003) FROM range(2000000) r(i)",
		"Top":      "FROM range(2000000) r(i) ORDER BY i * 7919 % 1000003 LIMIT 10",
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if _, err := (&fixture{workers: 1, memory: 256 << 20}).run(b.Context(), query); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
