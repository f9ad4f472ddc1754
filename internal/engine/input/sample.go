package input

import (
	"bytes"
	"io"
	"sync/atomic"
)

// A Sample is some of a file's text, read before its tasks.
type Sample struct {
	Start []byte // decoded, and without a byte-order mark
	Whole bool
	// Size is that of all the text, or a guess at it. It is 0 for a pipe that goes on.
	Size int64
	// Windows are stretches from all over a plain file, cut anywhere. The last ends it.
	Windows [][]byte
}

// SampleSizes say how much to read. A plain file that is longer than Start gives
// only a head, and so many windows.
type SampleSizes struct{ Start, Windows, Window int }

// Sample reads the start of a file. What it takes from a pipe is kept for the tasks.
func (q *Queue) Sample(index int, sizes SampleSizes) (Sample, error) {
	s := &source{File: q.files.File(index)}
	s.users.Store(1)
	defer s.release()
	stored, err := q.openForSample(s)
	if err != nil {
		return Sample{}, readError(s.Name, err)
	}
	sample, err := q.sample(s, stored, sizes)
	if err != nil {
		return Sample{}, readError(s.Name, err)
	}
	return sample, nil
}

func (q *Queue) openForSample(s *source) (io.Reader, error) {
	if s.Size != UnknownSize {
		return q.openRaw(q.files, s)
	}
	p := q.files.pipes[s.Index]
	if p == nil {
		p = &pipe{source: &source{File: s.File}, last: true}
		p.source.users.Store(1)
		var err error
		if p.stream, err = q.openRaw(q.files, p.source); err != nil {
			return nil, err
		}
		q.control.OnShutDown(p.close)
		if q.files.pipes == nil {
			q.files.pipes = map[int]*pipe{}
		}
		q.files.pipes[s.Index] = p
	}
	return io.MultiReader(bytes.NewReader(p.kept), keeper{p}), nil
}

// keeper reads on in a pipe, and adds that to what will be read again.
type keeper struct{ *pipe }

func (k keeper) Read(buf []byte) (n int, err error) {
	if k.err == nil {
		n, k.err = k.stream.Read(buf)
		k.kept = append(k.kept, buf[:n]...)
	}
	return n, k.err
}

func (q *Queue) sample(s *source, stored io.Reader, sizes SampleSizes) (sample Sample, err error) {
	counted := &countingReader{stored, new(atomic.Int64)}
	if _, err := q.decode(s, counted, q.head); err != nil {
		return sample, err
	}
	plain := s.raw != nil && s.format == nil
	spread := plain && sizes.Windows > 0 && s.Size > int64(sizes.Start)
	size := sizes.Start
	if spread {
		size = HeadSize
	} else if plain {
		size = min(size, int(s.Size))
	}
	buf := make([]byte, int(s.dataStart)+size+1)
	n, ended, err := fill(s.stream, buf)
	if err != nil {
		return sample, err
	}
	sample.Start, sample.Whole = buf[s.dataStart:min(n, len(buf)-1)], ended
	switch {
	case ended:
		sample.Size = int64(n)
	case plain:
		sample.Size = s.Size
	case s.Size > 0:
		sample.Size = max(int64(float64(s.Size)*float64(n)/float64(counted.count.Load())), int64(n))
	}
	for i := 1; spread && i <= sizes.Windows; i++ {
		window := make([]byte, sizes.Window)
		at := HeadSize + (s.Size-HeadSize-int64(len(window)))/int64(sizes.Windows)*int64(i)
		if i == sizes.Windows {
			at = s.Size - int64(len(window))
		}
		if _, _, err := fill(&section{s.raw, at, s.Size}, window); err != nil {
			return sample, err
		}
		sample.Windows = append(sample.Windows, window)
	}
	return sample, nil
}

// PipeBytes is how much is kept of the pipes.
func (l *Listing) PipeBytes() (total int64) {
	for _, p := range l.pipes {
		total += int64(cap(p.kept))
	}
	return total
}

// Spool copies the pipes of a listing to a temporary file, so that they can be read like files.
func (r *Reader) Spool(l *Listing) error {
	u := unpacker{lister: lister{Listing: l, Reader: r}}
	for index := range l.entries {
		e := &l.entries[index]
		if e.size != UnknownSize {
			continue
		}
		s := &source{File: l.File(index)}
		s.users.Store(1)
		stream, err := r.openRaw(l, s)
		if err == nil {
			err = u.store(e, stream)
		}
		if err == nil {
			err = l.extracted.flush()
		}
		s.release()
		if err != nil {
			return readError(s.Name, err)
		}
		l.bytes += e.size
	}
	l.pipes, l.piped = nil, 0
	return nil
}

// Select returns a listing of the files for which keep says so. They have new indexes.
func (l *Listing) Select(keep func(index int) bool) *Listing {
	some := &Listing{
		folders: l.folders, paths: l.paths, names: l.names, Decoders: l.Decoders, stdin: l.stdin,
		unpacked: true, extracted: l.extracted, pipes: map[int]*pipe{},
	}
	for index, e := range l.entries {
		if keep(index) {
			if p := l.pipes[index]; p != nil {
				some.pipes[some.Len()] = p
			}
			some.append(e)
		}
	}
	return some
}
