package sortmerge

import (
	"encoding/binary"
	"runtime"
	"unsafe"
)

const (
	batchLen  = 64 // a bit of a word for each record
	ringLen   = 2 * batchLen
	maxInline = 15
	longKey   = 0xff << 56
)

// slotKey opens a slot of a [Table]. It holds a short key as its padded bytes,
// with its length plus one in the last; or a long key as its hash, and longKey
// with its offset among the long keys.
type slotKey struct {
	first, second uint64 // second is 0 in an empty slot
}

// inlineBytes[n] keeps the first n bytes of two little-endian words.
var inlineBytes = func() (masks [maxInline + 1][2]uint64) {
	for n := range masks {
		masks[n] = [2]uint64{1<<(8*n) - 1, 1<<(8*max(n-8, 0)) - 1}
	}
	return masks
}()

// maskedKey reads a key of the first n bytes of padded.
func maskedKey(padded *[16]byte, n int) slotKey {
	mask := &inlineBytes[n]
	return slotKey{
		binary.LittleEndian.Uint64(padded[:]) & mask[0],
		binary.LittleEndian.Uint64(padded[8:])&mask[1] | uint64(n+1)<<56,
	}
}

// paddedKey reads a short key that has no room after it, as the pieces that
// package bytes cuts have not. Its loads overlap, so that few lengths need a branch.
func paddedKey(key []byte) slotKey {
	n := len(key)
	length := uint64(n+1) << 56
	if n < 4 {
		if n == 0 {
			return slotKey{0, length}
		}
		return slotKey{uint64(key[0]) | uint64(key[n/2])<<(n/2*8) | uint64(key[n-1])<<((n-1)*8), length}
	}
	load := func(at int) uint64 { return uint64(binary.LittleEndian.Uint32(key[at:])) }
	// These are max(n-8, 0) and min(n-4, 4), for which the compiler would branch.
	past := (n - 8) &^ ((n - 8) >> 63)
	at := n - 4 - past
	return slotKey{load(0) | load(at)<<uint(at*8), (load(past)|load(n-4)<<32)>>uint((16-n)*8) | length}
}

// loadKeysGo fills keys from as many spans of text, and returns how many it
// filled. It stops at a key that is long, or starts within 16 bytes of text's capacity.
func loadKeysGo(keys []slotKey, text []byte, spans []Span) int {
	for i, span := range spans[:len(keys)] {
		start, n := uint64(span.Start), span.End-span.Start
		if n > maxInline || start+16 > uint64(cap(text)) {
			return i
		}
		keys[i] = maskedKey((*[16]byte)(text[start:start+16]), int(n))
	}
	return len(keys)
}

type hashSeed [4]uint32

const hashSpread = 0x9e3779b1

// hash is the NH function of UMAC, folded and mixed. It multiplies only 32-bit
// words, so that a vector can hash eight keys at once.
func (seed *hashSeed) hash(key slotKey) uint32 {
	sum := uint64(uint32(key.first)+seed[0])*uint64(uint32(key.first>>32)+seed[1]) +
		uint64(uint32(key.second)+seed[2])*uint64(uint32(key.second>>32)+seed[3])
	mixed := uint32(sum^sum>>32) * hashSpread
	return mixed ^ mixed>>15
}

// slotArray is a table's slots, whatever their values. At least one is empty.
type slotArray struct {
	base  unsafe.Pointer
	size  uint32 // of a slot
	count uint32 // a power of two
}

// noSlot is above any offset, as no table is larger than maxTable.
const noSlot = 1<<32 - 1

func (a *slotArray) at(offset uint32) *slotKey { return (*slotKey)(unsafe.Add(a.base, offset)) }

// homeSlotsGo notes where the search for each key starts.
func homeSlotsGo(slots *slotArray, seed *hashSeed, keys *[batchLen]slotKey, offsets *[batchLen]uint32) {
	for i := range keys {
		offsets[i] = seed.hash(keys[i]) & (slots.count - 1) * slots.size
	}
}

// findSlotsGo moves each offset on to its key's slot. For a key that has none
// it leaves noSlot, and sets a bit of missing. It also brings the slots at next
// into the cache.
func findSlotsGo(slots *slotArray, keys *[batchLen]slotKey, offsets, next *[batchLen]uint32) (missing uint64) {
	// These loads do not depend on each other, so many are under way at once.
	var sum uint64
	for _, offset := range next {
		sum += slots.at(offset).second
	}
	runtime.KeepAlive(sum)

	for i := range keys {
		for s := slots.at(offsets[i]); (s.first^keys[i].first)|(s.second^keys[i].second) != 0; s = slots.at(offsets[i]) {
			if s.second == 0 {
				offsets[i], missing = noSlot, missing|1<<i
				break
			}
			if offsets[i] += slots.size; offsets[i] == slots.count*slots.size {
				offsets[i] = 0
			}
		}
	}
	return missing
}
