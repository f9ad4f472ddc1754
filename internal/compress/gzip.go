package compress

import (
	"bufio"
	"bytes"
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
	g.file, g.err = file, g.member.Reset(file)
	g.member.Multistream(false)
	return g.err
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
	for err == nil {
		if next, err = g.file.Peek(g.file.Size()); len(bytes.TrimLeft(next, "\x00")) > 0 {
			return errors.New("more data follows a run of zeros; the file is damaged")
		}
		_, _ = g.file.Discard(len(next)) // they are buffered
	}
	return err
}
