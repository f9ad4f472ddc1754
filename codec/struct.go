package codec

import (
	"slices"
	"unsafe"
)

// A Field is one field of a struct value of type T. See [ValueField].
//
// Its methods take and return the struct by value: a pointer passed through
// an interface would move the struct to the heap for every record.
type Field[T any] interface {
	appendField(dst []byte, v T, last bool) []byte
	cutField(src []byte, scratch *Scratch, v T, last bool) (filled T, rest []byte, err error)
}

// An OrderedField is one field of a struct key of type T. See [KeyField].
type OrderedField[T any] interface {
	Field[T]
	Part
	desc() OrderedField[T]
}

// ValueField says that c encodes the field whose address field returns.
// It calls field once, and panics if the address is outside the struct.
func ValueField[T, F any](c Value[F], field func(*T) *F) Field[T] {
	return &valueField[T, F]{locate(field), newLeadingValue(c)}
}

// KeyField is [ValueField] for a field of a key.
func KeyField[T, F any](c Key[F], field func(*T) *F) OrderedField[T] {
	return &keyField[T, F]{locate(field), c}
}

// StructValue encodes the given fields of a struct. Any other field is zero
// when decoded.
func StructValue[T any](first Field[T], others ...Field[T]) Value[T] {
	return &structValue[T]{append([]Field[T]{first}, others...)}
}

// StructKey orders structs by the given fields, in turn. As a [Part], the
// first field's codec, or a StructKey of the leading fields, finds their end.
func StructKey[T any](first OrderedField[T], others ...OrderedField[T]) Key[T] {
	k := &structKey[T]{ordered: append([]OrderedField[T]{first}, others...)}
	for _, f := range k.ordered {
		k.fields = append(k.fields, f)
	}
	return k
}

// A location is the offset of a field of type F in a struct of type T.
type location[T, F any] uintptr

func locate[T, F any](field func(*T) *F) location[T, F] {
	whole := new(T)
	part := field(whole)
	offset := uintptr(unsafe.Pointer(part)) - uintptr(unsafe.Pointer(whole))
	if size := unsafe.Sizeof(*whole); offset > size || unsafe.Sizeof(*part) > size-offset {
		panic("codec: a field's function must return the address of a field of its argument")
	}
	return location[T, F](offset)
}

func (l location[T, F]) in(v *T) *F { return (*F)(unsafe.Add(unsafe.Pointer(v), uintptr(l))) }

type valueField[T, F any] struct {
	at      location[T, F]
	leading leadingValue[F]
}

func (f *valueField[T, F]) appendField(dst []byte, v T, last bool) []byte {
	if last {
		return f.leading.codec.Append(dst, *f.at.in(&v))
	}
	return f.leading.append(dst, *f.at.in(&v))
}

func (f *valueField[T, F]) cutField(src []byte, scratch *Scratch, v T, last bool) (_ T, rest []byte, err error) {
	if last {
		*f.at.in(&v), err = f.leading.codec.Decode(src, scratch)
	} else {
		*f.at.in(&v), rest, err = f.leading.cut(src, scratch)
	}
	return v, rest, err
}

type keyField[T, F any] struct {
	at    location[T, F]
	codec Key[F]
}

func (f *keyField[T, F]) appendField(dst []byte, v T, last bool) []byte {
	if last {
		return f.codec.Append(dst, *f.at.in(&v))
	}
	return f.codec.AppendPart(dst, *f.at.in(&v))
}

func (f *keyField[T, F]) cutField(src []byte, scratch *Scratch, v T, last bool) (_ T, rest []byte, err error) {
	if last {
		*f.at.in(&v), err = f.codec.Decode(src, scratch)
	} else {
		*f.at.in(&v), rest, err = cutPart(f.codec, src, scratch)
	}
	return v, rest, err
}

func (f *keyField[T, F]) PartLen(src []byte) int { return f.codec.PartLen(src) }
func (f *keyField[T, F]) desc() OrderedField[T]  { return &keyField[T, F]{f.at, f.codec.Desc()} }

type structValue[T any] struct{ fields []Field[T] }

func (c *structValue[T]) Append(dst []byte, v T) []byte { return c.appendFields(dst, v, true) }

func (c *structValue[T]) Decode(src []byte, scratch *Scratch) (T, error) {
	return c.decodeFields(src, scratch, true)
}

// When the struct is a whole record, its last field need not show its end.
func (c *structValue[T]) appendFields(dst []byte, v T, whole bool) []byte {
	for i, f := range c.fields {
		dst = f.appendField(dst, v, whole && i == len(c.fields)-1)
	}
	return dst
}

func (c *structValue[T]) decodeFields(src []byte, scratch *Scratch, whole bool) (v T, err error) {
	for i, f := range c.fields {
		if v, src, err = f.cutField(src, scratch, v, whole && i == len(c.fields)-1); err != nil {
			return v, err
		}
	}
	if len(src) != 0 {
		return v, errMalformed
	}
	return v, nil
}

type structKey[T any] struct {
	structValue[T]
	ordered []OrderedField[T]
}

func (k *structKey[T]) AppendPart(dst []byte, v T) []byte { return k.appendFields(dst, v, false) }

func (k *structKey[T]) DecodePart(src []byte, scratch *Scratch) (T, error) {
	return k.decodeFields(src, scratch, false)
}

func (k *structKey[T]) PartLen(src []byte) int {
	end := 0
	for _, f := range k.ordered {
		end = skipPart(f, src, end)
	}
	return end
}

func (k *structKey[T]) Desc() Key[T] {
	reversed := slices.Clone(k.ordered)
	for i, f := range reversed {
		reversed[i] = f.desc()
	}
	return StructKey(reversed[0], reversed[1:]...)
}
