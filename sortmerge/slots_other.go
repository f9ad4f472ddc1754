//go:build !amd64 || purego

package sortmerge

import "runtime"

// prefetchSlots touches the slot at each hash&mask. The loads do not depend on
// each other, so many are under way at once.
func prefetchSlots(slots []byte, slotSize uintptr, mask uint64, hashes []uint64) {
	var sum byte
	for _, hash := range hashes {
		sum += slots[uintptr(hash&mask)*slotSize]
	}
	runtime.KeepAlive(sum)
}
