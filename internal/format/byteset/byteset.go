// Package byteset finds the runs of some set of bytes in text, such as its words.
//
// One pass without branches, which uses AVX2 where there is one, notes where
// each run starts and ends.
package byteset

import "unsafe"

// A Set holds any ASCII bytes, and either all other bytes or none.
type Set struct {
	// columns has bit c>>4 of entry c&15 set for each ASCII byte c that differs
	// from the other bytes: the form that a vector shuffle can look up.
	columns  [16]byte
	nonASCII uint64 // all ones if the other bytes are members
	member   [256]uint8
}

// New returns the set of the bytes for which has is true.
func New(has func(c byte) bool) *Set {
	set := new(Set)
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

// NotSpace returns the set of all bytes but ASCII white space.
func NotSpace() *Set {
	return New(func(c byte) bool { return c != ' ' && (c < '\t' || c > '\r') })
}

// Has reports whether c is a member.
func (set *Set) Has(c byte) bool { return set.member[c] != 0 }

// A Span is where a run starts and ends.
type Span = struct{ Start, End uint32 }

// FindRuns returns the longest runs of members in text, reusing buf.
func (set *Set) FindRuns(buf []Span, text []byte) []Span {
	// The scanners store edges before they know that they are needed.
	if most := len(text)/2 + 8; cap(buf) < most {
		buf = make([]Span, most+most/4)
	}
	edges := asEdges(buf[:cap(buf)])
	count, scanned := set.scanBlocks(edges, text)
	count = set.scanBytes(edges, count, text, scanned)
	edges[count] = uint32(len(text))
	return buf[:(count+1)/2]
}

// scanBytes adds to the count edges found before text[from] each offset at
// which a run starts or ends. It has no branch that depends on the text.
func (set *Set) scanBytes(edges []uint32, count int, text []byte, from int) int {
	for i := from; i < len(text); i++ {
		edges[count] = uint32(i)
		count += (int(set.member[text[i]]) ^ count) & 1 // an odd count is inside a run
	}
	return count
}

func asEdges(spans []Span) []uint32 { return unsafe.Slice(&spans[0].Start, 2*len(spans)) }
