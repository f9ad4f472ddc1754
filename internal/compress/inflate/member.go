package inflate

import (
	"compress/gzip"
	"compress/zlib"
	"encoding/binary"
	"errors"
	"hash"
	"hash/adler32"
	"hash/crc32"
	"io"
)

// checksum is what a member's trailer must agree with.
type checksum struct {
	crc, size uint32
	adler     hash.Hash32
}

func (c *checksum) add(format Format, p []byte) {
	switch format {
	case Zlib:
		c.adler.Write(p)
	case Gzip, PaddedGzip:
		c.crc = crc32.Update(c.crc, crc32.IEEETable, p)
		c.size += uint32(len(p))
	}
}

func (r *Reader) beginMember() (err error) {
	switch r.Format {
	case Zlib:
		if r.sum.adler == nil {
			r.sum.adler = adler32.New()
		}
		r.sum.adler.Reset()
		err = skipZlibHeader(&r.decoder.in)
	case Gzip, PaddedGzip:
		r.sum.crc, r.sum.size = 0, 0
		err = skipGzipHeader(&r.decoder.in)
	}
	r.decoder.begin()
	return err
}

// nextMember checks the trailer of the member that has ended. It returns io.EOF if none follows.
func (r *Reader) nextMember() error {
	if r.Format == Raw {
		return io.EOF
	}
	if err := r.checkTrailer(); err != nil {
		return err
	}
	in := &r.decoder.in
	next, err := in.peekByte()
	if err != nil {
		return err
	}
	if next != 0 || r.Format != PaddedGzip {
		return r.beginMember()
	}
	if err := in.skipZeros(); err != nil {
		return err
	}
	return errors.New("more data follows a run of zeros; the file is damaged")
}

func (r *Reader) checkTrailer() error {
	in := &r.decoder.in
	in.align()
	var trailer [8]byte
	if r.Format == Zlib {
		_, err := in.readFull(trailer[:4])
		if err == nil && binary.BigEndian.Uint32(trailer[:]) != r.sum.adler.Sum32() {
			return zlib.ErrChecksum
		}
		return err
	}
	_, err := in.readFull(trailer[:])
	if err == nil && binary.LittleEndian.Uint64(trailer[:]) != uint64(r.sum.size)<<32|uint64(r.sum.crc) {
		return gzip.ErrChecksum
	}
	return err
}

const deflateMethod = 8

// skipZlibHeader follows RFC 1950, section 2.2.
func skipZlibHeader(in *input) error {
	const largestWindow, hasDictionary, emptyDictionary = 7, 0x20, 1
	var field [4]byte
	if _, err := in.readFull(field[:2]); err != nil {
		return err
	}
	if field[0]&15 != deflateMethod || field[0]>>4 > largestWindow || binary.BigEndian.Uint16(field[:])%31 != 0 {
		return zlib.ErrHeader
	}
	if field[1]&hasDictionary == 0 {
		return nil
	}
	_, err := in.readFull(field[:])
	if err == nil && binary.BigEndian.Uint32(field[:]) != emptyDictionary {
		return zlib.ErrDictionary
	}
	return err
}

// The flags of a gzip header.
const (
	hasHeaderSum  = 2
	hasExtra      = 4
	hasName       = 8
	hasComment    = 16
	reservedFlags = 0xe0
)

// skipGzipHeader follows RFC 1952, section 2.3.
func skipGzipHeader(in *input) error {
	h := gzipHeader{in: in, crc: ^uint32(0)}
	magic, method, flags := h.uint16(), h.byte(), h.byte()
	h.skip(6) // the time, the level and the operating system
	if h.err == nil && (magic != 0x8b1f || method != deflateMethod || flags&reservedFlags != 0) {
		return gzip.ErrHeader
	}
	if flags&hasExtra != 0 {
		h.skip(int(h.uint16()))
	}
	if flags&hasName != 0 {
		h.skipString()
	}
	if flags&hasComment != 0 {
		h.skipString()
	}
	if sum := uint16(^h.crc); flags&hasHeaderSum != 0 && h.uint16() != sum && h.err == nil {
		return gzip.ErrHeader
	}
	return h.err
}

// gzipHeader reads fields and sums them. After a failure they are zero.
type gzipHeader struct {
	in  *input
	crc uint32 // inverted
	err error
}

func (h *gzipHeader) byte() byte {
	value, err := h.in.take(8)
	if err != nil {
		h.err = err
	}
	h.crc = crc32.IEEETable[byte(h.crc)^byte(value)] ^ h.crc>>8
	return byte(value)
}

func (h *gzipHeader) uint16() uint16 { return uint16(h.byte()) | uint16(h.byte())<<8 }

func (h *gzipHeader) skip(n int) {
	for range n {
		h.byte()
	}
}

func (h *gzipHeader) skipString() {
	for more := true; more; {
		more = h.byte() != 0
	}
}
