//go:build !amd64 || purego

package spill

import "github.com/klauspost/compress/s2"

// Without vector instructions, comparing neighbours is no quicker than searching.
func packNeighbours(dst, block []byte) []byte { return s2.EncodeSnappy(dst, block) }
