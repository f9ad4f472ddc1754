package expr

import (
	"errors"
	"math"
	"math/bits"

	"github.com/mrbatch/mrbatch/internal/query/types"
)

func arithmeticFunctions() []function {
	const two, whole = "a NUMBER, b NUMBER -> NUMBER", "a WHOLE, b WHOLE -> WHOLE"
	return []function{
		{"+ add", two, "The sum. Overflow is an error, as in all exact arithmetic.", "0.1 + 0.2", impl{run: add, bind: bindSum}},
		{"- subtract", two, "The difference.", "1 - 0.05", impl{run: subtractNumbers, bind: bindSum}},
		{"* multiply", two, "The product. It is a DOUBLE if it would have more than 38 decimal places.", "1.5 * 1.5", impl{run: multiply, bind: bindProduct}},
		{"/", "a NUMBER, b NUMBER -> DOUBLE", "The quotient. Dividing by zero gives an infinity or NaN.", "7 / 2", impl{run: divide, bind: bindQuotient, flags: total}},
		{"// divide", two, "The quotient, which for integers is cut toward zero. Dividing by zero is an error.", "-7 // 2", eachRow(quotient).bound(bindWholeQuotient)},
		{"% mod", two, "The remainder, with the sign of a. For exact numbers b must not be zero.", "-7 % 2", eachRow(remainder).bound(bindNumbers)},
		{"-", "x NUMBER -> NUMBER", "The negative.", "-(1 + 2)", signChange(types.Int128.Neg, func(f float64) float64 { return -f })},
		{"+", "x NUMBER -> NUMBER", "The number itself.", "+(2)", macro(func(args []*Expr) (*Expr, error) { return args[0], nil })},
		{"abs @", "x NUMBER -> NUMBER", "The absolute value.", "abs(-1.50)", signChange(types.Int128.Abs, math.Abs)},
		{"&", whole, "Bitwise and.", "12 & 10", bitwise(func(a, b uint64) uint64 { return a & b })},
		{"|", whole, "Bitwise or.", "12 | 10", bitwise(func(a, b uint64) uint64 { return a | b })},
		{"xor", whole, "Bitwise exclusive or.", "xor(12, 10)", bitwise(func(a, b uint64) uint64 { return a ^ b })},
		{"~", "x WHOLE -> WHOLE", "Bitwise not.", "~(5)", exactResult(func(c *call) (types.Int128, bool) {
			least, greatest := c.out.Type.Range()
			ones, _ := least.Add(greatest)
			return ones.Sub(c.wide(0))
		}).bound(likeFirst).with(total)},
		{"<<", whole, "a shifted left by b bits.", "1 << 10", exactResult(func(c *call) (types.Int128, bool) {
			factor, ok := powerOfTwo(c.wide(1))
			n, fits := c.wide(0).Mul(factor)
			return n, ok && fits && n.Sign() >= 0
		}).bound(unified)},
		{">>", whole, "a shifted right by b bits.", "1024 >> 3", exactResult(func(c *call) (types.Int128, bool) {
			divisor, ok := powerOfTwo(c.wide(1))
			if !ok {
				return types.Int128{}, true
			}
			return floorQuotient(c.wide(0), divisor), true
		}).bound(unified).with(total)},
	}
}

// bindNumbers casts the arguments and the result to one type of number.
func bindNumbers(e *Expr) (*Expr, error) {
	e, err := unified(e)
	if err == nil && e.Type.Kind == types.Null {
		return e.allAs(types.BigInt.Type())
	}
	return e, err
}

// allAs casts the arguments and the result to t.
func (e *Expr) allAs(t types.Type) (*Expr, error) {
	var err error
	e.Type = t
	e.Args, err = castAll(e.Args, t)
	return e, err
}

func bindSum(e *Expr) (*Expr, error) {
	e, err := bindNumbers(e)
	if err == nil && e.Type.Kind == types.Decimal {
		e.Type = types.DecimalOf(int(e.Type.Precision)+1, int(e.Type.Scale))
	}
	return e, err
}

func bindProduct(e *Expr) (*Expr, error) {
	common, err := commonType(e.Args, false)
	if err != nil || common.Kind != types.Decimal {
		return bindNumbers(e)
	}
	a, b := e.Args[0].Type.AsDecimal(), e.Args[1].Type.AsDecimal()
	if a.Scale+b.Scale > types.MaxPrecision {
		return e.allAs(types.Double.Type())
	}
	e.Type = types.DecimalOf(int(a.Precision+b.Precision), int(a.Scale+b.Scale))
	return e, nil
}

func bindQuotient(e *Expr) (*Expr, error) {
	if common, _ := commonType(e.Args, false); common.Kind == types.Float {
		return e.allAs(common)
	}
	return e.allAs(types.Double.Type())
}

func bindWholeQuotient(e *Expr) (*Expr, error) {
	if common, _ := commonType(e.Args, false); common.Kind == types.Decimal {
		return e.allAs(types.Double.Type())
	}
	return bindNumbers(e)
}

// Exact arithmetic first runs in 64 bits without a check in the loop, while it
// ors together the magnitudes of the operands. Only if those leave room for an
// overflow is the batch done again in 128 bits, with every result checked.

func (c *call) narrow() bool { return isNarrow(c.args[0]) && isNarrow(c.args[1]) }

func add(c *call) {
	if c.out.Type.IsFloat() {
		x, y, out := c.args[0].Floats, c.args[1].Floats, c.out.Floats
		for _, i := range c.rows {
			out[i] = x[i] + y[i]
		}
		c.roundFloats()
	} else if !c.narrow() || !addNarrow(c, 0) {
		c.checked(types.Int128.Add)
	}
}

