// Package types has the types of SQL and single values of them: how they are
// held, named, combined, converted and printed.
//
// There are few representations (see [Physical]). Whatever is counted is an
// integer, and a list or a struct is a string of encoded elements that sorts
// as the value does, so operators need no code for nested values.
package types

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sqlc-dev/darkwing/token"
)

// Kind is a type without its parameters.
type Kind uint8

// The kinds. Null is the type of a bare NULL, which converts to any other.
const (
	Null    Kind = iota
	Boolean      // 0 or 1
	TinyInt
	SmallInt
	Integer
	BigInt
	HugeInt
	UTinyInt
	USmallInt
	UInteger
	UBigInt
	Decimal // the value times 10^Scale
	Float   // a float64 that a float32 holds exactly
	Double
	UUID // its text, in lower case
	Varchar
	Blob
	JSON        // its text
	Date        // days since 1970
	Time        // microseconds since midnight
	TimestampNS // a Timestamp in nanoseconds
	Timestamp   // microseconds since 1970 on a clock without a zone
	TimestampTZ // microseconds since 1970 UTC
	Interval    // see [Span]
	List        // see [AppendElement]
	Struct      // see [AppendElement]
	Map         // a List of structs, each a key and a value
)

var kindNames = [...]string{
	`"NULL"`, "BOOLEAN", "TINYINT", "SMALLINT", "INTEGER", "BIGINT", "HUGEINT", "UTINYINT", "USMALLINT", "UINTEGER", "UBIGINT",
	"DECIMAL", "FLOAT", "DOUBLE", "UUID", "VARCHAR", "BLOB", "JSON", "DATE", "TIME", "TIMESTAMP_NS", "TIMESTAMP",
	"TIMESTAMP WITH TIME ZONE", "INTERVAL", "LIST", "STRUCT", "MAP",
}

func (k Kind) String() string { return kindNames[k] }

// Type returns the type of a kind that has no parameters.
func (k Kind) Type() Type { return Type{Kind: k} }

// MaxPrecision is the most digits that a DECIMAL has.
const MaxPrecision = 38

// Type is a type of SQL. The zero Type is that of NULL.
type Type struct {
	Kind             Kind
	Precision, Scale uint8   // of a DECIMAL
	Fields           []Field // of a struct; a list or a map has one, without a name
}

// Field is a member of a struct.
type Field struct {
	Name string
	Type Type
}

// DecimalOf returns DECIMAL(precision, scale), each cut to [MaxPrecision].
func DecimalOf(precision, scale int) Type {
	return Type{Kind: Decimal, Precision: uint8(min(precision, MaxPrecision)), Scale: uint8(min(scale, MaxPrecision))}
}

// ListOf returns the type of lists of elem.
func ListOf(elem Type) Type { return Type{Kind: List, Fields: []Field{{Type: elem}}} }

// StructOf returns the type of structs with these fields.
func StructOf(fields ...Field) Type { return Type{Kind: Struct, Fields: fields} }

// MapOf returns the type of maps from key to value.
func MapOf(key, value Type) Type {
	return Type{Kind: Map, Fields: []Field{{Type: StructOf(Field{"key", key}, Field{"value", value})}}}
}

// Elem returns the type of a list's elements, or of a map's entries.
func (t Type) Elem() Type { return t.Fields[0].Type }

// FieldIndex returns the position of a struct's field, or -1. Case matters only between fields that differ in nothing else.
func (t Type) FieldIndex(name string) int {
	if i := slices.IndexFunc(t.Fields, func(f Field) bool { return f.Name == name }); i >= 0 {
		return i
	}
	return slices.IndexFunc(t.Fields, func(f Field) bool { return strings.EqualFold(f.Name, name) })
}

// Equal reports whether t and u are the same type.
func (t Type) Equal(u Type) bool {
	return t.Kind == u.Kind && t.Precision == u.Precision && t.Scale == u.Scale &&
		slices.EqualFunc(t.Fields, u.Fields, func(a, b Field) bool { return a.Name == b.Name && a.Type.Equal(b.Type) })
}

