package sortmerge

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"slices"
)

// The sort is a stable radix sort on the entries' prefixes, most significant
// digit first. A digit is taken from the bits in which a bucket's prefixes
// differ, so shared bits cost nothing. Only entries whose prefixes tie go back
// to their keys, for the next seven bytes after all that they share. The time
// is linear in the records and the bytes that tell them apart.

const (
	insertionMax = 32
	maxDigitBits = 11
	// maxReloads bounds the recursion on keys like a, aa, aaa, which part one by one.
	maxReloads = 64
)

func (b *buffer) sort() {
	if b.sorted { // the prefixes are no longer those that the sort starts from
		return
	}
	b.sorted = true
	n, depth := len(b.entries), len(b.shared)
	b.reload(b.entries[:b.stale], depth)
	if !b.isSorted() {
		b.radixSort(b.entries, b.entries[n:2*n], depth, 0)
	}
}

func differingBits(entries []entry) (differing uint64) {
	for i := range entries {
		differing |= entries[i].prefix ^ entries[0].prefix
	}
	return differing
}

// isSorted mostly gives up after a record or two.
func (b *buffer) isSorted() bool {
	for i := 1; i < len(b.entries); i++ {
		x, y := b.entries[i-1], b.entries[i]
		if x.prefix > y.prefix || x.prefix == y.prefix && !keyEnds(x.prefix) && bytes.Compare(b.key(x), b.key(y)) > 0 {
			return false
		}
	}
	return true
}

// radixSort sorts entries whose prefixes were loaded from depth bytes into their keys.
func (b *buffer) radixSort(entries, scratch []entry, depth, reloads int) {
	if len(entries) <= insertionMax {
		insertionSort(entries, entries)
		b.sortTies(entries, scratch, depth, reloads)
		return
	}
	differing := differingBits(entries)
	if differing == 0 {
		b.sortTie(entries, scratch, depth, reloads)
		return
	}

	digit := chooseDigit(differing, min(bits.Len(uint(len(entries)))+1, maxDigitBits))
	var ends [1 << maxDigitBits]uint32
	digit.distribute(scratch, entries, &ends)

	// Small buckets are left to one insertion sort over each stretch of them,
	// which also moves them back.
	start, done := 0, 0
	for _, end := range ends[:1<<digit.width] {
		if end := int(end); end-start > insertionMax {
			insertionSort(entries[done:start], scratch[done:start])
			b.sortTies(entries[done:start], scratch[done:start], depth, reloads)
			copy(entries[start:end], scratch[start:end])
			b.radixSort(entries[start:end], scratch[start:end], depth, reloads)
			done = end
		}
		start = int(end)
	}
	insertionSort(entries[done:], scratch[done:len(entries)])
	b.sortTies(entries[done:], scratch[done:], depth, reloads)
}

// digit joins up to three fields of a prefix. Text varies in few bits of each
// byte (four, for decimal digits), so adjacent bits alone would sort slowly.
type digit struct {
	mask, raise [3]uint64 // multiplying moves a field in fewer instructions than shifting by a variable
	drop        uint8
	width       int
}

func chooseDigit(differing uint64, width int) digit {
	var d digit
	var tops, widths [3]int
	for i := 0; i < len(tops) && differing != 0 && d.width < width; i++ {
		top := bits.Len64(differing)
		w := min(bits.LeadingZeros64(^(differing << (64 - top))), width-d.width)
		if i == len(tops)-1 {
			w = min(top, width-d.width)
		}
		tops[i], widths[i] = top, w
		d.width += w
		differing &= 1<<(top-w) - 1
	}
	d.drop = uint8(64 - d.width)
	above := 0
	for i, w := range widths {
		if w > 0 {
			d.mask[i], d.raise[i] = (1<<w-1)<<(tops[i]-w), 1<<(64-above-tops[i])
		}
		above += w
	}
	return d
}

func (d *digit) of(prefix uint64) uint64 {
	joined := prefix&d.mask[0]*d.raise[0] | prefix&d.mask[1]*d.raise[1] | prefix&d.mask[2]*d.raise[2]
	return joined >> (d.drop & 63) & (1<<maxDigitBits - 1)
}

