package input

import "io"

// Open returns the decoded text of a file, for a job that reads it by itself.
func (q *Queue) Open(index int) (io.ReadCloser, error) {
	s, err := q.open(q.files.File(index), q.head)
	if err != nil {
		return nil, err
	}
	return &openText{source: s}, nil
}

// OpenMemory is the most that a file from Open holds.
func (q *Queue) OpenMemory() int64 {
	bytes := q.files.Decoders.Memory() + 3*HeadSize // a copy of its start at each step of decoding
	if q.files.Decoders.Memory() == 0 && q.opts.Encoding == "" {
		bytes = HeadSize
	}
	return bytes
}

type openText struct {
	*source
	closed bool
}

func (t *openText) Read(p []byte) (int, error) {
	n, err := t.stream.Read(p)
	if err != nil && err != io.EOF { //nolint:errorlint // a wrapped EOF is a failure
		err = readError(t.Name, err)
	}
	return n, err
}

func (t *openText) Close() error {
	if !t.closed {
		t.closed = true
		t.release()
	}
	return nil
}

// Unsplit is a FrameFunc for files that are only opened.
func Unsplit(File, []byte) (Framing, error) { return unsplit{Lines}, nil }

type unsplit struct{ Framing }

func (unsplit) States() int { return 0 }
