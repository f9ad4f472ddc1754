package exec_test

import (
	"cmp"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/mrbatch/mrbatch/internal/query/plan"
	"github.com/mrbatch/mrbatch/internal/query/types"
)

// The columns of a random table.
const (
	colID = iota
	colSmall
	colWide
	colText
	colFloat
)

type tableRows = [][]types.Value

func (f *fixture) fill(r *rand.Rand) {
	bigint, huge := types.BigInt.Type(), types.HugeInt.Type()
	f.columns = []plan.TableColumn{
		{Name: "id", Type: bigint}, {Name: "n", Type: bigint}, {Name: "w", Type: huge},
		{Name: "s", Type: types.Varchar.Type()}, {Name: "x", Type: types.Double.Type()},
	}
	count, spread, exponents, nulls := r.IntN(1<<r.IntN(12)+1), 1+r.IntN(1<<r.IntN(7)), 1+r.IntN(1<<r.IntN(9)), r.IntN(3)
	f.rows, f.perTask = nil, 1+r.IntN(count+1)/2+count/8
	for id := range count {
		row := []types.Value{
			types.IntValue(bigint, int64(id)), types.IntValue(bigint, int64(r.IntN(spread)-2)),
			{Type: huge, Int: types.Int128{Hi: int64(r.IntN(3) - 1), Lo: uint64(r.IntN(spread))}},
			types.TextValue(strings.Repeat("a", r.IntN(spread)%19) + []string{"", "b", "\x00"}[r.IntN(3)]),
			types.DoubleValue(math.Ldexp(r.NormFloat64(), r.IntN(exponents))),
		}
		for c := colSmall; c < len(row); c++ {
			if r.IntN(8) < nulls {
				row[c] = types.NullValue(row[c].Type)
			}
		}
		f.rows = append(f.rows, row)
	}
}

func columnOf(rows tableRows, c int, nulls bool) (values []types.Value) {
	for _, row := range rows {
		if nulls || !row[c].Null {
			values = append(values, row[c])
		}
	}
	return values
}

func sortedBy(rows tableRows, c, sign int) tableRows {
	return slices.SortedStableFunc(slices.Values(rows), func(a, b []types.Value) int {
		if a[c].Null || b[c].Null {
			return types.Compare(a[c], b[c])
		}
		return sign * types.Compare(a[c], b[c])
	})
}

func ascendingValues(rows tableRows, c int) []types.Value {
	return columnOf(sortedBy(rows, c, 1), c, false)
}

func uniqueValues(rows tableRows, c int) []types.Value {
	return slices.CompactFunc(ascendingValues(rows, c), types.Value.Identical)
}

func valueAt(values []types.Value, i int) string {
	if len(values) == 0 {
		return "NULL"
	}
	return values[(i+len(values))%len(values)].String()
}

func rowsWhere(rows tableRows, keep func([]types.Value) bool) tableRows {
	return slices.DeleteFunc(slices.Clone(rows), func(row []types.Value) bool { return !keep(row) })
}

// exactMoment shows what f makes of the exact count, sum and sum of squares.
func exactMoment(values []types.Value, f func(n, sum, squares *big.Rat) *big.Rat) string {
	if len(values) == 0 {
		return "NULL"
	}
	sum, squares := new(big.Rat), new(big.Rat)
	for _, v := range values {
		x, _ := new(big.Rat).SetString(v.Int.String())
		if v.Type.IsFloat() {
			x.SetFloat64(v.Float)
		}
		sum.Add(sum, x)
		squares.Add(squares, x.Mul(x, x))
	}
	if f == nil && !values[0].Type.IsFloat() {
		return sum.Num().String()
	}
	if f != nil {
		sum = f(big.NewRat(int64(len(values)), 1), sum, squares)
	}
	x, _ := sum.Float64()
	return types.DoubleValue(x).String()
}

func exactMean(n, sum, _ *big.Rat) *big.Rat { return sum.Quo(sum, n) }

func exactVariance(n, sum, squares *big.Rat) *big.Rat {
	mean := exactMean(n, sum, nil)
	return squares.Sub(squares.Quo(squares, n), mean.Mul(mean, mean))
}

func listOf(values []types.Value) string {
	if len(values) == 0 {
		return "NULL"
	}
	return types.NestedValue(types.ListOf(values[0].Type), values...).String()
}

