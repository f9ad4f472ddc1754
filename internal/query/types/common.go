package types

// AsDecimal returns the DECIMAL that holds the values of an exact type.
func (t Type) AsDecimal() Type {
	if t.Kind == Decimal {
		return t
	}
	digits := [...]int{Null: 1, Boolean: 1, TinyInt: 3, SmallInt: 5, Integer: 10, BigInt: 19, HugeInt: 38, UTinyInt: 3, USmallInt: 5, UInteger: 10, UBigInt: 20}
	return DecimalOf(digits[t.Kind], 0)
}

// Implicit reports whether values of one type become another without a CAST.
func Implicit(from, to Type) bool {
	switch {
	case from.Kind == Null:
		return true
	case from.IsInteger() && to.IsInteger():
		fromLeast, fromGreatest := from.Range()
		toLeast, toGreatest := to.Range()
		return toLeast.Cmp(fromLeast) <= 0 && toGreatest.Cmp(fromGreatest) >= 0
	case from.IsNumeric() && to.IsNumeric():
		return to.Kind >= Decimal && to.Kind >= from.Kind
	case from.IsNested() && from.Kind == to.Kind:
		common, ok := Common(from, to)
		return ok && common.Equal(to)
	case from.Kind == Date || from.Kind == TimestampNS || from.Kind == Timestamp:
		return to.Kind == from.Kind || to.Kind == Timestamp || to.Kind == TimestampTZ
	case from.Kind == UUID:
		return to.Kind == UUID || to.Kind == Varchar
	case from.Kind == JSON || from.Kind == Varchar:
		return to.Kind == Varchar || to.Kind == JSON
	}
	return from.Kind == to.Kind
}

// Common returns the type in which values of a and b meet, as in a CASE or a
// list. It reports false if there is none. (A UNION then uses VARCHAR.)
func Common(a, b Type) (Type, bool) {
	if a.Kind > b.Kind {
		a, b = b, a
	}
	switch {
	case a.Kind == Null || a.Equal(b):
		return b, true
	case a.Kind == Boolean && b.IsInteger():
		return b, true
	case a.IsExact() && b.Kind == Decimal:
		return commonDecimal(a.AsDecimal(), b), true
	case a.IsInteger() && b.IsInteger():
		for _, t := range []Type{a, b, SmallInt.Type(), Integer.Type(), BigInt.Type()} {
			if Implicit(a, t) && Implicit(b, t) {
				return t, true
			}
		}
		return HugeInt.Type(), true
	case a.Kind == Date && b.Kind == TimestampNS, a.Kind == TimestampNS && b.Kind == Timestamp:
		return TimestampNS.Type(), true
	case a.Kind == b.Kind && (a.Kind == List || a.Kind == Map):
		elem, ok := Common(a.Elem(), b.Elem())
		return Type{Kind: a.Kind, Fields: []Field{{Type: elem}}}, ok
	case a.Kind == Struct && b.Kind == Struct:
		return commonStruct(a, b)
	}
	return b, !b.IsNested() && Implicit(a, b)
}

// commonDecimal keeps every digit after the point, so that no value is
// rounded silently. A value with too many before it then fails to convert.
func commonDecimal(a, b Type) Type {
	scale := int(max(a.Scale, b.Scale))
	return DecimalOf(int(max(a.Precision-a.Scale, b.Precision-b.Scale))+scale, scale)
}

// Unnamed reports whether a struct's fields go by position, as in (1, 2).
func (t Type) Unnamed() bool { return len(t.Fields) > 0 && t.Fields[0].Name == "" }

func commonStruct(a, b Type) (Type, bool) {
	byPosition := a.Unnamed() || b.Unnamed()
	if byPosition && len(a.Fields) != len(b.Fields) {
		return Type{}, false
	}
	if a.Unnamed() {
		a, b = b, a
	}
	fields := append([]Field(nil), a.Fields...)
	for i, f := range b.Fields {
		if !byPosition {
			i = a.FieldIndex(f.Name)
		}
		if i < 0 {
			fields = append(fields, f)
			continue
		}
		t, ok := Common(fields[i].Type, f.Type)
		if !ok {
			return Type{}, false
		}
		fields[i].Type = t
	}
	return StructOf(fields...), true
}
