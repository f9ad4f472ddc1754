package types

import (
	"math"
	"strconv"
	"strings"
	"time"
)

// Convertible reports whether CAST takes values of one type to another.
func Convertible(from, to Type) bool {
	f, t := from.Kind, to.Kind
	switch {
	case f == Null || f == Varchar || f == JSON || t == Varchar || t == JSON:
		return true
	case f <= Double && t <= Double:
		return t != Null
	case f == t && (f == List || f == Map):
		return Convertible(from.Elem(), to.Elem())
	case f == Date && t == TimestampNS:
		return true
	case f >= TimestampNS && f <= TimestampTZ:
		return t >= Date && t <= TimestampTZ
	}
	return f == t || Implicit(from, to)
}

// Convert returns CAST(v AS to), for types that are [Convertible], and false
// if this value does not convert.
func Convert(v Value, to Type, zone *time.Location) (Value, bool) {
	from := v.Type
	switch {
	case v.Null:
		return NullValue(to), true
	case from.Equal(to) || from.Kind == JSON && to.Kind == Varchar:
		v.Type = to
		return v, true
	case from.Kind == Varchar:
		return fromText(v.Str, to, zone)
	case from.Kind == JSON:
		return fromJSON(v.Str, to, zone)
	case to.Kind == Varchar:
		return TextValue(string(AppendText(nil, v, zone))), true
	case to.Kind == JSON:
		return Value{Type: to, Str: string(AppendJSON(nil, v, zone))}, true
	case !Convertible(from, to):
		return Value{}, false
	case to.IsNested():
		b := newBuilder(to)
		for i, e := range v.Elements() {
			b.add(from.Fields[min(i, len(from.Fields)-1)].Name, func(t Type) (Value, bool) { return Convert(e, t, zone) })
		}
		return b.value(), b.ok
	case from.Kind <= Double:
		return convertNumber(v, to)
	}
	n, ok := convertMoment(v.Int64(), from.Kind, to.Kind, zone)
	return IntValue(to, n), ok
}

func convertNumber(v Value, to Type) (Value, bool) {
	out := Value{Type: to}
	var ok bool
	switch {
	case to.Kind == Boolean:
		return BoolValue(v.Float != 0 || v.Int != Int128{}), true
	case to.IsFloat():
		out.Float = v.Float
		if !v.Type.IsFloat() {
			out.Float = DecimalFloat(v.Int, int(v.Type.Scale))
		}
		if to.Kind == Float {
			out.Float = float64(float32(out.Float))
		}
		return out, math.IsInf(out.Float, 0) == math.IsInf(v.Float, 0)
	case !v.Type.IsFloat():
		out.Int, ok = Rescale(v.Int, int(v.Type.Scale), int(to.Scale))
	case to.Kind == Decimal:
		out.Int, ok = wideFromFloat(math.Round(v.Float * math.Pow10(int(to.Scale))))
	default:
		out.Int, ok = wideFromFloat(math.RoundToEven(v.Float))
	}
	return out, ok && to.Holds(out.Int)
}

func convertMoment(n int64, from, to Kind, zone *time.Location) (int64, bool) {
	if from == TimestampNS {
		n = FloorDiv(n, 1000)
	}
	if to == TimestampNS {
		micros, ok := convertMoment(n, from, Timestamp, zone)
		return micros * 1000, ok && micros*1000/1000 == micros
	}
	if from == Date {
		return Written{Days: n}.As(to, zone)
	}
	if from == TimestampTZ {
		n += Offset(n, zone)
	}
	return Written{Days: FloorDiv(n, Day), Micros: FloorMod(n, Day), HasTime: true}.As(to, zone)
}

