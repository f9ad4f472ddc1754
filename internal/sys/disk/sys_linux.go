package disk

import (
	"os"

	"golang.org/x/sys/unix"
)

func createNameless(dir string) (*os.File, error) {
	if f, err := os.OpenFile(dir, os.O_RDWR|unix.O_TMPFILE, 0o600); err == nil {
		return f, nil
	}
	return createUnlinked(dir) // NFS, among others, lacks O_TMPFILE
}

// openInput is os.Open without its five calls to poll a regular file, which cannot be polled.
func openInput(name string) (*os.File, error) {
	fd, err := unix.Open(name, unix.O_RDONLY|unix.O_CLOEXEC|unix.O_LARGEFILE, 0)
	if err != nil {
		return os.Open(name) // which tries again after a signal
	}
	var info unix.Stat_t
	if unix.Fstat(fd, &info) != nil || info.Mode&unix.S_IFMT != unix.S_IFREG {
		_ = unix.SetNonblock(fd, true) // so that closing it ends a read
	}
	return os.NewFile(uintptr(fd), name), nil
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

func isMountPoint(path string) bool {
	var status unix.Statx_t
	return unix.Statx(unix.AT_FDCWD, path, 0, 0, &status) == nil && status.Attributes&unix.STATX_ATTR_MOUNT_ROOT != 0
}

func isOnOverlay(path string) bool {
	var system unix.Statfs_t
	return unix.Statfs(path, &system) == nil && uint32(system.Type) == unix.OVERLAYFS_SUPER_MAGIC
}

// withDescriptor keeps f from being closed while use runs.
func withDescriptor(f *os.File, use func(fd int) bool) (ok bool) {
	conn, err := f.SyscallConn()
	return err == nil && conn.Control(func(fd uintptr) { ok = use(int(fd)) }) == nil && ok
}
