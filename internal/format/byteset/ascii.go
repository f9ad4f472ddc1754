package byteset

import "encoding/binary"

// ASCIILength returns how many bytes at the start of text are ASCII.
func ASCIILength(text []byte) int {
	at := asciiBlocks(text)
	for at+8 <= len(text) && binary.LittleEndian.Uint64(text[at:])&0x8080808080808080 == 0 {
		at += 8
	}
	for at < len(text) && text[at] < 0x80 {
		at++
	}
	return at
}
