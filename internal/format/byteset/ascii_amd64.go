//go:build !purego

package byteset

import "golang.org/x/sys/cpu"

// asciiBlocks returns the length of the blocks of 128 bytes at the start of text that are ASCII.
func asciiBlocks(text []byte) int {
	if !cpu.X86.HasAVX2 {
		return 0
	}
	return asciiBlocksAVX2(text)
}

//go:noescape
func asciiBlocksAVX2(text []byte) int
