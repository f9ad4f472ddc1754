package sortmerge

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"math/bits"
	"slices"
)

// loserTree merges k sources with log k comparisons a record. Each inner node holds
// the loser of the match played there, along with the start of its key, so that most
// matches need no branch. Equal keys go by rank, and then by source.
//
// Winners are found a batch at a time. A batch ends when some source's queue does, as
// refilling that may replace the block that the batch points into.
type loserTree struct {
	at, count int // in batch
	batch     [mergeBatch]*queued

	layout nodeLayout
	nodes  []node   // nodes[0] is the winner; a power of two, so that every replay is as long
	queues []queued // the same number for each source
	heads  []uint32 // of each source, in queues
	mayTie bool     // some node has not been settled
	keyShape

	ctx     context.Context
	cursors []cursor
	stale   bool // the winner was its queue's last, and is in a batch
	err     error
}

const mergeBatch = 64

// cursor is where a source's next queue starts.
type cursor struct {
	rest    []byte // of its block
	stretch int    // the bytes of its last queue
	source  blocks
}

func (t *loserTree) reset(ctx context.Context, sources []blocks, shape keyShape, perSource int) {
	leaves := 1 << bits.Len(uint(max(len(sources), 1)-1))
	*t = loserTree{
		ctx: ctx, keyShape: shape, layout: newNodeLayout(leaves, shape.ranked), cursors: t.cursors[:0], count: -1,
		nodes: resized(t.nodes, leaves), queues: resized(t.queues, len(sources)*perSource), heads: resized(t.heads, len(sources)),
	}
	for _, source := range sources {
		t.cursors = append(t.cursors, cursor{source: source})
	}
}

func resized[T any](s []T, length int) []T { return slices.Grow(s[:0], length)[:length] }

// next moves to the next record, and reports whether there is one.
func (t *loserTree) next() bool {
	t.at++
	return t.at < t.count || t.nextBatch()
}

func (t *loserTree) current() *queued { return t.batch[uint(t.at)%mergeBatch] }

func (t *loserTree) nextBatch() bool {
	switch source := t.layout.source(t.nodes[0]); {
	case t.count < 0:
		t.nodes[0] = t.play(1)
	case t.stale:
		t.nodes[0] = t.replay(t.refill(source), (len(t.nodes)+source)/2)
	}
	t.at, t.count, t.stale = 0, 0, false
	if t.layout.isExhausted(t.nodes[0]) || t.err != nil {
		t.batch[0] = nil // there is no current record, and its block may be gone
		return false
	}
	for t.count < mergeBatch && !t.stale {
		if n, at := takeWinners(t); at > 0 && !t.repeats(n) {
			t.nodes[0] = t.replay(n, at)
		}
	}
	return true
}

// takeWinnersPortable adds to the batch until that is full, a queue ends, or two nodes
// tie. For a tie it returns the node that is on its way up, and where it has stopped.
func takeWinnersPortable(t *loserTree) (n node, at int) {
	for t.count < mergeBatch {
		source := t.layout.source(t.nodes[0])
		head := t.heads[source]
		t.batch[t.count] = &t.queues[head]
		t.count++
		if t.stale = t.queues[head].last; t.stale {
			break
		}
		t.heads[source] = head + 1
		if n, at = t.climb(t.queues[head+1].node, (len(t.nodes)+source)/2); at > 0 {
			return n, at
		}
		t.nodes[0] = n
	}
	return n, 0
}

// climb plays n from node i up, as far as the nodes alone decide. It returns
// the winner, and the node of the tie that stopped it, or 0.
func (t *loserTree) climb(n node, i int) (node, int) {
	nodes, high, low := t.nodes, n.high, n.low
	at := uint(i)
	for ; at-1 < uint(len(nodes)-1); at /= 2 {
		other := &nodes[at]
		if t.layout.ties(*other, node{high, low}) {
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

// replay plays n from node i to the root, and returns the winner.
func (t *loserTree) replay(n node, i int) node {
	for ; ; i /= 2 {
		if n, i = t.climb(n, i); i == 0 {
			return n
		}
		if t.winsTie(t.nodes[i], n) {
			t.nodes[i], n = n, t.nodes[i]
		}
	}
}

// repeats reports whether n has the source, key and rank of the last winner, and so wins again.
func (t *loserTree) repeats(n node) bool {
	return n == t.nodes[0] && t.compare(t.head(n), t.batch[t.count-1]) == 0
}

// play loads the sources under node i and returns their winner.
func (t *loserTree) play(i int) node {
	if source := i - len(t.nodes); source >= 0 {
		return t.refill(source)
	}
	a, b := t.play(2*i), t.play(2*i+1)
	bWins := b.less(a)
	if t.layout.ties(a, b) {
		bWins = t.winsTie(b, a)
	}
	if bWins {
		a, b = b, a
	}
	t.nodes[i] = b
	return a
}

func (t *loserTree) head(n node) *queued { return &t.queues[t.heads[t.layout.source(n)]] }

// winsTie orders two nodes that tie.
func (t *loserTree) winsTie(a, b node) bool {
	order := t.compare(t.head(a), t.head(b))
	return order < 0 || order == 0 && a.low < b.low
}

// compare orders two records whose nodes tie.
func (t *loserTree) compare(x, y *queued) int {
	known := min(uint32(t.shared+t.layout.keyLen-t.partLen), x.keyEnd)
	order := bytes.Compare(x.bytes(known, x.keyEnd), y.bytes(known, y.keyEnd))
	if order == 0 && t.ranked {
		return cmp.Compare(x.rank(), y.rank())
	}
	return order
}

// refill gives a source a new queue, and returns the node of its first record.
func (t *loserTree) refill(source int) node {
	if source >= len(t.cursors) {
		return t.layout.exhausted(source)
	}
	c := &t.cursors[source]
	if len(c.rest) == 0 && !t.nextBlock(c) {
		return t.layout.exhausted(source)
	}
	// The processor reads ahead in a few streams by itself, but not in a hundred.
	const mostAhead = 4 << 10
	prefetchBytes(c.rest[:min(c.stretch, len(c.rest), mostAhead)])

	length := len(t.queues) / len(t.cursors)
	queue := t.queues[source*length:][:length]
	c.stretch = t.enqueue(queue, c.rest, source)
	c.rest, t.heads[source] = c.rest[c.stretch:], uint32(source*length)
	return queue[0].node
}

func (t *loserTree) nextBlock(c *cursor) bool {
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
	c.rest = block
	return err == nil
}
