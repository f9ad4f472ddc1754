//go:build !purego

package sortmerge

import "golang.org/x/sys/cpu"

// The vector loops take so many entries at a time, and at least once.
const vectorEntries = 8

func vectored(length int) int {
	if !cpu.X86.HasAVX2 {
		return 0
	}
	return length &^ (vectorEntries - 1)
}

func differingBits(entries []entry) (differing uint64) {
	n := vectored(len(entries))
	if n > 0 {
		differing = differingBitsAVX2(entries[:n])
	}
	return differing | differingBitsPortable(entries[n:], entries[0].prefix)
}

func takeDigits(values []uint16, entries []entry, d *digit) {
	n := vectored(len(entries))
	if n > 0 {
		takeDigitsAVX2(values[:n], entries[:n], d)
	}
	takeDigitsPortable(values[n:], entries[n:], d)
}

func sumCounts(counts []uint32) int {
	if vectored(len(counts)) < len(counts) {
		return sumCountsPortable(counts)
	}
	return sumCountsAVX2(counts)
}

// sortNear sorts src into dst, given that two entries which are out of order are
// less than reach apart. That is at most fewEntries.
func sortNear(dst, src []entry, reach int) {
	switch {
	case reach <= 1:
		copy(dst, src)
	case cpu.X86.HasAVX2:
		sortNearAVX2(dst[:len(src)], src, reach)
	default:
		insertionSort(dst, src)
	}
}

//go:noescape
func differingBitsAVX2(entries []entry) uint64

//go:noescape
func takeDigitsAVX2(values []uint16, entries []entry, d *digit)

//go:noescape
func sumCountsAVX2(counts []uint32) int

// scatter is [scatterPortable], and asks for the line that each bucket fills next.
//
//go:noescape
func scatter(dst, src []entry, values []uint16, next *[1 << maxDigitBits]uint32)

// sortNearAVX2 has no branch on the entries, where an insertion sort mispredicts one for each.
// An entry moves forward by the number of lesser ones after it, and back by that of greater ones before it.
//
//go:noescape
func sortNearAVX2(dst, src []entry, reach int)
