// Package compress reads and writes the files whose names say that they are
// compressed, in an amount of memory that is known beforehand.
package compress

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/klauspost/compress/zstd"

	"github.com/mrbatch/mrbatch/internal/compress/bzip2"
	"github.com/mrbatch/mrbatch/internal/compress/hadoopcodec"
)

// Codec is a kind of compression.
type Codec string

// The codecs, by their file name extensions.
const (
	None  Codec = ""
	Gzip  Codec = ".gz"
	Zstd  Codec = ".zst"
	Bzip2 Codec = ".bz2"
)

const zstdMagic = "\x28\xb5\x2f\xfd"

// hadoop returns the codec of one of the extensions that Hadoop gives its output, or "".
func (c Codec) hadoop() hadoopcodec.Codec {
	switch c {
	case ".deflate":
		return hadoopcodec.Default
	case ".snappy":
		return hadoopcodec.Snappy
	case ".lz4":
		return hadoopcodec.LZ4
	}
	return ""
}

func extension(name string) string { return strings.ToLower(path.Ext(name)) }

// ForReading returns the codec of an input, or says what to do with one that cannot be read.
func ForReading(name string) (Codec, error) {
	switch ext := extension(name); ext {
	case ".gz", ".zst", ".bz2", ".deflate", ".snappy", ".lz4":
		return Codec(ext), nil
	case ".xz":
		return None, errors.New("xz files are not supported; pipe it in with: xz -dc FILE |")
	case ".zip":
		return None, errors.New("zip archives are not supported; unpack it, or pipe it in with: unzip -p FILE |")
	case ".xlsx":
		return None, errors.New("spreadsheets are not supported; save the sheet as CSV")
	case ".parquet":
		return None, errors.New("Parquet files are not supported; export it as CSV or JSON Lines") //nolint:staticcheck // a proper name
	}
	return None, nil
}

// ForWriting returns the codec of an output. It refuses a name that would lie about the content.
func ForWriting(name string) (Codec, error) {
	codec, err := ForReading(name)
	if err != nil || codec == Bzip2 || codec.hadoop() != "" {
		return None, fmt.Errorf("%s files cannot be written; the output is text, which a name ending in .gz or .zst compresses", extension(name))
	}
	return codec, nil
}

// Looks returns the extension of the codec whose signature opens head, if any.
func Looks(head []byte) Codec {
	switch {
	case bytes.HasPrefix(head, []byte("\x1f\x8b\x08")):
		return Gzip
	case bytes.HasPrefix(head, []byte(zstdMagic)):
		return Zstd
	case len(head) > 10 && string(head[:3]) == "BZh" && string(head[4:10]) == "1AY&SY":
		return Bzip2
	}
	return None
}

// Reader decompresses one file of a codec after another. The zero value is ready.
type Reader struct {
	codec   Codec
	current io.Reader
	memory  int64
	buffer  *bufio.Reader
	gzip    gzipReader
	bzip2   bzip2.Reader
	zstd    *zstd.Decoder
}

// Reset starts on a file, using no more than memory.
func (r *Reader) Reset(codec Codec, file io.Reader, memory int64) (io.Reader, error) {
	if r.buffer == nil {
		r.buffer = bufio.NewReaderSize(nil, 64<<10)
	}
	r.buffer.Reset(file)
	if memory != r.memory {
		r.zstd = nil
	}
	r.codec, r.memory = codec, memory
	_, err := r.buffer.Peek(1)
	switch {
	case errors.Is(err, io.EOF):
		return r.buffer, nil // log rotation leaves such empty files
	case err != nil:
	case codec == Gzip:
		r.current, err = &r.gzip, r.gzip.reset(r.buffer)
	case codec == Bzip2:
		r.current, err = &r.bzip2, r.bzip2.Reset(r.buffer)
	case codec == Zstd:
		err = r.resetZstd()
	default:
		err = r.resetHadoop()
	}
	return r, r.describe(err)
}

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
	switch {
	case err == nil:
		return nil
	case errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, io.EOF):
		return errors.New("the compressed data ends early; the file is cut short")
	case errors.Is(err, zstd.ErrWindowSizeExceeded), errors.Is(err, zstd.ErrDecoderSizeExceeded):
		return fmt.Errorf("a zstd frame needs a window larger than the %s set aside for it; pipe it in with: zstd -dc --long=31 FILE |",
			humanize.IBytes(uint64(r.memory-zstdBesidesWindow)))
	case r.codec.hadoop() != "":
		return fmt.Errorf("decompressing it as Hadoop's %s (another tool's must be piped in): %w", r.codec, err)
	}
	return fmt.Errorf("decompressing it as %s: %w", r.codec, err)
}
