package inflate

import "math/bits"

const (
	longestCode   = 15
	mostExtraBits = 13

	// The root of a table is indexed by so many bits. Longer codes go on in subtables after it.
	literalRootBits    = 11
	distanceRootBits   = 9
	codeLengthRootBits = 7

	// A subtable of k bits has at least k+1 codes, as only complete codes get one. So 288
	// symbols need under 58 of 16 entries, and 32 under 5 of 64. Powers of two save bounds checks.
	literalTableSize  = 2 << literalRootBits
	distanceTableSize = 2 << distanceRootBits

	// The fixed codes have two more of each, which must not occur.
	literalSymbols  = 286
	distanceSymbols = 30
	endOfBlock      = 256
)

// An entry says what the next bits of input mean.
//
//	bits  0 to 7   the width of the code and its extra bits
//	bits  8 to 13  the width of the code alone, or of a subtable's index
//	bits 16 to 30  the least value, or where the subtable starts
type entry uint32

const (
	isStop    entry = 1 << 14 // the end of the block if its value is endOfBlock, or else corrupt data
	isLink    entry = 1 << 15 // to a subtable
	isLiteral entry = 1 << 31
)

func newEntry(base, extraBits int) entry { return entry(base<<16 | extraBits) }

func (e entry) withCode(length uint8) entry { return e + entry(length)<<8 + entry(length) }

func (e entry) width() uint { return uint(e & 63) }

func (e entry) base() int { return int(e >> 16 & 0x7fff) }

// value adds the extra bits, given input that starts with the code.
func (e entry) value(input uint64) int { return e.base() + int(input&(1<<e.width()-1)>>(e>>8&63)) }

// follow returns the index that a link leads to, given the input after the root's bits.
func (e entry) follow(input uint64) int { return e.base() + int(input&(1<<(e>>8&63)-1)) }

// alphabets have an entry for each symbol, which lacks only its code.
type alphabets struct {
	literals    [literalSymbols + 2]entry // and lengths
	distances   [distanceSymbols + 2]entry
	codeLengths [len(codeLengthOrder)]entry
}

// fill follows RFC 1951, section 3.2.5.
func (a *alphabets) fill() {
	for symbol := range endOfBlock {
		a.literals[symbol] = newEntry(symbol, 0) | isLiteral
	}
	a.literals[endOfBlock] = newEntry(endOfBlock, 0) | isStop
	fillRanges(a.literals[endOfBlock+1:], 3, 4)
	a.literals[literalSymbols-1] = newEntry(258, 0)
	fillRanges(a.distances[:], 1, 2)
	for symbol := range a.codeLengths {
		a.codeLengths[symbol] = newEntry(symbol, 0)
	}
}

// fillRanges gives symbols adjoining ranges of values, which double with each group after the second.
func fillRanges(symbols []entry, base, group int) {
	valid := len(symbols) - 2
	for i := range valid {
		extraBits := max(i/group-1, 0)
		symbols[i] = newEntry(base, extraBits)
		base += 1 << extraBits
	}
	symbols[valid], symbols[valid+1] = isStop, isStop
}

// buildTable makes the table of the canonical code whose symbols have these lengths
// (RFC 1951, section 3.2.2). It reports false unless the code is complete, empty, or a
// single code of one bit.
func buildTable(table []entry, rootBits uint8, lengths []uint8, alphabet []entry) bool {
	var counts, next [longestCode + 1]int
	for _, length := range lengths {
		if length != 0 {
			counts[length&longestCode]++
		}
	}
	used, space := 0, 0
	for length := 1; length <= longestCode; length++ {
		next[length] = used
		used += counts[length]
		space += counts[length] << (longestCode - length)
	}
	if space != 1<<longestCode && (used > 1 || used != counts[1]) {
		return false
	}
	var inOrder [literalSymbols + 2]entry
	for symbol, length := range lengths {
		if length != 0 {
			inOrder[next[length&longestCode]] = alphabet[symbol].withCode(length)
			next[length&longestCode]++
		}
	}

	// Codes are read from their highest bit, so a shorter one recurs each time that the table is doubled.
	table[0] = isStop
	rest, code := inOrder[:used], uint16(0) // which is kept in the highest bits
	for length := uint8(1); length <= rootBits; length++ {
		half := 1 << (length - 1)
		copy(table[half:2*half], table[:half])
		for _, e := range rest[:counts[length]] {
			table[bits.Reverse16(code)] = e
			code += 1 << (16 - length)
		}
		rest = rest[counts[length]:]
	}
	addSubtables(table, rootBits, rest)
	return true
}

// addSubtables enters the long codes of a complete code. It works back from the last,
// which is all ones, so that it meets each subtable's longest code first.
func addSubtables(table []entry, rootBits uint8, long []entry) {
	var subtable []entry
	free, prefix, code := 1<<rootBits, -1, uint16(0)
	for i := len(long) - 1; i >= 0; i-- {
		length := uint8(long[i] >> 8 & 63)
		code -= 1 << (16 - length)
		index, indexBits := int(bits.Reverse16(code)), length-rootBits
		if root := index & (1<<rootBits - 1); root != prefix {
			table[root] = newEntry(free, 0) | entry(indexBits)<<8 | isLink
			prefix, subtable = root, table[free:free+1<<indexBits]
			free += len(subtable)
		}
		for at := index >> rootBits; at < len(subtable); at += 1 << indexBits {
			subtable[at] = long[i]
		}
	}
}
