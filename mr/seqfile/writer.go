package seqfile

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"math"

	"github.com/cespare/xxhash/v2"

	"github.com/mrbatch/mrbatch/codec/writable"
	"github.com/mrbatch/mrbatch/internal/compress/hadoopcodec"
)

const (
	syncInterval = 100 << 10 // as in Hadoop
	blockSize    = 256 << 10 // a quarter of Hadoop's, which costs little compression
)

// A Writer writes a SequenceFile. The same records always give the same bytes.
type Writer struct {
	header    Header
	out       *bufio.Writer // keeps the first error, and returns it from every later call
	sync      []byte        // nil until the header is written
	sinceSync int

	encoder    hadoopcodec.Encoder
	compressed bytes.Buffer

	count                                  int32
	keyLengths, keys, valueLengths, values []byte
}

// NewWriter returns a Writer of a file with the header h.
func NewWriter(w io.Writer, h Header) (*Writer, error) {
	writer := &Writer{header: h, out: bufio.NewWriterSize(w, 64<<10)}
	if len(h.appendTo(nil))+markerSize > maxHeaderSize {
		return nil, errors.New("the SequenceFile's header would be longer than 64 KiB")
	}
	if h.Compression != Uncompressed {
		var err error
		if writer.encoder, err = hadoopcodec.Codec(h.Codec).NewEncoder(); err != nil {
			return nil, err
		}
	}
	return writer, nil
}

// Append adds a record, whose key and value are serialized as the header's classes.
func (w *Writer) Append(key, value []byte) error {
	if len(key)+len(value) > math.MaxInt32/2 {
		return errors.New("a SequenceFile's record cannot be longer than 1 GiB")
	}
	if w.sync == nil {
		w.writeHeader(key, value)
	}
	switch w.header.Compression {
	case PerBlock:
		return w.appendToBlock(key, value)
	case PerRecord:
		if err := w.compress(value); err != nil {
			return err
		}
		value = w.compressed.Bytes()
	}
	if w.sinceSync >= syncInterval {
		_, _ = w.out.Write(w.sync)
		w.sinceSync = 0
	}
	w.sinceSync += 8 + len(key) + len(value)
	lengths := writable.Int.Append(w.out.AvailableBuffer(), int32(len(key)+len(value)))
	_, _ = w.out.Write(writable.Int.Append(lengths, int32(len(key))))
	_, _ = w.out.Write(key)
	_, err := w.out.Write(value)
	return err
}

// Close writes what is buffered. It does not close the underlying writer.
func (w *Writer) Close() error {
	if w.sync == nil {
		w.writeHeader(nil, nil)
	}
	if w.count > 0 {
		if err := w.writeBlock(); err != nil {
			return err
		}
	}
	return w.out.Flush()
}

// writeHeader takes the marker from a hash of the first record. A random one
// would make each run's output differ, and a fixed one would be found inside a
// file that has other SequenceFiles as its values.
func (w *Writer) writeHeader(key, value []byte) {
	header := w.header.appendTo(nil)
	hash := xxhash.New()
	w.sync = []byte(syncEscape)
	for len(w.sync) < syncSize {
		for _, b := range [][]byte{header, key, value} {
			_, _ = hash.Write(b)
		}
		w.sync = binary.BigEndian.AppendUint64(w.sync, hash.Sum64())
	}
	_, _ = w.out.Write(append(header, w.sync[len(syncEscape):]...))
}

func (w *Writer) compress(plain []byte) error {
	w.compressed.Reset()
	w.encoder.Reset(&w.compressed)
	if _, err := w.encoder.Write(plain); err != nil {
		return err
	}
	return w.encoder.Close()
}

func (w *Writer) appendToBlock(key, value []byte) error {
	w.count++
	w.keyLengths, w.keys = writable.VInt.Append(w.keyLengths, int32(len(key))), append(w.keys, key...)
	w.valueLengths, w.values = writable.VInt.Append(w.valueLengths, int32(len(value))), append(w.values, value...)
	if len(w.keyLengths)+len(w.keys)+len(w.valueLengths)+len(w.values) < blockSize {
		return nil
	}
	return w.writeBlock()
}

func (w *Writer) writeBlock() (err error) {
	_, _ = w.out.Write(w.sync)
	_, _ = w.out.Write(writable.VInt.Append(w.out.AvailableBuffer(), w.count))
	w.count = 0
	for _, buffer := range [...]*[]byte{&w.keyLengths, &w.keys, &w.valueLengths, &w.values} {
		if err := w.compress(*buffer); err != nil {
			return err
		}
		*buffer = (*buffer)[:0]
		_, _ = w.out.Write(writable.VInt.Append(w.out.AvailableBuffer(), int32(w.compressed.Len())))
		_, err = w.out.Write(w.compressed.Bytes())
	}
	return err
}
