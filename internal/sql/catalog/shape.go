package catalog

import (
	"slices"
	"strings"

	"github.com/mrbatch/mrbatch/internal/query/types"
)

// An object with more names is a map, and stays JSON, as does what is nested deeper.
const (
	maxFields = 200
	maxDepth  = 20
)

// A shape is the narrowest type that holds all the values seen.
type shape struct {
	kind         kind
	whole, scale int
	example      string // the value that made it text
	element      *shape
	fields       []*field
}

type field struct {
	key string
	shape
}

func (s *shape) see(value scalar) { s.seeAt(value, 0) }

func (s *shape) seeAt(value scalar, depth int) {
	if value.blank {
		return
	}
	if value.kind >= list && depth == maxDepth {
		value.kind = mixed
	}
	s.widen(value.kind, value.whole, value.scale, value.text)
	if s.kind != value.kind || s.kind != list && s.kind != object {
		return
	}
	var scratch []byte
	next := 0
	for name, member := range types.JSONMembers(value.text) {
		if inner := s.inner(types.JSONText(name, &scratch), &next); inner != nil {
			inner.seeAt(readMember(member, &scratch), depth+1)
		}
	}
}

// widen makes s hold a value, or all those of another shape.
func (s *shape) widen(k kind, whole, scale int, example string) {
	const longestExample = 60
	before := s.kind
	switch {
	case k == unknown || k == s.kind:
	case s.kind == unknown:
		s.kind = k
	case k.isNumber() && s.kind.isNumber(), k.isMoment() && s.kind.isMoment():
		s.kind = max(s.kind, k)
	case k >= list || s.kind >= list:
		s.kind, s.element, s.fields = mixed, nil, nil
	default:
		s.kind = textual
	}
	s.whole, s.scale = max(s.whole, whole), max(s.scale, scale)
	if s.kind == fixed && s.whole+s.scale > types.MaxPrecision {
		s.kind = floating
	}
	if s.kind == textual && before != textual {
		s.example = strings.Clone(example[:min(len(example), longestExample)])
	}
}

// find returns the index of a field, or -1. It looks first at *next, as objects mostly keep their order.
func (s *shape) find(key string, next *int) int {
	for n := range s.fields {
		if i := (*next + n) % len(s.fields); s.fields[i].key == key {
			*next = i + 1
			return i
		}
	}
	return -1
}

// inner returns the shape of a list's elements or of an object's field, or nil if s has become mixed.
func (s *shape) inner(key string, next *int) *shape {
	if s.kind == list {
		if s.element == nil {
			s.element = &shape{}
		}
		return s.element
	}
	if i := s.find(key, next); i >= 0 {
		return &s.fields[i].shape
	}
	// A struct cannot have a field without a name, nor two that differ only in case.
	twin := slices.ContainsFunc(s.fields, func(f *field) bool { return strings.EqualFold(f.key, key) })
	if s.kind == mixed || len(s.fields) == maxFields || key == "" || twin {
		s.kind, s.fields = mixed, nil
		return nil
	}
	s.fields = append(s.fields, &field{key: strings.Clone(key)})
	return &s.fields[len(s.fields)-1].shape
}

// merge makes s hold all that other does.
func (s *shape) merge(other *shape) {
	s.widen(other.kind, other.whole, other.scale, other.example)
	next := 0
	if s.kind == list && other.element != nil {
		s.inner("", &next).merge(other.element)
	}
	for _, f := range other.fields {
		if inner := s.inner(f.key, &next); inner != nil {
			inner.merge(&f.shape)
		}
	}
}

// hasGaps reports whether s, or something in it, has had no value.
func (s *shape) hasGaps() bool {
	switch s.kind {
	case list:
		return s.element == nil || s.element.hasGaps()
	case object:
		return len(s.fields) == 0 || slices.ContainsFunc(s.fields, func(f *field) bool { return f.hasGaps() })
	}
	return s.kind == unknown
}

func (s *shape) precision() int {
	if s.whole+s.scale <= 18 {
		return 18
	}
	return types.MaxPrecision
}

func (s *shape) sqlType() types.Type {
	switch {
	case s.kind == fixed:
		return types.DecimalOf(s.precision(), s.scale)
	case s.kind == list && s.element == nil:
		return types.ListOf(types.Varchar.Type())
	case s.kind == list:
		return types.ListOf(s.element.sqlType())
	case s.kind == object && len(s.fields) > 0:
		var fields []types.Field
		for _, f := range s.fields {
			fields = append(fields, types.Field{Name: f.key, Type: f.sqlType()})
		}
		return types.StructOf(fields...)
	}
	return [...]types.Kind{
		unknown: types.Varchar, boolean: types.Boolean, timeOfDay: types.Time, integer: types.BigInt, huge: types.HugeInt,
		floating: types.Double, date: types.Date, timestamp: types.Timestamp, instant: types.TimestampTZ,
		textual: types.Varchar, object: types.JSON, mixed: types.JSON,
	}[s.kind].Type()
}

// holds reports whether the type of s has a value, apart from what is nested in that.
func (s *shape) holds(value scalar) bool {
	switch k := value.kind; {
	case s.kind == mixed:
		return true
	case s.kind == textual || s.kind == unknown:
		return k < list
	case s.kind == fixed:
		return k.isNumber() && k <= fixed && value.scale <= s.scale && value.whole+s.scale <= s.precision()
	case k.isNumber() && s.kind.isNumber(), k.isMoment() && s.kind.isMoment():
		return k <= s.kind
	}
	return value.kind == s.kind
}
