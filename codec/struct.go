package codec

import "unsafe"

// StructValue encodes the given fields of a struct. Any other field is zero
// when decoded.
//
// It is fastest when every field has one of this package's codecs for numbers,
// text, Bool or Time, or a tuple or struct of those. Any other codec costs a
// copy of the struct.
func StructValue[T any](first Field[T], others ...Field[T]) Value[T] {
	c := newStructValue(append([]Field[T]{first}, others...))
	if c.whole.builtIn() {
		return &flatValue[T]{c.whole.tail, c}
	}
	return c
}

// StructKey orders structs by the given fields, in turn. As a [Part], the
// first field's codec, or a StructKey of the leading fields, finds their end.
func StructKey[T any](first OrderedField[T], others ...OrderedField[T]) Key[T] {
	k := &structKey[T]{ordered: append([]OrderedField[T]{first}, others...)}
	var fields []Field[T]
	for _, f := range k.ordered {
		fields, k.parts = append(fields, f), append(k.parts, f.part())
	}
	k.structValue, k.part = newStructValue(fields), newLayout(fields, false)
	if k.whole.builtIn() {
		return &flatKey[T]{k.whole.tail, k}
	}
	return k
}

// A layout is a struct's fields in order: each that has no steps, after the
// steps of the fields before it, and then the steps of the rest.
type layout[T any] struct {
	calls []fieldCall[T]
	tail  []step
}

type fieldCall[T any] struct {
	before []step
	field  Field[T]
	last   bool
}

// When the struct is a whole record, its last field need not show its end.
func newLayout[T any](fields []Field[T], whole bool) (l layout[T]) {
	for i, f := range fields {
		last := whole && i == len(fields)-1
		if steps, ok := f.steps(last); ok {
			l.tail = append(l.tail, steps...)
		} else {
			l.calls, l.tail = append(l.calls, fieldCall[T]{l.tail, f, last}), nil
		}
	}
	return l
}

func (l *layout[T]) builtIn() bool { return len(l.calls) == 0 }

func (l *layout[T]) append(dst []byte, v *T) []byte {
	for i := range l.calls {
		call := &l.calls[i]
		if len(call.before) > 0 {
			dst = appendSteps(dst, call.before, unsafe.Pointer(v))
		}
		dst = call.field.appendField(dst, *v, call.last)
	}
	if len(l.tail) > 0 {
		dst = appendSteps(dst, l.tail, unsafe.Pointer(v))
	}
	return dst
}

func (l *layout[T]) decode(src []byte, scratch *Scratch, v *T) (err error) {
	for i := range l.calls {
		call := &l.calls[i]
		if len(call.before) > 0 {
			n := decodeSteps(src, call.before, unsafe.Pointer(v), scratch)
			if n < 0 {
				return errMalformed
			}
			src = src[n:]
		}
		*v, src, err = call.field.cutField(src, scratch, *v, call.last)
		if err != nil {
			return err
		}
	}
	if len(l.tail) == 0 {
		return readAll(src, 0)
	}
	return readAll(src, decodeSteps(src, l.tail, unsafe.Pointer(v), scratch))
}

type structValue[T any] struct{ whole layout[T] }

func newStructValue[T any](fields []Field[T]) *structValue[T] {
	return &structValue[T]{newLayout(fields, true)}
}

func (c *structValue[T]) Append(dst []byte, v T) []byte { return c.whole.append(dst, &v) }

func (c *structValue[T]) Decode(src []byte, scratch *Scratch) (v T, err error) {
	err = c.whole.decode(src, scratch, &v)
	return v, err
}

func (c *structValue[T]) steps(bool) ([]step, bool) { return c.whole.tail, c.whole.builtIn() }

type structKey[T any] struct {
	*structValue[T]
	part    layout[T]
	ordered []OrderedField[T]
	parts   []Part // the fields' codecs
}

func (k *structKey[T]) AppendPart(dst []byte, v T) []byte { return k.part.append(dst, &v) }

func (k *structKey[T]) DecodePart(src []byte, scratch *Scratch) (v T, err error) {
	err = k.part.decode(src, scratch, &v)
	return v, err
}

func (k *structKey[T]) PartLen(src []byte) int {
	end := 0
	for _, p := range k.parts {
		end = skipPart(p, src, end)
	}
	return end
}

func (k *structKey[T]) Desc() Key[T] {
	var reversed []OrderedField[T]
	for _, f := range k.ordered {
		reversed = append(reversed, f.desc())
	}
	return StructKey(reversed[0], reversed[1:]...)
}

func (k *structKey[T]) steps(whole bool) ([]step, bool) {
	if whole {
		return k.whole.tail, k.whole.builtIn()
	}
	return k.part.tail, k.part.builtIn()
}

// flatValue and flatKey serve a struct whose fields are all steps. Their methods
// are small enough to be inlined, so that a record takes one call and no copy.
type flatValue[T any] struct {
	table []step
	*structValue[T]
}

func (c *flatValue[T]) Append(dst []byte, v T) []byte {
	return appendSteps(dst, c.table, unsafe.Pointer(&v))
}

func (c *flatValue[T]) Decode(src []byte, scratch *Scratch) (v T, err error) {
	if decodeSteps(src, c.table, unsafe.Pointer(&v), scratch) != len(src) {
		err = errMalformed
	}
	return
}

type flatKey[T any] struct {
	table []step
	*structKey[T]
}

func (k *flatKey[T]) Append(dst []byte, v T) []byte {
	return appendSteps(dst, k.table, unsafe.Pointer(&v))
}

func (k *flatKey[T]) Decode(src []byte, scratch *Scratch) (v T, err error) {
	if decodeSteps(src, k.table, unsafe.Pointer(&v), scratch) != len(src) {
		err = errMalformed
	}
	return
}
