package types

import (
	"encoding/binary"
	"errors"
	"math"
)

// GobEncode keeps every bit of a value. Left to itself, gob would turn -0 into 0.
func (v Value) GobEncode() ([]byte, error) {
	var null uint64
	if v.Null {
		null = 1
	}
	return appendSized(appendNumbers(appendType(nil, v.Type), null, v.Int.Lo, uint64(v.Int.Hi), math.Float64bits(v.Float)), v.Str), nil
}

// GobDecode undoes GobEncode.
func (v *Value) GobDecode(data []byte) error {
	r := &valueReader{rest: data}
	v.Type, v.Null = r.readType(), r.number() == 1
	v.Int.Lo, v.Int.Hi = r.number(), int64(r.number())
	v.Float, v.Str = math.Float64frombits(r.number()), r.sized()
	if r.short {
		return errors.New("an encoded value is cut short")
	}
	return nil
}

func appendNumbers(dst []byte, numbers ...uint64) []byte {
	for _, n := range numbers {
		dst = binary.AppendUvarint(dst, n)
	}
	return dst
}

func appendSized(dst []byte, s string) []byte {
	return append(appendNumbers(dst, uint64(len(s))), s...)
}

func appendType(dst []byte, t Type) []byte {
	dst = appendNumbers(dst, uint64(t.Kind), uint64(t.Precision), uint64(t.Scale), uint64(len(t.Fields)))
	for _, f := range t.Fields {
		dst = appendType(appendSized(dst, f.Name), f.Type)
	}
	return dst
}

type valueReader struct {
	rest  []byte
	short bool
}

func (r *valueReader) number() uint64 {
	n, size := binary.Uvarint(r.rest)
	r.rest, r.short = r.rest[max(size, 0):], r.short || size <= 0
	return n
}

func (r *valueReader) sized() (s string) {
	size := r.number()
	if r.short = r.short || size > uint64(len(r.rest)); !r.short {
		s, r.rest = string(r.rest[:size]), r.rest[size:]
	}
	return s
}

func (r *valueReader) readType() Type {
	t := Type{Kind: Kind(r.number()), Precision: uint8(r.number()), Scale: uint8(r.number())}
	for count := r.number(); count > 0 && !r.short; count-- {
		t.Fields = append(t.Fields, Field{r.sized(), r.readType()})
	}
	return t
}
