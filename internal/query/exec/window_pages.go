package exec

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"slices"
	"sort"

	"github.com/mrbatch/mrbatch/internal/query/types"
	"github.com/mrbatch/mrbatch/internal/query/vector"
	"github.com/mrbatch/mrbatch/sortmerge"
)

const (
	windowPageBytes = 48 << 10
	// livePages lets small partitions be computed without being encoded.
	livePages = 3
)

// What a row starts. The first row of a partition starts a group of peers too.
const (
	startsPeers = 1 + iota
	startsPartition
)

// windowPages hold the sorted rows that a worker still needs, numbered through
// all its tasks. The latest pages are vectors. Older ones are encoded, in mapped
// memory or else on disk:
//
//	| what each row starts | size (8), values | size (8), values | ...
type windowPages struct {
	worker  *Worker
	memory  *Memory
	stored  []storedPage
	live    []*livePage
	spare   []*livePage
	end     int64 // the number of the next row
	cursors []*windowCursor
	buf     []byte
	spilled bool
	onDisk  bool // the memory is left to the calls

	layout *windowLayout
	// The latest row's key without what breaks ties, and how much of it names the partition.
	peers     []byte
	partition int
}

type storedPage struct {
	first int64
	rows  int
	data  []byte
	piece piece
}

type livePage struct {
	*keyedReader
	first  int64
	starts []byte
}

// read adds a page of a slice's records. It reports whether more may follow.
func (p *windowPages) read(slice *sortmerge.Slice) (page *livePage, more bool, err error) {
	if len(p.live) == livePages {
		if err := p.store(p.live[0]); err != nil {
			return nil, false, err
		}
		p.release()
	}
	if n := len(p.spare); n > 0 {
		page, p.spare = p.spare[n-1], p.spare[:n-1]
		page.reset()
	} else {
		page = &livePage{keyedReader: p.layout.newReader(p.layout.list, p.memory.query.batchRows)}
	}
	page.first, page.starts = p.end, page.starts[:0]
	for more = true; page.rows < page.most && page.bytes < windowPageBytes; {
		if more = slice.Next(); !more {
			break
		}
		key, value := slice.Key(), slice.Value()
		ties, n := binary.Uvarint(value)
		_, head := binary.Uvarint(key)
		page.add(key[head:], value[n:])
		page.starts = append(page.starts, p.compare(key[:len(key)-int(ties)]))
	}
	p.live, p.end = append(p.live, page), p.end+int64(page.rows)
	return page, more, cmp.Or(slice.Err(), p.worker.Err())
}

// compare returns what the row with this key starts.
func (p *windowPages) compare(key []byte) (starts byte) {
	if bytes.Equal(key, p.peers) {
		return 0
	}
	starts = startsPeers
	if len(p.peers) == 0 || !bytes.HasPrefix(key, p.peers[:p.partition]) {
		starts, p.partition = startsPartition, partitionLen(key)
	}
	p.peers = append(p.peers[:0], key...)
	return starts
}

func (p *windowPages) store(page *livePage) (err error) {
	le := binary.LittleEndian
	data := p.buf[:0]
	data = append(data, page.starts...)
	for c, v := range page.cols {
		start := len(data)
		data = le.AppendUint64(data, 0)
		if v != nil {
			data = appendColumn(data, page.cols[c:c+1], page.rows)
		}
		le.PutUint64(data[start:], uint64(len(data)-start))
	}
	p.buf = shortened(data)
	stored := storedPage{first: page.first, rows: page.rows}
	if !p.onDisk {
		stored.data, err = p.memory.TryAlloc(len(data))
	}
	if stored.data != nil {
		copy(stored.data, data)
	} else if err == nil {
		// Each page is read alone, but for the figures they are one spill.
		stored.piece, err = p.memory.query.file.writePiece(piece{}, data, nil, !p.spilled)
		if !p.spilled {
			p.memory.figures.spills.Add(1)
		}
		p.spilled = true
		p.memory.figures.spilledBytes.Add(int64(len(data)))
	}
	p.stored = append(p.stored, stored)
	return err
}

