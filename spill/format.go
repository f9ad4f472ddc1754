// Package spill keeps runs of key-value records in temporary files.
//
// A [File] has no name, so it outlives nothing, and holds any number of runs
// end to end. A run is a series of blocks, each checked by a checksum:
//
//	| checksum (8) | size (4) | kind (1) | payload (size) |
//
// The checksum is the payload's xxhash, mixed with the block's offset, size
// and kind. By kind, the payload is
//
//   - records, raw or compressed with snappy. The record "to" → "be" is
//     02 02 74 6f 62 65: two varint lengths, the key, the value. A record
//     larger than a block gets a raw block to itself;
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
	"math/bits"
)

const (
	headerSize = 13

	kindRaw    = 1
	kindSnappy = 2
	kindIndex  = 3
	kindFooter = 4
	kindLink   = 5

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

// putHeader describes a payload with the given hash, for a block at offset.
func putHeader(b []byte, hash uint64, offset int64, size int, kind byte) {
	binary.LittleEndian.PutUint64(b, checksum(hash, offset, size, kind))
	binary.LittleEndian.PutUint32(b[8:], uint32(size))
	b[12] = kind
}

func checksum(hash uint64, offset int64, size int, kind byte) uint64 {
	return hash ^ uint64(offset)<<8 ^ bits.Reverse64(uint64(size)) ^ uint64(kind)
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
		n = putLengths(dst, key, value)
	}
	n += copy(dst[n:], key)
	if len(value) > 0 {
		copy(dst[n:], value)
	}
}

func putLengths(dst, key, value []byte) int {
	n := binary.PutUvarint(dst, uint64(len(key)))
	return n + binary.PutUvarint(dst[n:], uint64(len(value)))
}

// CutRecord finds the record that opens a block: its key is block[key:value],
// and its value is block[value:end].
func CutRecord(block []byte) (key, value, end int) {
	if k, v := int(block[0]), int(block[1]); k|v < 0x80 {
		return 2, 2 + k, 2 + k + v
	}
	keyLen, n := binary.Uvarint(block)
	valueLen, m := binary.Uvarint(block[n:])
	return n + m, n + m + int(keyLen), n + m + int(keyLen+valueLen)
}
