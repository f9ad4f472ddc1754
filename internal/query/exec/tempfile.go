package exec

import (
	"context"
	"encoding/binary"
	"fmt"
	"slices"
	"sync"

	"github.com/cespare/xxhash/v2"

	"github.com/mrbatch/mrbatch/internal/engine/metrics"
	"github.com/mrbatch/mrbatch/internal/sys/disk"
	"github.com/mrbatch/mrbatch/spill"
)

// tempFile holds what all the stores of a query spill, so they take one
// descriptor. A segment is a chain of pieces, so memory keeps only its start:
//
//	| next offset (8) | next size (8) | checksum (8) | records |
type tempFile struct {
	ctx context.Context
	dir string

	mu              sync.Mutex
	file            *disk.File
	end, live       int64 // live is the bytes of records that may still be read
	spills, written int64 // that the meter has not been told of
}

const pieceHeader = 24

// piece is the place of some records. The zero piece is none.
type piece struct{ offset, size int64 }

func (f *tempFile) describe(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("temporary directory %s: %w (choose another with -T)", f.dir, err)
}

func (f *tempFile) allocate(size int64, first bool) (p piece, err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.file == nil {
		f.file, err = disk.Temp(f.ctx, f.dir)
	}
	p = piece{f.end, size}
	f.end, f.live, f.written = f.end+pieceHeader+size, f.live+size, f.written+size
	if first {
		f.spills++
	}
	return p, err
}

// write adds a piece, after previous if that is one.
func (f *tempFile) write(previous piece, head, tail []byte) (piece, error) {
	return f.writePiece(previous, head, tail, previous.size == 0)
}

// writePiece is write, and counts a spill if first is set.
func (f *tempFile) writePiece(previous piece, head, tail []byte, first bool) (piece, error) {
	p, err := f.allocate(int64(len(head)+len(tail)), first)
	put := func(data []byte, offset int64) {
		if err == nil && len(data) > 0 {
			_, err = f.file.WriteAt(data, offset)
		}
	}
	var sum xxhash.Digest
	sum.Reset()
	_, _ = sum.Write(head) // which never fails
	_, _ = sum.Write(tail)
	le := binary.LittleEndian
	put(le.AppendUint64(make([]byte, 16, pieceHeader), sum.Sum64()), p.offset)
	put(head, p.offset+pieceHeader)
	put(tail, p.offset+pieceHeader+int64(len(head)))
	if previous.size > 0 {
		put(le.AppendUint64(le.AppendUint64(nil, uint64(p.offset)), uint64(p.size)), previous.offset)
	}
	return p, f.describe(err)
}

// read returns the records of a piece, in buf, and the piece that follows.
func (f *tempFile) read(p piece, buf *[]byte) (records []byte, next piece, err error) {
	data := slices.Grow((*buf)[:0], int(pieceHeader+p.size))[:pieceHeader+p.size]
	*buf = data
	le := binary.LittleEndian
	if _, err = f.file.ReadAt(data, p.offset); err == nil && le.Uint64(data[16:]) != xxhash.Sum64(data[pieceHeader:]) {
		err = spill.ErrCorrupt
	}
	return data[pieceHeader:], piece{int64(le.Uint64(data)), int64(le.Uint64(data[8:]))}, f.describe(err)
}

// discard lets the file be written over once none of it is needed.
func (f *tempFile) discard(bytes int) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.live -= int64(bytes)
	if f.live == 0 {
		f.end = 0
	}
}

// report adds the latest spills to the run's figures, between steps.
func (f *tempFile) report(meter *metrics.Meter) {
	meter.Update(func(s *metrics.Stats) {
		s.Spills, s.SpilledBytes, s.SpilledRawBytes = s.Spills+f.spills, s.SpilledBytes+f.written, s.SpilledRawBytes+f.written
	})
	f.spills, f.written = 0, 0
}

func (f *tempFile) close() {
	if f.file != nil {
		_ = f.file.Close() // nothing in it is needed any more
	}
}
