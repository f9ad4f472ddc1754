//go:build unix

package disk

import (
	"errors"
	"io/fs"
	"math"
	"os"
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
	if owner, ok := held.Sys().(*syscall.Stat_t); ok && int(owner.Uid) != os.Geteuid() && parentIsShared(dir) {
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

func copyOwner(path string, from fs.FileInfo) {
	if owner, ok := from.Sys().(*syscall.Stat_t); ok && os.Chown(path, int(owner.Uid), int(owner.Gid)) != nil {
		_ = os.Chown(path, -1, int(owner.Gid)) // only root gives files away
	}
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
