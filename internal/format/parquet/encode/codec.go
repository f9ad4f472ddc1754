package encode

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"
)

// A Codec compresses pages. It has Parquet's number.
type Codec int

// The codecs.
const (
	Uncompressed Codec = 0
	Snappy       Codec = 1
	Gzip         Codec = 2
	Zstd         Codec = 6
	LZ4          Codec = 7 // LZ4_RAW
)

// CodecNamed returns the codec of a name. That of "" is zstd.
func CodecNamed(name string) (Codec, error) {
	switch strings.ToLower(strings.TrimSpace(name)) {
	case "", "zstd":
		return Zstd, nil
	case "snappy":
		return Snappy, nil
	case "gzip":
		return Gzip, nil
	case "lz4", "lz4_raw":
		return LZ4, nil
	case "none", "uncompressed":
		return Uncompressed, nil
	}
	return 0, fmt.Errorf("choose zstd, snappy, gzip, lz4 or none, not %q", name)
}

// memory is what a compressor holds beside its output.
func (c Codec) memory(page int) int {
	switch c {
	case Zstd:
		return page + 1<<20
	case Gzip:
		return 1 << 20
	}
	return 256 << 10
}

type compressor struct {
	codec  Codec
	window int // a power of two
	packed []byte
	zstd   *zstd.Encoder
	gzip   *gzip.Writer
	lz4    *lz4.Compressor
}

// compress returns bytes that are valid until the next call.
func (c *compressor) compress(page []byte) (packed []byte, err error) {
	if c.codec == Uncompressed {
		return page, nil
	}
	c.packed = resize(c.packed, lz4.CompressBlockBound(max(len(page), c.window))+1<<10) // no codec adds more
	switch c.codec {
	case Snappy:
		return s2.EncodeSnappy(c.packed, page), nil
	case LZ4:
		if c.lz4 == nil {
			c.lz4 = new(lz4.Compressor)
		}
		n, err := c.lz4.CompressBlock(page, c.packed)
		return c.packed[:n], err
	case Gzip:
		if c.gzip == nil {
			c.gzip = gzip.NewWriter(nil)
		}
		out := bytes.NewBuffer(c.packed[:0])
		c.gzip.Reset(out)
		if _, err = c.gzip.Write(page); err == nil {
			err = c.gzip.Close()
		}
		return out.Bytes(), err
	}
	if c.zstd == nil {
		c.zstd, err = zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithEncoderLevel(zstd.SpeedFastest),
			zstd.WithWindowSize(c.window), zstd.WithLowerEncoderMem(true), zstd.WithEncoderCRC(false), zstd.WithAllLitEntropyCompression(true))
		if err != nil {
			return nil, err
		}
	}
	return c.zstd.EncodeAll(page, c.packed[:0]), nil
}
