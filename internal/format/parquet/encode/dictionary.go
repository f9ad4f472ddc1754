package encode

import (
	"bytes"
	"encoding/binary"
	"math/bits"

	"github.com/cespare/xxhash/v2"
)

// mostDistinct is what an index of 16 bits can number, beside a mark for none.
const mostDistinct = 1<<16 - 1

// A dictionary numbers the distinct values of one column chunk.
type dictionary struct {
	table   []uint16 // an index plus 1, by hash
	shift   uint
	limit   int
	keys    []uint64 // each value if it fits, and else its hash
	starts  []uint32 // in content, of values that have a length
	content []byte   // the values, as in a segment
	indexes []uint16 // of the chunk's values
}

// build reports whether segments have at most limit distinct values, of at most size bytes in all.
func (d *dictionary) build(leaf *node, segments []segment, count, limit, size int) bool {
	if limit = min(limit, mostDistinct, size/8); limit == 0 {
		return false
	}
	width := bits.Len(uint(limit)) + 1
	d.table, d.shift, d.limit = resize(d.table, 1<<width), uint(64-width), limit
	clear(d.table)
	d.keys, d.starts, d.content = resize(d.keys, limit)[:0], resize(d.starts, limit)[:0], resize(d.content, size+slack)[:0]
	d.indexes = resize(d.indexes, count)
	indexes := d.indexes
	for _, s := range segments {
		if leaf.inWords() && !d.addWords(s.content, indexes[:s.count]) || !leaf.inWords() && !d.addStrings(s.content, indexes[:s.count], size) {
			return false
		}
		indexes = indexes[s.count:]
	}
	return true
}

func (d *dictionary) slot(key uint64) int {
	return int((key ^ key>>29) * 0x9e3779b97f4a7c15 >> (d.shift & 63))
}

func (d *dictionary) addWords(content []byte, indexes []uint16) bool {
	table := d.table
	for i := range indexes {
		key := load64(content[8*i:])
		slot := d.slot(key)
		for table[slot] != 0 && d.keys[table[slot]-1] != key {
			slot = (slot + 1) & (len(table) - 1)
		}
		if table[slot] == 0 {
			if len(d.keys) == d.limit {
				return false
			}
			d.keys, d.content = append(d.keys, key), binary.LittleEndian.AppendUint64(d.content, key)
			table[slot] = uint16(len(d.keys))
		}
		indexes[i] = table[slot] - 1
	}
	return true
}

func (d *dictionary) addStrings(content []byte, indexes []uint16, size int) bool {
	const hashed = 1 << 63
	table := d.table
	for i := range indexes {
		var value []byte
		value, content = cutValue(content)
		var key uint64
		if len(value) < 8 {
			key = firstWord(value) | uint64(len(value))<<56
		} else {
			key = xxhash.Sum64(value) | hashed
		}
		slot := d.slot(key)
		for ; table[slot] != 0; slot = (slot + 1) & (len(table) - 1) {
			if index := table[slot] - 1; d.keys[index] == key && (key < hashed || d.holds(index, value)) {
				break
			}
		}
		if table[slot] == 0 {
			if len(d.keys) == d.limit || len(d.content)+4+len(value) > size {
				return false
			}
			d.keys, d.starts = append(d.keys, key), append(d.starts, uint32(len(d.content)))
			d.content = append(binary.LittleEndian.AppendUint32(d.content, uint32(len(value))), value...)
			table[slot] = uint16(len(d.keys))
		}
		indexes[i] = table[slot] - 1
	}
	return true
}

func (d *dictionary) holds(index uint16, value []byte) bool {
	known, _ := cutValue(d.content[d.starts[index]:])
	return bytes.Equal(known, value)
}

func (d *dictionary) values() []segment {
	return []segment{{entries: len(d.keys), count: len(d.keys), content: d.content}}
}

// resize returns n elements, whose values are unspecified.
func resize[T any](s []T, n int) []T {
	if n > cap(s) {
		return make([]T, n)
	}
	return s[:n]
}