// distribute copies src to dst in the order of the digit, and counts where each of its values ends.
func (d *digit) distribute(dst, src []entry, ends *[1 << maxDigitBits]uint32) {
	// Digits are taken in a loop of their own, so that no store's address waits for a multiplication.
	var room [2048]uint16
	for chunk := range slices.Chunk(src, len(room)) {
		for _, value := range d.ofAll(room[:], chunk) {
			ends[value%(1<<maxDigitBits)]++
		}
	}
	var sum uint32
	for i, count := range ends[:1<<d.width] {
		ends[i], sum = sum, sum+count
	}
	for chunk := range slices.Chunk(src, len(room)) {
		values := room[:len(chunk)]
		if len(src) > len(room) {
			d.ofAll(values, chunk)
		}
		for i, value := range values {
			at := ends[value%(1<<maxDigitBits)]
			ends[value%(1<<maxDigitBits)] = at + 1
			dst[at] = chunk[i]
		}
	}
}

func (d *digit) ofAll(values []uint16, entries []entry) []uint16 {
	values = values[:len(entries)]
	for i := range entries {
		values[i] = uint16(d.of(entries[i].prefix))
	}
	return values
}

// insertionSort sorts src into dst, which may be the same slice.
func insertionSort(dst, src []entry) {
	dst = dst[:len(src)]
	for i, e := range src {
		for ; i > 0 && dst[i-1].prefix > e.prefix; i-- {
			dst[i] = dst[i-1]
		}
		dst[i] = e
	}
}

// sortTies finishes entries that are in the order of their prefixes.
func (b *buffer) sortTies(entries, scratch []entry, depth, reloads int) {
	const ahead = 32
	fetched := 0
	for i := 1; i < len(entries); i++ {
		if prefix := entries[i].prefix; prefix == entries[i-1].prefix && !keyEnds(prefix) {
			start := i - 1
			// Where one tie is, more are likely to follow.
			if start+ahead/2 > fetched {
				end := min(start+ahead, len(entries))
				prefetch(b.arena, entries[max(start, fetched):end], depth+prefixLen, 16)
				fetched = end
			}
			for i < len(entries) && entries[i].prefix == prefix {
				i++
			}
			b.sortTie(entries[start:i], scratch[start:i], depth, reloads)
		}
	}
}

// sortTie sorts entries that all have the same prefix.
func (b *buffer) sortTie(entries, scratch []entry, depth, reloads int) {
	if keyEnds(entries[0].prefix) {
		return
	}
	depth += prefixLen
	if len(entries) == 2 {
		if bytes.Compare(b.key(entries[0])[depth:], b.key(entries[1])[depth:]) > 0 {
			entries[0], entries[1] = entries[1], entries[0]
		}
		return
	}
	if reloads == maxReloads {
		slices.SortStableFunc(entries, func(x, y entry) int { return bytes.Compare(b.key(x)[depth:], b.key(y)[depth:]) })
		return
	}
	if !b.reload(entries, depth) {
		if keyEnds(entries[0].prefix) {
			return
		}
		var equal bool
		if depth, equal = b.sharedLen(entries, depth+prefixLen); equal {
			return
		}
		b.reload(entries, depth)
	}
	b.radixSort(entries, scratch, depth, reloads+1)
}

// sharedLen is the length of the prefix that all the keys have, which is at
// least depth, and whether that is all of each.
func (b *buffer) sharedLen(entries []entry, depth int) (length int, equal bool) {
	shared, longest := b.key(entries[0])[depth:], 0
	for _, e := range entries {
		rest := b.key(e)[depth:]
		if longest = max(longest, len(rest)); !bytes.HasPrefix(rest, shared) {
			shared = shared[:commonLen(shared, rest)]
		}
	}
	return depth + len(shared), len(shared) == longest
}

// reload takes new prefixes, and reports whether any differ.
func (b *buffer) reload(entries []entry, depth int) bool {
	var differing uint64
	const batch = 16
	prefetch(b.arena, entries[:min(batch, len(entries))], depth, 16)
	for i := range entries {
		if i%batch == 0 && i+batch < len(entries) {
			prefetch(b.arena, entries[i+batch:min(i+2*batch, len(entries))], depth, 16)
		}
		entries[i].prefix = keyPrefix(b.key(entries[i])[depth:])
		differing |= entries[i].prefix ^ entries[0].prefix
	}
	return differing != 0
}

func commonLen(a, b []byte) int {
	n := min(len(a), len(b))
	i := 0
	for ; i+8 <= n; i += 8 {
		if x := binary.LittleEndian.Uint64(a[i:]) ^ binary.LittleEndian.Uint64(b[i:]); x != 0 {
			return i + bits.TrailingZeros64(x)/8
		}
	}
	for i < n && a[i] == b[i] {
		i++
	}
	return i
}
