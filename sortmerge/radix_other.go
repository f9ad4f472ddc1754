//go:build !amd64 || purego

package sortmerge

func differingBits(entries []entry) uint64 { return differingBitsPortable(entries, entries[0].prefix) }

func takeDigits(values []uint16, entries []entry, d *digit) { takeDigitsPortable(values, entries, d) }

func sumCounts(counts []uint32) int { return sumCountsPortable(counts) }

func scatter(dst, src []entry, values []uint16, next *[1 << maxDigitBits]uint32) {
	scatterPortable(dst, src, values, next)
}

func sortNear(dst, src []entry, _ int) { insertionSort(dst, src) }
