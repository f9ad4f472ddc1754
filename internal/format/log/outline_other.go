//go:build !amd64 || purego

package log

func findEnds(ends *[maxEnds]int, data []byte, from int, other byte) (count, next int) {
	return findEndsPortable(ends, data, from, other)
}

func outlineLines(outlines *[maxEnds]outline, ends []int, data []byte, start int) {
	outlinePortable(outlines, ends, data, start)
}
