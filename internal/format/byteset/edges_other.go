//go:build !amd64 || purego

package byteset

// scanBlocks leaves all of the text to scanBytes.
func (*Set) scanBlocks([]uint32, []byte) (count, scanned int) { return 0, 0 }
