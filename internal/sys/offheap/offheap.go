// Package offheap hands out large, zeroed, pointer-free buffers as anonymous
// mappings. The garbage collector lets its heap grow to twice what is live;
// a mapping costs only the pages that were touched, and is gone when freed.
package offheap

import (
	"os"
	"unsafe"
)

// Resident is the most memory that a buffer of size bytes takes.
func Resident(size int) int {
	page := os.Getpagesize()
	return (size + page - 1) / page * page
}

// Trim sees to it that a stretch of a buffer that was never written takes no
// memory, as it might inside a huge page. It returns how many bytes that is.
func Trim(buf []byte, start, end int) int {
	page := os.Getpagesize()
	if start, end = Resident(start), end/page*page; start >= end {
		return 0
	}
	dropHugePages(buf[start:end])
	return end - start
}

// As views a buffer as a slice of T, which must hold no pointers.
func As[T any](buf []byte) []T {
	var zero T
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(buf))), len(buf)/int(unsafe.Sizeof(zero)))
}