func plainMode(values []types.Value) string {
	counts, best := map[string]int{}, "NULL"
	for _, v := range values {
		counts[v.String()]++
	}
	for _, v := range values {
		if counts[v.String()] > counts[best] {
			best = v.String()
		}
	}
	return best
}

// plainCalls has a plain version of each call, in which % stands for any column.
var plainCalls = []struct {
	sql  string
	eval func(rows tableRows, c int) string
}{
	{"count(*)", func(r tableRows, _ int) string { return fmt.Sprint(len(r)) }},
	{"count(%)", func(r tableRows, c int) string { return fmt.Sprint(len(columnOf(r, c, false))) }},
	{"count(DISTINCT %)", func(r tableRows, c int) string { return fmt.Sprint(len(uniqueValues(r, c))) }},
	{"sum(n)", func(r tableRows, _ int) string { return exactMoment(columnOf(r, colSmall, false), nil) }},
	{"sum(w)", func(r tableRows, _ int) string { return exactMoment(columnOf(r, colWide, false), nil) }},
	{"sum(DISTINCT w)", func(r tableRows, _ int) string { return exactMoment(uniqueValues(r, colWide), nil) }},
	{"sum(x)", func(r tableRows, _ int) string { return exactMoment(columnOf(r, colFloat, false), nil) }},
	{"avg(n)", func(r tableRows, _ int) string { return exactMoment(columnOf(r, colSmall, false), exactMean) }},
	{"avg(w)", func(r tableRows, _ int) string { return exactMoment(columnOf(r, colWide, false), exactMean) }},
	{"avg(x)", func(r tableRows, _ int) string { return exactMoment(columnOf(r, colFloat, false), exactMean) }},
	{"var_pop(x)", func(r tableRows, _ int) string { return exactMoment(columnOf(r, colFloat, false), exactVariance) }},
	{"min(%)", func(r tableRows, c int) string { return valueAt(ascendingValues(r, c), 0) }},
	{"max(%)", func(r tableRows, c int) string { return valueAt(ascendingValues(r, c), -1) }},
	{"first(%)", func(r tableRows, c int) string { return valueAt(columnOf(r, c, true), 0) }},
	{"last(%)", func(r tableRows, c int) string { return valueAt(columnOf(r, c, true), -1) }},
	{"any_value(%)", func(r tableRows, c int) string { return valueAt(columnOf(r, c, false), 0) }},
	{"first(% ORDER BY s DESC)", func(r tableRows, c int) string { return valueAt(columnOf(sortedBy(r, colText, -1), c, true), 0) }},
	{"last(% ORDER BY n)", func(r tableRows, c int) string { return valueAt(columnOf(sortedBy(r, colSmall, 1), c, true), -1) }},
	{"arg_max(id, %)", func(r tableRows, c int) string {
		return valueAt(columnOf(sortedBy(rowsWhere(r, func(row []types.Value) bool { return !row[c].Null }), c, -1), colID, true), 0)
	}},
	{"arg_min(%, n)", func(r tableRows, c int) string {
		return valueAt(columnOf(sortedBy(rowsWhere(r, func(row []types.Value) bool { return !row[colSmall].Null }), colSmall, 1), c, false), 0)
	}},
	{"quantile_disc(%, 0.25)", func(r tableRows, c int) string {
		values := ascendingValues(r, c)
		return valueAt(values, (len(values)-1)/4)
	}},
	{"quantile_disc(DISTINCT %, 0.5)", func(r tableRows, c int) string {
		values := uniqueValues(r, c)
		return valueAt(values, (len(values)-1)/2)
	}},
	{"median(n)", func(r tableRows, _ int) string {
		values := ascendingValues(r, colSmall)
		return exactMoment(values[(len(values)-1)/2:min(len(values)/2+1, len(values))], exactMean)
	}},
	{"mode(%)", func(r tableRows, c int) string { return plainMode(columnOf(r, c, false)) }},
	{"mode(% ORDER BY id DESC)", func(r tableRows, c int) string { return plainMode(columnOf(sortedBy(r, colID, -1), c, false)) }},
	{"list(%)", func(r tableRows, c int) string { return listOf(columnOf(r, c, true)) }},
	{"list(% ORDER BY w DESC)", func(r tableRows, c int) string { return listOf(columnOf(sortedBy(r, colWide, -1), c, true)) }},
	{"list(DISTINCT % ORDER BY % DESC)", func(r tableRows, c int) string {
		return listOf(slices.CompactFunc(columnOf(sortedBy(r, c, -1), c, true), types.Value.Identical))
	}},
	{"string_agg(s, '|')", func(r tableRows, _ int) string {
		if values := columnOf(r, colText, false); len(values) > 0 {
			return showRow(values...)
		}
		return "NULL"
	}},
}