func fromText(s string, to Type, zone *time.Location) (Value, bool) {
	out, ok := Value{Type: to}, false
	switch to.Kind {
	case Null:
	case Boolean:
		b, ok := ParseBool(s)
		return BoolValue(b), ok
	case Float:
		out.Float, ok = ParseFloat(s, 32)
	case Double:
		out.Float, ok = ParseFloat(s, 64)
	case Blob:
		out.Str, ok = parseBlob(s)
	case JSON:
		out.Str, ok = s, ValidJSON(s)
	case Date, Time, Timestamp, TimestampTZ:
		n, ok := ParseMoment(s, to.Kind, zone)
		return IntValue(to, n), ok
	case TimestampNS:
		n, ok := parseNanoseconds(s)
		return IntValue(to, n), ok
	case UUID:
		out.Str, ok = parseUUID(s)
	case Interval:
		span, ok := ParseSpan(s)
		return IntervalValue(span), ok
	case List, Struct:
		return parseNested(strings.TrimSpace(s), to, zone)
	case Map:
		return parseMap(strings.TrimSpace(s), to, zone)
	case Decimal:
		out.Int, ok = ParseDecimal(s, int(to.Scale))
	default:
		out.Int, ok = parseInteger(s)
	}
	return out, ok && (!to.IsExact() || to.Holds(out.Int))
}

func parseBlob(s string) (string, bool) {
	if strings.IndexByte(s, '\\') < 0 {
		return s, true
	}
	var b []byte
	for {
		plain, rest, escaped := strings.Cut(s, `\`)
		b = append(b, plain...)
		if !escaped {
			return string(b), true
		}
		if len(rest) < 3 || rest[0] != 'x' {
			return "", false
		}
		c, err := strconv.ParseUint(rest[1:3], 16, 8)
		if err != nil {
			return "", false
		}
		b, s = append(b, byte(c)), rest[3:]
	}
}

// parseNested reads a list or a struct as AppendText writes it.
func parseNested(s string, to Type, zone *time.Location) (Value, bool) {
	brackets := "{}"
	if to.Kind == List {
		brackets = "[]"
	}
	if len(s) < 2 || s[0] != brackets[0] || s[len(s)-1] != brackets[1] {
		return Value{}, false
	}
	b := newBuilder(to)
	s = strings.TrimSpace(s[1 : len(s)-1])
	if s == "" {
		return b.value(), true
	}
	for _, item := range splitOutside(s, ',') {
		name := ""
		if to.Kind == Struct {
			name = splitOutside(item, ':')[0]
			item = strings.TrimPrefix(item[len(name):], ":")
		}
		b.add(unquote(name), memberParser(item, zone))
	}
	return b.value(), b.ok
}

// memberParser returns what reads a value within a nested one.
func memberParser(item string, zone *time.Location) func(Type) (Value, bool) {
	return func(t Type) (Value, bool) {
		if strings.EqualFold(strings.TrimSpace(item), "null") {
			return NullValue(t), true
		}
		return Convert(TextValue(unquote(item)), t, zone)
	}
}

func unquote(s string) string {
	s = strings.TrimSpace(s)
	if len(s) < 2 || s[0] != s[len(s)-1] || s[0] != '"' && s[0] != '\'' {
		return s
	}
	var b []byte
	for i := 1; i < len(s)-1; i++ {
		if s[i] == '\\' {
			i++
		}
		b = append(b, s[i])
	}
	return string(b)
}

// builder makes a list, or a struct from members that come in any order.
type builder struct {
	t      Type
	list   []byte
	fields []Value
	added  int
	ok     bool
}

func newBuilder(t Type) builder {
	b := builder{t: t, ok: true}
	if t.Kind == Struct {
		for _, f := range t.Fields {
			b.fields = append(b.fields, NullValue(f.Type))
		}
	}
	return b
}

// add adds what convert makes of a member. It skips one that the struct lacks.
func (b *builder) add(name string, convert func(Type) (Value, bool)) {
	i := b.added
	b.added++
	if b.t.Kind == Struct && name != "" && !b.t.Unnamed() {
		i = b.t.FieldIndex(name)
	}
	if i < 0 {
		return
	}
	v, ok := convert(b.t.ElementType(i))
	switch {
	case !ok || b.t.Kind == Struct && i >= len(b.fields):
		b.ok = false
	case b.t.Kind != Struct:
		b.list = AppendElement(b.list, v)
	default:
		b.fields[i] = v
	}
}

func (b *builder) value() Value {
	if b.t.Kind != Struct {
		return Value{Type: b.t, Str: string(b.list)}
	}
	return NestedValue(b.t, b.fields...)
}
