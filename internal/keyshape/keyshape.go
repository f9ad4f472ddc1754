// Package keyshape tells whether one codec finds the leading parts of another's
// keys. Each codec of package codec lists the simple parts that it writes, with
// tuples, structs and conversions flattened, and [Leads] compares two such lists.
package keyshape

// A Part is one simple part of a key.
type Part struct {
	Kind       Kind
	Descending bool
	Element    []Part // of a Slice
}

// A Kind is a way to show where a part ends.
type Kind int

// The kinds of part.
const (
	Opaque Kind = iota // written by a codec from another package
	Text
	Signed
	Unsigned
	Bool
	Float
	Slice
)

// Of lists the parts that a codec writes.
func Of(codec any) []Part {
	if described, ok := codec.(interface{ KeyShape() []Part }); ok {
		return described.KeyShape()
	}
	return []Part{{Kind: Opaque}}
}

// An Answer is the result of [Leads].
type Answer int

// The answers.
const (
	Unknown Answer = iota // it depends on the keys, or on a codec from another package
	Yes
	No
)

// Leads says whether group, a codec.Part, finds the end of one or more leading
// parts in every key that key, a codec.Key, writes.
func Leads(group, key any) Answer {
	groupParts, keyParts := Of(group), Of(key)
	last := len(keyParts) - 1
	if len(groupParts) <= last {
		return compareAll(groupParts, keyParts)
	}
	if answer := compareAll(groupParts[:last], keyParts); answer != Yes {
		return answer
	}
	g, k := groupParts[last], keyParts[last]
	if k.Kind == Text && (!k.Descending || g.Kind == Text && !g.Descending) {
		// Text that ends a key is written as it is, so a job may have encoded parts
		// of its own there. If group finds no end, the whole key is the group.
		return Unknown
	}
	answer := compare(g, k)
	if answer == Yes && len(groupParts) > len(keyParts) {
		return Unknown // group finds no end in any key, which does no harm
	}
	return answer
}

// compareAll stops at the first doubt, as the later parts may then start anywhere.
func compareAll(group, key []Part) Answer {
	for i := range min(len(group), len(key)) {
		if answer := compare(group[i], key[i]); answer != Yes {
			return answer
		}
	}
	return Yes
}

// compare says whether g finds the end of k.
func compare(g, k Part) Answer {
	switch {
	case g.Kind == Opaque || k.Kind == Opaque:
		return Unknown
	case g.Kind != k.Kind && g.integer() && k.integer():
		return Unknown // they agree on the lengths of many numbers
	case g.Kind != k.Kind:
		return No
	case g.Descending != k.Descending && g.Kind == Unsigned:
		return Unknown // they agree on numbers of one byte from 8 up
	case g.Descending != k.Descending && (g.Kind == Text || g.Kind == Slice):
		return No
	}
	// The length of a signed integer, a float or a bool is the same either way up.
	answer := compareAll(g.Element, k.Element)
	if answer == Yes && len(g.Element) != len(k.Element) {
		return Unknown
	}
	return answer
}

func (p Part) integer() bool { return p.Kind == Signed || p.Kind == Unsigned || p.Kind == Bool }