func TestAggregatesAgreeWithPlainVersions(t *testing.T) {
	for seed := range uint64(240) {
		r, f := rand.New(rand.NewPCG(seed, 1)), fixtures()[seed%3]
		f.fill(r)
		keys := r.Perm(len(f.columns))[:r.IntN(3)]
		var names, calls []string
		var evals []func(tableRows) string
		for _, c := range keys {
			names = append(names, f.columns[c].Name)
		}
		for range r.IntN(1<<r.IntN(4)+1) + max(1-len(keys), 0) {
			call, c, filtered := plainCalls[r.IntN(len(plainCalls))], r.IntN(len(f.columns)), r.IntN(4) == 0
			text := strings.ReplaceAll(call.sql, "%", f.columns[c].Name)
			if filtered {
				text += " FILTER (n > 0)"
			}
			calls = append(calls, text)
			evals = append(evals, func(rows tableRows) string {
				return call.eval(rowsWhere(rows, func(row []types.Value) bool { return !filtered || row[colSmall].Int64() > 0 }), c)
			})
		}
		query, least := "SELECT "+strings.Join(slices.Concat(names, calls), ", ")+" FROM t WHERE id % 5 <> 3", len(keys)
		switch {
		case len(keys) == 0:
		case r.IntN(4) == 0:
			query, least = query+" GROUP BY ROLLUP ("+strings.Join(names, ", ")+")", 0
		default:
			query += " GROUP BY " + strings.Join(names, ", ")
		}

		var want []string
		for used := least; used <= len(keys); used++ {
			groups := map[string]tableRows{}
			if used == 0 {
				groups[strings.Repeat("NULL|", len(keys))] = nil
			}
			for _, row := range rowsWhere(f.rows, func(row []types.Value) bool { return row[colID].Int64()%5 != 3 }) {
				key := ""
				for _, c := range keys[:used] {
					key += row[c].String() + "|"
				}
				key += strings.Repeat("NULL|", len(keys)-used)
				groups[key] = append(groups[key], row)
			}
			for key, rows := range groups {
				for _, eval := range evals {
					key += eval(rows) + "|"
				}
				want = append(want, strings.TrimSuffix(key, "|"))
			}
		}
		got, err := f.run(t.Context(), query)
		slices.Sort(got)
		slices.Sort(want)
		checkRows(t, seed, query, got, want, err)
	}
}

func checkRows(t *testing.T, seed uint64, query string, got, want []string, err error) {
	t.Helper()
	if err != nil || len(got) != len(want) {
		t.Fatalf("seed %d: %s\nhas %d rows and error %v; want %d rows", seed, query, len(got), err, len(want))
	}
	for i := range got {
		if got[i] != want[i] {
			t.Fatalf("seed %d: %s\nrow %d is %.300q; want %.300q", seed, query, i, got[i], want[i])
		}
	}
}

func TestSortAgreesWithAStableSort(t *testing.T) {
	for seed := range uint64(90) {
		r, f := rand.New(rand.NewPCG(seed, 2)), fixtures()[seed%3]
		f.fill(r)
		first, second := r.IntN(len(f.columns)), r.IntN(len(f.columns))
		query := fmt.Sprintf("FROM t ORDER BY %s DESC, %s", f.columns[first].Name, f.columns[second].Name)
		rows := sortedBy(sortedBy(f.rows, second, 1), first, -1)
		if r.IntN(2) == 0 {
			limit, offset := cmp.Or(r.IntN(12), 20000), r.IntN(3)
			query += fmt.Sprintf(" LIMIT %d OFFSET %d", limit, offset)
			rows = rows[min(offset, len(rows)):min(offset+limit, len(rows))]
		}
		var want []string
		for _, row := range rows {
			want = append(want, showRow(row...))
		}
		got, err := f.run(t.Context(), query)
		checkRows(t, seed, query, got, want, err)
	}
}
