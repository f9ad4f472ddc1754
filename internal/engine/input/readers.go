package input

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"sync/atomic"
)

// section reads an exact stretch of a file.
type section struct {
	file    io.ReaderAt
	at, end int64
}

func (s *section) Read(p []byte) (int, error) {
	if s.at >= s.end {
		return 0, io.EOF
	}
	p = p[:min(int64(len(p)), s.end-s.at)]
	n, err := s.file.ReadAt(p, s.at)
	s.at += int64(n)
	switch {
	case n == len(p):
		return n, nil
	case errors.Is(err, io.EOF):
		return n, errShrank
	}
	return n, err
}

type countingReader struct {
	io.Reader
	count *atomic.Int64
}

func (c *countingReader) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	c.count.Add(int64(n))
	return n, err
}

// fill reads until buf is full or r ends. Unlike io.ReadFull, it tells the
// proper end of r from a decompressor's io.ErrUnexpectedEOF.
func fill(r io.Reader, buf []byte) (n int, ended bool, err error) {
	for n < len(buf) && err == nil {
		var got int
		got, err = r.Read(buf[n:])
		n += got
	}
	if err == io.EOF { //nolint:errorlint // a wrapped EOF is a failure
		return n, true, nil
	}
	return n, false, err
}

// peek returns the head of r in buf, and a reader of all of r.
func peek(r io.Reader, buf []byte) (head []byte, all io.Reader, err error) {
	n, ended, err := fill(r, buf)
	all = bytes.NewReader(slices.Clone(buf[:n]))
	if !ended {
		all = io.MultiReader(all, r)
	}
	return buf[:n], all, err
}
