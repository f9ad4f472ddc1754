package types

import (
	"cmp"
	"math"
	"strings"
)

// Value is one value. The field that holds it follows from Type.Physical.
type Value struct {
	Type  Type
	Null  bool
	Int   Int128 // Ints, WideInts and Intervals
	Float float64
	Str   string
}

// NullValue returns the NULL of a type.
func NullValue(t Type) Value { return Value{Type: t, Null: true} }

// BoolValue returns a BOOLEAN.
func BoolValue(b bool) Value {
	if b {
		return IntValue(Boolean.Type(), 1)
	}
	return IntValue(Boolean.Type(), 0)
}

// IntValue returns a value of a type that is held as an integer.
func IntValue(t Type, n int64) Value { return Value{Type: t, Int: Wide(n)} }

// DoubleValue returns a DOUBLE.
func DoubleValue(f float64) Value { return Value{Type: Double.Type(), Float: f} }

// TextValue returns a VARCHAR.
func TextValue(s string) Value { return Value{Type: Varchar.Type(), Str: s} }

// IntervalValue returns an INTERVAL.
func IntervalValue(s Span) Value { return Value{Type: Interval.Type(), Int: s.Pack()} }

// NestedValue returns a list of these elements, or a struct of these fields.
func NestedValue(t Type, elements ...Value) Value {
	var b []byte
	for _, e := range elements {
		b = AppendElement(b, e)
	}
	return Value{Type: t, Str: string(b)}
}

// Int64 returns a value that is held as an int64.
func (v Value) Int64() int64 { return v.Int.Int64() }

// IsTrue reports whether a BOOLEAN is true, and so not NULL.
func (v Value) IsTrue() bool { return !v.Null && v.Int.Lo != 0 }

// Identical reports whether v and w have the same type and the same bits.
func (v Value) Identical(w Value) bool {
	return v.Type.Equal(w.Type) && v.Null == w.Null &&
		(v.Null || v.Int == w.Int && math.Float64bits(v.Float) == math.Float64bits(w.Float) && v.Str == w.Str)
}

// Compare orders two values of one type. NULL comes last.
func Compare(a, b Value) int {
	if a.Null || b.Null {
		return int(BoolValue(a.Null).Int64() - BoolValue(b.Null).Int64())
	}
	switch a.Type.Physical() {
	case Floats:
		return cmp.Compare(FloatKey(a.Float), FloatKey(b.Float))
	case Strings:
		return strings.Compare(a.Str, b.Str)
	case Intervals:
		return Unpack(a.Int).Length().Cmp(Unpack(b.Int).Length())
	}
	return a.Int.Cmp(b.Int)
}

// FloatKey maps f to an integer in SQL's order: -0 equals 0, and NaN equals
// itself and is greater than any number.
func FloatKey(f float64) uint64 {
	switch {
	case f == 0:
		return 1 << 63
	case math.IsNaN(f):
		return 0xfff8 << 48
	}
	b := math.Float64bits(f)
	return b ^ (uint64(int64(b)>>63) | 1<<63)
}

// FloatFromKey undoes [FloatKey].
func FloatFromKey(k uint64) float64 { return math.Float64frombits(k ^ (uint64(int64(^k)>>63) | 1<<63)) }

// Lengths of time in microseconds.
const (
	Second = 1_000_000
	Minute = 60 * Second
	Hour   = 60 * Minute
	Day    = 24 * Hour
)

// Span is an INTERVAL.
type Span struct {
	Months, Days int32
	Micros       int64
}

// Pack returns s as values and vectors hold it.
func (s Span) Pack() Int128 {
	return Int128{int64(s.Months)<<32 | int64(uint32(s.Days)), uint64(s.Micros)}
}

// Unpack undoes [Span.Pack].
func Unpack(n Int128) Span { return Span{int32(n.Hi >> 32), int32(n.Hi), int64(n.Lo)} }

// Length returns s in microseconds with months of 30 days, by which intervals compare.
func (s Span) Length() Int128 {
	n, _ := Wide(int64(s.Months)*30 + int64(s.Days)).Mul(Wide(Day))
	n, _ = n.Add(Wide(s.Micros))
	return n
}
