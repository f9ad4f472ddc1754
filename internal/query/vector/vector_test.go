package vector

import (
	"bytes"
	"cmp"
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/mrbatch/mrbatch/internal/query/types"
)

func drawValue(t *rapid.T, typ types.Type) types.Value {
	v := types.Value{Type: typ, Null: rapid.IntRange(0, 5).Draw(t, "null") == 5}
	switch {
	case v.Null:
	case typ.IsNested():
		n := len(typ.Fields)
		if typ.Kind == types.List {
			n = rapid.IntRange(0, 3).Draw(t, "length")
		}
		for i := range n {
			v.Str += string(types.AppendElement(nil, drawValue(t, typ.ElementType(i))))
		}
	case typ.Kind == types.Double:
		v.Float = rapid.OneOf(rapid.Float64(), rapid.SampledFrom([]float64{math.NaN(), math.Copysign(0, -1), 0, math.Inf(-1)})).Draw(t, "float")
	case typ.Kind == types.Varchar:
		v.Str = strings.Repeat(string(rapid.SliceOfN(rapid.SampledFrom([]byte{0, 1, 2, 'a', 0xfe, 0xff}), 0, 4).Draw(t, "text")), rapid.SampledFrom([]int{1, 127}).Draw(t, "times"))
	case typ.Kind == types.Interval:
		v.Int = types.Span{Months: rapid.Int32Range(-2, 2).Draw(t, "months"), Days: 30 * rapid.Int32Range(-2, 2).Draw(t, "days"), Micros: rapid.Int64().Draw(t, "micros")}.Pack()
	default:
		v.Int = types.Wide(rapid.Int64().Draw(t, "int"))
		if typ.Kind == types.HugeInt && rapid.Bool().Draw(t, "wide") {
			v.Int.Hi = rapid.Int64().Draw(t, "high")
		}
	}
	return v
}

// compareSlowly orders values without relying on how nested ones are encoded.
func compareSlowly(a, b types.Value) int {
	if a.Null || b.Null || !a.Type.IsNested() {
		return types.Compare(a, b)
	}
	elements := func(v types.Value) (list []types.Value) {
		for _, e := range v.Elements() {
			list = append(list, e)
		}
		return list
	}
	return slices.CompareFunc(elements(a), elements(b), compareSlowly)
}

func TestEncodingsKeepValuesAndOrder(t *testing.T) {
	text := types.Varchar.Type()
	all := []types.Type{
		types.BigInt.Type(), types.HugeInt.Type(), types.Double.Type(), text, types.Interval.Type(), types.ListOf(types.ListOf(text)),
		types.ListOf(types.StructOf(types.Field{Name: "a", Type: types.HugeInt.Type()}, types.Field{Name: "b", Type: types.Double.Type()})),
	}
	rapid.Check(t, func(t *rapid.T) {
		const n = 24
		columns := rapid.SliceOfN(rapid.SampledFrom(all), 1, 2).Draw(t, "types")
		orders := rapid.SliceOfN(rapid.Make[Order](), 2, 2).Draw(t, "orders")
		b, copied, fromKeys, fromRows := NewBatch(columns), NewBatch(columns), NewBatch(columns), NewBatch(columns)
		for _, v := range b.Cols {
			for range n {
				v.AppendValue(drawValue(t, v.Type))
			}
		}
		copied.Append(b, All(n)[:n/2])
		copied.Append(b, All(n)[n/2:])
		var keys, rows Encoded
		keys.EncodeKeys(copied.Cols, orders, All(n))
		rows.EncodeRows(copied.Cols, All(n))
		hashes := make([]uint64, n)
		Hash(hashes, b.Cols, All(n))
		fromKeys.Reset(n)
		fromRows.Reset(n)
		for i := range n {
			if len(DecodeKey(fromKeys.Cols, orders, i, keys.At(i)))+len(DecodeRow(fromRows.Cols, i, rows.At(i))) > 0 || !EqualRows(b.Cols, i, fromKeys.Cols, i) {
				t.Fatalf("row %d does not decode", i)
			}
			for c, v := range b.Cols {
				if !v.Value(i).Identical(fromRows.Cols[c].Value(i)) {
					t.Fatalf("%s became %s", v.Value(i), fromRows.Cols[c].Value(i))
				}
			}
			for j := range n {
				want := 0
				for c, v := range b.Cols {
					order, null := compareSlowly(v.Value(i), v.Value(j)), v.IsNull(i) || v.IsNull(j)
					if null && orders[c].NullsFirst || !null && orders[c].Desc {
						order = -order
					}
					want = cmp.Or(want, order)
				}
				if got := bytes.Compare(keys.At(i), keys.At(j)); got != want || want == 0 && hashes[i] != hashes[j] {
					t.Fatalf("keys %d and %d compare as %d, want %d; hashes %x and %x", i, j, got, want, hashes[i], hashes[j])
				}
			}
		}
	})
}
