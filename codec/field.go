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
	// steps reports false if the field needs the other two methods.
	steps(last bool) ([]step, bool)
	appendField(dst []byte, v T, last bool) []byte
	cutField(src []byte, scratch *Scratch, v T, last bool) (filled T, rest []byte, err error)
}

// An OrderedField is one field of a struct key of type T. See [KeyField].
type OrderedField[T any] interface {
	Field[T]
	Part
	part() Part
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

// steps returns those of c, moved to the field.
func (l location[T, F]) steps(c Value[F], f form, last bool) ([]step, bool) {
	if last {
		f = wholeForm
	}
	steps, ok := stepsOf(c, f)
	steps = slices.Clone(steps)
	for i := range steps {
		steps[i].offset += uintptr(l)
	}
	return steps, ok
}

type valueField[T, F any] struct {
	at      location[T, F]
	leading leadingValue[F]
}

func (f *valueField[T, F]) steps(last bool) ([]step, bool) {
	return f.at.steps(f.leading.codec, leadingForm, last)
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

func (f *keyField[T, F]) steps(last bool) ([]step, bool) { return f.at.steps(f.codec, partForm, last) }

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
func (f *keyField[T, F]) part() Part             { return f.codec }
func (f *keyField[T, F]) desc() OrderedField[T]  { return &keyField[T, F]{f.at, f.codec.Desc()} }
