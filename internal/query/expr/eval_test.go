package expr

import (
	"errors"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/mrbatch/mrbatch/internal/query/types"
	"github.com/mrbatch/mrbatch/internal/query/vector"
)

// overColumns parses an expression whose typed constants stand for the columns of b, in order.
func overColumns(text string, env Env) (*Expr, *Evaluator, *vector.Batch) {
	b := &vector.Batch{}
	var input []ColumnID
	e := must(parse(text, func(e *Expr) *Expr {
		v := vector.New(e.Type)
		v.Fill(e.Value, vector.MaxRows)
		b.Cols, b.N, input = append(b.Cols, v), vector.MaxRows, append(input, ColumnID(len(input)))
		return Column(input[len(input)-1], e.Type, "")
	}))
	e = Fold(e, env)
	return e, must(Compile(e, input, env)), b
}

func TestArithmeticIsExactOrFails(t *testing.T) {
	reference := map[string]func(z, x, y *big.Rat) *big.Rat{"+": (*big.Rat).Add, "-": (*big.Rat).Sub, "*": (*big.Rat).Mul}
	names := rapid.SampledFrom([]string{"TINYINT", "INTEGER", "BIGINT", "UINTEGER", "UBIGINT", "HUGEINT", "DECIMAL(15,2)", "DECIMAL(18,0)", "DECIMAL(30,4)"})
	rat := func(v types.Value) *big.Rat {
		r, _ := new(big.Rat).SetString(v.String())
		return r
	}
	rapid.Check(t, func(t *rapid.T) {
		op := rapid.SampledFrom([]string{"+", "-", "*"}).Draw(t, "op")
		e, ev, b := overColumns("'0'::"+names.Draw(t, "left")+" "+op+" '0'::"+names.Draw(t, "right"), Env{})
		least, greatest := e.Type.Range()
		for range 30 { // one evaluator, so that narrow batches follow wide ones
			b.Reset(3)
			for _, v := range b.Cols {
				for i := range b.N {
					n := types.Wide(rapid.Int64().Draw(t, "n"))
					for !v.Type.Holds(n) {
						n, _ = n.QuoRem(types.Wide(-7))
					}
					v.SetInt128(i, n)
				}
			}
			got, err := ev.Eval(b)
			overflows := false
			for i := range b.N {
				want := reference[op](new(big.Rat), rat(b.Cols[0].Value(i)), rat(b.Cols[1].Value(i)))
				overflows = overflows || want.Cmp(rat(types.Value{Type: e.Type, Int: least})) < 0 || want.Cmp(rat(types.Value{Type: e.Type, Int: greatest})) > 0
				if err == nil && rat(got.Value(i)).Cmp(want) != 0 {
					t.Fatalf("row %d is %s, want %s", i, got.Value(i), want.FloatString(8))
				}
			}
			if overflows != (err != nil) || overflows && !CanFail(e) {
				t.Fatalf("overflows: %t, but the error is %v", overflows, err)
			}
		}
	})
}

// TestBatchesAgreeWithRows compares random conditions over a batch with the same over constants.
func TestBatchesAgreeWithRows(t *testing.T) {
	integer := types.Integer.Type()
	rapid.Check(t, func(t *rapid.T) {
		pick := func(n int) int { return rapid.IntRange(0, n-1).Draw(t, "choice") }
		value := func() types.Value {
			return types.Value{Type: integer, Int: types.Wide(int64(pick(3))), Null: pick(4) == 3}
		}
		var number, condition func(depth int) *Expr
		number = func(depth int) *Expr {
			switch pick(2 + 2*min(depth, 1)) {
			case 0:
				return Column(ColumnID(pick(2)), integer, "")
			case 1:
				return Const(value())
			case 2:
				return must(Call("coalesce", number(depth-1), number(depth-1), number(depth-1)))
			}
			return must(Case([]*Expr{condition(depth - 1), condition(depth - 1)}, []*Expr{number(0), number(depth - 1)}, number(0)))
		}
		condition = func(depth int) *Expr {
			switch 1 + 3*min(depth, 1) - pick(2+3*min(depth, 1)) {
			case 0:
				return must(Compare(OpEq+Op(pick(8)), number(depth), number(depth)))
			case 2, 4:
				return Or(condition(depth-1), Not(condition(depth-1)), condition(depth-1))
			case 3:
				return And(condition(depth-1), condition(depth-1))
			}
			return must(In(number(depth), number(0), number(0)))
		}
		e, b := condition(3), vector.NewBatch([]types.Type{integer, integer})
		ev := must(Compile(Fold(e, Env{}), []ColumnID{0, 1}, Env{}))
		for range 3 {
			b.Reset(pick(12))
			b.Sel = []int32{}
			want := []int32{}
			var values []types.Value
			for i := range int32(b.N) {
				b.Cols[0].Set(int(i), value())
				b.Cols[1].Set(int(i), value())
				values = append(values, must(Evaluate(Rewrite(e, func(n *Expr) *Expr {
					if n.Op == OpColumn {
						return Const(b.Cols[n.Column].Value(int(i)))
					}
					return n
				}), Env{})))
				if values[i].IsTrue() && RejectsNull(e, func(id ColumnID) bool { return b.Cols[id].IsNull(int(i)) }) {
					t.Fatalf("%s is true of row %d, whose NULLs it should reject", e, i)
				}
				if pick(4) == 3 {
					continue
				}
				b.Sel = append(b.Sel, i)
				if values[i].IsTrue() {
					want = append(want, i)
				}
			}
			if got := must(ev.Select(b)); got == nil || !slices.Equal(got, want) {
				t.Fatalf("%s selects %v, want %v", e, got, want)
			}
			got := must(ev.Eval(b))
			for _, i := range b.Sel {
				if !got.Value(int(i)).Identical(values[i]) {
					t.Fatalf("%s at row %d is %s, want %s", e, i, got.Value(int(i)), values[i])
				}
			}
		}
	})
}

