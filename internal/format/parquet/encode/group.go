package encode

import "context"

// An encoder holds one row group, from its first block until it is written.
type encoder struct {
	chunkEncoder
	room          []byte
	blocks        []byte // in room, unless one is too long for that
	cursors       []int  // in blocks, at the next segment of each
	rows, entries int

	segments []segment
	chunks   []chunk

	file     *Writer
	previous <-chan struct{} // closed once it is this row group's turn
	pages    []byte
}

func newEncoder(s sizes, codec Codec) *encoder {
	e := &encoder{room: make([]byte, 0, s.blocks+slack), pages: make([]byte, 0, s.pages), segments: make([]segment, 0, mostBlocks)}
	e.sizes, e.compressor = s, compressor{codec: codec, window: s.page}
	e.blocks = e.room
	return e
}

func (e *encoder) hasRoom(size, entries int) bool {
	return len(e.blocks)+size <= e.sizes.blocks && e.entries+entries <= e.sizes.entries && len(e.cursors) < mostBlocks
}

func (e *encoder) beginBlock(size, rows, entries int) {
	if size > e.sizes.blocks {
		e.blocks = make([]byte, 0, size+slack)
	}
	e.cursors, e.rows, e.entries = append(e.cursors, len(e.blocks)), e.rows+rows, e.entries+entries
}

func (e *encoder) writeGroup(file *Writer, previous <-chan struct{}) error {
	e.file, e.previous = file, previous
	defer func() {
		clear(e.segments)
		e.blocks, e.cursors, e.pages, e.rows, e.entries, e.file = e.room, e.cursors[:0], e.pages[:0], 0, 0, nil
	}()
	leaves := file.footer.schema.leaves
	e.chunks, e.segments = resize(e.chunks, len(leaves)), e.segments[:len(e.cursors)]
	for i, leaf := range leaves {
		for k, at := range e.cursors {
			s, size := cutSegment(e.blocks[at:], leaf)
			e.segments[k], e.cursors[k] = s, at+size
		}
		var err error
		if e.chunks[i], err = e.encode(leaf, e.segments, e); err != nil {
			return err
		}
	}
	if err := e.flush(); err != nil {
		return err
	}
	return file.footer.add(e.rows, e.chunks)
}

// flush waits for the row group's turn.
func (e *encoder) flush() error {
	<-e.previous
	err := e.file.write(e.pages)
	e.pages = e.pages[:0]
	return err
}

func (e *encoder) takePage(header, body []byte) error {
	if len(e.pages)+len(header)+len(body) <= cap(e.pages) {
		e.pages = append(append(e.pages, header...), body...)
		return context.Cause(e.file.ctx)
	}
	if err := e.flush(); err != nil {
		return err
	}
	if len(header)+len(body) <= cap(e.pages) {
		return e.takePage(header, body)
	}
	if err := e.file.write(header); err != nil {
		return err
	}
	return e.file.write(body)
}
