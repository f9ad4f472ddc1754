//go:build !purego

package sortmerge

import "unsafe"

//go:noescape
func loadKeys(keys []slotKey, text []byte, spans []Span) int

// fetchSlots does not wait for the slots.
//
//go:noescape
func fetchSlots(slots *slotArray, seed *hashSeed, keys *[batchLen]slotKey, hashes *[batchLen]uint32)

//go:noescape
func findSlots(slots *slotArray, keys *[batchLen]slotKey, hashes *[batchLen]uint32, found *[batchLen]unsafe.Pointer) (missing uint64)