func TestLongValues(t *testing.T) {
	env := Env{MaxValue: 100_000}
	_, ev, b := overColumns("repeat('ab'::VARCHAR, 9000000000000000000)", env)
	if _, err := ev.Eval(b); err == nil || !strings.Contains(err.Error(), "--max-record") {
		t.Errorf("a value past the limit: %v", err)
	}
	_, ev, b = overColumns("length(repeat('ab'::VARCHAR, 5000)) = 10000", env)
	if _, err := ev.Eval(b); !errors.Is(err, ErrTooLarge) {
		t.Errorf("a batch of long values: %v", err)
	}
	if rows, err := ev.Select(b); len(rows) != b.N {
		t.Errorf("Select kept %d rows of %d: %v", len(rows), b.N, err)
	}
}

// TestDifferencesFromDuckDB has the answers that are on purpose not DuckDB's.
func TestDifferencesFromDuckDB(t *testing.T) {
	for text, want := range map[string]string{
		"1.3 = '1.25'": "BOOLEAN\tfalse",
		"9999999999999.99::DECIMAL(15,2) * 9999999999999.99::DECIMAL(15,2)": "DECIMAL(30,4)\t99999999999999800000000000.0001",
		"TIMESTAMPTZ '2023-11-05 08:40:00Z'::VARCHAR":                       "VARCHAR\t2023-11-05T01:40:00-07:00",
		"date_trunc('hour', TIMESTAMPTZ '2023-11-05 08:40:00Z')::VARCHAR":   "VARCHAR\t2023-11-05T01:00:00-07:00",
		"date_trunc('hour', TIMESTAMPTZ '2023-11-05 09:40:00Z')::VARCHAR":   "VARCHAR\t2023-11-05T01:00:00-08:00",
	} {
		if got := answer(text, true); got != want {
			t.Errorf("%s gives %q, want %q", text, got, want)
		}
	}
}

// TestNoCallPanics calls every function with awkward arguments of every type that it takes.
func TestNoCallPanics(t *testing.T) {
	var pool []*Expr
	for _, text := range []string{
		"NULL", "0", "-1", "'-9223372036854775808'::BIGINT", "9223372036854775807", "99999999999999999999999999999999999999", "0.5", "'nan'::DOUBLE", "true",
		"''", "'é%{'", "'day'", "DATE '4000000-01-01'", "TIMESTAMPTZ '1969-12-31 23:59:59Z'", "TIME '24:00'", "INTERVAL '-1 month'", "[]", "[NULL, 'a']", "{'day': 1}", "'[{}]'::JSON",
	} {
		pool = append(pool, Fold(must(parse(text, nil)), Env{}))
	}
	random := rand.New(rand.NewPCG(1, 2))
	for _, f := range registry.rows {
		params, _ := f.parameters()
		for range 300 {
			args := make([]*Expr, max(len(params)+random.IntN(3)/2-random.IntN(3)/2, 0))
			for k := range args {
				args[k] = pool[random.IntN(len(pool))]
			}
			func() {
				defer func() {
					if r := recover(); r != nil {
						t.Errorf("%s of %v: %v", f.names, args, r)
					}
				}()
				if e, err := Call(strings.Fields(f.names)[0], args...); err == nil {
					v, _ := Evaluate(e, Env{MaxValue: 1000})
					_ = v.String()
				}
			}()
		}
	}
}

var common = []string{
	"'15.5'::DECIMAL(15,2) * (1 - '0.05'::DECIMAL(15,2)) * (1 + '0.05'::DECIMAL(15,2))",
	"DATE '1995-01-01' < '1996-01-01'",
	"'some special deposits and requests'::VARCHAR LIKE '%special%requests%'",
	"substring('13-761-547'::VARCHAR, 1, 2) IN ('31', '23', '13')",
	"if('MAIL'::VARCHAR = 'SHIP', 1, 0)",
	"year(DATE '1995-01-01')",
	"upper('text'::VARCHAR) || '12'::BIGINT",
	"'12.5'::VARCHAR::DOUBLE",
	"date_trunc('month', TIMESTAMP '2024-03-15 18:30')",
	"string_split('a,b'::VARCHAR, ',')[2]",
	"strftime(DATE '2024-03-15', '%Y-%m')",
}

func TestRowsDoNotAllocate(t *testing.T) {
	for _, text := range common {
		_, ev, b := overColumns(text, Env{})
		if n := testing.AllocsPerRun(5, func() { must(ev.Eval(b)) }); n > 2 {
			t.Errorf("%s allocates %v times for a batch", text, n)
		}
	}
}

func BenchmarkEval(b *testing.B) {
	for _, text := range common {
		b.Run(text, func(b *testing.B) {
			_, ev, batch := overColumns(text, Env{})
			for b.Loop() {
				must(ev.Eval(batch))
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*batch.N), "ns/row")
		})
	}
}
