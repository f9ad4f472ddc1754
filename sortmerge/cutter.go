package sortmerge

import (
	"bytes"
	"context"
	"encoding/binary"
	"slices"

	"github.com/mrbatch/mrbatch/spill"
)

// markWalk visits the marks of all runs in key order. The marks are a sample
// of the keys, weighted by bytes, that needs no memory of its own.
type markWalk struct {
	tree loserTree
	opts *Options
	more bool

	// Of the current mark:
	ordinal  int
	run      int
	position int64
	bytes    int64
	group    []byte // a key that divides no group, and is not above the mark's
	newGroup bool   // every earlier mark is below group
}

// markBlocks presents marks as blocks of one record, for the loser tree.
type markBlocks struct {
	next func() (spill.Mark, error)
	buf  []byte
}

func (m *markBlocks) Block() ([]byte, error) {
	mark, err := m.next()
	if err != nil {
		return nil, err
	}
	var value [16]byte
	binary.LittleEndian.PutUint64(value[:], uint64(mark.Position))
	binary.LittleEndian.PutUint64(value[8:], uint64(mark.Bytes))
	size := spill.RecordSize(mark.Key, value[:])
	m.buf = slices.Grow(m.buf[:0], size+blockSlack)[:size]
	spill.PutRecord(m.buf, mark.Key, value[:])
	return m.buf, nil
}

func newMarkWalk(ctx context.Context, opts *Options, runs []run) *markWalk {
	sources := make([]blocks, len(runs))
	for i, r := range runs {
		sources[i] = &markBlocks{next: r.marks()}
	}
	w := &markWalk{opts: opts, ordinal: -1}
	w.tree.reset(ctx, sources, keyShape{}, 1)
	w.advance()
	return w
}

func (w *markWalk) advance() {
	w.ordinal++
	w.more = w.tree.next()
	if !w.more {
		return
	}
	mark := w.tree.current()
	key, value := mark.key(), mark.value()
	w.run = w.tree.layout.source(mark.node)
	w.position, w.bytes = int64(binary.LittleEndian.Uint64(value)), int64(binary.LittleEndian.Uint64(value[8:]))
	partLen := w.opts.partLen()
	key = key[:partLen+len(w.opts.group(key[partLen:]))]
	w.newGroup = !bytes.Equal(key, w.group)
	if w.newGroup {
		w.group = append(w.group[:0], key...)
	}
}

// cut describes a slice.
type cut struct {
	part      int
	last      bool
	bytes     int64
	low, high []byte  // nil for no bound
	from, to  []int64 // in each run, the last mark below low and below high; nil for an empty slice
}

// cutter divides the keys into slices, one at a time.
type cutter struct {
	opts       *Options
	walk       *markWalk
	sliceBytes int64
	partStarts []int // under Range, the ordinal of the first mark of each later part
	part       int
	low        []byte
	positions  []int64
	reachedEnd bool
}

func newCutter(ctx context.Context, opts *Options, runs []run, sliceBytes int64) (*cutter, error) {
	c := &cutter{opts: opts, sliceBytes: sliceBytes, positions: make([]int64, len(runs))}
	if opts.Partitioner == Range && opts.Parts > 1 {
		var err error
		if c.partStarts, err = balanceParts(ctx, opts, runs); err != nil {
			return nil, err
		}
	}
	c.walk = newMarkWalk(ctx, opts, runs)
	return c, c.walk.tree.err
}

func (c *cutter) done() bool { return c.part == c.opts.Parts }

func (c *cutter) next() (cut, error) {
	next := cut{part: c.part, last: true, low: c.low}
	if !c.reachedEnd {
		next.from = slices.Clone(c.positions)
		if !c.opts.hashesOnRead() {
			c.findEnd(&next)
			c.reachedEnd = next.high == nil
		}
		next.to = slices.Clone(c.positions)
	}
	c.low = next.high
	if next.last {
		c.part++
	}
	return next, c.walk.tree.err
}

func (c *cutter) findEnd(next *cut) {
	var partEnd []byte
	if c.opts.partLen() > 0 && c.part+1 < c.opts.Parts {
		partEnd = AppendPart(nil, c.part+1)
	}
	for w := c.walk; w.more; w.advance() {
		if partEnd != nil && bytes.Compare(w.group, partEnd) >= 0 {
			break
		}
		endsPart := c.part < len(c.partStarts) && w.ordinal == c.partStarts[c.part]
		if endsPart || w.newGroup && next.bytes >= c.sliceBytes {
			next.high, next.last = bytes.Clone(w.group), endsPart
			return
		}
		c.positions[w.run] = w.position
		next.bytes += max(w.bytes, 1)
	}
	next.high = partEnd
}
