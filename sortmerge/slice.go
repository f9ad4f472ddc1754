package sortmerge

import (
	"bytes"
	"io"
	"slices"
	"sync/atomic"

	"github.com/mrbatch/mrbatch/spill"
)

// Slice reads the records of a range of keys, in order.
type Slice struct {
	Index int   // among all slices
	Part  int   // that the records belong to
	Last  bool  // no later slice has this part
	Bytes int64 // an estimate of the records' size

	tree     loserTree
	filtered bool
	opts     *Options
	buffers  *readBuffers
	other    *Slice
	from     atomic.Pointer[[]int64] // in each run, until all is read
	_        [64]byte                // keeps the next slice off this one's cache lines
}

// Other has the same keys of the sorter that was [MergeOptions.With], or is nil.
func (s *Slice) Other() *Slice { return s.other }

// open starts on a cut, in which the side's runs start at first. It discards the runs
// up to the positions in done, if any.
func (s *Slice) open(side side, c cut, first int, done []int64) {
	runs := side.runs
	if c.from != nil {
		c.from, c.to = c.from[first:][:len(runs)], c.to[first:][:len(runs)]
	}
	s.Part, s.Last, s.Bytes = c.part, c.last, c.bytes
	s.from.Store(&c.from)
	s.filtered = s.opts.hashesOnRead()
	var sources []blocks
	for i := range c.from {
		reader := runs[i].open(c.from[i], s.buffers.perRun[i], s.buffers.scratch)
		bounded := &boundedBlocks{source: reader, low: c.low, high: c.high, safe: c.to[i]}
		if done != nil {
			bounded.run, bounded.done = runs[i], done[i]
		}
		sources = append(sources, bounded)
	}
	s.tree.reset(side.sorter.ctx, sources, keyShape{commonLen(c.low, c.high), s.opts.partLen(), side.sorter.opts.Ranked}, queueLen)
}

// Next moves to the next record, and reports whether there is one.
func (s *Slice) Next() bool {
	s.tree.at++
	return s.tree.at < s.tree.count || s.nextBatch()
}

func (s *Slice) nextBatch() bool {
	for t := &s.tree; t.nextBatch(); {
		if s.filtered {
			t.count = len(slices.DeleteFunc(t.batch[:t.count], func(q *queued) bool { return s.opts.hashPart(q.key()) != s.Part }))
		}
		if t.count > 0 {
			return true
		}
	}
	s.from.Store(nil)
	return false
}

// Key is valid until the next call of Next, and must not be changed.
func (s *Slice) Key() []byte { return s.tree.current().key() }

// Value is valid until the next call of Next, and must not be changed.
func (s *Slice) Value() []byte { return s.tree.current().value() }

// Err is the error, if any, that made Next return false.
func (s *Slice) Err() error { return s.tree.err }

// boundedBlocks trims a run's blocks to the keys from low up to, but without,
// high. Only the blocks at either end have their keys compared.
type boundedBlocks struct {
	source    positionedBlocks
	low, high []byte // nil when there is no bound, or none any more
	safe      int64  // all before this position is below high
	ended     bool

	run  run
	done int64 // up to which the first read discards the run, as no lock is held then
}

func (b *boundedBlocks) Block() ([]byte, error) {
	if b.done > 0 {
		b.run.DiscardBefore(b.done)
		b.done = 0
	}
	for !b.ended {
		block, err := b.source.Block()
		if err != nil {
			return nil, err
		}
		if b.low != nil {
			block = block[bytesBelow(block, b.low):]
			if len(block) > 0 {
				b.low = nil
			}
		}
		if b.high != nil && b.source.Position() > b.safe {
			n := bytesBelow(block, b.high)
			block, b.ended = block[:n], n < len(block)
		}
		if len(block) > 0 {
			return block, nil
		}
	}
	return nil, io.EOF
}

// bytesBelow is the size of the leading records whose keys are less than bound.
func bytesBelow(block, bound []byte) int {
	at := 0
	for at < len(block) {
		key, value, end := spill.CutRecord(block[at:])
		if bytes.Compare(block[at+key:at+value], bound) >= 0 {
			break
		}
		at += end
	}
	return at
}
