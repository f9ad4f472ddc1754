package input

import (
	"bytes"
	"cmp"
	"io"
	"iter"
	"math"
)

// A Span is a stretch of the file of that index.
type Span struct {
	File       int
	Start, End int64
}

// Spans foretells the splits from the listing alone. Pipes are left out.
func (l *Listing) Spans(splitSize int64) iter.Seq[Span] {
	return func(yield func(Span) bool) {
		for index, e := range l.entries {
			file := l.File(index)
			for start, more := int64(0), file.Size != UnknownSize; more; {
				end := file.Size
				if !e.packed && splitSize > 0 {
					end = splitEnd(start, file.Size, splitSize)
				}
				if !yield(Span{index, start, end}) {
					return
				}
				start, more = end, end < file.Size
			}
		}
	}
}

// FrameFiles frames the first count files, and reads no records. A file is
// divisible if a reader can find a record from any offset.
func (q *Queue) FrameFiles(count int, visit func(file File, framing Framing, divisible bool)) error {
	for q.nextFile < count {
		if err := cmp.Or(q.beginFile(), q.control.Err()); err != nil {
			return err
		}
		s := q.current
		visit(q.files.File(s.Index), s.framing, s.Parquet != nil || s.raw != nil && s.framing.States() == 1)
		q.endFile()
	}
	return nil
}

// TaskFor is Next for a span that another process has chosen.
func (q *Queue) TaskFor(span Span, buffers *Buffers) (*Task, error) {
	q.endFile()
	q.nextFile = span.File
	if err := q.beginFile(); err != nil {
		return nil, err
	}
	s := q.current
	q.offset = span.Start
	t, err := q.Next(buffers)
	if err != nil {
		return nil, err
	}
	switch {
	case s.raw != nil:
		t.end = span.End
	case span.End < s.Size:
		t.quota = span.End
	default:
		t.quota = math.MaxInt64
	}
	q.bad.nextLine, q.bad.uncounted = 0, nil
	t.counts.firstOfFile = span.Start <= s.dataStart || s.Parquet != nil
	if !t.counts.firstOfFile {
		q.bad.uncounted = func() int64 { return q.lineAt(s, span.Start) }
	}
	return t, nil
}

// lineAt is the number of the first line of the split that starts at offset.
// It reads all that comes before, which is worth it only to place a failure.
func (q *Queue) lineAt(s *source, offset int64) int64 {
	line := int64(1)
	var before io.Reader = &section{s.raw, 0, offset}
	if s.format != nil {
		var err error
		if before, err = s.format.Open(s.rawHead, &section{s.raw, 0, s.Size}, 0, offset, q.plan.MaxRecord); err != nil {
			return line
		}
	} else if endsAtNewline(s.framing) {
		line++ // the line that holds offset belongs to the split before
	}
	for buf := make([]byte, q.plan.Chunk); ; {
		n, err := before.Read(buf)
		line += int64(bytes.Count(buf[:n], newline))
		if err != nil {
			return line
		}
	}
}