func subtractNumbers(c *call) {
	if c.out.Type.IsFloat() {
		x, y, out := c.args[0].Floats, c.args[1].Floats, c.out.Floats
		for _, i := range c.rows {
			out[i] = x[i] - y[i]
		}
		c.roundFloats()
	} else if !c.narrow() || isUnsigned(c.out.Type) || !addNarrow(c, -1) {
		c.checked(types.Int128.Sub)
	}
}

// addNarrow adds if negate is 0, and subtracts if it is -1.
func addNarrow(c *call, negate int64) bool {
	out := c.out.Ints
	x, y, magnitude := c.args[0].Ints[:len(out)], c.args[1].Ints[:len(out)], int64(0)
	for _, i := range c.rows {
		a, b := x[i], y[i]
		magnitude |= (a ^ a>>63) | (b ^ b>>63)
		out[i] = a + (b ^ negate) - negate
	}
	return magnitude < narrowLimit(c.out.Type)/2
}

func multiply(c *call) {
	if c.out.Type.IsFloat() {
		x, y, out := c.args[0].Floats, c.args[1].Floats, c.out.Floats
		for _, i := range c.rows {
			out[i] = x[i] * y[i]
		}
		c.roundFloats()
	} else if !c.narrow() || !multiplyNarrow(c) {
		c.checked(types.Int128.Mul)
	}
}

func multiplyNarrow(c *call) bool {
	out := c.out.Ints
	x, y := c.args[0].Ints[:len(out)], c.args[1].Ints[:len(out)]
	var left, right int64
	for _, i := range c.rows {
		a, b := x[i], y[i]
		left, right = left|(a^a>>63), right|(b^b>>63)
		out[i] = a * b
	}
	over, bound := bits.Mul64(uint64(left)+1, uint64(right)+1)
	return over == 0 && bound <= uint64(narrowLimit(c.out.Type))
}

func (c *call) checked(op func(a, b types.Int128) (types.Int128, bool)) {
	least, greatest := c.out.Type.Range()
	for _, i := range c.rows {
		c.i = int(i)
		n, ok := op(c.wide(0), c.wide(1))
		c.check(ok && least.Cmp(n) <= 0 && n.Cmp(greatest) <= 0)
		c.out.SetInt128(c.i, n)
	}
}

// roundFloats gives results of type FLOAT their precision.
func (c *call) roundFloats() {
	if c.out.Type.Kind != types.Float {
		return
	}
	for _, i := range c.rows {
		c.out.Floats[i] = float64(float32(c.out.Floats[i]))
	}
}

func divide(c *call) {
	x, y, out := c.args[0].Floats, c.args[1].Floats, c.out.Floats
	for _, i := range c.rows {
		out[i] = x[i] / y[i]
	}
	c.roundFloats()
}

var errDivisionByZero = errors.New("division by zero; nullif(divisor, 0) would give NULL")

func quotient(c *call) {
	switch t := c.out.Type; {
	case t.IsFloat() && c.float(1) == 0, t.IsExact() && c.wide(1).Sign() == 0:
		fail(errDivisionByZero)
	case t.Kind == types.Float:
		c.out.Floats[c.i] = float64(float32(c.float(0) / c.float(1)))
	case t.Kind == types.Double:
		c.out.Floats[c.i] = c.float(0) / c.float(1)
	case c.narrow() && c.int(1) > 0 && !c.out.IsWide():
		c.out.Ints[c.i] = c.int(0) / c.int(1)
	default:
		n, _ := c.wide(0).QuoRem(c.wide(1))
		c.check(t.Holds(n) && n.Sign()*c.wide(0).Sign()*c.wide(1).Sign() >= 0)
		c.out.SetInt128(c.i, n)
	}
}

func remainder(c *call) {
	switch {
	case c.out.Type.IsFloat():
		c.out.Floats[c.i] = math.Mod(c.float(0), c.float(1))
	case c.wide(1) == types.Int128{}:
		fail(errDivisionByZero)
	case c.narrow():
		c.out.Ints[c.i] = c.int(0) % c.int(1)
	default:
		_, n := c.wide(0).QuoRem(c.wide(1))
		c.out.SetInt128(c.i, n)
	}
}

func signChange(exact func(types.Int128) types.Int128, float func(float64) float64) impl {
	return eachRow(func(c *call) {
		if c.out.Type.IsFloat() {
			c.out.Floats[c.i] = float(c.float(0))
			return
		}
		n := exact(c.wide(0))
		c.check(c.out.Type.Holds(n) && n != types.Int128{Hi: math.MinInt64})
		c.out.SetInt128(c.i, n)
	}).bound(bindNumbers)
}

func bitwise(op func(a, b uint64) uint64) impl {
	return eachRow(func(c *call) {
		a, b := c.wide(0), c.wide(1)
		c.out.SetInt128(c.i, types.Int128{Hi: int64(op(uint64(a.Hi), uint64(b.Hi))), Lo: op(a.Lo, b.Lo)})
	}).bound(unified).with(total)
}

func powerOfTwo(n types.Int128) (types.Int128, bool) {
	return types.Int128{Hi: 1 << (n.Lo - 64), Lo: 1 << n.Lo}, n.Hi == 0 && n.Lo < 127
}

// floorQuotient returns a/b rounded down, for a positive b.
func floorQuotient(a, b types.Int128) types.Int128 {
	quo, rem := a.QuoRem(b)
	quo, _ = quo.Add(types.Wide(rem.Hi >> 63))
	return quo
}
