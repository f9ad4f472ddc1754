//go:build unix && !linux

package disk

import "os"

func createNameless(dir string) (*os.File, error) { return createUnlinked(dir) }
func punch(*os.File, int64, int64)                {}
func exchange(string, string) bool                { return false }

// WidenPipe does nothing on this system.
func WidenPipe(*os.File) {}
