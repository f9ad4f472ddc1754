package writable

import (
	"encoding/binary"
	"encoding/hex"

	"github.com/mrbatch/mrbatch/codec"
)

var (
	// Text is Hadoop's Text. Like Hadoop, it does not check that the bytes are UTF-8.
	Text Codec[[]byte] = textCodec{}
	// Bytes is BytesWritable, whose text is pairs of hex digits with spaces between.
	Bytes Codec[[]byte] = bytesCodec{}
)

func hashBytes(v []byte) int32 {
	hash := int32(1)
	for _, b := range v {
		hash = 31*hash + int32(int8(b))
	}
	return hash
}

type textCodec struct{}

func (textCodec) Class() string                   { return classPrefix + "Text" }
func (textCodec) Hash(v []byte) int32             { return hashBytes(v) }
func (textCodec) AppendText(dst, v []byte) []byte { return append(dst, v...) }

func (textCodec) Append(dst, v []byte) []byte {
	return append(appendVLong(dst, int64(len(v))), v...)
}

func (textCodec) PartLen(src []byte) int {
	length, size := readVLong(src)
	if size < 0 || length < 0 {
		return -1
	}
	return sized(src, int64(size)+length)
}

func (textCodec) Decode(src []byte, _ *codec.Scratch) ([]byte, error) {
	length, size := readVLong(src)
	if size < 0 || length != int64(len(src)-size) {
		return nil, errMalformed
	}
	return src[size:], nil
}

type bytesCodec struct{}

func (bytesCodec) Class() string       { return classPrefix + "BytesWritable" }
func (bytesCodec) Hash(v []byte) int32 { return hashBytes(v) }

func (bytesCodec) AppendText(dst, v []byte) []byte {
	for i := range v {
		if i > 0 {
			dst = append(dst, ' ')
		}
		dst = hex.AppendEncode(dst, v[i:i+1])
	}
	return dst
}

func (bytesCodec) Append(dst, v []byte) []byte {
	return append(binary.BigEndian.AppendUint32(dst, uint32(len(v))), v...)
}

func (bytesCodec) PartLen(src []byte) int {
	if len(src) < 4 {
		return -1
	}
	return sized(src, 4+int64(binary.BigEndian.Uint32(src)))
}

func (c bytesCodec) Decode(src []byte, _ *codec.Scratch) ([]byte, error) {
	if c.PartLen(src) != len(src) {
		return nil, errMalformed
	}
	return src[4:], nil
}
