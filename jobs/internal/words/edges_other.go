//go:build !amd64 || purego

package words

// scanBlocks leaves all of the text to scanBytes.
func (*byteSet) scanBlocks([]uint32, []byte) (count, scanned int) { return 0, 0 }
