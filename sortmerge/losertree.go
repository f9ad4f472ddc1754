package sortmerge

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"math/bits"

	"github.com/mrbatch/mrbatch/spill"
)

// loserTree merges k sources with log k comparisons a record. Each inner node
// holds the loser of the match played there, along with thirteen bytes of its
// key, so that most matches are two subtractions and no branch. Equal keys go
// by rank, and then by source.
type loserTree struct {
	ctx     context.Context
	cursors []cursor
	nodes   []node  // nodes[0] is the winner
	current *cursor // the winner's
	skip    int     // leading bytes that all keys share
	lengths *[nodeKeyLen + 2]keyLength
	ranked  bool
	err     error
}

// node is one 128-bit number, which orders as its record does:
//
//	| key (104) | its length up to 14 (4) | settled (1) | source (19) |
type node struct{ high, low uint64 }

const (
	nodeKeyLen = 13
	sourceBits = 19
	maxSources = 1 << sourceBits
	// settled means that of two nodes with the same bytes the earlier source wins.
	settled     = 1 << sourceBits
	lengthShift = sourceBits + 1
	// exhausted, as low, has a length that no key has.
	exhausted = math.MaxUint64 &^ (maxSources - 1)
)

func (n node) source() int { return int(n.low % maxSources) }

// ties reports whether two nodes hold the same bytes and are not settled.
func (n node) ties(o node) bool {
	return (n.high^o.high)|((n.low^o.low)|o.low&settled)>>sourceBits == 0
}

// isLong reports whether the key goes on past the node's bytes.
func (n node) isLong() bool { return n.low>>lengthShift&15 > nodeKeyLen }

// keyLength makes a node of two big-endian words that open with so many bytes of a key.
type keyLength struct{ keepHigh, keepLow, tag uint64 }

var plainLengths, rankedLengths = keyLengths(settled), keyLengths(0)

func keyLengths(short uint64) (lengths [nodeKeyLen + 2]keyLength) {
	for n := range nodeKeyLen + 1 {
		lengths[n] = keyLength{^(math.MaxUint64 >> (8 * n)), ^(math.MaxUint64 >> (8 * max(n-8, 0))), uint64(n)<<lengthShift | short}
	}
	lengths[nodeKeyLen+1] = lengths[nodeKeyLen]
	lengths[nodeKeyLen+1].tag = (nodeKeyLen + 1) << lengthShift
	return lengths
}

// cursor is at the record of block whose key is block[key:value]. Offsets,
// unlike slices, are stored without a write barrier.
type cursor struct {
	block           []byte
	key, value, end int
	source          blocks
}

func (t *loserTree) reset(ctx context.Context, sources []blocks, skip int, ranked bool) {
	*t = loserTree{ctx: ctx, cursors: t.cursors[:0], nodes: t.nodes[:0], skip: skip, ranked: ranked, lengths: &plainLengths}
	if ranked {
		t.lengths = &rankedLengths
	}
	for _, source := range sources {
		t.cursors, t.nodes = append(t.cursors, cursor{source: source}), append(t.nodes, node{})
	}
}

// next moves to the next record, and reports whether there is one.
func (t *loserTree) next() bool {
	c := t.current
	if c == nil {
		return len(t.nodes) > 0 && t.crown(t.play(1))
	}
	previous, previousEnd, sameBlock := c.key, c.value, c.end < len(c.block)
	n := t.advance(c, t.nodes[0].low%maxSources)
	// A key that repeats within its source, at the same rank, wins again.
	if n == t.nodes[0] && (n.low&settled != 0 || sameBlock && t.repeats(c, previous, previousEnd)) {
		return n.low < exhausted
	}
	for i := (n.source() + len(t.nodes)) / 2; ; i /= 2 {
		if n, i = replay(t.nodes, n, i); i == 0 {
			return t.crown(n)
		}
		if t.winsTie(t.nodes[i], n) {
			t.nodes[i], n = n, t.nodes[i]
		}
	}
}

