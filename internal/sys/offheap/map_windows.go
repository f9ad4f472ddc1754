package offheap

import (
	"fmt"
	"unsafe"

	"golang.org/x/sys/windows"
)

// Alloc maps size bytes.
func Alloc(size int) ([]byte, error) {
	address, err := windows.VirtualAlloc(0, uintptr(size), windows.MEM_RESERVE|windows.MEM_COMMIT, windows.PAGE_READWRITE)
	if err != nil {
		return nil, fmt.Errorf("the system refused %d bytes of memory: %w (try a lower -S)", size, err)
	}
	return unsafe.Slice((*byte)(unsafe.Add(nil, address)), size), nil
}

// Free unmaps a whole buffer from Alloc, or does nothing with nil.
func Free(buf []byte) {
	if buf != nil {
		_ = windows.VirtualFree(uintptr(unsafe.Pointer(unsafe.SliceData(buf))), 0, windows.MEM_RELEASE) // fails only on a slice that is not a mapping
	}
}

func dropHugePages([]byte) {}
