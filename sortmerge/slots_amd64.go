//go:build !purego

package sortmerge

// prefetchSlots asks for the slot at each hash&mask, and for the key of the
// slot after it. It does not wait for them. There must be a hash.
//
//go:noescape
func prefetchSlots(slots []byte, slotSize uintptr, mask uint64, hashes []uint64)