// release lets the oldest live page be used again.
func (p *windowPages) release() {
	for _, c := range p.cursors {
		if c.first == p.live[0].first {
			c.starts = nil
		}
	}
	p.spare = append(p.spare, p.live[0])
	p.live = slices.Delete(p.live, 0, 1)
}

// dropBefore frees the pages that have no row from this one on.
func (p *windowPages) dropBefore(row int64) {
	n := 0
	for ; n < len(p.stored) && p.stored[n].first+int64(p.stored[n].rows) <= row; n++ {
		p.memory.Free(p.stored[n].data)
		if size := p.stored[n].piece.size; size > 0 {
			p.memory.query.file.discard(int(size))
		}
	}
	p.stored = slices.Delete(p.stored, 0, n)
	for len(p.live) > 0 && p.live[0].first+int64(p.live[0].rows) <= row {
		p.release()
	}
}

// A windowCursor shows some columns of one page at a time.
type windowCursor struct {
	pages  *windowPages
	places []int
	first  int64
	starts []byte // one for each row of the page
	cols   []*vector.Vector

	own []*vector.Vector
	buf []byte
}

// pageFailure carries an error out of the functions that move cursors for each
// row. [windowWorker.run] recovers it.
type pageFailure struct{ error }

func (p *windowPages) newCursor(places ...int) *windowCursor {
	c := &windowCursor{pages: p, places: places}
	for _, at := range places {
		c.own = append(c.own, vector.New(p.layout.list[at].Type))
	}
	p.cursors = append(p.cursors, c)
	return c
}

// seek shows the page of a row, and returns the row's index there.
func (c *windowCursor) seek(row int64) int {
	if uint64(row-c.first) >= uint64(len(c.starts)) {
		c.turn(row)
	}
	return int(row - c.first)
}

func (c *windowCursor) turn(row int64) {
	p := c.pages
	for _, page := range slices.Backward(p.live) {
		if row >= page.first {
			c.first, c.starts, c.cols = page.first, page.starts, pickColumns(c.cols, page.cols, c.places)
			return
		}
	}
	page := p.stored[sort.Search(len(p.stored), func(i int) bool { return p.stored[i].first > row })-1]
	data, err := page.data, p.worker.Err()
	if data == nil && err == nil {
		c.buf = shortened(c.buf)
		data, _, err = p.memory.query.file.read(page.piece, &c.buf)
	}
	if err != nil {
		panic(pageFailure{err})
	}
	c.first, c.starts, c.cols = page.first, data[:page.rows], append(c.cols[:0], c.own...)
	for k, at := range c.places {
		values := data[page.rows:]
		for range at {
			values = values[binary.LittleEndian.Uint64(values):]
		}
		decodeColumn(c.own[k:k+1], page.rows, values[8:])
	}
}

// appendColumn appends the first n values of one vector. The first byte is 1 if
// they are plain integers of eight bytes each.
func appendColumn(dst []byte, one []*vector.Vector, n int) []byte {
	if v := one[0]; v.Physical() <= types.WideInts && !v.IsWide() && !v.HasNulls() {
		dst = append(dst, 1)
		for _, x := range v.Ints[:n] {
			dst = binary.LittleEndian.AppendUint64(dst, uint64(x))
		}
		return dst
	}
	dst = append(dst, 0)
	for i := range n {
		dst = vector.AppendRow(dst, one, i)
	}
	return dst
}

func decodeColumn(one []*vector.Vector, n int, src []byte) {
	v, values := one[0], src[1:]
	v.Reset(n)
	if src[0] == 1 {
		for i := range v.Ints {
			v.Ints[i] = int64(binary.LittleEndian.Uint64(values[8*i:]))
		}
		return
	}
	for i := range n {
		values = vector.DecodeRow(one, i, values)
	}
}
