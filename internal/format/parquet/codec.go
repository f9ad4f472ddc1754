package parquet

import (
	"errors"
	"fmt"
	"io"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/zstd"

	"github.com/mrbatch/mrbatch/internal/compress/inflate"
)

// codec is a CompressionCodec.
type codec int

const (
	noCodec codec = iota
	snappyCodec
	gzipCodec
	lzoCodec
	brotliCodec
	hadoopLZ4Codec
	zstdCodec
	lz4Codec
)

// What the libraries hold besides a window.
const (
	gzipMemory   = 96 << 10
	brotliMemory = 256 << 10
	zstdMemory   = 512 << 10
)

// decompressors are the libraries' decoders, each made when it is first needed.
type decompressors struct {
	gzip   *inflate.Reader
	brotli *brotli.Reader
	zstd   *zstd.Decoder
	held   int
	packed []byte // a page of zstd that took several requests
}

func (d *decompressors) hold(a *allowance, bytes int) {
	if bytes > d.held {
		a.take(bytes - d.held)
		d.held = bytes
	}
}

// streamMemory is what a library holds to decode the page bit by bit, or 0 for the codecs that need none.
func (b *body) streamMemory() int {
	switch b.codec {
	case gzipCodec:
		return gzipMemory
	case brotliCodec:
		// The first bits say the window (RFC 7932, section 9.1). The library's grows by doubling.
		bits := 17
		if first := b.stored.peek(1)[0]; first&1 != 0 {
			bits += int(first >> 1 & 7)
		}
		return brotliMemory + min(1<<bits, 2*b.size)
	case zstdCodec:
		var header zstd.Header
		if header.Decode(b.stored.peek(min(zstd.HeaderMaxSize, b.stored.left()))) != nil || header.SingleSegment {
			return zstdMemory + b.size
		}
		return zstdMemory + int(min(header.WindowSize, 1<<31))
	}
	return 0
}

// takenWhole reports whether a page is best decompressed at once, by a decoder that the columns share.
func (b *body) takenWhole() bool {
	streaming := b.streamMemory()
	return streaming > 0 && (b.size <= b.share || b.size <= streaming+leastBody && b.own != b.shared)
}

// decompress extends buf to a length. It reports false if snappy refers to bytes that have been dropped.
func (b *body) decompress(length int) bool {
	switch b.codec {
	case noCodec:
		for len(b.buf) < length {
			b.buf = append(b.buf, b.stored.some(length-len(b.buf))...)
		}
	case snappyCodec:
		return b.unsnappy(length)
	case lz4Codec, hadoopLZ4Codec:
		b.unLZ4(length)
	case gzipCodec, brotliCodec, zstdCodec:
		if err := b.decompressByLibrary(length); err != nil {
			damaged("a page cannot be decompressed: %v", err)
		}
	case lzoCodec:
		fail(errors.New("it is compressed with LZO, which is not supported"))
	default:
		fail(fmt.Errorf("it is compressed with the codec numbered %d, which is not supported", b.codec))
	}
	return true
}

func (b *body) decompressByLibrary(length int) (err error) {
	whole := length == b.size && b.produced == 0
	if whole && b.codec == zstdCodec {
		return b.unzstd()
	}
	if b.stream == nil {
		d := b.own
		if whole {
			d = b.shared
		}
		if b.stream, err = d.open(b); err != nil {
			return err
		}
	}
	_, err = io.ReadFull(b.stream, b.buf[len(b.buf):length])
	if b.produced+length-len(b.buf) == b.size && err == nil {
		// A stream's own checksum is compared at its end.
		if n, end := b.stream.Read(b.buf[length : length+1]); n > 0 {
			err = errors.New("it is longer than its header says")
		} else if !errors.Is(end, io.EOF) {
			err = end
		}
	}
	b.buf = b.buf[:length]
	return err
}

// unzstd decodes a whole page, with no window but the page itself.
func (b *body) unzstd() error {
	b.shared.hold(b.memory, zstdMemory)
	if err := b.shared.makeZstd(zstdLargestWindow); err != nil {
		return err
	}
	src := b.stored.some(b.stored.left())
	if b.stored.left() > 0 {
		src = append(b.memory.room(b.shared.packed[:0], len(src)+b.stored.left()), src...)
		for b.stored.left() > 0 {
			src = append(src, b.stored.some(b.stored.left())...)
		}
		b.shared.packed = src
	}
	out, err := b.shared.zstd.DecodeAll(src, b.buf[:0:b.size+slack])
	if err == nil && len(out) != b.size {
		return fmt.Errorf("it has %d bytes, and its header says %d", len(out), b.size)
	}
	b.buf = append(b.buf[:0], out...) // which moves nothing unless the library has reallocated
	return err
}

const zstdLargestWindow = 1 << 31

func (d *decompressors) makeZstd(window int) (err error) {
	options := []zstd.DOption{zstd.WithDecoderMaxWindow(uint64(window))}
	if d.zstd != nil {
		return d.zstd.ResetWithOptions(nil, options...)
	}
	// With one goroutine, the decoder starts none and needs no closing.
	d.zstd, err = zstd.NewReader(nil, append(options, zstd.WithDecoderConcurrency(1), zstd.WithDecoderLowmem(true), zstd.WithDecodeAllCapLimit(true))...)
	return err
}

func (d *decompressors) open(b *body) (io.Reader, error) {
	memory := b.streamMemory()
	d.hold(b.memory, memory)
	switch b.codec {
	case gzipCodec:
		if d.gzip == nil {
			d.gzip = &inflate.Reader{Format: inflate.Gzip}
		}
		return d.gzip, d.gzip.Reset(&b.stored)
	case brotliCodec:
		if d.brotli == nil {
			d.brotli = new(brotli.Reader)
		}
		return d.brotli, d.brotli.Reset(&b.stored)
	}
	if err := d.makeZstd(max(memory-zstdMemory, zstd.MinWindowSize)); err != nil {
		return nil, err
	}
	return d.zstd, d.zstd.Reset(&b.stored)
}
