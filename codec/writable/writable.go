// Package writable has Hadoop's Writable encodings, byte for byte, as codecs
// for the values of any job.
//
//	codec          Go type     bytes
//	Text           []byte      the length as a VInt, then the text
//	Bytes          []byte      the length as an Int, then the bytes
//	Int, Long      int32/64    two's complement, big-endian
//	VInt, VLong    int32/64    one byte from -112 to 127, else a length byte first
//	Float, Double  float32/64  IEEE 754, big-endian
//	Boolean        bool        0 or 1
//	Null           struct{}    none
//
// They cannot be keys: Hadoop orders them with comparators, and their bytes do
// not sort. For a key, codec.Bytes and codec.Int64 give Hadoop's order, and
// Hash with [Partition] gives its part files.
package writable

import (
	"errors"
	"math"

	"github.com/mrbatch/mrbatch/codec"
)

// A Codec is one of Hadoop's Writable classes. Every encoding shows where it
// ends, so PartLen can cut apart the fields of a compound Writable.
type Codec[T any] interface {
	codec.Value[T]
	codec.Part
	// Class returns the Java class's full name.
	Class() string
	// Hash returns what Java's hashCode does.
	Hash(v T) int32
	// AppendText appends what Java's toString returns.
	AppendText(dst []byte, v T) []byte
}

// Partition returns the part to which Hadoop's HashPartitioner sends a key
// with the given hash.
func Partition(hash int32, parts int) int {
	return int(uint32(hash&math.MaxInt32) % uint32(parts))
}

const classPrefix = "org.apache.hadoop.io."

var errMalformed = errors.New("writable: the bytes are not of this class")

// sized is PartLen for a part known to take n bytes.
func sized(src []byte, n int64) int {
	if n < 0 || n > int64(len(src)) {
		return -1
	}
	return int(n)
}
