package hadoopcodec

import (
	"encoding/binary"
	"errors"
	"io"
	"slices"

	"github.com/golang/snappy"
)

// Hadoop frames Snappy and LZ4 in its own way, with no magic and no checksum.
// A stream is any number of blocks, and each length is a big-endian int32:
//
//	block:  plain length | chunk | chunk ...    until that length is produced
//	chunk:  compressed length | one raw Snappy or LZ4 block

var errDamaged = errors.New("the compressed data is damaged")

type blockDecoder struct {
	// decode returns the content of one chunk, in dst if that is large enough.
	decode func(dst, chunk []byte, limit int) ([]byte, error)

	in         io.Reader
	owed       int64 // what the current block has yet to produce
	length     [4]byte
	compressed []byte
	plain      []byte
	unread     []byte
}

func (d *blockDecoder) Reset(compressed io.Reader) error {
	d.in, d.owed, d.unread = compressed, 0, nil
	return nil
}

func (d *blockDecoder) Read(p []byte) (int, error) {
	for len(d.unread) == 0 {
		var err error
		if d.owed == 0 {
			d.owed, err = d.readLength()
		} else if err = d.readChunk(); errors.Is(err, io.EOF) {
			err = io.ErrUnexpectedEOF
		}
		if err != nil {
			return 0, err
		}
	}
	n := copy(p, d.unread)
	d.unread = d.unread[n:]
	return n, nil
}

func (d *blockDecoder) readLength() (int64, error) {
	if _, err := io.ReadFull(d.in, d.length[:]); err != nil {
		return 0, err
	}
	return int64(binary.BigEndian.Uint32(d.length[:])), nil
}

func (d *blockDecoder) readChunk() error {
	size, err := d.readLength()
	if err != nil {
		return err
	}
	if size > maxWindow {
		return errDamaged
	}
	if d.compressed, err = AppendN(d.compressed[:0], d.in, int(size)); err != nil {
		return err
	}
	if d.plain, err = d.decode(d.plain, d.compressed, int(min(d.owed, maxWindow))); err != nil {
		return errDamaged
	}
	d.owed -= int64(len(d.plain))
	d.unread = d.plain
	return nil
}

// AppendN appends exactly n bytes of r to dst. It makes room as the bytes
// arrive, so a length read from a damaged file costs no more than the file has.
func AppendN(dst []byte, r io.Reader, n int) ([]byte, error) {
	for n > 0 {
		step := min(n, max(cap(dst)-len(dst), len(dst), 32<<10))
		dst = slices.Grow(dst, step)
		if _, err := io.ReadFull(r, dst[len(dst):len(dst)+step]); errors.Is(err, io.EOF) {
			return dst, io.ErrUnexpectedEOF
		} else if err != nil {
			return dst, err
		}
		dst, n = dst[:len(dst)+step], n-step
	}
	return dst, nil
}

func decodeSnappy(dst, chunk []byte, limit int) ([]byte, error) {
	const bestRatio = 22 // three bytes can stand for 64
	if size, err := snappy.DecodedLen(chunk); err != nil || size > min(limit, bestRatio*len(chunk)) {
		return nil, errDamaged
	}
	return snappy.Decode(dst[:cap(dst)], chunk)
}

// decodeLZ4 reads sequences of a token, literals, and a copy of earlier output.
// The token's halves are the two lengths; the last sequence has no copy.
func decodeLZ4(dst, chunk []byte, limit int) ([]byte, error) {
	const shortestCopy = 4
	length := func(half byte) int {
		n := int(half)
		for more := half == 15; more && len(chunk) > 0; chunk = chunk[1:] {
			n += int(chunk[0])
			more = chunk[0] == 255
		}
		return n
	}
	for dst = dst[:0]; len(chunk) > 0; {
		token := chunk[0]
		chunk = chunk[1:]
		literals := length(token >> 4)
		if literals > min(len(chunk), limit-len(dst)) {
			break
		}
		dst, chunk = append(dst, chunk[:literals]...), chunk[literals:]
		if len(chunk) == 0 {
			return dst, nil
		}
		if len(chunk) < 2 {
			break
		}
		from := len(dst) - int(binary.LittleEndian.Uint16(chunk))
		chunk = chunk[2:]
		end := len(dst) + length(token&15) + shortestCopy
		if from < 0 || from == len(dst) || end > limit {
			break
		}
		for len(dst) < end { // a copy may overlap what it writes
			dst = append(dst, dst[from:min(len(dst), from+end-len(dst))]...)
		}
	}
	return nil, errDamaged
}

// snappyBlockSize is well inside the buffer that Hadoop decodes a chunk into.
const snappyBlockSize = 64 << 10

type snappyEncoder struct {
	out     io.Writer
	plain   []byte
	block   []byte
	started bool
}

func (e *snappyEncoder) Reset(compressed io.Writer) {
	e.out, e.plain, e.started = compressed, e.plain[:0], false
}

func (e *snappyEncoder) Write(p []byte) (int, error) {
	for rest := p; len(rest) > 0; {
		n := min(len(rest), snappyBlockSize-len(e.plain))
		e.plain, rest = append(e.plain, rest[:n]...), rest[n:]
		if len(e.plain) == snappyBlockSize {
			if err := e.flush(); err != nil {
				return 0, err
			}
		}
	}
	return len(p), nil
}

func (e *snappyEncoder) Close() error {
	if e.started && len(e.plain) == 0 {
		return nil
	}
	return e.flush()
}

func (e *snappyEncoder) flush() error {
	e.block = binary.BigEndian.AppendUint32(e.block[:0], uint32(len(e.plain)))
	if len(e.plain) > 0 {
		e.block = slices.Grow(e.block, 4+snappy.MaxEncodedLen(len(e.plain)))
		chunk := snappy.Encode(e.block[8:cap(e.block)], e.plain)
		e.block = binary.BigEndian.AppendUint32(e.block, uint32(len(chunk)))[:8+len(chunk)]
	}
	e.plain, e.started = e.plain[:0], true
	_, err := e.out.Write(e.block)
	return err
}
