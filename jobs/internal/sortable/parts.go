package sortable

import (
	"encoding/binary"

	"github.com/mrbatch/mrbatch/codec"
)

// AppendPart appends text as a part of [codec.Bytes], and may write past it. A
// short one is stored as two whole words, since the combine table would have to
// wait to load words from bytes that were just stored in pieces.
func AppendPart(dst, text []byte) []byte {
	const twos, tops = 0x0202020202020202, 0x8080808080808080
	if n, start := len(text), len(dst); n < 16 && cap(text) >= 16 && cap(dst)-start >= 16 {
		words, room := text[:16], dst[start:start+16]
		firstMask, secondMask := uint64(1)<<uint(8*n)-1, ^uint64(0)>>uint(128-8*n)
		first, second := binary.LittleEndian.Uint64(words)&firstMask, binary.LittleEndian.Uint64(words[8:])&secondMask
		// Bytes below 2 need escapes. The zero after the text ends the part.
		if ((first-twos)&^first&firstMask|(second-twos)&^second&secondMask)&tops == 0 {
			binary.LittleEndian.PutUint64(room, first)
			binary.LittleEndian.PutUint64(room[8:], second)
			return dst[:start+n+1]
		}
	}
	return codec.Bytes.AppendPart(dst, text)
}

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
