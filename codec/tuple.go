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
	asStruct := StructKey(
		KeyField(first, func(p *Pair[A, B]) *A { return &p.First }),
		KeyField(second, func(p *Pair[A, B]) *B { return &p.Second }),
	)
	if isFlat(asStruct) {
		return asStruct
	}
	return &pairKey[A, B]{first, second}
}

// TripleKey orders triples by First, Second and then Third. As a [Part], first
// finds the end of First in such a key, and PairKey(first, second) that of Second.
func TripleKey[A, B, C any](first Key[A], second Key[B], third Key[C]) Key[Triple[A, B, C]] {
	asStruct := StructKey(
		KeyField(first, func(t *Triple[A, B, C]) *A { return &t.First }),
		KeyField(second, func(t *Triple[A, B, C]) *B { return &t.Second }),
		KeyField(third, func(t *Triple[A, B, C]) *C { return &t.Third }),
	)
	if isFlat(asStruct) {
		return asStruct
	}
	return &tripleKey[A, B, C]{first, second, third}
}

// PairValue encodes pairs compactly, in no order.
func PairValue[A, B any](first Value[A], second Value[B]) Value[Pair[A, B]] {
	asStruct := StructValue(
		ValueField(first, func(p *Pair[A, B]) *A { return &p.First }),
		ValueField(second, func(p *Pair[A, B]) *B { return &p.Second }),
	)
	if isFlat(asStruct) {
		return asStruct
	}
	return &pairValue[A, B]{newLeadingValue(first), second}
}

// isFlat reports whether c is all steps. A tuple that is not has a type below,
// which calls its parts' codecs directly, at half of what a struct's fields cost.
func isFlat[T any](c Value[T]) bool {
	_, ok := stepsOf(c, wholeForm)
	return ok
}

type pairKey[A, B any] struct {
	first  Key[A]
	second Key[B]
}

func (k *pairKey[A, B]) Append(dst []byte, v Pair[A, B]) []byte {
	return k.second.Append(k.first.AppendPart(dst, v.First), v.Second)
}

func (k *pairKey[A, B]) AppendPart(dst []byte, v Pair[A, B]) []byte {
	return k.second.AppendPart(k.first.AppendPart(dst, v.First), v.Second)
}

func (k *pairKey[A, B]) Decode(src []byte, scratch *Scratch) (v Pair[A, B], err error) {
	if v.First, src, err = cutPart(k.first, src, scratch); err == nil {
		v.Second, err = k.second.Decode(src, scratch)
	}
	return v, err
}

func (k *pairKey[A, B]) DecodePart(src []byte, scratch *Scratch) (v Pair[A, B], err error) {
	if v.First, src, err = cutPart(k.first, src, scratch); err == nil {
		v.Second, err = k.second.DecodePart(src, scratch)
	}
	return v, err
}

func (k *pairKey[A, B]) PartLen(src []byte) int {
	return skipPart(k.second, src, k.first.PartLen(src))
}

func (k *pairKey[A, B]) Desc() Key[Pair[A, B]] { return PairKey(k.first.Desc(), k.second.Desc()) }

type tripleKey[A, B, C any] struct {
	first  Key[A]
	second Key[B]
	third  Key[C]
}

func (k *tripleKey[A, B, C]) appendLeading(dst []byte, first A, second B) []byte {
	return k.second.AppendPart(k.first.AppendPart(dst, first), second)
}

func (k *tripleKey[A, B, C]) cutLeading(src []byte, scratch *Scratch) (first A, second B, rest []byte, err error) {
	if first, rest, err = cutPart(k.first, src, scratch); err == nil {
		second, rest, err = cutPart(k.second, rest, scratch)
	}
	return first, second, rest, err
}

func (k *tripleKey[A, B, C]) Append(dst []byte, v Triple[A, B, C]) []byte {
	return k.third.Append(k.appendLeading(dst, v.First, v.Second), v.Third)
}

func (k *tripleKey[A, B, C]) AppendPart(dst []byte, v Triple[A, B, C]) []byte {
	return k.third.AppendPart(k.appendLeading(dst, v.First, v.Second), v.Third)
}

func (k *tripleKey[A, B, C]) Decode(src []byte, scratch *Scratch) (v Triple[A, B, C], err error) {
	if v.First, v.Second, src, err = k.cutLeading(src, scratch); err == nil {
		v.Third, err = k.third.Decode(src, scratch)
	}
	return v, err
}

func (k *tripleKey[A, B, C]) DecodePart(src []byte, scratch *Scratch) (v Triple[A, B, C], err error) {
	if v.First, v.Second, src, err = k.cutLeading(src, scratch); err == nil {
		v.Third, err = k.third.DecodePart(src, scratch)
	}
	return v, err
}

func (k *tripleKey[A, B, C]) PartLen(src []byte) int {
	return skipPart(k.third, src, skipPart(k.second, src, k.first.PartLen(src)))
}

func (k *tripleKey[A, B, C]) Desc() Key[Triple[A, B, C]] {
	return TripleKey(k.first.Desc(), k.second.Desc(), k.third.Desc())
}

type pairValue[A, B any] struct {
	first  leadingValue[A]
	second Value[B]
}

func (c *pairValue[A, B]) Append(dst []byte, v Pair[A, B]) []byte {
	return c.second.Append(c.first.append(dst, v.First), v.Second)
}

func (c *pairValue[A, B]) Decode(src []byte, scratch *Scratch) (v Pair[A, B], err error) {
	if v.First, src, err = c.first.cut(src, scratch); err == nil {
		v.Second, err = c.second.Decode(src, scratch)
	}
	return v, err
}
