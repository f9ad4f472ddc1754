package expr

import (
	"cmp"
	"math"
	"math/rand/v2"

	"github.com/mrbatch/mrbatch/internal/query/types"
)

func mathFunctions() []function {
	const one, two = "x DOUBLE -> DOUBLE", "x DOUBLE, y DOUBLE -> DOUBLE"
	const places, is = "x NUMBER, places BIGINT? -> NUMBER", "x DOUBLE -> BOOLEAN"
	unary := func(f func(float64) float64) impl {
		return floatResult(func(c *call) float64 { return f(c.float(0)) }).with(total)
	}
	binary := func(f func(x, y float64) float64) impl {
		return floatResult(func(c *call) float64 { return f(c.float(0), c.float(1)) }).with(total)
	}
	class := func(f func(float64) bool) impl {
		return boolResult(func(c *call) bool { return f(c.float(0)) }).with(total)
	}
	return []function{
		{"round", places, "Rounded, with halves away from zero. Negative places round to tens, hundreds...", "round(2.345, 2)", rounding(types.Int128.QuoRound, math.Round)},
		{"round_even roundbankers", places, "Rounded, with halves to the even digit.", "round_even(2.5, 0)", rounding(evenQuotient, math.RoundToEven)},
		{"trunc", places, "Cut toward zero.", "trunc(-2.7)", rounding(func(a, b types.Int128) types.Int128 {
			quo, _ := a.QuoRem(b)
			return quo
		}, math.Trunc)},
		{"floor", "x NUMBER -> NUMBER", "Rounded down.", "floor(-2.5)", rounding(floorQuotient, math.Floor).bound(bindFloor)},
		{"ceil ceiling", "x NUMBER -> NUMBER", "Rounded up.", "ceil(2.1)", rounding(func(a, b types.Int128) types.Int128 { return floorQuotient(a.Neg(), b).Neg() }, math.Ceil).bound(bindFloor)},
		{"sign", "x DOUBLE -> TINYINT", "-1, 0 or 1.", "sign(-3)", intResult(func(c *call) int64 { return int64(btoi(c.float(0) > 0) - btoi(c.float(0) < 0)) }).with(total)},
		{"pow power ** ^", two, "x to the power of y.", "pow(2, 10)", binary(math.Pow)},
		{"sqrt", one, "The square root.", "sqrt(2)", unary(math.Sqrt)},
		{"cbrt", one, "The cube root.", "cbrt(8)", unary(math.Cbrt)},
		{"exp", one, "e to the power of x.", "exp(0)", unary(math.Exp)},
		{"ln", one, "The natural logarithm.", "ln(2)", unary(math.Log)},
		{"log log10", one, "The logarithm to base 10.", "log(1000)", unary(log10)},
		{"log2", one, "The logarithm to base 2.", "log2(8)", unary(math.Log2)},
		{"log", "base DOUBLE, x DOUBLE -> DOUBLE", "The logarithm to any base.", "log(100, 10)", binary(func(base, x float64) float64 { return log10(x) / log10(base) })},
		{"pi", "-> DOUBLE", "π.", "pi()", floatResult(func(*call) float64 { return math.Pi }).with(total)},
		{"degrees", one, "Radians as degrees.", "degrees(pi())", unary(func(x float64) float64 { return x * (180 / math.Pi) })},
		{"radians", one, "Degrees as radians.", "radians(180)", unary(func(x float64) float64 { return x * (math.Pi / 180) })},
		{"sin", one, "The sine.", "sin(0)", unary(math.Sin)},
		{"cos", one, "The cosine.", "cos(0)", unary(math.Cos)},
		{"tan", one, "The tangent.", "tan(0)", unary(math.Tan)},
		{"asin", one, "The arcsine.", "asin(1)", unary(math.Asin)},
		{"acos", one, "The arccosine.", "acos(1)", unary(math.Acos)},
		{"atan", one, "The arctangent.", "atan(1)", unary(math.Atan)},
		{"atan2", "y DOUBLE, x DOUBLE -> DOUBLE", "The angle of the point (x, y).", "atan2(1, 0)", binary(math.Atan2)},
		{"sinh", one, "The hyperbolic sine.", "sinh(0)", unary(math.Sinh)},
		{"cosh", one, "The hyperbolic cosine.", "cosh(0)", unary(math.Cosh)},
		{"tanh", one, "The hyperbolic tangent.", "tanh(0)", unary(math.Tanh)},
		{"isnan", is, "Whether x is NaN.", "isnan(0 / 0)", class(math.IsNaN)},
		{"isinf", is, "Whether x is infinite.", "isinf(1 / 0)", class(func(x float64) bool { return math.IsInf(x, 0) })},
		{"isfinite", is, "Whether x is neither.", "isfinite(1.5)", class(func(x float64) bool { return math.Abs(x) < math.Inf(1) })},
		{"gcd", "a BIGINT, b BIGINT -> BIGINT", "The greatest common divisor.", "gcd(12, 18)", exactResult(func(c *call) (types.Int128, bool) { return gcd(c.int(0), c.int(1)), true })},
		{"lcm", "a BIGINT, b BIGINT -> BIGINT", "The least common multiple.", "lcm(4, 6)", exactResult(func(c *call) (types.Int128, bool) {
			n, _ := c.wide(0).Mul(c.wide(1))
			n, _ = n.Abs().QuoRem(cmp.Or(gcd(c.int(0), c.int(1)), types.Wide(1)))
			return n, true
		})},
		{"random", "-> DOUBLE", "A random number from 0 up to 1.", "random() < 1", floatResult(func(*call) float64 { return rand.Float64() }).with(total | volatile)},
	}
}

