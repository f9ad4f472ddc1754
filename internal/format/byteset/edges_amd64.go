//go:build !purego

package byteset

import (
	"sync"

	"golang.org/x/sys/cpu"
)

var hasAVX2 = cpu.X86.HasAVX2 && cpu.X86.HasPOPCNT

// bitOffsets lists the bits that are set in each byte.
var bitOffsets = sync.OnceValue(func() *[256][8]byte {
	offsets := new([256][8]byte)
	for c := range offsets {
		list := offsets[c][:0]
		for bit := range byte(8) {
			if c>>bit&1 == 1 {
				list = append(list, bit)
			}
		}
	}
	return offsets
})

// scanBlocks does the work of scanBytes for the whole 64-byte blocks of text.
func (set *Set) scanBlocks(edges []uint32, text []byte) (count, scanned int) {
	scanned = len(text) &^ 63
	if !hasAVX2 || scanned == 0 {
		return 0, 0
	}
	return scanAVX2(&edges[0], &text[0], scanned, &set.columns, set.nonASCII, bitOffsets()), scanned
}

//go:noescape
func scanAVX2(edges *uint32, text *byte, size int, columns *[16]byte, nonASCII uint64, offsets *[256][8]byte) (count int)
