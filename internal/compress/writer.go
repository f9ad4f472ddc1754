package compress

import (
	"bytes"
	"io"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
)

// blockSize is the text in each gzip member or zstd frame. As it is fixed,
// the file's bytes do not depend on the number of lanes.
const blockSize = 512 << 10

// WriterMemory is what one lane of a writer holds.
func (c Codec) WriterMemory() int64 {
	switch c {
	case Gzip:
		return 2*blockSize + 1<<20
	case Zstd:
		return 2*blockSize + 5<<19
	}
	return 0
}

// writer compresses blocks in several lanes at once, and writes them in order.
type writer struct {
	codec   Codec
	w       io.Writer
	lanes   []lane
	current int
	started bool
}

type lane struct {
	text   []byte
	packed bytes.Buffer
	busy   chan error // nil when the lane is idle
	gzip   *gzip.Writer
	zstd   *zstd.Encoder
}

// NewWriter compresses to w, which Close leaves open.
func (c Codec) NewWriter(w io.Writer, lanes int) io.WriteCloser {
	return &writer{codec: c, w: w, lanes: make([]lane, lanes)}
}

func (w *writer) Write(p []byte) (int, error) {
	for rest := p; len(rest) > 0; {
		l := &w.lanes[w.current]
		if err := w.collect(l); err != nil {
			return 0, err
		}
		if l.text == nil {
			l.text = make([]byte, 0, blockSize)
		}
		n := min(len(rest), blockSize-len(l.text))
		if l.text, rest = append(l.text, rest[:n]...), rest[n:]; len(l.text) == blockSize {
			w.launch()
		}
	}
	return len(p), nil
}

func (w *writer) launch() {
	l, done := &w.lanes[w.current], make(chan error, 1)
	l.busy, w.started, w.current = done, true, (w.current+1)%len(w.lanes)
	go func() { done <- l.compress(w.codec) }()
}

func (w *writer) collect(l *lane) error {
	if l.busy == nil {
		return nil
	}
	err := <-l.busy
	if l.busy, l.text = nil, l.text[:0]; err == nil {
		_, err = l.packed.WriteTo(w.w)
	}
	return err
}

func (l *lane) compress(codec Codec) (err error) {
	l.packed.Grow(len(l.text) + 1<<10)
	if codec == Gzip {
		if l.gzip == nil {
			l.gzip = gzip.NewWriter(nil)
		}
		l.gzip.Reset(&l.packed)
		if _, err := l.gzip.Write(l.text); err != nil {
			return err
		}
		return l.gzip.Close()
	}
	if l.zstd == nil {
		l.zstd, err = zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(blockSize),
			zstd.WithLowerEncoderMem(true), zstd.WithZeroFrames(true))
		if err != nil {
			return err
		}
	}
	_, err = l.packed.Write(l.zstd.EncodeAll(l.text, l.packed.AvailableBuffer()))
	return err
}

func (w *writer) Close() error {
	// Even no text makes a valid file.
	if l := &w.lanes[w.current]; l.busy == nil && (len(l.text) > 0 || !w.started) {
		w.launch()
	}
	for i := range w.lanes {
		if err := w.collect(&w.lanes[(w.current+i)%len(w.lanes)]); err != nil {
			return err
		}
	}
	return nil
}
