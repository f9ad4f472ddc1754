package sortmerge

import (
	"math"
	"math/bits"
)

// node is one 128-bit number, which orders as its record does:
//
//	| key bytes | their count (4) | rank | settled (1) | source |
//
// The count is one more than there is room for if the key is longer. The source takes
// the bits that it needs, and a rank the rest of those that twelve key bytes leave.
type node struct{ high, low uint64 }

const (
	nodeKeyLen = 13 // and one less beside a rank
	maxSources = 1 << 18
)

func (n node) less(o node) bool { return n.high < o.high || n.high == o.high && n.low < o.low }

// A nodeLayout makes the nodes of one merge.
type nodeLayout struct {
	sourceMask uint64
	// settled means that a node holds all that orders its record.
	settled  uint64
	keyLen   int
	mostRank uint64 // which stands for any above it too
	lengths  [nodeKeyLen + 2]keyLength
}

// keyLength makes a node of two big-endian words that open with so many bytes of a key.
type keyLength struct {
	keepHigh, keepLow, tag uint64
	rankUnit               uint64 // 0 for a long key, as the rest of it comes before the rank
}

// newNodeLayout is for a number of sources that is a power of two.
func newNodeLayout(sources int, ranked bool) nodeLayout {
	l := nodeLayout{sourceMask: uint64(sources - 1), settled: uint64(sources), keyLen: nodeKeyLen}
	if ranked {
		l.keyLen--
	}
	lengthShift := 128 - 8*l.keyLen - 4
	l.mostRank = 1<<(lengthShift-bits.Len64(l.settled)) - 1
	for n := range l.keyLen + 1 {
		l.lengths[n] = keyLength{
			keepHigh: ^(math.MaxUint64 >> (8 * n)), keepLow: ^(math.MaxUint64 >> (8 * max(n-8, 0))),
			tag: uint64(n)<<lengthShift | l.settled, rankUnit: 2 * l.settled,
		}
	}
	long := &l.lengths[l.keyLen+1]
	*long = l.lengths[l.keyLen]
	long.tag, long.rankUnit = uint64(l.keyLen+1)<<lengthShift, 0
	return l
}

func (l *nodeLayout) source(n node) int { return int(n.low & l.sourceMask) }

// exhausted has a count that no key has, and so follows every record.
func (l *nodeLayout) exhausted(source int) node {
	return node{math.MaxUint64, ^l.sourceMask | uint64(source)}
}

func (l *nodeLayout) isExhausted(n node) bool { return n.low|l.sourceMask == math.MaxUint64 }

// ties reports whether only their records can order two nodes.
func (l *nodeLayout) ties(a, b node) bool {
	return (a.high^b.high)|(a.low^b.low)&^l.sourceMask|a.low&l.settled == 0
}
