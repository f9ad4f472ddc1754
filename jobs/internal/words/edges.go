package words

import "unsafe"

// A byteSet holds any ASCII bytes, and either all other bytes or none.
type byteSet struct {
	// columns has bit c>>4 of entry c&15 set for each ASCII byte c that differs
	// from the other bytes: the form that a vector shuffle can look up.
	columns  [16]byte
	nonASCII uint64 // all ones if the other bytes are members
	member   [256]uint8
}

func newByteSet(has func(c byte) bool) *byteSet {
	set := new(byteSet)
	if has(0x80) {
		set.nonASCII = ^uint64(0)
	}
	for c := range set.member {
		if has(byte(c)) {
			set.member[c] = 1
		}
		if has(byte(c)) != has(0x80) {
			set.columns[c&15] |= 1 << (c >> 4)
		}
	}
	return set
}

// A span is where a word starts and ends.
type span struct{ start, end uint32 }

// findRuns returns the longest runs of members in text, reusing buf.
func (set *byteSet) findRuns(buf []span, text []byte) []span {
	// The scanners store edges before they know that they are needed.
	if most := len(text)/2 + 8; cap(buf) < most {
		buf = make([]span, most+most/4)
	}
	edges := asEdges(buf[:cap(buf)])
	count, scanned := set.scanBlocks(edges, text)
	count = set.scanBytes(edges, count, text, scanned)
	edges[count] = uint32(len(text))
	return buf[:(count+1)/2]
}

// scanBytes adds to the count edges found before text[from] each offset at
// which a run starts or ends. It has no branch that depends on the text.
func (set *byteSet) scanBytes(edges []uint32, count int, text []byte, from int) int {
	for i := from; i < len(text); i++ {
		edges[count] = uint32(i)
		count += (int(set.member[text[i]]) ^ count) & 1 // an odd count is inside a run
	}
	return count
}

func asEdges(spans []span) []uint32 { return unsafe.Slice(&spans[0].start, 2*len(spans)) }
