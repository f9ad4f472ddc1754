package codec

import "encoding/binary"

// A selfDelimiting value codec can tell where its encoding ends.
type selfDelimiting interface {
	valueLen(src []byte) int // -1 if src is cut short
}

// A leadingValue is a value that others follow. Unless its codec can tell
// where it ends, its length goes before it as a uvarint.
type leadingValue[T any] struct {
	codec     Value[T]
	delimiter selfDelimiting // or nil
}

func newLeadingValue[T any](c Value[T]) leadingValue[T] {
	delimiter, _ := c.(selfDelimiting)
	return leadingValue[T]{c, delimiter}
}

func (l leadingValue[T]) append(dst []byte, v T) []byte {
	if l.delimiter != nil {
		return l.codec.Append(dst, v)
	}
	return fillLength(l.codec.Append(append(dst, 0), v), len(dst))
}

// fillLength writes the length of all that follows dst[at] into that byte,
// making room if it takes more.
func fillLength(dst []byte, at int) []byte {
	size := len(dst) - at - 1
	if size < 0x80 {
		dst[at] = byte(size)
		return dst
	}
	var buf [binary.MaxVarintLen64]byte
	length := binary.AppendUvarint(buf[:0], uint64(size))
	dst = append(dst, length[1:]...)
	copy(dst[at+len(length):], dst[at+1:at+1+size])
	copy(dst[at:], length)
	return dst
}

// cut decodes the value that opens src.
func (l leadingValue[T]) cut(src []byte, scratch *Scratch) (v T, rest []byte, err error) {
	end := -1
	if l.delimiter != nil {
		end = l.delimiter.valueLen(src)
	} else if size, n := binary.Uvarint(src); n > 0 && size <= uint64(len(src)-n) {
		src, end = src[n:], int(size)
	}
	if end < 0 {
		return v, nil, errMalformed
	}
	v, err = l.codec.Decode(src[:end], scratch)
	return v, src[end:], err
}

// cutPart decodes the key part that opens src.
func cutPart[T any](k Key[T], src []byte, scratch *Scratch) (v T, rest []byte, err error) {
	end := k.PartLen(src)
	if end < 0 {
		return v, nil, errMalformed
	}
	v, err = k.DecodePart(src[:end], scratch)
	return v, src[end:], err
}

// skipPart returns the offset after the part at src[at:]. It returns -1 if
// that part is cut short, or if at is -1 because an earlier one was.
func skipPart(p Part, src []byte, at int) int {
	if at < 0 {
		return -1
	}
	n := p.PartLen(src[at:])
	if n < 0 {
		return -1
	}
	return at + n
}
