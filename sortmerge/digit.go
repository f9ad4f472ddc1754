package sortmerge

import (
	"math/bits"
	"slices"
)

const (
	maxDigitBits = 11
	digitFields  = 4
)

// digit joins a few fields of a prefix. Text varies in few bits of each
// byte (four, for decimal digits), so adjacent bits alone would sort slowly.
type digit struct {
	shift, mask [digitFields]uint64 // a field is prefix>>shift&mask
	width       int
}

// chooseDigit takes the highest bits of those that differ.
func chooseDigit(differing uint64, width int) digit {
	var d digit
	var tops, widths [digitFields]int
	for i := 0; i < digitFields && differing != 0 && d.width < width; i++ {
		top := bits.Len64(differing)
		w := min(bits.LeadingZeros64(^(differing << (64 - top))), width-d.width)
		if i == digitFields-1 {
			w = min(top, width-d.width)
		}
		tops[i], widths[i] = top, w
		d.width += w
		differing &= 1<<(top-w) - 1
	}
	top := d.width
	for i, w := range widths {
		if w > 0 {
			d.shift[i], d.mask[i] = uint64(tops[i]-top), (1<<w-1)<<(top-w)
		}
		top -= w
	}
	return d
}

// distribute copies src to dst in the order of the digit, and counts where each of its
// values ends. It returns the size of the largest bucket.
func (d *digit) distribute(dst, src []entry, ends *[1 << maxDigitBits]uint32) (largest int) {
	// Digits are taken in a loop of their own, so that no store's address waits for one.
	var room [2048]uint16
	for chunk := range slices.Chunk(src, len(room)) {
		values := room[:len(chunk)]
		takeDigits(values, chunk, d)
		for _, value := range values {
			ends[value%(1<<maxDigitBits)]++
		}
	}
	largest = sumCounts(ends[:max(1<<d.width, 8)])
	for chunk := range slices.Chunk(src, len(room)) {
		values := room[:len(chunk)]
		if len(src) > len(room) {
			takeDigits(values, chunk, d)
		}
		scatter(dst[:len(src)], chunk, values, ends)
	}
	return largest
}

func differingBitsPortable(entries []entry, from uint64) (differing uint64) {
	for i := range entries {
		differing |= entries[i].prefix ^ from
	}
	return differing
}

func takeDigitsPortable(values []uint16, entries []entry, d *digit) {
	values = values[:len(entries)]
	for i := range entries {
		p := entries[i].prefix
		values[i] = uint16(p>>(d.shift[0]&63)&d.mask[0] | p>>(d.shift[1]&63)&d.mask[1] | p>>(d.shift[2]&63)&d.mask[2] | p>>(d.shift[3]&63)&d.mask[3])
	}
}

// sumCountsPortable replaces each count by the sum of those before it, and returns the largest.
func sumCountsPortable(counts []uint32) int {
	var sum, largest uint32
	for i, count := range counts {
		counts[i], sum, largest = sum, sum+count, max(largest, count)
	}
	return int(largest)
}

func scatterPortable(dst, src []entry, values []uint16, next *[1 << maxDigitBits]uint32) {
	for i, value := range values {
		at := next[value%(1<<maxDigitBits)]
		next[value%(1<<maxDigitBits)] = at + 1
		dst[at] = src[i]
	}
}
