package types

import (
	"iter"
	"strings"
	"time"
)

// Entries yields the keys and values of a map.
func (v Value) Entries() iter.Seq2[Value, Value] {
	return func(yield func(key, value Value) bool) {
		for _, entry := range v.Elements() {
			key, rest := NextElement(entry.Str, entry.Type.ElementType(0))
			if value, _ := NextElement(rest, entry.Type.ElementType(1)); !yield(key, value) {
				return
			}
		}
	}
}

func appendMap(dst []byte, v Value, zone *time.Location) []byte {
	dst = append(dst, '{')
	separator := ""
	for key, value := range v.Entries() {
		dst = append(appendMember(append(dst, separator...), key, zone), '=')
		dst, separator = appendMember(dst, value, zone), ", "
	}
	return append(dst, '}')
}

func appendMapJSON(dst []byte, v Value, zone *time.Location) []byte {
	dst = append(dst, '{')
	separator := ""
	for key, value := range v.Entries() {
		name := key.Str
		if key.Type.Kind != Varchar {
			name = string(AppendText(nil, key, zone))
		}
		dst = append(AppendJSONString(append(dst, separator...), name), ':')
		dst, separator = AppendJSON(dst, value, zone), ","
	}
	return append(dst, '}')
}

// parseMap reads a map as AppendText writes it.
func parseMap(s string, to Type, zone *time.Location) (Value, bool) {
	if len(s) < 2 || s[0] != '{' || s[len(s)-1] != '}' {
		return Value{}, false
	}
	b := newBuilder(to)
	if s = strings.TrimSpace(s[1 : len(s)-1]); s == "" {
		return b.value(), true
	}
	for _, item := range splitOutside(s, ',') {
		parts := splitOutside(item, '=')
		if len(parts) < 2 {
			return Value{}, false
		}
		b.addEntry(memberParser(parts[0], zone), memberParser(item[len(parts[0])+1:], zone))
	}
	return b.value(), b.ok
}

// addEntry adds to a map what the functions make of a key and its value.
func (b *builder) addEntry(key, value func(Type) (Value, bool)) {
	b.add("", func(entry Type) (Value, bool) {
		k, keyOK := key(entry.ElementType(0))
		v, valueOK := value(entry.ElementType(1))
		return NestedValue(entry, k, v), keyOK && valueOK && !k.Null
	})
}
