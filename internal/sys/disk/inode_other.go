//go:build !unix

package disk

import "io/fs"

// Inode is 0, as a file's description has no number here.
func Inode(fs.FileInfo) uint64 { return 0 }
