package spill

import (
	"encoding/binary"
	"errors"
	"io"

	"github.com/klauspost/compress/s2"
)

// Reader reads the blocks of a run in order.
type Reader struct {
	run          *Run
	buf, scratch []byte
	offset       int64 // of the next block
	next         header
	haveNext     bool // each read brings the following header along
}

// BufferSize is the length of the buffer that a [Reader] of the run needs.
func (r *Run) BufferSize() int { return max(r.largest, indexPageSize) + packSlack }

// NewReader reads from a [Mark]'s position, or from the start at position 0.
// Blocks are returned in buf. scratch has the length of Options.BlockSize, and
// readers on one goroutine may share it.
func (r *Run) NewReader(position int64, buf, scratch []byte) *Reader {
	return &Reader{run: r, buf: buf, scratch: scratch, offset: r.start + position}
}

// Position is that of the next block, comparable with a [Mark]'s.
func (r *Reader) Position() int64 { return r.offset - r.run.start }

// Block returns one or more whole records, to be taken apart with [CutRecord]
// and valid until the next call. After the last block it returns [io.EOF].
func (r *Reader) Block() ([]byte, error) {
	for r.offset < r.run.end {
		kind, payload, err := r.read()
		switch {
		case err != nil:
			return nil, err
		case kind == kindRaw:
			return payload, nil
		case kind == kindSnappy:
			block, err := s2.Decode(r.buf, payload)
			if err != nil {
				return nil, r.run.file.describe(ErrCorrupt)
			}
			return block, nil
		case kind == kindDelta:
			block := unpackDelta(r.buf, payload)
			if block == nil {
				return nil, r.run.file.describe(ErrCorrupt)
			}
			return block, nil
		case kind == kindFooter && int64(binary.LittleEndian.Uint64(payload)) != r.run.records:
			return nil, r.run.file.describe(ErrCorrupt)
		}
	}
	return nil, io.EOF
}

// read returns the next block of any kind, checked.
func (r *Reader) read() (kind byte, payload []byte, err error) {
	if !r.haveNext {
		if err := r.readAt(r.buf[:headerSize], r.offset); err != nil {
			return 0, nil, err
		}
		r.next, r.haveNext = parseHeader(r.buf), true
	}
	h, into := r.next, r.buf
	if h.kind == kindSnappy || h.kind == kindDelta {
		into = r.scratch
	}
	length := h.size
	if h.kind != kindFooter {
		length += headerSize
	}
	if length > len(into) || r.offset+headerSize+int64(length) > r.run.end {
		return 0, nil, r.run.file.describe(ErrCorrupt)
	}
	if err := r.readAt(into[:length], r.offset+headerSize); err != nil {
		return 0, nil, err
	}
	if checksum(updateSum(0, into[:h.size]), r.offset, h.size, h.kind) != h.checksum {
		return 0, nil, r.run.file.describe(ErrCorrupt)
	}
	if h.kind != kindFooter {
		r.next = parseHeader(into[h.size:])
	}
	r.offset += int64(headerSize + h.size)
	return h.kind, into[:h.size], nil
}

func (r *Reader) readAt(p []byte, offset int64) error {
	_, err := r.run.file.disk.ReadAt(p, offset)
	if errors.Is(err, io.EOF) {
		err = ErrCorrupt
	}
	if err != nil {
		return r.run.file.describe(err)
	}
	return nil
}

// Mark is an entry in a run's index. It describes one record.
type Mark struct {
	Key      []byte // the record's key, cut to MaxMarkKey
	Position int64  // where to start a Reader that is to meet the record
	Bytes    int64  // the size of the records from the previous mark up to this one
}

// Index reads a run's marks in order, through a buffer of 4 KiB.
type Index struct {
	run  *Run
	page int64 // the next, or 0 after the last
	buf  []byte
	rest []byte
	link [linkSize + headerSize]byte
}

// Index starts at the run's first mark.
func (r *Run) Index() *Index { return &Index{run: r, page: r.firstPage} }

// Next returns a mark whose key is valid until the next call, or [io.EOF].
func (x *Index) Next() (Mark, error) {
	if len(x.rest) == 0 {
		if x.page == 0 {
			return Mark{}, io.EOF
		}
		if x.buf == nil {
			x.buf = make([]byte, indexPageSize+headerSize)
		}
		reader := Reader{run: x.run, buf: x.buf, offset: x.page}
		var err error
		if _, x.rest, err = reader.read(); err != nil {
			return Mark{}, err
		}
		reader.buf = x.link[:]
		_, link, err := reader.read()
		if err != nil {
			return Mark{}, err
		}
		x.page = int64(binary.LittleEndian.Uint64(link))
	}
	key, value, end := CutRecord(x.rest)
	position, n := binary.Uvarint(x.rest[value:])
	bytes, _ := binary.Uvarint(x.rest[value+n:])
	mark := Mark{Key: x.rest[key:value], Position: int64(position), Bytes: int64(bytes)}
	x.rest = x.rest[end:]
	return mark, nil
}
