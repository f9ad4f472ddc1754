//go:build !linux

package disk

import "os"

func reserve(*os.File, int64) (int64, bool)      { return 0, false }
func writeMapped(*os.File, [][]byte, int64) bool { return false }
