package sortmerge

import (
	"bytes"
	"encoding/binary"
	"runtime"
	"unsafe"

	"github.com/cespare/xxhash/v2"

	"github.com/mrbatch/mrbatch/internal/sys/offheap"
)

const (
	// leastLongKeys is taken from a pool even if nothing is free.
	leastLongKeys = 16 << 10
	// cachedKeys is how many keys a table can have, and be expected in the cache.
	cachedKeys     = 16 << 10
	longBatchLen   = 32
	longestWaiting = 256
)

// longBatch gathers records with long keys, so that they miss the cache together.
type longBatch[V any] struct {
	count   int
	records [longBatchLen]struct {
		hash   uint64
		length int
		value  V
	}
	keys [longBatchLen][longestWaiting]byte
}

func (t *Table[V]) addLong(key []byte, value V) {
	hash := xxhash.Sum64(key)
	if t.used < cachedKeys || len(key) > longestWaiting {
		t.addHashed(hash, key, value)
		return
	}
	b := &t.waiting
	record := &b.records[b.count]
	record.hash, record.length, record.value = hash, copy(b.keys[b.count][:], key), value
	if b.count++; b.count == longBatchLen {
		t.fetchWaiting()
		t.addWaiting()
	}
}

// fetchWaiting touches the slot of each waiting record, and then both ends of
// the key in that slot. The loads do not depend on each other, so many are under way at once.
func (t *Table[V]) fetchWaiting() {
	if len(t.longKeys) == 0 {
		return
	}
	var homes [longBatchLen]uint32
	for i := range homes {
		homes[i] = t.seed.hash(slotKey{t.waiting.records[i].hash, longKey}) & uint32(len(t.slots)-1)
	}
	var offsets [longBatchLen]uint64
	for i, home := range &homes {
		second := t.slots[home].second
		offsets[i] = second &^ longKey & -(second >> 63) // or 0, unless the slot has a long key
	}
	var sum byte
	last := uint64(len(t.longKeys) - 1)
	for i, offset := range &offsets {
		sum += t.longKeys[offset] + t.longKeys[min(offset+3+uint64(t.waiting.records[i].length), last)]
	}
	runtime.KeepAlive(sum)
}

func (t *Table[V]) addWaiting() {
	b := &t.waiting
	for i := range b.count {
		record := &b.records[i]
		if key := b.keys[i][:record.length]; len(t.slots) > 0 {
			t.addHashed(record.hash, key, record.value)
		} else { // the table has just stepped aside
			t.pass(key, record.value)
		}
	}
	b.count = 0
}

func (t *Table[V]) addHashed(hash uint64, key []byte, value V) {
	for i := t.seed.hash(slotKey{hash, longKey}); ; i++ {
		s := &t.slots[i&uint32(len(t.slots)-1)]
		if s.first == hash && s.second >= longKey && bytes.Equal(key, t.longKey(s)) {
			t.hits++
			s.value = t.combine(s.value, value)
			return
		}
		if s.second == 0 {
			t.insertLong(s, hash, key, value)
			return
		}
	}
}

func (t *Table[V]) insertLong(s *slot[V], hash uint64, key []byte, value V) {
	if t.longKeys == nil {
		size := t.w.budget.table - t.maxSlots*int(unsafe.Sizeof(*s))
		size = t.w.reserve(min(size, leastLongKeys), size)
		if memory, err := offheap.Alloc(size); err == nil {
			t.longKeys, t.w.tableBytes = memory[:0], t.w.tableBytes+size
		}
	}
	if len(t.longKeys)+4+len(key) > cap(t.longKeys) {
		t.pass(key, value)
		if len(key) < cap(t.longKeys)/8 {
			t.empty()
		}
		return
	}
	*s = slot[V]{slotKey{hash, longKey | uint64(len(t.longKeys))}, value}
	t.longKeys = append(binary.LittleEndian.AppendUint32(t.longKeys, uint32(len(key))), key...)
	t.inserted()
}

func (t *Table[V]) longKey(s *slot[V]) []byte {
	stored := t.longKeys[s.second&^longKey:]
	return stored[4:][:binary.LittleEndian.Uint32(stored)]
}
