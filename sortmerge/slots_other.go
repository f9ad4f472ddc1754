//go:build !amd64 || purego

package sortmerge

func loadKeys(keys []slotKey, text []byte, spans []Span) int { return loadKeysGo(keys, text, spans) }

func homeSlots(slots *slotArray, seed *hashSeed, keys *[batchLen]slotKey, offsets *[batchLen]uint32) {
	homeSlotsGo(slots, seed, keys, offsets)
}

func findSlots(slots *slotArray, keys *[batchLen]slotKey, offsets, next *[batchLen]uint32) (missing uint64) {
	return findSlotsGo(slots, keys, offsets, next)
}
