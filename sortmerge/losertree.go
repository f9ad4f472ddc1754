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
// holds the loser of the match played there, along with fifteen bytes of its
// key, so that most matches are two subtractions and no branch. Equal keys go
// by rank, and then by source.
type loserTree struct {
	ctx     context.Context
	cursors []cursor
	nodes   []node // nodes[0] is the winner
	skip    int    // leading bytes that all keys share
	ranked  bool
	started bool
	err     error
}

type node struct {
	high, low uint64 // the key's next bytes, then its length up to 16
	source    uint64
}

const (
	nodeKeyLen = 15
	exhausted  = math.MaxUint64 // as high and low: after every key
)

// cursor is at the record of block whose key is block[key:value]. Offsets,
// unlike slices, are stored without a write barrier.
type cursor struct {
	block           []byte
	key, value, end int
	source          blocks
}

func (t *loserTree) reset(ctx context.Context, sources []blocks, skip int, ranked bool) {
	*t = loserTree{ctx: ctx, cursors: t.cursors[:0], nodes: t.nodes[:0], skip: skip, ranked: ranked}
	for _, source := range sources {
		t.cursors, t.nodes = append(t.cursors, cursor{source: source}), append(t.nodes, node{})
	}
}

// winner is at the current record.
func (t *loserTree) winner() *cursor { return &t.cursors[t.nodes[0].source] }

// next moves to the next record, and reports whether there is one.
func (t *loserTree) next() bool {
	if !t.started {
		if len(t.cursors) == 0 {
			return false
		}
		t.started = true
		t.nodes[0] = t.play(1)
		return t.nodes[0].low != exhausted && t.err == nil
	}
	nodes := t.nodes
	source := nodes[0].source
	c := &t.cursors[source]
	previous, previousEnd, sameBlock := c.key, c.value, c.end < len(c.block)
	high, low := t.advance(c)
	// A key that repeats within its source, at the same rank, wins again.
	if high == nodes[0].high && low == nodes[0].low && sameBlock &&
		(low&0xff <= nodeKeyLen || string(c.block[previous:previousEnd]) == string(c.block[c.key:c.value])) &&
		(!t.ranked || rankAt(c.block, previousEnd) == rankAt(c.block, c.value)) {
		return true
	}
	for i := (source + uint64(len(nodes))) / 2; i > 0; i /= 2 {
		n := &nodes[i]
		highs, lows := n.high^high, n.low^low
		_, nodeWins := bits.Sub64(n.low, low, 0)
		_, nodeWins = bits.Sub64(n.high, high, nodeWins)
		if highs|lows == 0 && t.winsTie(n.source, source, low) {
			nodeWins = 1
		}
		swap := -nodeWins
		highs, lows = highs&swap, lows&swap
		sources := (n.source ^ source) & swap
		n.high, n.low, n.source = n.high^highs, n.low^lows, n.source^sources
		high, low, source = high^highs, low^lows, source^sources
	}
	nodes[0] = node{high, low, source}
	return low != exhausted && t.err == nil
}

// play loads the sources under node i and returns their winner.
func (t *loserTree) play(i int) node {
	if source := i - len(t.nodes); source >= 0 {
		high, low := t.advance(&t.cursors[source])
		return node{high, low, uint64(source)}
	}
	a, b := t.play(2*i), t.play(2*i+1)
	if b.high < a.high || b.high == a.high && (b.low < a.low || b.low == a.low && t.winsTie(b.source, a.source, a.low)) {
		a, b = b, a
	}
	t.nodes[i] = b
	return a
}

// winsTie orders two sources whose nodes hold the same bytes.
func (t *loserTree) winsTie(a, b, low uint64) bool {
	if low == exhausted {
		return false
	}
	x, y := &t.cursors[a], &t.cursors[b]
	if low&0xff > nodeKeyLen {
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
	return a < b
}

// rankAt reads the varint that opens a value.
func rankAt(block []byte, at int) (rank uint64) {
	for shift := 0; ; at, shift = at+1, shift+7 {
		if rank |= uint64(block[at]&0x7f) << (shift & 63); block[at] < 0x80 {
			return rank
		}
	}
}

func (t *loserTree) advance(c *cursor) (high, low uint64) {
	if c.end == len(c.block) && !t.refill(c) {
		return exhausted, exhausted
	}
	at := c.end
	key, value, end := spill.CutRecord(c.block[at:])
	c.key, c.value, c.end = at+key, at+value, at+end

	// The processor reads ahead in a few streams by itself, but not in a hundred.
	prefetchLines(&c.block[c.end-1])

	rest := c.block[c.key+t.skip : c.value]
	if cap(rest) < 16 {
		var padded [16]byte
		rest = padded[:copy(padded[:], rest)]
	}
	n := min(len(rest), 16)
	mask := &leadingBytes[min(n, nodeKeyLen)]
	rest = rest[:16]
	return binary.BigEndian.Uint64(rest) & mask[0], binary.BigEndian.Uint64(rest[8:])&mask[1] | uint64(n)
}

// leadingBytes[n] keeps the first n bytes of two big-endian words.
var leadingBytes = func() (masks [16][2]uint64) {
	for n := range masks {
		masks[n] = [2]uint64{^(math.MaxUint64 >> (8 * n)), ^(math.MaxUint64 >> (8 * max(n-8, 0)))}
	}
	return masks
}()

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
