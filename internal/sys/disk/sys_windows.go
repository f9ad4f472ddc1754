package disk

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"math"
	"os"
	"path/filepath"

	"golang.org/x/sys/windows"
)

func createNameless(dir string) (*os.File, error) {
	return createDeleteOnClose(filepath.Join(dir, ".mrbatch-"+rand.Text()))
}

func createDeleteOnClose(path string) (*os.File, error) {
	return os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_EXCL|windows.FILE_FLAG_DELETE_ON_CLOSE, 0o600)
}

// lockDir holds a file that exists only while its process does.
func lockDir(dir string) (*os.File, error) {
	f, err := createDeleteOnClose(filepath.Join(dir, "lock"))
	if errors.Is(err, fs.ErrExist) {
		return nil, errBusy
	}
	return f, err
}

func removeLocked(dir string, lock *os.File) {
	lock.Close()
	os.RemoveAll(dir)
}

func punch(*os.File, int64, int64)             {}
func exchange(string, string) bool             { return false }
func copyOwner(string, fs.FileInfo) bool       { return true }
func duplicate(string) *os.File                { return nil }
func isOnOverlay(string) bool                  { return false }
func checkRenamable(string, fs.FileInfo) error { return nil }

// IsFull reports whether err means that a disk is used up.
func IsFull(err error) bool {
	return errors.Is(err, windows.ERROR_DISK_FULL) || errors.Is(err, windows.ERROR_HANDLE_DISK_FULL)
}

// MaxOpenFiles is the number of descriptors that the process may hold.
func MaxOpenFiles() int { return math.MaxInt32 }

// WidenPipe does nothing on this system.
func WidenPipe(*os.File) {}

func openInput(name string) (*os.File, error) { return os.Open(name) }
