package expr

import (
	"fmt"
	"math"

	"github.com/mrbatch/mrbatch/internal/query/types"
	"github.com/mrbatch/mrbatch/internal/query/vector"
)

func conversionError(v types.Value, to types.Type) error {
	if isText(v.Type) {
		return fmt.Errorf("cannot read %s as %s (TRY_CAST would give NULL)", Const(v), to)
	}
	return fmt.Errorf("%s is out of range for %s", Const(v), to)
}

// lossless reports whether every value of one type is exactly a value of another.
func lossless(from, to types.Type) bool {
	switch {
	case from.IsExact() && to.Kind == types.Decimal:
		from = from.AsDecimal()
		return to.Scale >= from.Scale && to.Precision-to.Scale >= from.Precision-from.Scale
	case from.IsInteger() && to.IsInteger():
		return types.Implicit(from, to)
	}
	return from.Kind == types.Float && to.Kind == types.Double || from.Kind == types.JSON && to.Kind == types.Varchar
}

func (ev *Evaluator) compileCast(e *Expr) evalFunc {
	from, to := e.Args[0].Type, e.Type
	arg, out, alias := ev.compile(e.Args[0]), vector.New(to), vector.New(to)
	sameBits := from.Scale == to.Scale && lossless(from, to) && from.Kind != types.HugeInt
	var buf []int32
	var text []byte
	return func(b *vector.Batch, rows []int32) *vector.Vector {
		v := arg(b, rows)
		if sameBits {
			alias.Alias(v)
			return alias
		}
		out.Reset(b.N)
		rows = propagateNulls(out, rows, &buf, v)
		switch {
		case castNarrow(out, v, rows):
		case to.Kind == types.Varchar:
			for _, i := range rows {
				text = types.AppendText(text[:0], v.Value(int(i)), ev.env.Zone)
				ev.spend("CAST", len(text))
				out.SetBytes(int(i), text)
			}
		default:
			ev.castValues(out, v, rows, e.Op == OpTryCast)
		}
		return out
	}
}

func (ev *Evaluator) castValues(out, v *vector.Vector, rows []int32, try bool) {
	for _, i := range rows {
		value, ok := types.Convert(v.Value(int(i)), out.Type, ev.env.Zone)
		switch {
		case !ok && !try:
			fail(conversionError(v.Value(int(i)), out.Type))
		case !ok:
			out.SetNull(int(i))
		case isText(v.Type) && out.Type.Kind == types.JSON:
			out.Strs[i] = value.Str
		default:
			ev.spend("CAST", len(value.Str))
			out.Set(int(i), value)
		}
	}
}

// castNarrow does the common casts of 64-bit values, and reports whether it could.
func castNarrow(out, v *vector.Vector, rows []int32) bool {
	from, to := v.Type, out.Type
	shift := int(to.Scale) - int(from.Scale)
	switch {
	case !isNarrow(v):
		return false
	case from.IsExact() && to.Kind == types.Double && from.Scale <= 22:
		divisor, magnitude := math.Pow10(int(from.Scale)), int64(0)
		for _, i := range rows {
			n := v.Ints[i]
			magnitude |= n ^ n>>63
			out.Floats[i] = float64(n) / divisor
		}
		return from.Scale == 0 || magnitude < 1<<53
	case from.Kind == types.Date && to.Kind == types.Timestamp:
		return scale(out.Ints, v.Ints, rows, types.Day, types.MaxDays*types.Day)
	case from.Kind <= types.Decimal && to.IsExact() && !isUnsigned(to) && shift >= 0 && shift <= 18:
		return scale(out.Ints, v.Ints, rows, types.Pow10(shift).Int64(), narrowLimit(to))
	}
	return false
}

func isUnsigned(t types.Type) bool { return t.Kind >= types.UTinyInt && t.Kind <= types.UBigInt }

// narrowLimit returns the greatest int64 that is a value of an exact type.
func narrowLimit(t types.Type) int64 {
	if t.Physical() == types.WideInts {
		return math.MaxInt64
	}
	_, greatest := t.Range()
	return greatest.Int64()
}

// scale multiplies by a factor, and reports whether all the products surely are within limit.
func scale(out, in []int64, rows []int32, factor, limit int64) bool {
	magnitude := int64(0)
	for _, i := range rows {
		n := in[i]
		magnitude |= n ^ n>>63
		out[i] = n * factor
	}
	return magnitude < limit/factor
}
