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
	// So few entries are sorted without a digit, and a bucket so small along with its neighbours.
	fewEntries, smallBucket = 48, 32
	// maxReloads bounds the recursion on keys like a, aa, aaa, which part one by one.
	maxReloads = 64
	// keysAhead are asked for before they are read.
	keysAhead = 16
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
	if len(entries) <= fewEntries {
		sortFew(entries, scratch)
		b.sortTies(entries, scratch, depth, reloads)
		return
	}
	differing := differingBits(entries)
	if differing == 0 {
		if !keyEnds(entries[0].prefix) {
			b.readKeys(entries, depth+prefixLen)
		}
		b.sortTie(entries, scratch, depth, reloads)
		return
	}

	digit := chooseDigit(differing, min(bits.Len(uint(len(entries))), maxDigitBits))
	var ends [1 << maxDigitBits]uint32
	largest := digit.distribute(scratch, entries, &ends)

	// Small buckets are left to one pass over each stretch of them, which also moves them back.
	done := 0
	if largest > smallBucket {
		start := 0
		largest = 0
		for _, end := range ends[:1<<digit.width] {
			if end := int(end); end-start <= smallBucket {
				largest = max(largest, end-start)
			} else {
				if done < start {
					sortNear(entries[done:start], scratch[done:start], largest)
					b.sortTies(entries[done:start], scratch[done:start], depth, reloads)
				}
				copy(entries[start:end], scratch[start:end])
				b.radixSort(entries[start:end], scratch[start:end], depth, reloads)
				done, largest = end, 0
			}
			start = int(end)
		}
	}
	sortNear(entries[done:], scratch[done:len(entries)], largest)
	b.sortTies(entries[done:], scratch[done:], depth, reloads)
}

func sortFew(entries, scratch []entry) {
	if len(entries) <= 4 {
		insertionSort(entries, entries)
		return
	}
	sortNear(entries, scratch[:copy(scratch, entries)], len(entries))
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
	const ahead = 2 * keysAhead
	fetched := 0
	for i := 1; i < len(entries); i++ {
		if prefix := entries[i].prefix; prefix == entries[i-1].prefix && !keyEnds(prefix) {
			start := i - 1
			// Where one tie is, more are likely to follow.
			if start+ahead/2 > fetched {
				end := min(start+ahead, len(entries))
				prefetch(b.arena, entries[max(start, fetched):end], depth+prefixLen, 32)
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
	// If two of the keys go on alike, so may all.
	first, second := b.key(entries[0])[depth:], b.key(entries[1])[depth:]
	if len(first) >= 4 && len(second) >= 4 && [4]byte(first) == [4]byte(second) {
		var equal bool
		if depth, equal = b.sharedLen(entries, depth); equal {
			return
		}
	}
	b.reload(entries, depth)
	b.radixSort(entries, scratch, depth, reloads+1)
}

// sharedLen is the length of the prefix that all the keys have, which is at
// least depth, and whether that is all of each.
func (b *buffer) sharedLen(entries []entry, depth int) (length int, equal bool) {
	shared := b.key(entries[0])[depth:]
	longest := len(shared)
	for i, e := range entries[1:] {
		b.readKeysAhead(entries[1:], i, depth)
		rest := b.key(e)[depth:]
		longest, shared = max(longest, len(rest)), shared[:commonLen(shared, rest)]
	}
	return depth + len(shared), len(shared) == longest
}

// reload takes new prefixes.
func (b *buffer) reload(entries []entry, depth int) {
	for i := range entries {
		b.readKeysAhead(entries, i, depth)
		entries[i].prefix = keyPrefix(b.key(entries[i])[depth:])
	}
}

// readKeysAhead is for a walk over keys that has reached entry i. The first of them were asked for with their tie.
func (b *buffer) readKeysAhead(entries []entry, i, depth int) {
	if i%keysAhead == 0 && i+keysAhead < len(entries) {
		b.readKeys(entries[i+keysAhead:], depth)
	}
}

func (b *buffer) readKeys(entries []entry, depth int) {
	prefetch(b.arena, entries[:min(keysAhead, len(entries))], depth, 32)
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
