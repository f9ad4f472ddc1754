//go:build unix && !linux

package disk

import (
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

func createNameless(dir string) (*os.File, error) { return createUnlinked(dir) }
func punch(*os.File, int64, int64)                {}
func exchange(string, string) bool                { return false }

// WidenPipe does nothing on this system.
func WidenPipe(*os.File) {}

func isOnOverlay(string) bool { return false }

func isMountPoint(path string) bool {
	var own, parent unix.Stat_t
	return unix.Stat(path, &own) == nil && unix.Stat(filepath.Dir(path), &parent) == nil && own.Dev != parent.Dev
}

func openInput(name string) (*os.File, error) { return os.Open(name) }
