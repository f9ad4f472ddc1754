//go:build !purego

package log

import "golang.org/x/sys/cpu"

func hasVectors() bool { return cpu.X86.HasAVX2 && cpu.X86.HasBMI1 }

// findEnds is findEndsPortable, but may stop before a last stretch that is short.
func findEnds(ends *[maxEnds]int, data []byte, from int, other byte) (count, next int) {
	if !hasVectors() || from+stretch > len(data) {
		return findEndsPortable(ends, data, from, other)
	}
	return findEndsAVX2(ends, data, from, other)
}

func outlineLines(outlines *[maxEnds]outline, ends []int, data []byte, start int) {
	if !hasVectors() || len(ends) == 0 {
		outlinePortable(outlines, ends, data, start)
		return
	}
	outlineAVX2(outlines, ends, data, start)
}

//go:noescape
func findEndsAVX2(ends *[maxEnds]int, data []byte, from int, other byte) (count, next int)

//go:noescape
func outlineAVX2(outlines *[maxEnds]outline, ends []int, data []byte, start int)
