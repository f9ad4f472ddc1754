// Package spill keeps runs of key-value records in temporary files.
//
// A [File] has no name, so it outlives nothing, and holds any number of runs
// end to end. A run is a series of blocks, each checked by a checksum:
//
//	| checksum (8) | size (4) | kind (1) | payload (size) |
//
// The checksum is the payload's CRC-32C, mixed with the block's offset, size
// and kind. By kind, the payload is
//
//   - records: raw, compressed with snappy, or as their differences from one
//     another. The record "to" → "be" is 02 02 74 6f 62 65: two varint lengths,
//     the key, the value. A record larger than a block gets a raw block to itself;
//   - a page of the index, between the blocks that it describes. Each [Mark]
//     in it is a record too;
//   - a link, which follows each page with the offset of the next, filled in
//     once that is known. So memory keeps one offset, however long the run;
//   - the footer, which ends the run with its record count, so that a run that
//     was cut off never reads as a short one.
//
// Runs live for one process, so the format may change in any release.
package spill

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"math/bits"
)

const (
	headerSize = 13

	kindRaw    = 1
	kindSnappy = 2
	kindIndex  = 3
	kindFooter = 4
	kindLink   = 5
	kindDelta  = 6

	linkSize = 8

	// maxBlockSize keeps every offset and length within snappy's two-byte forms.
	maxBlockSize = 64 << 10

	indexPageSize = 4 << 10
	maxMarkSize   = MaxMarkKey + 4*binary.MaxVarintLen64
)

// MaxMarkKey is the length to which a [Mark] cuts its key.
const MaxMarkKey = 1000

// ErrCorrupt is the cause when a run does not read back as it was written.
var ErrCorrupt = errors.New("a temporary file is damaged or cut short")

type header struct {
	checksum uint64
	size     int
	kind     byte
}

func parseHeader(b []byte) header {
	return header{binary.LittleEndian.Uint64(b), int(binary.LittleEndian.Uint32(b[8:])), b[12]}
}

// putHeader describes a payload with the given CRC, for a block at offset.
func putHeader(b []byte, sum uint32, offset int64, size int, kind byte) {
	binary.LittleEndian.PutUint64(b, checksum(sum, offset, size, kind))
	binary.LittleEndian.PutUint32(b[8:], uint32(size))
	b[12] = kind
}

// updateSum uses CRC-32C, for which most processors have an instruction.
func updateSum(sum uint32, data []byte) uint32 {
	return crc32.Update(sum, crc32.MakeTable(crc32.Castagnoli), data)
}

func checksum(sum uint32, offset int64, size int, kind byte) uint64 {
	return uint64(sum) ^ uint64(offset)<<8 ^ bits.Reverse64(uint64(size)) ^ uint64(kind)
}

// RecordSize is the number of bytes that [PutRecord] writes.
func RecordSize(key, value []byte) int {
	if len(key)|len(value) < 0x80 {
		return 2 + len(key) + len(value)
	}
	return (bits.Len(uint(len(key))|1)+6)/7 + (bits.Len(uint(len(value))|1)+6)/7 + len(key) + len(value)
}

// PutRecord encodes a record at the start of dst.
func PutRecord(dst, key, value []byte) {
	n := 2
	if len(key)|len(value) < 0x80 {
		dst[0], dst[1] = byte(len(key)), byte(len(value))
	} else {
		n = putLengths(dst, len(key), len(value))
	}
	n += copy(dst[n:], key)
	if len(value) > 0 {
		copy(dst[n:], value)
	}
}

func putLengths(dst []byte, key, value int) int {
	n := binary.PutUvarint(dst, uint64(key))
	return n + binary.PutUvarint(dst[n:], uint64(value))
}

// CutRecord finds the record that opens a block: its key is block[key:value],
// and its value is block[value:end].
func CutRecord(block []byte) (key, value, end int) {
	if k, v := int(block[0]), int(block[1]); k|v < 0x80 {
		return 2, 2 + k, 2 + k + v
	}
	// Nearly as common is one length of two bytes.
	switch a, b, c := int(block[0]), int(block[1]), int(block[2]); {
	case b|c < 0x80:
		k := a&0x7f | b<<7
		return 3, 3 + k, 3 + k + c
	case a|c < 0x80:
		return 3, 3 + a, 3 + a + (b&0x7f | c<<7)
	}
	keyLen, n := binary.Uvarint(block)
	valueLen, m := binary.Uvarint(block[n:])
	return n + m, n + m + int(keyLen), n + m + int(keyLen+valueLen)
}
