//go:build !purego

package spill

import (
	"encoding/binary"
	"sync"

	"golang.org/x/sys/cpu"
)

// A delta block has the first deltaReach bytes of each record XORed with those of the
// record before, and then leaves out all zeros:
//
//	| the block's length (4) | a bit for each byte, set if it is kept | the kept bytes |
//
// On short records that is smaller than snappy, which spends four bytes on each match, and
// quicker, as no branch depends on the bytes.
const (
	deltaHeader = 4
	deltaStep   = 32 // bytes are dropped and put back so many at a time
)

type deltaTables struct {
	// For each byte of bits, the shuffle that drops eight bytes' zeros, and the one that
	// puts them back. A load takes two shuffles, hence the one to spare.
	drop, restore [257][8]byte
	// From 256 less a record's size on, this has ones for the bytes that are the record's.
	own [256 + deltaReach]byte
}

var (
	tablesOnce sync.Once
	tables     deltaTables
)

func fillTables() {
	const zero = 0x80
	for bits := range 256 {
		tables.own[bits] = 0xff
		kept := byte(0)
		for i := range byte(8) {
			if tables.restore[bits][i] = zero; bits>>i&1 != 0 {
				tables.drop[bits][kept], tables.restore[bits][i] = i, kept
				kept++
			}
		}
	}
}

func deltaSteps(length int) int { return (length + deltaStep - 1) / deltaStep }

// packDelta returns nil if the processor cannot, or a key or value has 128 bytes or more. The block
// holds whole records, dst is an eighth longer, and both have packSlack to spare.
func packDelta(dst, block []byte) []byte {
	if !cpu.X86.HasAVX2 || !cpu.X86.HasPOPCNT {
		return nil
	}
	tablesOnce.Do(fillTables)
	start := deltaHeader + deltaSteps(len(block))*deltaStep/8
	deltas := dst[start:][:len(block)+deltaReach]
	if _ = block[:len(block)+deltaReach]; !xorRecords(deltas, block, false, &tables) {
		return nil
	}
	clear(deltas[len(block):])
	binary.LittleEndian.PutUint32(dst, uint32(len(block)))
	return dst[:start+dropZeros(dst[deltaHeader:start], deltas, &tables)]
}

// unpackDelta returns nil if packed is no delta block that fits in dst with packSlack to spare.
func unpackDelta(dst, packed []byte) []byte {
	if len(packed) < deltaHeader || cap(packed)-len(packed) < deltaStep {
		return nil
	}
	length := int(binary.LittleEndian.Uint32(packed))
	start := deltaHeader + deltaSteps(length)*deltaStep/8
	if length == 0 || length+packSlack > len(dst) || start > len(packed) {
		return nil
	}
	// The records are written a little before where they are read, which so is never overwritten.
	deltas := dst[deltaReach:][:length]
	if !restoreZeros(deltas, packed[deltaHeader:start], packed[start:], &tables) || !xorRecords(dst, deltas, true, &tables) {
		return nil
	}
	return dst[:length]
}

// xorRecords makes deltas of records, or with undo records of deltas. It reports whether
// all had one-byte lengths. It reads and writes up to deltaReach bytes too many.
//
//go:noescape
func xorRecords(dst, src []byte, undo bool, t *deltaTables) bool

// dropZeros fills bits, moves the other bytes to the start of data, and returns their number.
// It reads one step too many.
//
//go:noescape
func dropZeros(bits, data []byte, t *deltaTables) int

// restoreZeros reports whether kept had just the bytes that bits call for.
//
//go:noescape
func restoreZeros(dst, bits, kept []byte, t *deltaTables) bool
