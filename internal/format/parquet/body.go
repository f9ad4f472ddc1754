package parquet

import (
	"encoding/binary"
	"hash/crc32"
	"io"
)

// A window is bytes that are being decoded, of which more may follow.
type window struct {
	buf  []byte // with slack after it
	at   int
	more *body // that refills it, or nil
}

// need returns the next n bytes, or more. Those that it returned before may move.
func (w *window) need(n int) []byte {
	if len(w.buf)-w.at < n {
		w.refill(n)
	}
	return w.buf[w.at:]
}

func (w *window) refill(n int) {
	if w.more == nil || n > w.more.unread() {
		damaged("a page ends before its values do")
	}
	w.more.fill(n)
}

func (w *window) take(n int) []byte {
	b := w.need(n)[:n]
	w.at += n
	return b
}

func (w *window) skip(n int) {
	for n > 0 {
		n -= len(w.take(min(n, len(w.need(1)))))
	}
}

func (w *window) uvarint() (n uint64) {
	for shift := 0; shift < 70; shift += 7 {
		b := w.need(1)[0]
		w.at++
		n |= uint64(b&0x7f) << shift
		if b < 0x80 {
			return n
		}
	}
	damaged("a number in a page has no end")
	return 0
}

// length reads the four bytes that come before a string or levels.
func (w *window) length() int {
	n := binary.LittleEndian.Uint32(w.take(4))
	if n >= 1<<31 {
		damaged("a page has a length of %d", n)
	}
	return int(n)
}

// stored is a page's bytes as the file has them.
type stored struct {
	in  input
	end int64

	hasChecksum   bool
	checksum, sum uint32
	summed        int64 // the offset up to which sum has seen it
}

func (s *stored) left() int { return int(s.end - s.in.offset) }

// peek returns the page's next n bytes, or more. The checksum is compared as soon as the last has been seen.
func (s *stored) peek(n int) []byte {
	if n > s.left() {
		damaged("a page's data ends early")
	}
	b := s.in.peek(n)
	b = b[:min(len(b), s.left())]
	if seen := int(s.summed - s.in.offset); s.hasChecksum && seen < len(b) {
		s.sum, s.summed = crc32.Update(s.sum, crc32.IEEETable, b[seen:]), s.in.offset+int64(len(b))
		if s.summed == s.end && s.sum != s.checksum {
			damaged("a page does not match its checksum")
		}
	}
	return b
}

func (s *stored) take(n int) []byte {
	s.peek(n)
	return s.in.take(n)
}

// some takes at least one byte, and at most n.
func (s *stored) some(n int) []byte { return s.take(min(n, len(s.peek(1)))) }

func (s *stored) Read(p []byte) (int, error) {
	if s.left() == 0 {
		return 0, io.EOF
	}
	return copy(p, s.some(len(p))), nil
}

// verify reads what is left of a page that has been used in part, if it has a checksum.
func (s *stored) verify() {
	for s.hasChecksum && s.left() > 0 {
		s.some(s.left())
	}
}

const (
	// history is how far back LZ4 can refer, and how far most writers of snappy do.
	history = 64 << 10
	// The bounds of a body's buffer, which is best small enough for the processor's cache.
	leastBody, bestBody = history + 16<<10, 256 << 10
)

// A body is a page's bytes, which are decompressed as they are needed.
type body struct {
	window
	stored   stored
	start    int64 // of its compressed bytes
	codec    codec
	size     int
	produced int // of which buf has the last
	share    int // of memory, which a page may take whole

	matches matches
	far     bool // this column's snappy refers back beyond the history
	stream  io.Reader
	own     *decompressors // for a page that is streamed
	shared  *decompressors
	memory  *allowance
}

// begin takes the rest of the stored page as size bytes under a codec.
func (b *body) begin(codec codec, size int) {
	switch stored := b.stored.left(); {
	case codec == noCodec:
		size = stored
	case codec == snappyCodec && size/32 > stored, (codec == lz4Codec || codec == hadoopLZ4Codec) && size/256 > stored:
		damaged("a page of %d bytes cannot hold %d", stored, size)
	}
	b.start, b.codec, b.size, b.more = b.stored.in.offset, codec, size, b
	b.rewind()
}

func (b *body) rewind() {
	b.stored.in.seek(b.start)
	b.buf, b.at, b.produced, b.stream = b.buf[:0], 0, 0, nil
}

func (b *body) unread() int { return b.size - b.position() }

func (b *body) position() int { return b.produced - len(b.buf) + b.at }

// fill makes n unread bytes available, which the page has.
func (b *body) fill(n int) {
	kept, size := 0, min(max(b.share, leastRequest), bestBody)
	switch {
	case b.codec == snappyCodec && b.far:
		kept, size = b.size, b.size
	case b.produced == 0 && b.takenWhole():
		size = b.size
	case b.codec == snappyCodec || b.codec == lz4Codec || b.codec == hadoopLZ4Codec:
		kept, size = history, max(size, leastBody)
	}
	dropped := min(b.at, max(len(b.buf)-kept, 0))
	b.buf, b.at = b.buf[:copy(b.buf, b.buf[dropped:])], b.at-dropped
	size = min(max(size, b.at+n), len(b.buf)+b.size-b.produced)
	b.buf = b.memory.room(b.buf, size)
	position, before := b.position(), len(b.buf)
	if !b.decompress(size) {
		b.far = true
		b.rewind()
		b.fill(b.size)
		b.at = position
		return
	}
	b.produced += len(b.buf) - before
}
