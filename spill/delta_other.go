//go:build !amd64 || purego

package spill

// Without vector instructions, deltas are no quicker than searching.
func packDelta(_, _ []byte) []byte { return nil }

func unpackDelta(_, _ []byte) []byte { return nil }