// IsInteger reports whether t is one of the integer types.
func (t Type) IsInteger() bool { return t.Kind >= TinyInt && t.Kind <= UBigInt }

// IsExact reports whether t is an integer type or a DECIMAL.
func (t Type) IsExact() bool { return t.Kind >= TinyInt && t.Kind <= Decimal }

// IsFloat reports whether t is FLOAT or DOUBLE.
func (t Type) IsFloat() bool { return t.Kind == Float || t.Kind == Double }

// IsNumeric reports whether t is any type of number.
func (t Type) IsNumeric() bool { return t.Kind >= TinyInt && t.Kind <= Double }

// IsNested reports whether t is a list, a struct or a map.
func (t Type) IsNested() bool { return t.Kind >= List }

// Physical is how the values of a type are held.
type Physical uint8

// The representations.
const (
	Ints      Physical = iota // an int64
	WideInts                  // an Int128, which a vector holds as an int64 while all of its values fit
	Floats                    // a float64
	Strings                   // bytes, which compare as the values do
	Intervals                 // a Span packed in an Int128
)

// Physical returns how values of t are held.
func (t Type) Physical() Physical {
	switch t.Kind {
	case HugeInt, UBigInt:
		return WideInts
	case Decimal:
		if t.Precision > 18 {
			return WideInts
		}
	case Float, Double:
		return Floats
	case UUID, Varchar, Blob, JSON, List, Struct, Map:
		return Strings
	case Interval:
		return Intervals
	}
	return Ints
}

// String returns the type's name as DuckDB prints it.
func (t Type) String() string {
	switch t.Kind {
	case Decimal:
		return fmt.Sprintf("DECIMAL(%d,%d)", t.Precision, t.Scale)
	case List:
		return t.Elem().String() + "[]"
	case Map:
		return fmt.Sprintf("MAP(%s, %s)", t.Elem().ElementType(0), t.Elem().ElementType(1))
	case Struct:
		parts := make([]string, len(t.Fields))
		for i, f := range t.Fields {
			parts[i] = strings.TrimPrefix(quoteName(f.Name)+" "+f.Type.String(), " ")
		}
		if t.Unnamed() {
			return "TUPLE(" + strings.Join(parts, ", ") + ")"
		}
		return "STRUCT(" + strings.Join(parts, ", ") + ")"
	}
	return t.Kind.String()
}

// quoteName quotes a field's name as DuckDB does, which is also for a keyword that is not reserved.
func quoteName(name string) string {
	plain := !token.IsKeyword(name)
	for i, c := range []byte(name) {
		plain = plain && (c == '_' || isLetter(c) || i > 0 && isDigit(c))
	}
	if plain {
		return name
	}
	return `"` + strings.ReplaceAll(name, `"`, `""`) + `"`
}

func isLetter(c byte) bool { return c|0x20 >= 'a' && c|0x20 <= 'z' }
func isDigit(c byte) bool  { return c >= '0' && c <= '9' }

// Range returns the least and the greatest value of an exact type, unscaled.
func (t Type) Range() (least, greatest Int128) {
	switch t.Kind {
	case TinyInt, SmallInt, Integer, BigInt:
		n := int64(-1) << (8<<(t.Kind-TinyInt) - 1)
		return Wide(n), Wide(^n)
	case UTinyInt, USmallInt, UInteger, UBigInt:
		return Int128{}, Int128{Lo: ^uint64(0) >> (64 - 8<<(t.Kind-UTinyInt))}
	case Decimal:
		n, _ := Pow10(int(t.Precision)).Sub(Wide(1))
		return n.Neg(), n
	}
	return Int128{Hi: -1 << 63}, Int128{Hi: 1<<63 - 1, Lo: ^uint64(0)}
}
