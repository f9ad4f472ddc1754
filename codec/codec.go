// Package codec turns typed keys and values into bytes and back.
//
// The engine sorts bytes and never calls a comparator, so a [Key] is encoded
// such that the byte order of two encodings is the order of the two keys.
// A [Value] only has to be small and quick.
//
//	for                  key                        value
//	[]byte, string       Bytes, String              the same
//	int64, uint64        Int64, Uint64              Varint, Uvarint
//	int, bool            Int, Bool                  the same
//	time.Time            Time                       the same
//	float64              Float64                    FloatBits
//	nothing                                         None
//	two or three things  PairKey, TripleKey         PairValue
//	a slice              SliceKey                   SliceValue
//	a struct             StructKey                  StructValue
//	any other type       KeyAs                      ValueAs
//
// Every key codec is also a value codec, and Desc reverses its order.
//
// A key of several parts sorts by its first part, then its second, and so on.
// Each part but the last is written in a form that shows where it ends, so the
// codec of the leading parts can find them again. That is all a secondary sort
// needs. With PairKey(Bytes, Int64.Desc()), the key ("ab", 3) is
//
//	61 62 00  e4
//	a  b  end 3, inverted
//
// and Bytes.PartLen of that is 3.
//
// No codec here allocates for each record, and all may be used concurrently.
package codec

import "errors"

// A Value encodes values of type T.
type Value[T any] interface {
	// Append appends the encoding of v to dst.
	Append(dst []byte, v T) []byte
	// Decode reads all of src, and never writes to it. A slice in the result
	// may borrow from src or scratch. With a nil scratch, Decode allocates.
	Decode(src []byte, scratch *Scratch) (T, error)
}

// A Part knows where the leading part of a key ends.
type Part interface {
	// PartLen returns the length of the part that opens src, or -1 if src
	// ends before the part does.
	PartLen(src []byte) int
}

// A Key encodes values of type T so that byte order is their order.
//
// It has two forms. Append writes a whole key, or a tuple's last part.
// AppendPart writes a tuple's earlier parts: no such encoding is a prefix of
// another.
type Key[T any] interface {
	Value[T]
	Part
	// AppendPart appends the prefix-free encoding of v to dst.
	AppendPart(dst []byte, v T) []byte
	// DecodePart is Decode for exactly one part written by AppendPart.
	DecodePart(src []byte, scratch *Scratch) (T, error)
	// Desc returns the codec with the opposite order.
	Desc() Key[T]
}

var errMalformed = errors.New("codec: the bytes were not written by this codec")

// readAll is the error of a Decode whose reading stopped at end. The read
// functions take an offset and return the one after the value, or -1 if the
// bytes are malformed.
func readAll(src []byte, end int) error {
	if end != len(src) {
		return errMalformed
	}
	return nil
}

// A direction is XORed with every byte of a prefix-free encoding. Inverting
// the bytes reverses the order, since no encoding is a prefix of another.
type direction byte

const (
	ascending  direction = 0x00
	descending direction = 0xff
)

// word returns the direction's byte eight times over.
func (d direction) word() uint64 { return uint64(d) * 0x0101010101010101 }
