package codec

import "github.com/mrbatch/mrbatch/internal/keyshape"

// The KeyShape methods let package mr check a job's GroupBy against its Key.
// They are on unexported types, and no part of the API.

func (d direction) shape(kind keyshape.Kind, element ...keyshape.Part) []keyshape.Part {
	return []keyshape.Part{{Kind: kind, Descending: d == descending, Element: element}}
}

func (k bytesKey) KeyShape() []keyshape.Part     { return k.dir.shape(keyshape.Text) }
func (k stringKey) KeyShape() []keyshape.Part    { return k.bytes.KeyShape() }
func (k intKey) KeyShape() []keyshape.Part       { return k.dir.shape(keyshape.Signed) }
func (k nativeIntKey) KeyShape() []keyshape.Part { return k.wide.KeyShape() }
func (k uintKey) KeyShape() []keyshape.Part      { return k.dir.shape(keyshape.Unsigned) }
func (k floatKey) KeyShape() []keyshape.Part     { return k.dir.shape(keyshape.Float) }
func (k boolKey) KeyShape() []keyshape.Part      { return k.dir.shape(keyshape.Bool) }

func (k timeKey) KeyShape() []keyshape.Part {
	return append(intKey(k).KeyShape(), uintKey(k).KeyShape()...)
}

func (k *sliceKey[T]) KeyShape() []keyshape.Part {
	return k.dir.shape(keyshape.Slice, keyshape.Of(k.element)...)
}

func (k *convertedKey[T, U]) KeyShape() []keyshape.Part { return keyshape.Of(k.key) }
func (f *keyField[T, F]) KeyShape() []keyshape.Part     { return keyshape.Of(f.codec) }
func (k *structKey[T]) KeyShape() []keyshape.Part       { return shapeOf(k.parts...) }
func (k *pairKey[A, B]) KeyShape() []keyshape.Part      { return shapeOf(k.first, k.second) }
func (k *tripleKey[A, B, C]) KeyShape() []keyshape.Part { return shapeOf(k.first, k.second, k.third) }

func shapeOf(codecs ...Part) (parts []keyshape.Part) {
	for _, c := range codecs {
		parts = append(parts, keyshape.Of(c)...)
	}
	return parts
}
