package compress

import (
	"bytes"
	"io"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
)

// blockSize is the text in each gzip member or zstd frame. As it is fixed,
// the file's bytes do not depend on the number of encoders.
const blockSize = 512 << 10

// WriterMemory is what one encoder of a writer holds.
func (c Codec) WriterMemory() int64 {
	switch c {
	case Gzip:
		return 2*blockSize + 1<<20
	case Zstd:
		return 2*blockSize + 5<<19
	}
	return 0
}

// writer compresses blocks with several encoders at once, and writes them in order.
type writer struct {
	codec    Codec
	w        io.Writer
	encoders []encoder
	current  int
	started  bool
}

type encoder struct {
	text   []byte
	packed bytes.Buffer
	busy   chan error // nil when the encoder is idle
	gzip   *gzip.Writer
	zstd   *zstd.Encoder
}

// NewWriter compresses to w, which Close leaves open.
func (c Codec) NewWriter(w io.Writer, encoders int) io.WriteCloser {
	return &writer{codec: c, w: w, encoders: make([]encoder, encoders)}
}

func (w *writer) Write(p []byte) (int, error) {
	for rest := p; len(rest) > 0; {
		e := &w.encoders[w.current]
		if err := w.collect(e); err != nil {
			return 0, err
		}
		if e.text == nil {
			e.text = make([]byte, 0, blockSize)
		}
		n := min(len(rest), blockSize-len(e.text))
		if e.text, rest = append(e.text, rest[:n]...), rest[n:]; len(e.text) == blockSize {
			w.launch()
		}
	}
	return len(p), nil
}

func (w *writer) launch() {
	e, done := &w.encoders[w.current], make(chan error, 1)
	e.busy, w.started, w.current = done, true, (w.current+1)%len(w.encoders)
	go func() { done <- e.compress(w.codec) }()
}

func (w *writer) collect(e *encoder) error {
	if e.busy == nil {
		return nil
	}
	err := <-e.busy
	if e.busy, e.text = nil, e.text[:0]; err == nil {
		_, err = e.packed.WriteTo(w.w)
	}
	return err
}

func (e *encoder) compress(codec Codec) (err error) {
	e.packed.Grow(len(e.text) + 1<<10)
	if codec == Gzip {
		if e.gzip == nil {
			e.gzip = gzip.NewWriter(nil)
		}
		e.gzip.Reset(&e.packed)
		if _, err := e.gzip.Write(e.text); err != nil {
			return err
		}
		return e.gzip.Close()
	}
	if e.zstd == nil {
		e.zstd, err = zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(blockSize),
			zstd.WithLowerEncoderMem(true), zstd.WithZeroFrames(true))
		if err != nil {
			return err
		}
	}
	_, err = e.packed.Write(e.zstd.EncodeAll(e.text, e.packed.AvailableBuffer()))
	return err
}

func (w *writer) Close() error {
	// Even no text makes a valid file.
	if e := &w.encoders[w.current]; e.busy == nil && (len(e.text) > 0 || !w.started) {
		w.launch()
	}
	for i := range w.encoders {
		if err := w.collect(&w.encoders[(w.current+i)%len(w.encoders)]); err != nil {
			return err
		}
	}
	return nil
}
