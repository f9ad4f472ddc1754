package sortmerge

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"unsafe"

	"github.com/mrbatch/mrbatch/internal/sys/offheap"
	"github.com/mrbatch/mrbatch/spill"
)

// entry stands for a record while it is sorted.
type entry struct {
	prefix uint64 // see keyPrefix
	offset uint32
	size   uint32
}

const (
	entrySize = int(unsafe.Sizeof(entry{}))
	// padding after the first record lets any key be loaded a word at a time.
	padding = 16
)

// buffer holds records in one arena without pointers:
//
//	| entries → | as much again, for the sort |   ...   | ← records | padding |
type buffer struct {
	arena   []byte
	entries []entry
	low     int // where the records start
	reused  bool
	sorted  bool
	dropped int // bytes of the records whose entries were cut off

	// Prefixes are loaded from after what all keys so far share.
	shared []byte
	stale  int // so many entries were added when that was longer
}

func newBuffer(size int) (*buffer, error) {
	arena, err := offheap.Alloc(size)
	if err != nil {
		return nil, err
	}
	b := &buffer{arena: arena}
	b.reset()
	return b, nil
}

func (b *buffer) reset() {
	b.reused = b.entries != nil
	b.entries, b.low = offheap.As[entry](b.arena)[:0], len(b.arena)-padding
	b.shared, b.stale, b.sorted, b.dropped = nil, 0, false, 0
}

func (b *buffer) free() {
	offheap.Free(b.arena)
	*b = buffer{}
}

// add reports whether the record fitted. Its value is rank and then value.
func (b *buffer) add(key, value []byte, rank *varint) bool {
	valueLen, n := rank.size+len(value), len(b.entries)
	size := 2 + len(key) + valueLen
	if len(key)|valueLen >= 0x80 {
		size += varintLen(len(key)) + varintLen(valueLen) - 2
	}
	low := b.low - size
	if low < 2*entrySize*(n+1) {
		return false
	}
	b.low, b.entries = low, b.entries[:n+1]
	if n == 0 {
		b.shared = b.arena[low+size-valueLen-len(key):][:len(key)]
	} else if len(b.shared) > 0 && !opensWith(key, b.shared) {
		b.shared, b.stale = b.shared[:commonLen(b.shared, key)], n
	}
	b.entries[n] = entry{keyPrefix(key[len(b.shared):]), uint32(low), uint32(size)}

	record := b.arena[low:][:size]
	at := size - valueLen - len(key)
	if record[0], record[1] = byte(len(key)), byte(valueLen); at > 2 {
		binary.PutUvarint(record[binary.PutUvarint(record, uint64(len(key))):], uint64(valueLen))
	}
	if rank.size > 0 {
		rank.put(record[at+len(key):])
	}
	if len(value) > 0 {
		copy(record[size-len(value):], value)
	}
	copy(record[at:], key)
	return true
}

// A varint is a number that is encoded once for many records. The zero one has no bytes.
type varint struct {
	size  int
	bytes [binary.MaxVarintLen64]byte
}

func (v *varint) put(dst []byte) {
	for i := range v.size {
		dst[i] = v.bytes[i]
	}
}

func varintLen(n int) int { return (bits.Len(uint(n)|1) + 6) / 7 }

// opensWith is bytes.HasPrefix, without a call for a short prefix in an arena.
func opensWith(key, prefix []byte) bool {
	if len(prefix) < 8 && len(key) >= 8 {
		return (binary.LittleEndian.Uint64(key)^binary.LittleEndian.Uint64(prefix[:8]))&inlineBytes[len(prefix)][0] == 0
	}
	return bytes.HasPrefix(key, prefix)
}

// bytes is the size of the records.
func (b *buffer) bytes() int { return len(b.arena) - padding - b.low - b.dropped }

// trim returns the most that the buffer keeps resident, up to the end of its sort.
func (b *buffer) trim() int {
	if b.reused || b.sorted {
		return len(b.arena)
	}
	return len(b.arena) - offheap.Trim(b.arena, 2*entrySize*len(b.entries), b.low)
}

// readAhead is for a walk over the sorted entries that has reached entry i.
func (b *buffer) readAhead(i int) {
	const batch, ahead = 8, 16
	if i%batch == 0 && i+ahead+batch <= len(b.entries) {
		prefetchRecords(b.arena, b.entries[i+ahead:][:batch])
	}
}

func (b *buffer) record(e entry) (key, value []byte) {
	record := b.arena[e.offset:]
	k, v, end := spill.CutRecord(record)
	return record[k:v], record[v:end]
}

func (b *buffer) key(e entry) []byte {
	record := b.arena[e.offset:]
	k, v, _ := spill.CutRecord(record)
	return record[k:v]
}

// prefixLen is the number of key bytes in a prefix.
const prefixLen = 7

// keyPrefix packs seven key bytes above the key's length, capped at eight.
// Prefixes order as their keys do, and equal ones with a length below eight
// are equal keys.
func keyPrefix(key []byte) uint64 {
	if len(key) > prefixLen {
		return binary.BigEndian.Uint64(key)&^0xff | 8
	}
	if cap(key) >= 8 {
		return binary.BigEndian.Uint64(key[:8])&^(^uint64(0)>>(8*uint(len(key))&63)) | uint64(len(key))
	}
	prefix := uint64(len(key))
	for i, c := range key {
		prefix |= uint64(c) << (56 - 8*i)
	}
	return prefix
}

// keyEnds reports whether a prefix holds all the rest of its key.
func keyEnds(prefix uint64) bool { return prefix&8 == 0 }
