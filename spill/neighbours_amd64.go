//go:build !purego

package spill

import "encoding/binary"

// packNeighbours writes snappy without searching for matches. A sorted record
// mostly resembles the one before it: at its start, where the keys agree, and at
// its end, where fixed fields line up. So from the middle of one record to the
// middle of the next, each byte is compared with the one that lies the first
// record's size earlier, and six or more in a row become a copy.
//
// The block holds whole records, of maxBlockSize at most. dst is as long, and
// both have packSlack to spare.
func packNeighbours(dst, block []byte) []byte {
	_, _ = dst[len(block)+packSlack-1], block[:len(block)+packSlack]
	header := binary.PutUvarint(dst, uint64(len(block)))
	written, rest := copyNeighbours(dst[header:], block)
	// The second half of the last record is always left.
	const twoLengthBytes = 61 << 2
	dst = binary.LittleEndian.AppendUint16(append(dst[:header+written], twoLengthBytes), uint16(len(block)-rest-1))
	return append(dst, block[rest:]...)
}

// copyNeighbours writes snappy's elements up to the last copy, and returns their
// size and where the rest of the block starts.
//
//go:noescape
func copyNeighbours(dst, block []byte) (written, rest int)
