//go:build !purego

package words

import "golang.org/x/sys/cpu"

var hasAVX2 = cpu.X86.HasAVX2 && cpu.X86.HasBMI1 && cpu.X86.HasPOPCNT

// scanBlocks does the work of scanBytes for the whole 64-byte blocks of text.
func (set *byteSet) scanBlocks(edges []uint32, text []byte) (count, scanned int) {
	scanned = len(text) &^ 63
	if !hasAVX2 || scanned == 0 {
		return 0, 0
	}
	return scanAVX2(&edges[0], &text[0], scanned, &set.columns, set.nonASCII), scanned
}

//go:noescape
func scanAVX2(edges *uint32, text *byte, size int, columns *[16]byte, nonASCII uint64) (count int)
