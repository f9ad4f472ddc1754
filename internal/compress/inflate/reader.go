// Package inflate decompresses DEFLATE (RFC 1951), bare or wrapped as zlib
// (RFC 1950) or gzip (RFC 1952).
//
// It exists because a stream is decoded by one core, and so bounds a run on any
// number of them. Bytes are decoded straight into the caller's buffer, and only
// the last 32 KiB are copied, for the next Read to refer to.
//
// A fast loop does nearly all of the work. It takes input eight bytes at a time,
// finds a symbol and the count of its extra bits by one look-up, and copies matches
// in whole words that may run past their end. It stops short of the end of either
// buffer, and at anything unusual. A careful step then decodes one symbol, and it
// alone says that data is corrupt or cut short.
package inflate

import "io"

// A Format is what surrounds the compressed data.
type Format int

// All but Raw may have any number of members, one after the other, as cat joins them.
const (
	Raw        Format = iota // whatever follows the last block is ignored
	Zlib                     // without a preset dictionary
	Gzip                     // the fields of its headers are skipped
	PaddedGzip               // may end in zeros, with which tapes and block devices fill a file up
)

// A Reader decompresses one stream after another, in under 96 KiB. It must be Reset
// before each. Its errors are those of the standard library's readers.
type Reader struct {
	Format Format

	err     error
	sum     checksum
	decoder decoder
}

// Reset starts on a stream, and reads its first header. It reads
// ahead, in the buffer of compressed if that is a [bufio.Reader].
func (r *Reader) Reset(compressed io.Reader) error {
	r.decoder.in.reset(compressed)
	r.err = r.beginMember()
	return r.err
}

// Read fills p, unless the stream ends or fails first.
func (r *Reader) Read(p []byte) (n int, err error) {
	for n < len(p) && r.err == nil {
		var got int
		got, r.err = r.decoder.read(p[n:], fastestLoop())
		r.sum.add(r.Format, p[n:n+got])
		n += got
		if r.err == nil && r.decoder.state == ended {
			r.err = r.nextMember()
		}
	}
	return n, r.err
}
