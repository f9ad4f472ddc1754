package types

import (
	"encoding/json"
	"iter"
	"strings"
	"time"
	"unsafe"

	"github.com/mrbatch/mrbatch/internal/format/jsonl"
)

// ValidJSON reports whether s is one value of JSON.
func ValidJSON(s string) bool { return json.Valid(bytesOf(s)) }

// JSONMembers yields the members of a valid object, or the elements of an array
// with empty names. Names and values are as they are written, quotes included.
func JSONMembers(s string) iter.Seq2[string, string] {
	return func(yield func(name, value string) bool) {
		s = strings.TrimSpace(s)
		if len(s) < 2 || s[0] != '{' && s[0] != '[' {
			return
		}
		for rest := strings.TrimSpace(s[1 : len(s)-1]); rest != ""; {
			var name, value string
			if s[0] == '{' {
				name, rest = cutJSON(rest)
			}
			value, rest = cutJSON(rest)
			if !yield(name, value) {
				return
			}
		}
	}
}

// cutJSON cuts s at the first comma or colon that is outside strings and brackets.
func cutJSON(s string) (value, rest string) {
	depth := 0
	for i := 0; i < len(s); i++ {
		switch s[i] {
		case '"':
			for i++; i < len(s) && s[i] != '"'; i++ {
				if s[i] == '\\' {
					i++
				}
			}
		case '{', '[':
			depth++
		case '}', ']':
			depth--
		case ',', ':':
			if depth == 0 {
				return strings.TrimSpace(s[:i]), s[i+1:]
			}
		}
	}
	return strings.TrimSpace(s), ""
}

// JSONText returns a string of JSON without its quotes and escapes, for which
// it may overwrite scratch, and any other value as it is.
func JSONText(s string, scratch *[]byte) string {
	if !strings.HasPrefix(s, `"`) {
		return s
	}
	*scratch = (*scratch)[:0]
	text := jsonl.Text(bytesOf(s), scratch)
	return unsafe.String(unsafe.SliceData(text), len(text))
}

func fromJSON(s string, to Type, zone *time.Location) (Value, bool) {
	s = strings.TrimSpace(s)
	var scratch []byte
	switch {
	case s == "null" || s == "":
		return NullValue(to), true
	case to.Kind == JSON:
		return Value{Type: to, Str: s}, true
	case to.IsNumeric() && (s == "true" || s == "false"):
		return Convert(BoolValue(s == "true"), to, zone)
	case !to.IsNested():
		return Convert(TextValue(JSONText(s, &scratch)), to, zone)
	}
	b := newBuilder(to)
	if to.Kind == Map {
		for name, member := range JSONMembers(s) {
			b.addEntry(func(t Type) (Value, bool) { return fromJSON(name, t, zone) }, func(t Type) (Value, bool) { return fromJSON(member, t, zone) })
		}
		return b.value(), b.ok && s[0] == '{'
	}
	for name, member := range JSONMembers(s) {
		b.add(JSONText(name, &scratch), func(t Type) (Value, bool) { return fromJSON(member, t, zone) })
	}
	return b.value(), b.ok && (s[0] == '[' && to.Kind == List || s[0] == '{' && to.Kind == Struct)
}
