package codec

import "unsafe"

// SliceValue encodes slices compactly, in no order. A decoded slice is
// borrowed, as a []byte is: copy it to keep it. An empty one decodes as nil.
func SliceValue[T any](element Value[T]) Value[[]T] {
	steps, builtIn := stepsOf(element, leadingForm)
	if builtIn && len(steps) == 0 {
		steps = sized(nil) // elements of no bytes could not be counted
	}
	if builtIn {
		return &flatSlice[T]{steps}
	}
	return &sliceValue[T]{newLeadingValue(element)}
}

// SliceKey orders slices as [slices.Compare] does: element by element, and a
// slice before any that continues it. It decodes as [SliceValue] does.
func SliceKey[T any](element Key[T]) Key[[]T] { return &sliceKey[T]{element, ascending} }

// No count is stored, so damaged bytes cannot ask for memory: a decoded slice
// grows only by the elements that were read.
type sliceValue[T any] struct{ element leadingValue[T] }

func (c *sliceValue[T]) Append(dst []byte, v []T) []byte {
	for i := range v {
		dst = c.element.append(dst, v[i])
	}
	return dst
}

func (c *sliceValue[T]) Decode(src []byte, scratch *Scratch) ([]T, error) {
	list := startList[T](scratch)
	for len(src) > 0 {
		element, rest, err := c.element.cut(src, scratch)
		if err != nil {
			return nil, err
		}
		list.elements, src = append(list.elements, element), rest
	}
	return list.finish(), nil
}

// A flatSlice is a sliceValue whose elements are steps.
type flatSlice[T any] struct{ element []step }

func (c *flatSlice[T]) Append(dst []byte, v []T) []byte {
	for i := range v {
		dst = appendSteps(dst, c.element, unsafe.Pointer(&v[i]))
	}
	return dst
}

func (c *flatSlice[T]) Decode(src []byte, scratch *Scratch) ([]T, error) {
	list := startList[T](scratch)
	for len(src) > 0 {
		var zero T
		list.elements = append(list.elements, zero)
		n := decodeSteps(src, c.element, unsafe.Pointer(&list.elements[len(list.elements)-1]), scratch)
		if n < 0 {
			return nil, errMalformed
		}
		src = src[n:]
	}
	return list.finish(), nil
}

// In a key, one byte goes before each element, and a lower one after the last.
const (
	endOfSlice  = 0x00
	nextElement = 0x01
)

type sliceKey[T any] struct {
	element Key[T]
	dir     direction
}

func (k *sliceKey[T]) Append(dst []byte, v []T) []byte {
	for i := range v {
		dst = k.element.AppendPart(append(dst, nextElement^byte(k.dir)), v[i])
	}
	return append(dst, endOfSlice^byte(k.dir))
}

func (k *sliceKey[T]) Decode(src []byte, scratch *Scratch) ([]T, error) {
	list := startList[T](scratch)
	for len(src) > 0 && src[0] == nextElement^byte(k.dir) {
		element, rest, err := cutPart(k.element, src[1:], scratch)
		if err != nil {
			return nil, err
		}
		list.elements, src = append(list.elements, element), rest
	}
	if len(src) != 1 || src[0] != endOfSlice^byte(k.dir) {
		return nil, errMalformed
	}
	return list.finish(), nil
}

func (k *sliceKey[T]) PartLen(src []byte) int {
	for at := 0; at >= 0 && at < len(src); at = skipPart(k.element, src, at+1) {
		if src[at] != nextElement^byte(k.dir) {
			return at + 1
		}
	}
	return -1
}

func (k *sliceKey[T]) AppendPart(dst []byte, v []T) []byte            { return k.Append(dst, v) }
func (k *sliceKey[T]) DecodePart(src []byte, s *Scratch) ([]T, error) { return k.Decode(src, s) }
func (k *sliceKey[T]) Desc() Key[[]T]                                 { return &sliceKey[T]{k.element.Desc(), ^k.dir} }
