package codec

// ValueAs encodes a T by turning it into a U, which base encodes.
func ValueAs[T, U any](base Value[U], to func(T) U, from func(U) T) Value[T] {
	return &convertedValue[T, U]{base, to, from}
}

// KeyAs encodes a T by turning it into a U, whose order it takes.
func KeyAs[T, U any](base Key[U], to func(T) U, from func(U) T) Key[T] {
	return &convertedKey[T, U]{convertedValue[T, U]{base, to, from}, base}
}

type convertedValue[T, U any] struct {
	base Value[U]
	to   func(T) U
	from func(U) T
}

func (c *convertedValue[T, U]) Append(dst []byte, v T) []byte { return c.base.Append(dst, c.to(v)) }

func (c *convertedValue[T, U]) Decode(src []byte, scratch *Scratch) (T, error) {
	return c.convertBack(c.base.Decode(src, scratch))
}

func (c *convertedValue[T, U]) convertBack(decoded U, err error) (T, error) {
	if err != nil {
		var zero T
		return zero, err
	}
	return c.from(decoded), nil
}

type convertedKey[T, U any] struct {
	convertedValue[T, U]
	key Key[U]
}

func (k *convertedKey[T, U]) AppendPart(dst []byte, v T) []byte {
	return k.key.AppendPart(dst, k.to(v))
}

func (k *convertedKey[T, U]) DecodePart(src []byte, scratch *Scratch) (T, error) {
	return k.convertBack(k.key.DecodePart(src, scratch))
}

func (k *convertedKey[T, U]) PartLen(src []byte) int { return k.key.PartLen(src) }
func (k *convertedKey[T, U]) Desc() Key[T]           { return KeyAs(k.key.Desc(), k.to, k.from) }
