package types

import (
	"bytes"
	"math"
	"strconv"
	"strings"
	"time"
	"unsafe"

	"github.com/mrbatch/mrbatch/internal/format/jsonstring"
)

// String returns the text of v, in UTC.
func (v Value) String() string { return string(AppendText(nil, v, nil)) }

// AppendText appends v as DuckDB prints it, but a TIMESTAMPTZ as RFC 3339 in
// the zone. NULL is "NULL".
func AppendText(dst []byte, v Value, zone *time.Location) []byte {
	if v.Null {
		return append(dst, "NULL"...)
	}
	switch v.Type.Kind {
	case Boolean:
		return strconv.AppendBool(dst, v.IsTrue())
	case Decimal:
		return appendDecimal(dst, v.Int, v.Type)
	case Float:
		return appendFloat(dst, v.Float, 32)
	case Double:
		return appendFloat(dst, v.Float, 64)
	case UUID, Varchar, JSON:
		return append(dst, v.Str...)
	case Blob:
		return appendBlob(dst, v.Str)
	case Date:
		return appendDate(dst, v.Int64())
	case Time:
		return appendTime(dst, v.Int64())
	case TimestampNS:
		return appendNanoseconds(dst, v.Int64())
	case Timestamp:
		return appendTimestamp(dst, v.Int64(), ' ')
	case TimestampTZ:
		offset := Offset(v.Int64(), zone) / Minute * Minute // RFC 3339 has no seconds here
		return appendOffset(appendTimestamp(dst, v.Int64()+offset, 'T'), offset)
	case Interval:
		return appendSpan(dst, Unpack(v.Int))
	case List, Struct:
		return appendNested(dst, v, zone)
	case Map:
		return appendMap(dst, v, zone)
	}
	return v.Int.Append(dst)
}

func appendDecimal(dst []byte, n Int128, t Type) []byte {
	scale := int(t.Scale)
	if scale == 0 {
		return n.Append(dst)
	}
	if n.Hi < 0 {
		dst = append(dst, '-')
	}
	var buf [40]byte
	digits := n.Abs().Append(buf[:0])
	whole := max(len(digits)-scale, 0)
	if whole == 0 && t.Precision > t.Scale {
		dst = append(dst, '0')
	}
	dst = append(append(dst, digits[:whole]...), '.')
	for range scale - len(digits) {
		dst = append(dst, '0')
	}
	return append(dst, digits[whole:]...)
}

func appendFloat(dst []byte, f float64, size int) []byte {
	switch magnitude := math.Abs(f); {
	case math.IsNaN(f):
		return append(dst, "nan"...)
	case math.IsInf(f, 1):
		return append(dst, "inf"...)
	case math.IsInf(f, -1):
		return append(dst, "-inf"...)
	case magnitude >= 1e16 || f != 0 && magnitude < 1e-4 && (size == 64 || float32(magnitude) < 1e-4):
		return strconv.AppendFloat(dst, f, 'e', -1, size)
	}
	start := len(dst)
	dst = strconv.AppendFloat(dst, f, 'f', -1, size)
	if bytes.IndexByte(dst[start:], '.') < 0 {
		dst = append(dst, ".0"...)
	}
	return dst
}

func appendBlob(dst []byte, s string) []byte {
	const hex = "0123456789ABCDEF"
	for _, c := range []byte(s) {
		if c < ' ' || c > '~' || c == '\\' || c == '\'' || c == '"' {
			dst = append(dst, '\\', 'x', hex[c>>4], hex[c&15])
		} else {
			dst = append(dst, c)
		}
	}
	return dst
}

func appendTwo(dst []byte, before byte, n int64) []byte {
	return append(dst, before, byte('0'+n/10), byte('0'+n%10))
}

func appendDate(dst []byte, days int64) []byte {
	year, month, day := Civil(days)
	dst = appendPadded(dst, int64(max(year, 1-year)), 4)
	dst = appendTwo(appendTwo(dst, '-', int64(month)), '-', int64(day))
	if year < 1 {
		dst = append(dst, " (BC)"...)
	}
	return dst
}

func appendTime(dst []byte, micros int64) []byte {
	dst = appendPadded(dst, micros/Hour, 2)
	dst = appendTwo(appendTwo(dst, ':', micros/Minute%60), ':', micros/Second%60)
	if micros%Second == 0 {
		return dst
	}
	return bytes.TrimRight(appendPadded(append(dst, '.'), micros%Second, 6), "0")
}

func appendTimestamp(dst []byte, micros int64, separator byte) []byte {
	return appendTime(append(appendDate(dst, FloorDiv(micros, Day)), separator), FloorMod(micros, Day))
}

func appendNanoseconds(dst []byte, nanos int64) []byte {
	dst = appendTimestamp(dst, FloorDiv(nanos, 1e9)*Second, ' ')
	if fraction := FloorMod(nanos, 1e9); fraction != 0 {
		return bytes.TrimRight(appendPadded(append(dst, '.'), fraction, 9), "0")
	}
	return dst
}

