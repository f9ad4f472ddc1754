package encode

import (
	"context"
	"errors"
	"io"
)

// A Writer makes a file of blocks, which it takes in pieces cut anywhere.
type Writer struct {
	pool   *Pool
	ctx    context.Context // ends at the first failure
	fail   context.CancelCauseFunc
	w      io.Writer
	footer footer

	filling *encoder
	header  []byte        // of the next block, until it is whole
	missing int           // bytes of the last block
	written chan struct{} // closed once the row groups so far are written
}

// NewWriter starts a file. It writes to w from other goroutines, one at a time, until Close returns.
func (p *Pool) NewWriter(w io.Writer, schema *Schema) *Writer {
	file := &Writer{pool: p, w: w, written: make(chan struct{})}
	close(file.written)
	file.ctx, file.fail = context.WithCancelCause(p.ctx)
	file.footer = footer{schema: schema, codec: p.options.Codec, notText: make([]bool, len(schema.leaves)), older: NewTape(file.ctx, p.options.Spill)}
	return file
}

func (w *Writer) Write(data []byte) (int, error) {
	for rest := data; len(rest) > 0; {
		if w.missing == 0 {
			n := min(len(rest), headerSize-len(w.header))
			if w.header, rest = append(w.header, rest[:n]...), rest[n:]; len(w.header) < headerSize {
				break
			}
			if err := w.beginBlock(); err != nil {
				return 0, err
			}
		}
		e, n := w.filling, min(len(rest), w.missing)
		e.blocks, rest, w.missing = append(e.blocks, rest[:n]...), rest[n:], w.missing-n
	}
	return len(data), nil
}

func (w *Writer) beginBlock() (err error) {
	size, rows, entries := (*header)(w.header).numbers()
	w.header, w.missing = w.header[:0], size-headerSize
	if w.filling != nil && !w.filling.hasRoom(size, entries) {
		w.launch()
	}
	if size > w.pool.sizes.blocks { // there is memory for one such block
		<-w.written
	}
	if w.filling == nil {
		if w.filling, err = w.pool.take(); err != nil {
			return err
		}
	}
	w.filling.beginBlock(size, rows, entries)
	return context.Cause(w.ctx)
}

// launch hands the row group to a goroutine.
func (w *Writer) launch() {
	e, previous, written := w.filling, w.written, make(chan struct{})
	w.filling, w.written = nil, written
	go func() {
		if err := e.writeGroup(w, previous); err != nil {
			w.fail(err)
		}
		<-previous
		w.pool.free <- e
		close(written)
	}()
}

// write is for whoever's turn it is.
func (w *Writer) write(data []byte) (err error) {
	if err = context.Cause(w.ctx); err == nil && w.footer.offset == 0 {
		w.footer.offset = int64(len(magic))
		_, err = io.WriteString(w.w, magic)
	}
	if err == nil && len(data) > 0 {
		_, err = w.w.Write(data)
	}
	return err
}

// Close ends the file, and leaves the underlying writer open.
func (w *Writer) Close() error {
	defer w.fail(nil)
	if w.missing > 0 || len(w.header) > 0 {
		w.fail(errors.New("the rows end in the middle of a block"))
	} else if w.filling != nil {
		w.launch()
	}
	<-w.written
	if err := w.write(nil); err != nil {
		return err
	}
	return w.footer.writeTo(w.w)
}

// NotText returns, after Close, the columns of text that were written as bytes because they are not UTF-8.
func (w *Writer) NotText() (names []string) {
	for i, leaf := range w.footer.schema.leaves {
		if w.footer.notText[i] {
			names = append(names, leaf.title())
		}
	}
	return names
}
