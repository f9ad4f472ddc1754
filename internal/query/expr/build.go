package expr

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mrbatch/mrbatch/internal/query/types"
)

// Number returns the literal for a number as it is written in a query: an
// INTEGER, BIGINT or HUGEINT, a DECIMAL if it has a point, or else a DOUBLE.
func Number(text string) (*Expr, error) {
	whole, fraction, hasPoint := strings.Cut(strings.ReplaceAll(strings.TrimLeft(text, "+-"), "_", ""), ".")
	candidates := []types.Type{types.Integer.Type(), types.BigInt.Type(), types.HugeInt.Type(), types.Double.Type()}
	switch digits := len(whole) + len(fraction); {
	case strings.ContainsAny(text, "xX"):
	case strings.ContainsAny(text, "eE") || hasPoint && digits > types.MaxPrecision:
		candidates = candidates[3:]
	case hasPoint:
		candidates = []types.Type{types.DecimalOf(digits, len(fraction))}
	}
	for _, t := range candidates {
		if v, ok := types.Convert(types.TextValue(text), t, nil); ok {
			return Literal(v), nil
		}
	}
	return nil, fmt.Errorf("%s is not a number", text)
}

// Cast returns CAST(e AS t), or e if it has that type. It fails if no value of
// e's type converts, or if e is a literal that does not.
func Cast(e *Expr, t types.Type) (*Expr, error) {
	switch {
	case e.Type.Equal(t) && !e.Literal:
		return e, nil
	case !types.Convertible(e.Type, t):
		return nil, fmt.Errorf("%s cannot be cast to %s", e.Type, t)
	case e.Op == OpConst && !zoned(e.Type) && !zoned(t):
		if v, ok := types.Convert(e.Value, t, nil); ok {
			return Const(v), nil
		}
		if e.Literal {
			return nil, conversionError(e.Value, t)
		}
	}
	return &Expr{Op: OpCast, Type: t, Args: []*Expr{e}}, nil
}

// zoned reports whether a cast from or to t may depend on the zone.
func zoned(t types.Type) bool {
	return t.Kind == types.TimestampTZ || slices.ContainsFunc(t.Fields, func(f types.Field) bool { return zoned(f.Type) })
}

// TryCast returns TRY_CAST(e AS t).
func TryCast(e *Expr, t types.Type) (*Expr, error) {
	if e.Type.Equal(t) {
		return Cast(e, t)
	}
	if !types.Convertible(e.Type, t) {
		return Null(t), nil
	}
	return &Expr{Op: OpTryCast, Type: t, Args: []*Expr{e}}, nil
}

// Condition returns e as a BOOLEAN, for WHERE, ON, AND, OR and NOT.
func Condition(e *Expr) (*Expr, error) { return Cast(e, types.Boolean.Type()) }

func (e *Expr) isTextLiteral() bool { return e.Literal && e.Type.Kind == types.Varchar }

// fits reports whether e is a literal that may take the type t.
func (e *Expr) fits(t types.Type) bool {
	return e.isTextLiteral() && t.Kind != types.Null || e.Literal && t.IsInteger() && t.Holds(e.Value.Int)
}

// commonType returns the type in which expressions meet. Literals give way to
// the others. If loose, as for equality, so does any text.
func commonType(list []*Expr, loose bool) (types.Type, error) {
	var common types.Type
	rank := func(e *Expr) int { return btoi(e.Literal) + btoi(e.isTextLiteral()) }
	for pass := range 3 {
		settled := common
		for _, e := range list {
			if rank(e) != pass || e.fits(settled) && settled.Equal(common) {
				continue
			}
			t, ok := types.Common(common, e.Type)
			switch {
			case ok:
				common = t
			case loose && (isText(common) || common.Kind == types.Boolean && e.Type.IsNumeric()):
				common = e.Type
			case !loose || !isText(e.Type) && (e.Type.Kind != types.Boolean || !common.IsNumeric()):
				return t, fmt.Errorf("%s and %s do not mix: CAST one of them", common, e.Type)
			}
		}
	}
	return common, nil
}

func isText(t types.Type) bool { return t.Kind == types.Varchar || t.Kind == types.JSON }

func btoi(b bool) int {
	if b {
		return 1
	}
	return 0
}

func castAll(list []*Expr, t types.Type) ([]*Expr, error) {
	cast := make([]*Expr, len(list))
	for i, e := range list {
		var err error
		cast[i], err = Cast(e, t)
		if err != nil {
			return nil, err
		}
	}
	return cast, nil
}

// Unify casts expressions to their common type, as for a column of VALUES.
func Unify(list ...*Expr) ([]*Expr, error) {
	t, err := commonType(list, false)
	if err != nil {
		return nil, err
	}
	return castAll(list, t)
}

// toComparable casts expressions to the type in which they are compared.
func toComparable(list []*Expr, loose bool) ([]*Expr, error) {
	t, err := commonType(list, loose)
	if err == nil && t.IsExact() {
		// '1.25' must not be rounded to the other side's type, and so equal 1.3.
		list = slices.Clone(list)
		for i, e := range list {
			if !e.isTextLiteral() {
				continue
			}
			if n, err := Number(strings.TrimSpace(e.Value.Str)); err == nil {
				list[i] = n
			}
		}
		t, err = commonType(list, loose)
	}
	if err != nil {
		return nil, err
	}
	if t.Kind == types.JSON {
		t = types.Varchar.Type()
	}
	return castAll(list, t)
}

// Compare returns a comparison, with a and b cast to one type.
func Compare(op Op, a, b *Expr) (*Expr, error) {
	args, err := toComparable([]*Expr{a, b}, op < OpLt || op > OpGe)
	if err != nil {
		return nil, fmt.Errorf("cannot compare %s with %s: %w", a, b, err)
	}
	return predicate(op, args...), nil
}

// In returns e IN (list). NOT IN is its Not, and BETWEEN an And of two comparisons.
func In(e *Expr, list ...*Expr) (*Expr, error) {
	args, err := toComparable(append([]*Expr{e}, list...), true)
	if err != nil {
		return nil, err
	}
	return predicate(OpIn, args...), nil
}

// Case returns CASE WHEN whens[0] THEN thens[0] ... ELSE otherwise END.
// otherwise may be nil.
func Case(whens, thens []*Expr, otherwise *Expr) (*Expr, error) {
	whens, err := castAll(whens, types.Boolean.Type())
	if err != nil {
		return nil, err
	}
	results, err := Unify(append(slices.Clip(thens), cmp.Or(otherwise, Null(types.Type{})))...)
	if err != nil {
		return nil, err
	}
	e := &Expr{Op: OpCase, Type: results[0].Type}
	for i, when := range whens {
		e.Args = append(e.Args, when, results[i])
	}
	e.Args = append(e.Args, results[len(whens)])
	return e, nil
}

// Struct returns {names[0]: values[0], ...}.
func Struct(names []string, values []*Expr) (*Expr, error) {
	e, err := Call("row", values...)
	if err != nil {
		return nil, err
	}
	for i, name := range names {
		if name != "" && e.Type.FieldIndex(name) >= 0 {
			return nil, fmt.Errorf("the struct has two fields named %s", name)
		}
		e.Type.Fields[i].Name = name
	}
	return e, nil
}
