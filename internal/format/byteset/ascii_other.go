//go:build !amd64 || purego

package byteset

func asciiBlocks([]byte) int { return 0 }
