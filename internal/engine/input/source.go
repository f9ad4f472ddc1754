package input

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"slices"
	"sync/atomic"

	"github.com/mrbatch/mrbatch/internal/engine/memory"
)

const byteOrderMark = "\xef\xbb\xbf"

// source is an open input file. It is read in one of three ways: plain text
// and containers by splits, Parquet by row groups, and anything else as one stream.
type source struct {
	File
	framing      Framing
	marked       bool // it opens with a byte-order mark
	skippedLines int64
	memory       int64 // that a reader of it holds

	raw       io.ReaderAt // with format, or plain from dataStart on
	dataStart int64
	format    Format
	rawHead   []byte
	stream    io.Reader
	rowGroups []RowGroup

	closeLines func() // of the container's reader behind stream
	closers    []func()
	users      atomic.Int32
}

func (s *source) release() {
	if s.users.Add(-1) == 0 {
		for _, closeOne := range slices.Backward(s.closers) {
			closeOne()
		}
	}
}

// open opens a file and frames it. buf has room for a head and a byte-order mark.
func (q *Queue) open(file File, buf []byte) (*source, error) {
	s := &source{File: file, framing: Lines}
	s.users.Store(1)
	if err := q.prepare(s, buf); err != nil {
		s.release()
		return nil, err
	}
	return s, nil
}

func (q *Queue) prepare(s *source, buf []byte) error {
	stored, err := q.openRaw(q.files, s)
	if err != nil {
		return readError(s.Name, err)
	}
	if q.files.IsParquet(s.Index) {
		return q.frameParquet(s)
	}
	// What is read now is progress only if the file turns out to be a stream.
	counted := &countingReader{stored, new(atomic.Int64)}
	head, err := q.decode(s, counted, buf)
	if errors.Is(err, errNotLines) { // another process has listed it
		return q.frameParquet(s)
	}
	if err != nil {
		return readError(s.Name, err)
	}
	if len(head) > 0 {
		if err := q.applyFrame(s, head); err != nil {
			return err
		}
	}
	return q.settle(s, counted)
}

// openRaw returns the file's bytes, and sets s.raw if they can be read at random.
func (r *Reader) openRaw(files *Listing, s *source) (io.Reader, error) {
	e := files.entries[s.Index]
	switch p := files.pipes[s.Index]; {
	case p != nil:
		s.closers = append(s.closers, p.close)
		return p, nil
	case e.extracted && e.size == 0:
		return bytes.NewReader(nil), nil
	case e.extracted:
		s.raw = files.extracted.open(e)
		return &section{s.raw, 0, e.size}, nil
	case s.Name == stdinName && e.size == UnknownSize:
		return r.opts.Stdin, nil
	case s.Name == stdinName:
		s.raw = files.stdin
		return &section{s.raw, 0, e.size}, nil
	}
	system, err := r.opts.Systems.For(s.Name)
	if err != nil {
		return nil, err
	}
	r.prefetchListed(files, s)
	f, err := system.Open(r.control.Context(), s.Name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, errGone
	} else if err != nil {
		return nil, err
	}
	s.closers = append(s.closers, func() { f.Close() })
	switch e.size {
	case UnknownSize:
		return f, nil
	case 0: // as the files in /proc claim to be
		// One that has grown since it was listed may be this run's standard output.
		if info, err := r.describe(system, s.Name, f); err != nil || info.Size() > 0 && e.stamp != generated {
			return bytes.NewReader(nil), err
		}
		return io.NewSectionReader(f, 0, math.MaxInt64), nil
	}
	s.raw, err = r.verify(system, s.Name, f, e)
	return &section{s.raw, 0, e.size}, err
}

func (q *Queue) applyFrame(s *source, head []byte) error {
	q.files.HasText.Store(true)
	if q.job.Frame == nil {
		return nil
	}
	framing, err := q.job.Frame(s.File, head)
	length := len(head)
	for size := 2 * HeadSize; errors.Is(err, ErrShortHead) && length == size/2; size *= 2 {
		if int64(size/2) > q.plan.MaxRecord {
			return fmt.Errorf("%w (--max-record raises the limit)", err)
		}
		buf := make([]byte, int(s.dataStart)+size+1)
		if head, s.stream, err = peek(s.stream, buf[:len(buf)-1]); err != nil {
			return readError(s.Name, err)
		}
		head = head[s.dataStart:]
		length = len(head)
		if length < size && length%HeadSize == 0 {
			head = append(head, '\n')
		}
		framing, err = q.job.Frame(s.File, head)
	}
	if err != nil {
		return err
	}
	s.framing = cmp.Or(framing, Lines)
	skip := min(s.framing.Skip(), length)
	if err := q.checkHeader(s.Name, head[:skip]); err != nil {
		return err
	}
	s.dataStart += int64(skip)
	s.skippedLines = int64(bytes.Count(head[:skip], newline))
	return nil
}

// checkHeader refuses a last skipped line that is too long. A job keeps a header's names
// in several forms until the run ends, and the plan has set nothing aside for them.
func (q *Queue) checkHeader(name string, skipped []byte) error {
	const share = 64
	skipped = bytes.TrimRight(skipped, "\r\n")
	size := int64(len(skipped) - 1 - bytes.LastIndexAny(skipped, "\r\n"))
	if size <= max(q.plan.Memory/share, 2*HeadSize) {
		return nil
	}
	return &memory.Error{What: fmt.Sprintf("the header of %s, which has %s", displayName(name), memory.Show(size)), Need: share * size}
}

// settle decides between splits and a stream, now that the framing is known.
func (q *Queue) settle(s *source, counted *countingReader) error {
	// A container splits between its own records, which are then lines.
	if s.framing.States() == 0 || s.format != nil && (s.dataStart > 0 || s.framing.States() > 1 || !endsAtNewline(s.framing)) {
		s.raw = nil
	}
	if s.raw != nil {
		s.stream = nil
		if s.closeLines != nil {
			s.closeLines() // each split opens its own
		}
		return nil
	}
	total := &q.meter.InputBytes
	total.Add(counted.count.Load())
	counted.count = total
	if _, err := io.CopyN(io.Discard, s.stream, s.dataStart); err != nil {
		return readError(s.Name, err)
	}
	return nil
}

func endsAtNewline(framing Framing) bool {
	_, first, _ := framing.Scan(0, newline)
	return first == 1
}
