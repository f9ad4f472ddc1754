package seqfile

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/mrbatch/mrbatch/codec/writable"
	"github.com/mrbatch/mrbatch/internal/compress/hadoopcodec"
)

// blockAllowance is how much of a block's keys and lengths may be held, beyond
// one longest record. Hadoop ends a block at 1,000,000 bytes of keys and values.
const blockAllowance = 4 << 20

var (
	errDamaged   = errors.New("the SequenceFile is damaged")
	errEndsEarly = errors.New("the SequenceFile ends early")
)

// A Reader reads the records of a SequenceFile. It holds one record at a time,
// and in a PerBlock file the keys of one block; values stream.
type Reader struct {
	header    Header
	sync      []byte
	maxRecord int
	end       int64 // a sync here or later is the next split's
	err       error

	file countingReader
	in   *bufio.Reader

	section  io.LimitedReader // one compressed buffer of the file
	buffered *bufio.Reader    // section, in the form that decoders read fastest
	decoder  *decoder
	plain    *bufio.Reader // what section decodes to

	key, value []byte

	block                    []byte // backs the next three
	keyLengths, valueLengths fields
	keys                     []byte
	left                     int32 // records of the block not yet read
}

type countingReader struct {
	io.Reader
	offset int64
}

func (c *countingReader) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	c.offset += int64(n)
	return n, err
}

// NewReader reads the header of the file r. A record of more than maxRecord
// bytes is an error, so that a damaged length cannot exhaust memory.
func NewReader(r io.Reader, maxRecord int64) (*Reader, error) {
	in := bufio.NewReaderSize(r, maxHeaderSize)
	head, err := in.Peek(maxHeaderSize)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	return newSplitReader(head, in, 0, math.MaxInt64, maxRecord)
}

// newSplitReader reads one split. head opens the file; src reads it from start on.
func newSplitReader(head []byte, src io.Reader, start, end, maxRecord int64) (*Reader, error) {
	header, size, err := parseHeader(head)
	if err != nil {
		return nil, err
	}
	r := &Reader{
		header:    header,
		sync:      slices.Concat([]byte(syncEscape), head[size-markerSize:size]),
		maxRecord: int(min(maxRecord, math.MaxInt32)),
		end:       end,
		file:      countingReader{src, start},
	}
	r.in = bufio.NewReaderSize(&r.file, 64<<10)
	if header.Compression != Uncompressed {
		if r.decoder, err = takeDecoder(hadoopcodec.Codec(header.Codec)); err != nil {
			return nil, err
		}
		r.buffered, r.plain = bufio.NewReader(nil), bufio.NewReaderSize(nil, 32<<10)
	}
	if start == 0 {
		_, err = r.in.Discard(size)
	} else if err = r.skipToSync(); errors.Is(err, io.EOF) {
		r.err, err = io.EOF, nil
	}
	return r, err
}

// Header returns the file's header.
func (r *Reader) Header() Header { return r.header }

// Next returns the next record's serialized key and value, which are valid until
// the next call. After the last record it returns io.EOF.
func (r *Reader) Next() (key, value []byte, err error) {
	if r.err != nil {
		return nil, nil, r.err
	}
	if r.header.Compression == PerBlock {
		err = r.nextInBlock()
	} else {
		err = r.nextRecord()
	}
	switch {
	case err == nil:
		return r.key, r.value, nil
	case errors.Is(err, io.EOF):
		r.err = io.EOF
	case errors.Is(err, io.ErrUnexpectedEOF):
		r.err = fmt.Errorf("%w, or is damaged, at byte %d", errEndsEarly, r.offset())
	default:
		r.err = fmt.Errorf("near byte %d: %w", r.offset(), err)
	}
	return nil, nil, r.err
}

func (r *Reader) offset() int64 { return r.file.offset - int64(r.in.Buffered()) }

func (r *Reader) skipToSync() error {
	for r.offset() < r.end {
		window, err := r.in.Peek(r.in.Size())
		if at := bytes.Index(window, r.sync); at >= 0 {
			_, err = r.in.Discard(at)
			return err
		}
		if err != nil {
			return err
		}
		_, _ = r.in.Discard(len(window) - syncSize + 1) // buffered, so it cannot fail
	}
	return io.EOF
}

// peek returns the next n bytes, which the file must have.
func (r *Reader) peek(n int) ([]byte, error) {
	b, err := r.in.Peek(n)
	return b, unexpected(err)
}

func unexpected(err error) error {
	if err != nil && errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	}
	return err
}

// passSyncs reads any syncs that come next. It returns io.EOF where the split ends.
func (r *Reader) passSyncs() (passed bool, err error) {
	for {
		if next, err := r.in.Peek(1); err != nil || next[0] != syncEscape[0] {
			return passed, err
		}
		// The next split skips a sync that is damaged, so it is checked here.
		if next, err := r.peek(syncSize); err != nil {
			return passed, err
		} else if !bytes.Equal(next, r.sync) {
			return passed, errDamaged
		}
		if r.offset() >= r.end {
			return passed, io.EOF
		}
		_, _ = r.in.Discard(syncSize)
		passed = true
	}
}