// log10 is exact for powers of ten, so that floor(log(x)) counts digits.
func log10(x float64) float64 {
	y := math.Log10(x)
	if whole := math.Round(y); math.Abs(whole) < 300 && math.Pow10(int(whole)) == x {
		return whole
	}
	return y
}

func gcd(a, b int64) types.Int128 {
	for b != 0 {
		a, b = b, a%b
	}
	return types.Wide(a).Abs()
}

func evenQuotient(a, b types.Int128) types.Int128 {
	quo, rem := a.QuoRem(b)
	if rest, _ := b.Sub(rem.Abs()); rest == rem.Abs() && quo.Lo%2 == 0 {
		return quo
	}
	return a.QuoRound(b)
}

func bindFloor(e *Expr) (*Expr, error) {
	if e.Args[0].Type.IsInteger() {
		return e.allAs(types.Double.Type())
	}
	return bindRounding(e)
}

func bindRounding(e *Expr) (*Expr, error) {
	e.Type = e.Args[0].Type
	if e.Type.Kind != types.Decimal {
		return e, nil
	}
	var places types.Value
	if len(e.Args) > 1 {
		var err error
		places, err = e.constantArg(1)
		if err != nil {
			return e, nil // the places vary, so the scale stays
		}
	}
	e.Type.Scale = uint8(min(max(places.Int64(), 0), int64(e.Type.Scale)))
	return e, nil
}

// rounding is a function that drops digits, given how it divides by a power of
// ten and how it makes a float whole.
func rounding(quotient func(a, b types.Int128) types.Int128, whole func(float64) float64) impl {
	return eachRow(func(c *call) {
		places, t := int(clamp(c.intOr(1, 0))), c.out.Type
		if t.IsFloat() {
			x, factor := c.float(0), math.Pow10(min(max(places, -places), 308))
			y := whole(x*factor) / factor
			if places < 0 {
				y = whole(x/factor) * factor
			}
			if math.IsInf(y, 0) {
				y = x
			}
			if t.Kind == types.Float {
				y = float64(float32(y))
			}
			c.out.Floats[c.i] = y
			return
		}
		scale := int(c.args[0].Type.Scale)
		places = min(places, scale)
		var n types.Int128
		if scale-places <= types.MaxPrecision {
			var ok bool
			n, ok = types.Rescale(quotient(c.wide(0), types.Pow10(scale-places)), places, int(t.Scale))
			c.check(ok && t.Holds(n))
		}
		c.out.SetInt128(c.i, n)
	}).bound(bindRounding)
}
