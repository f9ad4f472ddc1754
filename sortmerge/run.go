package sortmerge

import (
	"io"

	"github.com/mrbatch/mrbatch/spill"
)

// run is a sorted series of records, in memory or on disk.
type run interface {
	Records() int64
	Bytes() int64
	BufferSize() int
	Discard()
	open(position int64, buf, scratch []byte) positionedBlocks
	marks() func() (spill.Mark, error)
	// resident is the memory that the run holds.
	resident() int
	// merges is the number of merges that its records have been through.
	merges() int64
}

// blocks yields whole records, valid until the next call, and then io.EOF.
type blocks interface {
	Block() ([]byte, error)
}

type positionedBlocks interface {
	blocks
	Position() int64
}

type diskRun struct {
	*spill.Run
	level int64
}

func (r diskRun) open(position int64, buf, scratch []byte) positionedBlocks {
	return r.NewReader(position, buf, scratch)
}
func (r diskRun) marks() func() (spill.Mark, error) { return r.Index().Next }
func (r diskRun) resident() int                     { return 0 }
func (r diskRun) merges() int64                     { return r.level }

// memoryRun is a sorted buffer. A position in it is the index of an entry.
type memoryRun struct {
	buffer    *buffer
	size      int
	bytes     int64
	markEvery int64
}

// memoryBlock is small enough to stay in the cache until it is merged.
const memoryBlock = 4 << 10

func (r *memoryRun) Records() int64  { return int64(len(r.buffer.entries)) }
func (r *memoryRun) Bytes() int64    { return r.bytes }
func (r *memoryRun) BufferSize() int { return memoryBlock }
func (r *memoryRun) Discard()        { r.buffer.free(); r.size = 0 }
func (r *memoryRun) resident() int   { return r.size }
func (r *memoryRun) merges() int64   { return 0 }

func (r *memoryRun) open(position int64, buf, _ []byte) positionedBlocks {
	return &memoryReader{buffer: r.buffer, next: int(position), buf: buf[:memoryBlock]}
}

func (r *memoryRun) marks() func() (spill.Mark, error) {
	entries, next := r.buffer.entries, 0
	var passed int64
	return func() (spill.Mark, error) {
		if next == len(entries) {
			return spill.Mark{}, io.EOF
		}
		key := r.buffer.key(entries[next])
		mark := spill.Mark{Key: key[:min(len(key), spill.MaxMarkKey)], Position: int64(next), Bytes: passed}
		i, sum := next, int64(0)
		for ; i < len(entries) && sum < r.markEvery; i++ {
			sum += int64(entries[i].size)
		}
		next, passed = i, sum
		return mark, nil
	}
}

// memoryReader gathers records into blocks, which lets their cache misses
// overlap where a merge would meet them one by one.
type memoryReader struct {
	buffer *buffer
	next   int
	buf    []byte
}

func (r *memoryReader) Position() int64 { return int64(r.next) }

func (r *memoryReader) Block() ([]byte, error) {
	arena, entries := r.buffer.arena, r.buffer.entries[r.next:]
	if len(entries) == 0 {
		return nil, io.EOF
	}
	n, size := 0, 0
	for n < len(entries) && size+int(entries[n].size) <= len(r.buf) {
		size += int(entries[n].size)
		n++
	}
	if n == 0 {
		r.next++
		return arena[entries[0].offset:][:entries[0].size], nil
	}
	prefetch(arena, entries[:n], 0, wholeRecord)
	at := 0
	for _, e := range entries[:n] {
		at += copy(r.buf[at:], arena[e.offset:e.offset+e.size])
	}
	r.next += n
	return r.buf[:size], nil
}
