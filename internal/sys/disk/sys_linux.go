package disk

import (
	"errors"
	"os"
	"slices"

	"golang.org/x/sys/unix"
)

func createNameless(dir string) (*os.File, error) {
	if f, err := os.OpenFile(dir, os.O_RDWR|unix.O_TMPFILE, 0o600); err == nil {
		return f, nil
	}
	return createUnlinked(dir) // NFS, among others, lacks O_TMPFILE
}

// settle waits until the step at offset has gone to the disk, where it can.
func settle(f *os.File, offset int64) error {
	failed := os.ErrClosed
	withDescriptor(f, func(fd int) bool {
		// The disk always has the next step to go on with.
		if failed = unix.SyncFileRange(fd, offset, 2*cacheStep, unix.SYNC_FILE_RANGE_WRITE); failed == nil {
			failed = unix.SyncFileRange(fd, offset, cacheStep, unix.SYNC_FILE_RANGE_WAIT_AFTER)
		}
		return failed == nil
	})
	if errors.Is(failed, errors.ErrUnsupported) || errors.Is(failed, unix.EPERM) {
		return nil
	}
	return failed
}

// uncache frees the pages of a stretch that are also on the disk.
func uncache(f *os.File, offset, length int64) {
	withDescriptor(f, func(fd int) bool { return unix.Fadvise(fd, offset, length, unix.FADV_DONTNEED) == nil })
}

func punch(f *os.File, offset, length int64) {
	_ = unix.Fallocate(int(f.Fd()), unix.FALLOC_FL_PUNCH_HOLE|unix.FALLOC_FL_KEEP_SIZE, offset, length)
}

// WidenPipe lets a pipe hold a whole chunk, so that its two ends wake each other
// less often. It leaves any other file as it is.
func WidenPipe(f *os.File) {
	const wide = 256 << 10
	withDescriptor(f, func(fd int) bool {
		size, err := unix.FcntlInt(uintptr(fd), unix.F_GETPIPE_SZ, 0)
		if err == nil && size < wide {
			_, err = unix.FcntlInt(uintptr(fd), unix.F_SETPIPE_SZ, wide)
		}
		return err == nil
	})
}

func exchange(a, b string) bool {
	return unix.Renameat2(unix.AT_FDCWD, a, unix.AT_FDCWD, b, unix.RENAME_EXCHANGE) == nil
}

// isOn reports whether f is on one of the kinds of file system.
func isOn(f *os.File, kinds ...uint32) bool {
	var system unix.Statfs_t
	return withDescriptor(f, func(fd int) bool { return unix.Fstatfs(fd, &system) == nil }) && slices.Contains(kinds, uint32(system.Type))
}

// withDescriptor keeps f from being closed while use runs.
func withDescriptor(f *os.File, use func(fd int) bool) (ok bool) {
	conn, err := f.SyscallConn()
	return err == nil && conn.Control(func(fd uintptr) { ok = use(int(fd)) }) == nil && ok
}
