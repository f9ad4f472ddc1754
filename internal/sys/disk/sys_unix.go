//go:build unix

package disk

import (
	"errors"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"
)

func createUnlinked(dir string) (*os.File, error) {
	f, err := os.CreateTemp(dir, ".mrbatch-")
	if err != nil {
		return nil, err
	}
	if err := os.Remove(f.Name()); err != nil {
		f.Close()
		return nil, err
	}
	return f, nil
}

func lockDir(dir string) (*os.File, error) {
	f, err := os.OpenFile(dir, os.O_RDONLY|unix.O_DIRECTORY|unix.O_NOFOLLOW, 0)
	if err != nil {
		return nil, err
	}
	// A file system without locks gives another error, and goes unguarded.
	taken := errors.Is(unix.Flock(int(f.Fd()), unix.LOCK_EX|unix.LOCK_NB), unix.EWOULDBLOCK)
	held, _ := f.Stat()
	named, _ := os.Lstat(dir)
	if taken || !os.SameFile(held, named) {
		f.Close()
		return nil, errBusy
	}
	if ownerOf(held) != os.Geteuid() && parentIsShared(dir) {
		f.Close()
		return nil, errors.New("another user holds its staging directory " + dir)
	}
	return f, nil
}

// parentIsShared reports a directory like /tmp, where anyone could have made
// the staging directory first in order to read or swap the output.
func parentIsShared(dir string) bool {
	parent, err := os.Stat(dir + "/..")
	return err == nil && parent.Mode()&fs.ModeSticky != 0
}

func removeLocked(dir string, lock *os.File) {
	os.RemoveAll(dir)
	lock.Close()
}

// copyOwner reports whether path now has the group of from.
func copyOwner(path string, from fs.FileInfo) bool {
	owner, ok := from.Sys().(*syscall.Stat_t)
	// Only root gives files away.
	return ok && (os.Chown(path, int(owner.Uid), int(owner.Gid)) == nil || os.Chown(path, -1, int(owner.Gid)) == nil)
}

func ownerOf(info fs.FileInfo) int {
	if owner, ok := info.Sys().(*syscall.Stat_t); ok {
		return int(owner.Uid)
	}
	return -1
}

func checkRenamable(path string, info fs.FileInfo) error {
	parent, err := os.Stat(filepath.Dir(path))
	user := os.Geteuid()
	switch {
	case err != nil:
		return Cause(err)
	case isMountPoint(path) && info.IsDir():
		return errors.New("it is a mount point, which cannot be replaced; name a directory inside it")
	case isMountPoint(path):
		return errors.New("it is a mount point, which cannot be replaced; mount its directory instead, or redirect standard output to it")
	case parent.Mode()&fs.ModeSticky != 0 && user != 0 && user != ownerOf(info) && user != ownerOf(parent):
		return errors.New("it is another user's, in a directory where only the owner may replace it")
	case info.IsDir():
		return unix.Access(path, unix.W_OK|unix.X_OK)
	}
	return nil
}

// duplicate returns the descriptor of a regular file that a path from [Resolve] stands for,
// or nil. Opened anew, it would have an offset of its own, and its writers would overwrite one another.
func duplicate(path string) *os.File {
	dir, number := filepath.Split(path)
	fd, err := strconv.Atoi(number)
	if err != nil || dir != "/dev/fd/" && dir != "/proc/"+strconv.Itoa(os.Getpid())+"/fd/" {
		return nil
	}
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	if flags, err := unix.FcntlInt(uintptr(fd), unix.F_GETFL, 0); err != nil || flags&unix.O_ACCMODE == unix.O_RDONLY {
		return nil
	}
	if fd, err = unix.FcntlInt(uintptr(fd), unix.F_DUPFD_CLOEXEC, 3); err != nil {
		return nil
	}
	f := os.NewFile(uintptr(fd), path)
	_, _ = f.Seek(0, io.SeekEnd) // which a regular file allows
	return f
}

// IsFull reports whether err means that a disk, quota or file size limit is used up.
func IsFull(err error) bool {
	return errors.Is(err, unix.ENOSPC) || errors.Is(err, unix.EDQUOT) || errors.Is(err, unix.EFBIG)
}

// MaxOpenFiles is the number of descriptors that the process may hold.
func MaxOpenFiles() int {
	var limit unix.Rlimit
	if unix.Getrlimit(unix.RLIMIT_NOFILE, &limit) != nil {
		return math.MaxInt32
	}
	return int(min(limit.Cur, math.MaxInt32))
}
