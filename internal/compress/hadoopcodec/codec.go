// Package hadoopcodec has the streams that Hadoop's compression codecs write,
// in SequenceFiles and in compressed text files.
package hadoopcodec

import (
	"fmt"
	"io"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"

	"github.com/mrbatch/mrbatch/internal/compress/bzip2"
	"github.com/mrbatch/mrbatch/internal/compress/inflate"
)

// A Codec is the full name of a Java class.
type Codec string

// Hadoop's own codecs.
const (
	Default   Codec = javaPackage + "DefaultCodec"
	Deflate   Codec = javaPackage + "DeflateCodec" // another name for Default
	Gzip      Codec = javaPackage + "GzipCodec"
	Snappy    Codec = javaPackage + "SnappyCodec"
	LZ4       Codec = javaPackage + "Lz4Codec"
	BZip2     Codec = javaPackage + "BZip2Codec"
	ZStandard Codec = javaPackage + "ZStandardCodec"
)

const javaPackage = "org.apache.hadoop.io.compress."

// Extension returns how the name of a text file compressed with c ends.
func (c Codec) Extension() string {
	return map[Codec]string{
		Default: ".deflate", Deflate: ".deflate", Gzip: ".gz", Snappy: ".snappy",
		LZ4: ".lz4", BZip2: ".bz2", ZStandard: ".zst",
	}[c]
}

// A Decoder reads one stream after another. It must be Reset before the first.
type Decoder interface {
	io.Reader
	Reset(compressed io.Reader) error
}

// maxWindow covers every zstd level up to 19, and is more than any other codec
// needs unless Hadoop's buffer size was raised thirtyfold.
const maxWindow = 8 << 20

// NewDecoder returns a decoder for c.
func (c Codec) NewDecoder() (Decoder, error) {
	switch c {
	case Default, Deflate:
		return &inflate.Reader{Format: inflate.Zlib}, nil
	case Gzip:
		return &inflate.Reader{Format: inflate.Gzip}, nil
	case Snappy:
		return &blockDecoder{decode: decodeSnappy}, nil
	case LZ4:
		return &blockDecoder{decode: decodeLZ4}, nil
	case BZip2:
		return &bzip2.Reader{}, nil
	case ZStandard:
		return zstd.NewReader(nil,
			zstd.WithDecoderConcurrency(1), zstd.WithDecoderLowmem(true), zstd.WithDecoderMaxWindow(maxWindow))
	}
	return nil, c.unknown()
}

// An Encoder writes one stream after another. It must be Reset before the
// first. Close ends the stream, and leaves the underlying writer open.
type Encoder interface {
	io.WriteCloser
	Reset(compressed io.Writer)
}

// CheckWritable says why c has no encoder, if it has none.
func (c Codec) CheckWritable() error {
	switch c {
	case Default, Deflate, Gzip, Snappy, ZStandard:
		return nil
	case LZ4, BZip2:
		return fmt.Errorf("%s can be read but not written: use GzipCodec, SnappyCodec, ZStandardCodec or DefaultCodec",
			strings.TrimPrefix(string(c), javaPackage))
	}
	return c.unknown()
}

// NewEncoder returns an encoder for c.
func (c Codec) NewEncoder() (Encoder, error) {
	switch c {
	case Default, Deflate:
		return zlib.NewWriter(nil), nil
	case Gzip:
		return gzip.NewWriter(nil), nil
	case Snappy:
		return &snappyEncoder{}, nil
	case ZStandard:
		return zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(256<<10),
			zstd.WithLowerEncoderMem(true), zstd.WithZeroFrames(true))
	}
	return nil, c.CheckWritable()
}

func (c Codec) unknown() error {
	return fmt.Errorf("the codec %q is not one of Hadoop's own, and needs Java", string(c))
}
