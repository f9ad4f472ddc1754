package describe

import (
	"bufio"
	"bytes"
	"io"
	"slices"
	"sync/atomic"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/mrbatch/mrbatch/mr"
)

// heads ends a file's text once it has been framed. A run reads every input to its
// end, but an [mr.InputFormat] decides where that is.
type heads struct{ current atomic.Pointer[headReader] }

func readOnlyHeads(cfg *mr.Config) *heads {
	h := &heads{}
	formats := append(slices.Clone(cfg.InputFormats), plainText{decoded: cfg.Encoding != ""})
	for i, format := range formats {
		formats[i] = headFormat{format, h}
	}
	cfg.InputFormats = formats
	return h
}

// stop ends the file that is being framed.
func (h *heads) stop() {
	if r := h.current.Load(); r != nil {
		r.stopped.Store(true)
	}
}

type headFormat struct {
	mr.InputFormat
	heads *heads
}

func (f headFormat) Open(head []byte, r io.Reader, start, end, maxRecord int64) (io.Reader, error) {
	text, err := f.InputFormat.Open(head, r, start, end, maxRecord)
	if err != nil {
		return nil, err
	}
	reader := &headReader{source: text, text: bufio.NewReader(text)}
	f.heads.current.Store(reader)
	return reader, nil
}

// A headReader, once stopped, ends after the current line and an even number of
// bytes, so that it cuts no character in two in any encoding.
type headReader struct {
	source  io.Reader
	text    *bufio.Reader
	stopped atomic.Bool
	count   int
	last    io.Reader
}

func (r *headReader) Read(p []byte) (int, error) {
	if !r.stopped.Load() {
		n, err := r.text.Read(p)
		r.count += n
		return n, err
	}
	if r.last == nil {
		line, _ := r.text.ReadSlice('\n') // what was described has been read already
		padding := bytes.Repeat([]byte("\n"), (r.count+len(line))%2)
		r.last = bytes.NewReader(slices.Concat(line, padding))
	}
	return r.last.Read(p)
}

func (r *headReader) Close() error {
	if closer, ok := r.source.(io.Closer); ok {
		return closer.Close()
	}
	return nil
}

// plainText is the format of long text. It leaves binary data to the engine, which
// unpacks it and then offers what it held.
type plainText struct{ decoded bool }

func (plainText) Recognizes(head []byte) bool {
	if len(head) < mr.HeadSize {
		return false
	}
	isUTF16 := bytes.HasPrefix(head, []byte("\xfe\xff")) || bytes.HasPrefix(head, []byte("\xff\xfe")) && head[2]|head[3] != 0
	// Hive separates fields with 1, and colours open with 27.
	isBinary := func(c byte) bool { return c < 27 && c != 1 && (c < '\t' || c > '\r') }
	return isUTF16 || !slices.ContainsFunc(head[:512], isBinary)
}

func (p plainText) Open(_ []byte, r io.Reader, _, _, _ int64) (io.Reader, error) {
	if p.decoded {
		return r, nil
	}
	// The engine looks for no byte-order mark in what a format gives it.
	return transform.NewReader(r, unicode.BOMOverride(encoding.Nop.NewDecoder())), nil
}
