//go:build unix

package offheap

import (
	"fmt"

	"golang.org/x/sys/unix"
)

// Alloc maps size bytes.
func Alloc(size int) ([]byte, error) {
	buf, err := unix.Mmap(-1, 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_ANON|unix.MAP_PRIVATE)
	if err != nil {
		return nil, fmt.Errorf("the system refused %d bytes of memory: %w (try a lower -S)", size, err)
	}
	adviseHugePages(buf)
	return buf, nil
}

// Free unmaps a whole buffer from Alloc, or does nothing with nil.
func Free(buf []byte) {
	if buf != nil {
		_ = unix.Munmap(buf[:cap(buf)]) // fails only on a slice that is not a mapping
	}
}
