package sortable

import "github.com/mrbatch/mrbatch/codec"

// Parts is the [codec.Part] of a key that opens with so many parts of [codec.Bytes].
type Parts int

// PartLen returns the length of them all, or -1 if key is cut short.
func (p Parts) PartLen(key []byte) int {
	length := 0
	for range int(p) {
		n := codec.Bytes.PartLen(key[length:])
		if n < 0 {
			return -1
		}
		length += n
	}
	return length
}
