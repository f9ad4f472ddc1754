package delimited

import (
	"encoding/binary"
	"math/bits"
)

const (
	// windowSize is how much text is marked at once. It and its marks stay in
	// the first-level cache.
	windowSize = 8192
	// markSlack is how many entries mark may write past the last true one.
	markSlack = 16
)

// markPortable appends the offset of each LF, a and b in window[from:].
func markPortable(marks []uint16, window []byte, from int, a, b byte) []uint16 {
	const ones, low7 = 0x0101010101010101, 0x7f7f7f7f7f7f7f7f
	nonzero := func(w uint64) uint64 { return (w&low7 + low7) | w }
	as, bs := ones*uint64(a), ones*uint64(b)
	for ; from+8 <= len(window); from += 8 {
		w := binary.LittleEndian.Uint64(window[from:])
		found := ^(nonzero(w^as)&nonzero(w^bs)&nonzero(w^(ones*'\n')) | low7)
		for ; found != 0; found &= found - 1 {
			marks = append(marks, uint16(from+bits.TrailingZeros64(found)/8))
		}
	}
	for ; from < len(window); from++ {
		if c := window[from]; c == a || c == b || c == '\n' {
			marks = append(marks, uint16(from))
		}
	}
	return marks
}