func appendOffset(dst []byte, offset int64) []byte {
	if offset == 0 {
		return append(dst, 'Z')
	}
	sign := byte('+')
	if offset < 0 {
		sign, offset = '-', -offset
	}
	return appendTwo(appendTwo(dst, sign, offset/Hour), ':', offset/Minute%60)
}

func appendSpan(dst []byte, s Span) []byte {
	units := [...]string{" year", " month", " day"}
	for i, n := range [...]int32{s.Months / 12, s.Months % 12, s.Days} {
		if n == 0 {
			continue
		}
		dst = append(strconv.AppendInt(dst, int64(n), 10), units[i]...)
		if n != 1 && n != -1 {
			dst = append(dst, 's')
		}
		dst = append(dst, ' ')
	}
	if s.Micros == 0 && s != (Span{}) {
		return dst[:len(dst)-1]
	}
	if s.Micros < 0 {
		return appendTime(append(dst, '-'), -max(s.Micros, -math.MaxInt64))
	}
	return appendTime(dst, s.Micros)
}

func appendNested(dst []byte, v Value, zone *time.Location) []byte {
	brackets := "{}"
	if v.Type.Kind == List {
		brackets = "[]"
	} else if v.Type.Unnamed() {
		brackets = "()"
	}
	dst = append(dst, brackets[0])
	for i, e := range v.Elements() {
		if i > 0 {
			dst = append(dst, ", "...)
		}
		if brackets == "{}" {
			dst = append(appendQuoted(dst, v.Type.Fields[i].Name), ": "...)
		}
		dst = appendMember(dst, e, zone)
	}
	if brackets == "()" && len(v.Type.Fields) == 1 {
		dst = append(dst, ',')
	}
	return append(dst, brackets[1])
}

// appendMember appends a value within a nested one.
func appendMember(dst []byte, v Value, zone *time.Location) []byte {
	start := len(dst)
	dst = AppendText(dst, v, zone)
	if !v.Null && !v.Type.IsNested() && v.Type.Kind != JSON && needsQuotes(dst[start:]) {
		return appendQuoted(dst[:start], string(dst[start:]))
	}
	return dst
}

func needsQuotes(text []byte) bool {
	return len(text) == 0 || len(bytes.Trim(text, spaces)) < len(text) ||
		bytes.ContainsAny(text, `[]{}(),:='"\`) || bytes.EqualFold(text, []byte("null"))
}

const spaces = " \t\n\v\f\r"

func appendQuoted(dst []byte, s string) []byte {
	dst = append(dst, '\'')
	for _, c := range []byte(s) {
		if strings.IndexByte(`'\`, c) >= 0 {
			dst = append(dst, '\\')
		}
		dst = append(dst, c)
	}
	return append(dst, '\'')
}

// AppendJSON appends v as JSON. Numbers, booleans, lists and structs keep their
// shape; NaN and the infinities, which JSON lacks, and all else become strings.
func AppendJSON(dst []byte, v Value, zone *time.Location) []byte {
	switch t := v.Type; {
	case v.Null:
		return append(dst, "null"...)
	case t.Kind == Varchar:
		return AppendJSONString(dst, v.Str)
	case t.Kind == Blob:
		return AppendJSONString(dst, v.String())
	case t.Kind == JSON:
		return AppendCompactJSON(dst, v.Str)
	case t.Kind == Decimal:
		return appendDecimal(dst, v.Int, Type{Precision: t.Scale + 1, Scale: t.Scale})
	case t.Kind == Map:
		return appendMapJSON(dst, v, zone)
	case t.IsNested():
		brackets := "{}"
		if t.Kind == List || t.Unnamed() {
			brackets = "[]"
		}
		dst = append(dst, brackets[0])
		for i, e := range v.Elements() {
			if i > 0 {
				dst = append(dst, ',')
			}
			if brackets == "{}" {
				dst = append(AppendJSONString(dst, t.Fields[i].Name), ':')
			}
			dst = AppendJSON(dst, e, zone)
		}
		return append(dst, brackets[1])
	case t.Kind <= Double && !math.IsNaN(v.Float) && !math.IsInf(v.Float, 0):
		return AppendText(dst, v, zone)
	}
	return append(AppendText(append(dst, '"'), v, zone), '"')
}

// AppendCompactJSON appends valid JSON without the space between its tokens.
func AppendCompactJSON(dst []byte, s string) []byte {
	quoted, escaped := false, false
	for _, c := range []byte(s) {
		if quoted || c > ' ' {
			dst = append(dst, c)
		}
		quoted = quoted != (c == '"' && !escaped)
		escaped = c == '\\' && !escaped
	}
	return dst
}

// AppendJSONString appends s as a string of JSON.
func AppendJSONString(dst []byte, s string) []byte {
	return append(jsonstring.Append(append(dst, '"'), bytesOf(s)), '"')
}

func bytesOf(s string) []byte { return unsafe.Slice(unsafe.StringData(s), len(s)) }
