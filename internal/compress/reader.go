package compress

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/dustin/go-humanize"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"
	"github.com/ulikunitz/xz"
	"github.com/ulikunitz/xz/lzma"

	"github.com/mrbatch/mrbatch/internal/compress/bzip2"
	"github.com/mrbatch/mrbatch/internal/compress/inflate"
)

// Reader decompresses one file of a codec after another. The zero value is ready.
type Reader struct {
	codec   Codec
	current io.Reader
	memory  int64
	buffer  *bufio.Reader
	gzip    *inflate.Reader
	bzip2   bzip2.Reader
	zstd    *zstd.Decoder
	lz4     *lz4.Reader
}

// Reset starts on a file, using no more than memory.
func (r *Reader) Reset(codec Codec, file io.Reader, memory int64) (io.Reader, error) {
	if r.buffer == nil {
		r.buffer = bufio.NewReaderSize(nil, 64<<10)
	}
	if codec == Xz {
		file = &xzEnd{file: file}
	}
	r.buffer.Reset(file)
	if memory != r.memory {
		r.zstd = nil
	}
	r.codec, r.memory = codec, memory
	var err error
	switch codec {
	case Gzip:
		if r.gzip == nil {
			r.gzip = &inflate.Reader{Format: inflate.PaddedGzip}
		}
		r.current, err = r.gzip, r.gzip.Reset(r.buffer)
	case Bzip2:
		r.current, err = &r.bzip2, r.bzip2.Reset(r.buffer)
	case Zstd:
		err = r.resetZstd()
	case Xz:
		r.current, err = xz.ReaderConfig{DictCap: int(min(r.dictionary(), math.MaxInt32))}.NewReader(r.buffer)
	case LZ4:
		if r.lz4 == nil {
			r.lz4 = lz4.NewReader(nil)
		}
		r.lz4.Reset(&lz4Frames{file: r.buffer, largest: (memory - lz4BesidesBlocks) / lz4Blocks})
		r.current = r.lz4
	default:
		err = r.resetHadoop()
	}
	return r, r.describe(err)
}

func (r *Reader) dictionary() int64 { return (r.memory - xzBesidesDictionaries) / xzDictionaries }

func (r *Reader) resetHadoop() error {
	decoder, err := r.codec.hadoop().NewDecoder()
	if err != nil {
		return err
	}
	r.current = decoder
	return decoder.Reset(r.buffer)
}

func (r *Reader) resetZstd() (err error) {
	if r.zstd == nil {
		// With one goroutine, the decoder starts none and needs no closing.
		r.zstd, err = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderLowmem(true),
			zstd.WithDecoderMaxWindow(uint64(r.memory-zstdBesidesWindow)))
		if err != nil {
			return err
		}
		if err := r.allocateWindow(); err != nil {
			return err
		}
	}
	r.current = r.zstd
	return r.zstd.Reset(r.buffer)
}

// allocateWindow decodes an empty frame with the largest window allowed.
// Otherwise each file with a larger window than the last would allocate
// another, and the two would be in memory together.
func (r *Reader) allocateWindow() error {
	_, descriptor := roundWindow(r.memory - zstdBesidesWindow)
	const lastEmptyBlock = "\x01\x00\x00"
	frame := slices.Concat([]byte(zstdMagic), []byte{0, descriptor}, []byte(lastEmptyBlock))
	if err := r.zstd.Reset(bytes.NewReader(frame)); err != nil {
		return err
	}
	_, err := r.zstd.WriteTo(io.Discard)
	return err
}

func (r *Reader) Read(p []byte) (int, error) {
	n, err := r.current.Read(p)
	if err == io.EOF { //nolint:errorlint // a wrapped EOF is a failure
		return n, err
	}
	return n, r.describe(err)
}

func (r *Reader) describe(err error) error {
	if err == nil {
		return nil
	}
	_, largeDictionary := errors.AsType[*lzma.ErrDictSize](err)
	switch {
	case largeDictionary:
		return fmt.Errorf("an xz block needs a dictionary larger than the %s set aside for it; pipe it in with: xz -dc FILE |",
			humanize.IBytes(uint64(r.dictionary())))
	case errors.Is(err, errLZ4Block):
		return errors.New("an LZ4 frame has larger blocks than the first, for which memory was set aside; pipe it in with: lz4 -dc FILE |")
	case errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, io.EOF):
		return errors.New("the compressed data ends early; the file is cut short")
	case errors.Is(err, zstd.ErrWindowSizeExceeded), errors.Is(err, zstd.ErrDecoderSizeExceeded):
		return fmt.Errorf("a zstd frame needs a window larger than the %s set aside for it; pipe it in with: zstd -dc --long=31 FILE |",
			humanize.IBytes(uint64(r.memory-zstdBesidesWindow)))
	case r.codec.IsHadoop():
		return fmt.Errorf("decompressing it as Hadoop's %s (another tool's must be piped in): %w", r.codec, err)
	}
	return fmt.Errorf("decompressing it as %s: %w", r.codec, err)
}
