package sortmerge

import (
	"context"
	"encoding/binary"
	"errors"
	"sort"

	"github.com/cespare/xxhash/v2"
)

// Partitioner says which part a group of keys belongs to.
type Partitioner int

const (
	// Range makes parts that in order are one sorted whole, as even in size as
	// the largest groups allow.
	Range Partitioner = iota
	// Hash puts a group in the part given by its xxhash, modulo the parts.
	Hash
	// Prefixed leaves the choice to the caller, who opens each key with
	// [AppendPart]. The keys come back without it.
	Prefixed
)

// MaxParts is the most parts that a sorter makes.
const MaxParts = 1 << 16

// marksPerPart is how finely range parts are measured.
const marksPerPart = 64

// partBytes open a key that names its part.
const partBytes = 2

var errNoPart = errors.New("under the Prefixed partitioner, each key must open with AppendPart")

// AppendPart appends the bytes with which a key names its part.
func AppendPart(dst []byte, part int) []byte {
	return binary.BigEndian.AppendUint16(dst, uint16(part))
}

// The part leads the key, so that parts add no runs or files. But a limit
// applies to the order of the keys themselves; its few records are then read
// once for each part.
func (o *Options) hashesOnAdd() bool  { return o.Partitioner == Hash && o.Parts > 1 && o.Limit <= 0 }
func (o *Options) hashesOnRead() bool { return o.Partitioner == Hash && o.Parts > 1 && o.Limit > 0 }

func (o *Options) hasRangeParts() bool { return o.partLen() == 0 && !o.hashesOnRead() }

func (o *Options) partLen() int {
	if o.Partitioner == Prefixed || o.hashesOnAdd() {
		return partBytes
	}
	return 0
}

func (o *Options) group(key []byte) []byte {
	if o.GroupLen != nil {
		if n := o.GroupLen(key); n >= 0 {
			return key[:n]
		}
	}
	return key
}

func (o *Options) hashPart(key []byte) int {
	return int(xxhash.Sum64(o.group(key)) % uint64(o.Parts))
}

// cell is a stretch of marks that no range part divides.
type cell struct {
	start int // the ordinal of its first mark
	bytes int64
}

// balanceParts returns the ordinal of the first mark of each part after the
// first, chosen so that the largest part of more than one cell is as small as
// it can be.
func balanceParts(ctx context.Context, opts *Options, runs []run) ([]int, error) {
	var total int64
	for _, r := range runs {
		total += r.Bytes()
	}
	// The cells stay few enough for the memory, however many parts there are.
	count := min(opts.Parts*marksPerPart*2, max(int(opts.MergeMemory>>9), 2*opts.Parts))
	cells, err := measureCells(newMarkWalk(ctx, opts, runs), total/int64(count)+1)
	if err != nil {
		return nil, err
	}
	starts := make([]int, 0, len(cells))
	fill := func(capacity int) []int {
		starts = starts[:0]
		var size int64
		for _, c := range cells {
			if size > 0 && size+c.bytes > int64(capacity) {
				starts, size = append(starts, c.start), 0
			}
			size += c.bytes
		}
		return starts
	}
	return fill(sort.Search(int(total), func(capacity int) bool { return len(fill(capacity)) < opts.Parts })), nil
}

// measureCells joins groups into cells of at least grain bytes. A group that
// large is a cell by itself.
func measureCells(w *markWalk, grain int64) ([]cell, error) {
	var cells []cell
	for w.more {
		group := cell{start: w.ordinal, bytes: w.bytes}
		for w.advance(); w.more && !w.newGroup; w.advance() {
			group.bytes += w.bytes
		}
		if last := len(cells) - 1; last >= 0 && cells[last].bytes < grain && group.bytes < grain {
			cells[last].bytes += group.bytes
		} else {
			cells = append(cells, group)
		}
	}
	return cells, w.tree.err
}
