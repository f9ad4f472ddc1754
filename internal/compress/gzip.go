package compress

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"io"

	"github.com/klauspost/compress/gzip"
)

// gzipReader reads any number of members, and then any zeros, with which tapes
// and block devices pad a file.
type gzipReader struct {
	member gzip.Reader
	file   *bufio.Reader
	err    error
}

func (g *gzipReader) reset(file *bufio.Reader) error {
	g.file, g.err = file, dropLabels(file)
	if g.err == nil {
		g.err = g.member.Reset(file)
		g.member.Multistream(false)
	}
	return g.err
}

// dropLabels replaces a member's header (RFC 1952, section 2.3) with a bare one, in the
// buffer. The decoder refuses a name or a comment of more than 511 bytes.
func dropLabels(file *bufio.Reader) error {
	const bare, hasSum, hasExtra, hasName, hasComment = "\x1f\x8b\x08\x00\x00\x00\x00\x00\x00\xff", 2, 4, 8, 16
	header, _ := file.Peek(len(bare) + 2)
	if len(header) < len(bare)+2 || string(header[:3]) != bare[:3] || header[3]&(hasName|hasComment) == 0 {
		return nil // the decoder says what is wrong
	}
	flags, end := header[3], len(bare)
	if flags&hasExtra != 0 {
		end += 2 + int(binary.LittleEndian.Uint16(header[end:]))
	}
	for _, label := range []byte{hasName, hasComment} {
		for more := flags&label != 0; more; end++ {
			header, err := file.Peek(end + 1)
			if err != nil {
				return err
			}
			more = header[end] != 0
		}
	}
	if flags&hasSum != 0 {
		end += 2
	}
	header, err := file.Peek(end)
	if err != nil {
		return err
	}
	copy(header[end-len(bare):], bare)
	_, err = file.Discard(end - len(bare))
	return err
}

func (g *gzipReader) Read(p []byte) (n int, err error) {
	for n == 0 && len(p) > 0 && g.err == nil {
		if n, g.err = g.member.Read(p); errors.Is(g.err, io.EOF) {
			g.err = g.nextMember()
		}
	}
	return n, g.err
}

// nextMember returns io.EOF if there is none.
func (g *gzipReader) nextMember() error {
	next, err := g.file.Peek(1)
	switch {
	case err != nil:
		return err
	case next[0] != 0:
		if err := g.reset(g.file); !errors.Is(err, io.EOF) {
			return err
		}
		return io.ErrUnexpectedEOF
	}
	if err := SkipZeros(g.file); err != nil {
		return err
	}
	return errors.New("more data follows a run of zeros; the file is damaged")
}

// SkipZeros moves to the next byte that is not zero, or returns io.EOF.
func SkipZeros(file *bufio.Reader) error {
	for {
		if _, err := file.Peek(1); err != nil {
			return err
		}
		next, _ := file.Peek(file.Buffered())
		rest := bytes.TrimLeft(next, "\x00")
		_, _ = file.Discard(len(next) - len(rest)) // they are buffered
		if len(rest) > 0 {
			return nil
		}
	}
}
