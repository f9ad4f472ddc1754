//go:build unix

package disk

import (
	"io/fs"
	"syscall"
)

// Inode is the number of a local file, or 0.
func Inode(info fs.FileInfo) uint64 {
	if stat, ok := info.Sys().(*syscall.Stat_t); ok {
		return stat.Ino
	}
	return 0
}
