package types

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
)

// names has the spellings of each kind, between commas.
var names = [...]string{
	Null: `,NULL,"NULL",`, Boolean: ",BOOLEAN,BOOL,LOGICAL,", TinyInt: ",TINYINT,INT1,", SmallInt: ",SMALLINT,INT2,INT16,SHORT,",
	Integer: ",INTEGER,INT,INT4,INT32,SIGNED,", BigInt: ",BIGINT,INT8,INT64,LONG,", HugeInt: ",HUGEINT,INT128,",
	UTinyInt: ",UTINYINT,UINT8,", USmallInt: ",USMALLINT,UINT16,", UInteger: ",UINTEGER,UINT32,", UBigInt: ",UBIGINT,UINT64,",
	Decimal: ",DECIMAL,NUMERIC,DEC,", Float: ",FLOAT,FLOAT4,REAL,", Double: ",DOUBLE,FLOAT8,DOUBLE PRECISION,",
	Varchar: ",VARCHAR,TEXT,STRING,CHAR,BPCHAR,NVARCHAR,CHARACTER,CHARACTER VARYING,", Blob: ",BLOB,BYTEA,BINARY,VARBINARY,",
	JSON: ",JSON,", Date: ",DATE,", Time: ",TIME,TIME WITHOUT TIME ZONE,",
	Timestamp:   ",TIMESTAMP,DATETIME,TIMESTAMP_US,TIMESTAMP WITHOUT TIME ZONE,",
	TimestampTZ: ",TIMESTAMPTZ,TIMESTAMP WITH TIME ZONE,", Interval: ",INTERVAL,",
	TimestampNS: ",TIMESTAMP_NS,", UUID: ",UUID,",
}

// Names returns every name of a type, for suggestions.
func Names() []string {
	return strings.FieldsFunc(strings.Join(names[Boolean:], ""), func(r rune) bool { return r == ',' })
}

// maxDepth bounds the nesting of a type's name.
const maxDepth = 100

// Parse returns the type with a name such as "int", "DECIMAL(15,2)",
// "VARCHAR[]" or "STRUCT(a INTEGER, b TEXT)".
func Parse(name string) (Type, error) { return parse(name, 0) }

func parse(name string, depth int) (Type, error) {
	if depth > maxDepth {
		return Type{}, fmt.Errorf("a type may be nested %d deep at most", maxDepth)
	}
	name = strings.TrimSpace(name)
	elem, isList := strings.CutSuffix(name, "[]")
	if isList {
		t, err := parse(elem, depth+1)
		return ListOf(t), err
	}
	head, rest, hasArgs := strings.Cut(name, "(")
	head = strings.ToUpper(strings.Join(strings.Fields(head), " "))
	rest, closed := strings.CutSuffix(rest, ")")
	if hasArgs && closed && (head == "STRUCT" || head == "ROW") {
		return parseStruct(rest, depth)
	}
	if parts := splitOutside(rest, ','); closed && head == "MAP" && len(parts) == 2 {
		key, keyErr := parse(parts[0], depth+1)
		value, valueErr := parse(parts[1], depth+1)
		return MapOf(key, value), cmp.Or(keyErr, valueErr)
	}
	for k, spellings := range names {
		switch {
		case hasArgs != closed || strings.Contains(head, ",") || !strings.Contains(spellings, ","+head+","):
		case Kind(k) == Decimal && hasArgs:
			return parseDecimalType(rest)
		case Kind(k) == Decimal:
			return DecimalOf(18, 3), nil
		case !hasArgs || Kind(k) == Varchar:
			return Kind(k).Type(), nil
		}
	}
	return Type{}, fmt.Errorf("the type %s is not supported", name)
}

func parseDecimalType(args string) (Type, error) {
	p, s, hasScale := strings.Cut(args, ",")
	if !hasScale {
		s = "0"
	}
	precision, err1 := strconv.Atoi(strings.TrimSpace(p))
	scale, err2 := strconv.Atoi(strings.TrimSpace(s))
	if err1 != nil || err2 != nil || precision < 1 || precision > MaxPrecision || scale < 0 || scale > precision {
		return Type{}, fmt.Errorf("DECIMAL(%s) is not a type: it has 1 to %d digits, and no more than those after the point", args, MaxPrecision)
	}
	return DecimalOf(precision, scale), nil
}

func parseStruct(members string, depth int) (Type, error) {
	t := StructOf()
	for _, member := range splitOutside(members, ',') {
		member = strings.TrimSpace(member)
		name := splitOutside(member, ' ')[0]
		fieldType, err := parse(member[len(name):], depth+1)
		if err != nil {
			return Type{}, err
		}
		if len(name) > 1 && name[0] == '"' {
			name = strings.ReplaceAll(name[1:len(name)-1], `""`, `"`)
		}
		t.Fields = append(t.Fields, Field{name, fieldType})
	}
	return t, nil
}

// splitOutside splits s at each sep that is outside quotes and brackets.
func splitOutside(s string, sep byte) []string {
	var parts []string
	var quote byte
	depth, start := 0, 0
	for i := 0; i < len(s); i++ {
		switch c := s[i]; {
		case quote != 0 && c == '\\':
			i++
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case c == '"' || c == '\'':
			quote = c
		case c == '(' || c == '[' || c == '{':
			depth++
		case c == ')' || c == ']' || c == '}':
			depth--
		case c == sep && depth == 0:
			parts = append(parts, s[start:i])
			start = i + 1
		}
	}
	return append(parts, s[start:])
}