func (t *loserTree) repeats(c *cursor, key, value int) bool {
	return string(c.block[key:value]) == string(c.block[c.key:c.value]) &&
		(!t.ranked || rankAt(c.block, value) == rankAt(c.block, c.value))
}

// replay plays n from node i up, as far as the nodes alone decide. It returns
// the winner, and the node of the tie that stopped it, or 0.
func replay(nodes []node, n node, i int) (node, int) {
	high, low := n.high, n.low
	at := uint(i)
	for ; at-1 < uint(len(nodes)-1); at /= 2 {
		other := &nodes[at]
		if other.ties(node{high, low}) {
			break
		}
		highs, lows := other.high^high, other.low^low
		_, otherWins := bits.Sub64(other.low, low, 0)
		_, otherWins = bits.Sub64(other.high, high, otherWins)
		highs, lows = highs&-otherWins, lows&-otherWins
		other.high, other.low = other.high^highs, other.low^lows
		high, low = high^highs, low^lows
	}
	return node{high, low}, int(at)
}

func (t *loserTree) crown(winner node) bool {
	t.nodes[0], t.current = winner, &t.cursors[winner.source()]
	return winner.low < exhausted && t.err == nil
}

// play loads the sources under node i and returns their winner.
func (t *loserTree) play(i int) node {
	if source := i - len(t.nodes); source >= 0 {
		return t.advance(&t.cursors[source], uint64(source))
	}
	a, b := t.play(2*i), t.play(2*i+1)
	bWins := b.high < a.high || b.high == a.high && b.low < a.low
	if b.ties(a) {
		bWins = t.winsTie(b, a)
	}
	if bWins {
		a, b = b, a
	}
	t.nodes[i] = b
	return a
}

// winsTie orders two nodes that tie.
func (t *loserTree) winsTie(a, b node) bool {
	x, y := &t.cursors[a.source()], &t.cursors[b.source()]
	if a.isLong() {
		skip := t.skip + nodeKeyLen
		if order := bytes.Compare(x.block[x.key+skip:x.value], y.block[y.key+skip:y.value]); order != 0 {
			return order < 0
		}
	}
	if t.ranked {
		if xRank, yRank := rankAt(x.block, x.value), rankAt(y.block, y.value); xRank != yRank {
			return xRank < yRank
		}
	}
	return a.low < b.low
}

// rankAt reads the varint that opens a value.
func rankAt(block []byte, at int) (rank uint64) {
	for shift := 0; ; at, shift = at+1, shift+7 {
		if rank |= uint64(block[at]&0x7f) << (shift & 63); block[at] < 0x80 {
			return rank
		}
	}
}

func (t *loserTree) advance(c *cursor, source uint64) node {
	if c.end == len(c.block) && !t.refill(c) {
		return node{math.MaxUint64, exhausted | source}
	}
	// The processor reads ahead in a few streams by itself, but not in a hundred.
	prefetchLines(&c.block[c.end])

	at := c.end
	key, value, end := spill.CutRecord(c.block[at:])
	c.key, c.value, c.end = at+key, at+value, at+end
	rest := c.block[c.key+t.skip : c.value]
	length := &t.lengths[min(len(rest), nodeKeyLen+1)]
	if cap(rest) < 16 {
		var padded [16]byte
		rest = padded[:copy(padded[:], rest)]
	}
	words := (*[16]byte)(rest[:16])
	return node{
		binary.BigEndian.Uint64(words[:]) & length.keepHigh,
		binary.BigEndian.Uint64(words[8:])&length.keepLow | length.tag | source,
	}
}

func (t *loserTree) refill(c *cursor) bool {
	if t.err == nil && t.ctx.Err() != nil {
		t.err = context.Cause(t.ctx)
	}
	if t.err != nil {
		return false
	}
	block, err := c.source.Block()
	if err != nil && !errors.Is(err, io.EOF) {
		t.err = err
	}
	c.block, c.end = block, 0
	return err == nil
}
