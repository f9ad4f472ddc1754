package parquet

import (
	"errors"
	"io"

	"github.com/mrbatch/mrbatch/internal/storage"
)

// slack is the room after the end of every buffer, so that loops may move whole words.
const slack = 96

// An allowance counts the buffers of a reader. The nil allowance has no limit.
type allowance struct {
	used, granted int64
	ask           func(total int64) (granted int64)
}

// take accounts for memory that is about to be allocated, or for some that was dropped.
func (a *allowance) take(bytes int) {
	if a == nil {
		return
	}
	if total := a.used + int64(bytes); bytes > 0 && total > a.granted {
		a.granted = a.ask(total)
	}
	a.used += int64(bytes)
}

// room returns buf with room for size bytes and the slack.
func (a *allowance) room(buf []byte, size int) []byte {
	if size+slack <= cap(buf) {
		return buf
	}
	size += min(size/8, 32<<10) + slack // as the next page is often a little longer
	a.take(size - cap(buf))
	return append(make([]byte, 0, size), buf...)
}

// extend appends to buf.
func (a *allowance) extend(buf, more []byte) []byte {
	if size := len(buf) + len(more); size+slack > cap(buf) {
		buf = a.room(buf, size+len(buf)/2)
	}
	return append(buf, more...)
}

func readAt(src io.ReaderAt, buf []byte, offset int64) {
	if len(buf) == 0 {
		return
	}
	if n, err := src.ReadAt(buf, offset); n < len(buf) {
		if err == nil || errors.Is(err, io.EOF) {
			err = errors.New("the file became shorter while it was read")
		}
		fail(err)
	}
}

// A span is neighbouring column chunks, which are read in one request when one is first needed.
type span struct {
	start, end int64
	buf        []byte
	loaded     bool
}

// An input reads a range of a file through a buffer.
type input struct {
	held   []byte // from offset on
	offset int64

	src       io.ReaderAt
	end       int64 // of reading ahead
	limit     int64 // of reading at all
	ahead     int   // bytes in a request
	announced bool  // the source has been told of the range
	span      *span // that has the range, or nil
	buf       []byte
	memory    *allowance
}

func (in *input) reset(src io.ReaderAt, start, end, limit int64, ahead int) {
	*in = input{offset: start, src: src, end: end, limit: limit, ahead: ahead, buf: in.buf, memory: in.memory}
}

func (in *input) left() int64 { return in.limit - in.offset }

// peek returns the next n bytes, or more.
func (in *input) peek(n int) []byte {
	if len(in.held) < n {
		in.fill(n)
	}
	return in.held
}

func (in *input) fill(n int) {
	if int64(n) > in.left() {
		damaged("%d bytes are missing at offset %d", int64(n)-in.left(), in.limit)
	}
	if s := in.span; s != nil && in.offset+int64(n) <= s.end {
		if !s.loaded {
			storage.Expect(in.src, s.start, s.end-s.start)
			readAt(in.src, s.buf, s.start)
			s.loaded = true
		}
		in.held = s.buf[in.offset-s.start:]
		return
	}
	size := max(n, int(min(in.end-in.offset, int64(in.ahead))))
	in.buf = in.memory.room(in.buf[:0], size)[:size]
	kept := copy(in.buf, in.held)
	if from := in.offset + int64(kept); !in.announced && from < in.end {
		in.announced = true
		storage.Expect(in.src, from, in.end-from)
	}
	readAt(in.src, in.buf[kept:], in.offset+int64(kept))
	in.held = in.buf
}

// take returns the next n bytes, which are valid until the next call.
func (in *input) take(n int) []byte {
	b := in.peek(n)[:n]
	in.held, in.offset = in.held[n:], in.offset+int64(n)
	return b
}

// seek goes to an offset, without reading what lies between.
func (in *input) seek(offset int64) {
	if n := offset - in.offset; n >= 0 && n <= int64(len(in.held)) {
		in.held = in.held[n:]
	} else {
		in.held = nil
	}
	in.offset = offset
}
