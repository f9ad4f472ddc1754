//go:build !amd64 || purego

package sortmerge

import "unsafe"

func loadKeys(keys []slotKey, text []byte, spans []Span) int { return loadKeysGo(keys, text, spans) }

func fetchSlots(slots *slotArray, seed *hashSeed, keys *[batchLen]slotKey, hashes *[batchLen]uint32) {
	fetchSlotsGo(slots, seed, keys, hashes)
}

func findSlots(slots *slotArray, keys *[batchLen]slotKey, hashes *[batchLen]uint32, found *[batchLen]unsafe.Pointer) (missing uint64) {
	return findSlotsGo(slots, keys, hashes, found)
}