func (r *Reader) nextRecord() error {
	if _, err := r.passSyncs(); err != nil {
		return err
	}
	lengths, err := r.peek(8)
	if err != nil {
		return err
	}
	size, keySize := int(int32(binary.BigEndian.Uint32(lengths))), int(int32(binary.BigEndian.Uint32(lengths[4:])))
	_, _ = r.in.Discard(8)
	switch {
	case keySize < 0 || keySize > size:
		return errDamaged
	case keySize > r.maxRecord, size > r.maxRecord && r.header.Compression == Uncompressed:
		return r.tooLong()
	}
	if r.key, err = hadoopcodec.AppendN(r.key[:0], r.in, keySize); err != nil {
		return err
	}
	if r.header.Compression == Uncompressed {
		r.value, err = hadoopcodec.AppendN(r.value[:0], r.in, size-keySize)
		return err
	}
	if err := r.openSection(size - keySize); err != nil {
		return err
	}
	r.value, err = r.appendSection(r.value[:0], r.maxRecord-keySize)
	return err
}

func (r *Reader) tooLong() error {
	return fmt.Errorf("a record, or the keys of a block, will not fit the limit of %d bytes for a record (--max-record), or the file is damaged",
		r.maxRecord)
}

// openSection makes r.plain decode the next size bytes of the file.
func (r *Reader) openSection(size int) error {
	r.section = io.LimitedReader{R: r.in, N: int64(size)}
	if size == 0 {
		r.plain.Reset(&r.section)
		return nil
	}
	r.buffered.Reset(&r.section)
	r.plain.Reset(r.decoder)
	return unexpected(r.decoder.Reset(r.buffered))
}

// appendSection appends the rest of r.plain to dst, which may grow to limit.
func (r *Reader) appendSection(dst []byte, limit int) ([]byte, error) {
	for {
		if _, err := r.plain.Peek(1); errors.Is(err, io.EOF) {
			if r.section.N > 0 {
				return dst, io.ErrUnexpectedEOF
			}
			return dst, nil
		} else if err != nil {
			return dst, err
		}
		piece, _ := r.plain.Peek(r.plain.Buffered())
		if len(dst)+len(piece) > limit {
			return dst, r.tooLong()
		}
		dst = append(dst, piece...)
		_, _ = r.plain.Discard(len(piece))
	}
}

func (r *Reader) nextInBlock() (err error) {
	if r.left == 0 {
		if err := r.openBlock(); err != nil {
			return err
		}
	}
	keySize, valueSize := int(take(&r.keyLengths, writable.VInt)), int(take(&r.valueLengths, writable.VInt))
	switch {
	case r.keyLengths.failed || r.valueLengths.failed || keySize < 0 || valueSize < 0 || keySize > len(r.keys):
		return errDamaged
	case valueSize > r.maxRecord-keySize:
		return r.tooLong()
	}
	r.key, r.keys = r.keys[:keySize], r.keys[keySize:]
	if r.value, err = hadoopcodec.AppendN(r.value[:0], r.plain, valueSize); err != nil {
		return err
	}
	if r.left--; r.left > 0 {
		return nil
	}
	// Reading to the end of the values also has the decoder test their checksum.
	extra, err := r.appendSection(nil, r.maxRecord)
	if err == nil && len(extra)+len(r.keys)+len(r.keyLengths.rest)+len(r.valueLengths.rest) > 0 {
		return errDamaged
	}
	return err
}

func (r *Reader) openBlock() error {
	synced, err := r.passSyncs()
	if err != nil {
		return err
	}
	count, err := r.readSize()
	if err != nil {
		return err
	}
	if !synced || count == 0 {
		return errDamaged
	}
	var ends [3]int
	r.block = r.block[:0]
	for i := range ends {
		if err := r.openBuffer(); err != nil {
			return err
		}
		if r.block, err = r.appendSection(r.block, r.maxRecord+blockAllowance); err != nil {
			return err
		}
		ends[i] = len(r.block)
	}
	r.keyLengths.rest, r.keys, r.valueLengths.rest = r.block[:ends[0]], r.block[ends[0]:ends[1]], r.block[ends[1]:]
	r.left = count
	return r.openBuffer()
}

func (r *Reader) openBuffer() error {
	size, err := r.readSize()
	if err != nil {
		return err
	}
	return r.openSection(int(size))
}

func (r *Reader) readSize() (int32, error) {
	const longestVInt = 5
	next, err := r.peek(longestVInt)
	in := fields{rest: next}
	size := take(&in, writable.VInt)
	if in.failed && err != nil {
		return 0, err
	}
	if in.failed || size < 0 {
		return 0, errDamaged
	}
	_, err = r.in.Discard(len(next) - len(in.rest))
	return size, err
}
