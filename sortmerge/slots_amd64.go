//go:build !purego

package sortmerge

import "golang.org/x/sys/cpu"

func loadKeys(keys []slotKey, text []byte, spans []Span) int {
	if !cpu.X86.HasAVX2 {
		return loadKeysGo(keys, text, spans)
	}
	return loadKeysAVX2(keys, text, spans[:len(keys)])
}

func homeSlots(slots *slotArray, seed *hashSeed, keys *[batchLen]slotKey, offsets *[batchLen]uint32) {
	if !cpu.X86.HasAVX2 {
		homeSlotsGo(slots, seed, keys, offsets)
		return
	}
	homeSlotsAVX2(slots, seed, keys, offsets)
}

func findSlots(slots *slotArray, keys *[batchLen]slotKey, offsets, next *[batchLen]uint32) (missing uint64) {
	if !cpu.X86.HasAVX2 {
		return findSlotsGo(slots, keys, offsets, next)
	}
	return findSlotsAVX2(slots, keys, offsets, next)
}

//go:noescape
func loadKeysAVX2(keys []slotKey, text []byte, spans []Span) int

//go:noescape
func homeSlotsAVX2(slots *slotArray, seed *hashSeed, keys *[batchLen]slotKey, offsets *[batchLen]uint32)

//go:noescape
func findSlotsAVX2(slots *slotArray, keys *[batchLen]slotKey, offsets, next *[batchLen]uint32) (missing uint64)
