// Package offheap hands out large, zeroed, pointer-free buffers as anonymous
// mappings. The garbage collector lets its heap grow to twice what is live;
// a mapping costs only the pages that were touched, and is gone when freed.
package offheap

import "unsafe"

// HugePage is the unit in which a large buffer may become resident.
const HugePage = 2 << 20

// As views a buffer as a slice of T, which must hold no pointers.
func As[T any](buf []byte) []T {
	var zero T
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(buf))), len(buf)/int(unsafe.Sizeof(zero)))
}
