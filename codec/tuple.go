package codec

// A Pair is a key or value of two parts.
type Pair[A, B any] struct {
	First  A
	Second B
}

// A Triple is a key of three parts.
type Triple[A, B, C any] struct {
	First  A
	Second B
	Third  C
}

// PairKey orders pairs by First and then by Second. As a [Part], first finds
// the end of First in such a key.
func PairKey[A, B any](first Key[A], second Key[B]) Key[Pair[A, B]] {
	return StructKey(
		KeyField(first, func(p *Pair[A, B]) *A { return &p.First }),
		KeyField(second, func(p *Pair[A, B]) *B { return &p.Second }),
	)
}

// TripleKey orders triples by First, Second and then Third. As a [Part], first
// finds the end of First in such a key, and PairKey(first, second) that of Second.
func TripleKey[A, B, C any](first Key[A], second Key[B], third Key[C]) Key[Triple[A, B, C]] {
	return StructKey(
		KeyField(first, func(t *Triple[A, B, C]) *A { return &t.First }),
		KeyField(second, func(t *Triple[A, B, C]) *B { return &t.Second }),
		KeyField(third, func(t *Triple[A, B, C]) *C { return &t.Third }),
	)
}

// PairValue encodes pairs compactly, in no order.
func PairValue[A, B any](first Value[A], second Value[B]) Value[Pair[A, B]] {
	return StructValue(
		ValueField(first, func(p *Pair[A, B]) *A { return &p.First }),
		ValueField(second, func(p *Pair[A, B]) *B { return &p.Second }),
	)
}
