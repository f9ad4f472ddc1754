package disk

import (
	"io"
	"os"
	"runtime/debug"

	"golang.org/x/sys/unix"
)

// reserve gives a file size more bytes after its position, which it returns. It
// declines unless the file system is one whose writes take turns, and whose
// mappings are the same memory as they use.
func reserve(f *os.File, size int64) (start int64, ok bool) {
	start, err := f.Seek(0, io.SeekCurrent)
	return start, err == nil && isOn(f, unix.EXT4_SUPER_MAGIC, unix.XFS_SUPER_MAGIC, unix.TMPFS_MAGIC) &&
		withDescriptor(f, func(fd int) bool { return unix.Fallocate(fd, 0, start, size) == nil })
}

// writeMapped reports whether it has filled the reserved window at offset.
func writeMapped(f *os.File, pieces [][]byte, offset int64) bool {
	return withDescriptor(f, func(fd int) bool {
		window, err := unix.Mmap(fd, offset, Window, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
		if err != nil {
			return false
		}
		// With this advice a fault brings in the whole window, and not the next one too.
		_, _ = unix.Madvise(window, unix.MADV_HUGEPAGE), unix.Madvise(window, unix.MADV_RANDOM)
		copied := copyUnlessFault(window, pieces)
		return unix.Munmap(window) == nil && copied
	})
}

// copyUnlessFault survives the SIGBUS by which a mapping reports a failing disk.
func copyUnlessFault(dst []byte, pieces [][]byte) (copied bool) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() { copied = recover() == nil }()
	for _, piece := range pieces {
		dst = dst[copy(dst, piece):]
	}
	return true
}
