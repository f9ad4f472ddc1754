//go:build !linux

package disk

import "os"

// These only save time, and only Linux has them.

func reserve(*os.File, int64) (int64, bool)      { return 0, false }
func writeMapped(*os.File, [][]byte, int64) bool { return false }
func settle(*os.File, int64) error               { return nil }
func uncache(*os.File, int64, int64)             {}
func startHeir()                                 {}
func shrinkInSteps(*os.File)                     {}

// WidenPipe does nothing on this system.
func WidenPipe(*os.File) {}
