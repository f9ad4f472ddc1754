package s3

import (
	"context"
	"io"
	"io/fs"
	"slices"
)

const (
	// spanBlocks are fetched at once of a stretch that is announced.
	spanBlocks = 1 << 20 / blockSize
	mostSpans  = 1024
)

// A Reader reads one version of an object at any offset, from any number of goroutines.
//
// It fetches as far ahead of a read as the reads before it reach back. So a scan soon keeps
// all connections busy, while a look at a few places fetches little else.
type Reader struct {
	ctx     context.Context
	session *Session
	object  *object
	next    int64 // of Read

	// Under the session's lock:
	spans  []span
	closed bool
}

type span struct{ start, end int64 }

// Open opens an object.
func (s *Session) Open(ctx context.Context, p Path) (*Reader, error) {
	o, err := s.find(ctx, p)
	if err == nil && o.isDir {
		err = errIsDir
	}
	if err != nil {
		return nil, p.fail("open", err)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.cache.countReader(o, 1)
	return &Reader{ctx: ctx, session: s, object: o}, nil
}

// Close leaves the blocks in the cache, for the next reader of the object.
func (r *Reader) Close() error {
	r.session.mu.Lock()
	defer r.session.mu.Unlock()
	if !r.closed {
		r.closed = true
		r.session.cache.countReader(r.object, -1)
	}
	return nil
}

// Read is for one goroutine.
func (r *Reader) Read(p []byte) (int, error) {
	n, err := r.ReadAt(p, r.next)
	r.next += int64(n)
	return n, err
}

// ReadAt implements [io.ReaderAt].
func (r *Reader) ReadAt(p []byte, offset int64) (n int, err error) {
	if offset < 0 {
		return 0, r.object.path.fail("read", fs.ErrInvalid)
	}
	want := int(max(0, min(int64(len(p)), r.object.size-offset)))
	for n < want {
		at := offset + int64(n)
		size := min(want-n, int(blockSize-at%blockSize))
		if err := r.readBlock(p[n:n+size], at, offset+int64(want), n == 0); err != nil {
			return n, r.object.path.fail("read", err)
		}
		n += size
	}
	if want < len(p) {
		return want, io.EOF
	}
	return want, nil
}

// readBlock reads from one block, as part of a read that goes on to end.
func (r *Reader) readBlock(p []byte, offset, end int64, first bool) error {
	s, cache, index := r.session, &r.session.cache, offset/blockSize
	s.mu.Lock()
	defer s.mu.Unlock()
	b := cache.find(r.object, index)
	missing := b == nil
	if missing {
		r.request(offset, end)
		if b = cache.find(r.object, index); b == nil {
			return fs.ErrClosed // the session has ended
		}
	}
	b.pins++
	defer func() { b.pins-- }()
	if !missing && !b.read && (first || index%spanBlocks == 0) {
		r.request(offset, end)
	}
	cache.markRead(b)
	cache.byUse.MoveToBack(b.use)
	for b.pending {
		cache.arrived.Wait()
	}
	if b.err != nil {
		return b.err
	}
	s.mu.Unlock()
	defer s.mu.Lock()
	_, err := cache.file.ReadAt(p, b.place+offset%blockSize)
	return s.tempError(err)
}

// request fetches what is missing of a read, and of what is likely to follow it. It needs the lock.
func (r *Reader) request(start, end int64) {
	cache, o := &r.session.cache, r.object
	first, needed, limit := start/blockSize, blocksIn(end), blocksIn(o.size)
	ahead := cache.history(o, first)
	if i := slices.IndexFunc(r.spans, func(s span) bool { return s.start <= start && end <= s.end }); i >= 0 {
		ahead, limit = max(ahead, spanBlocks), min(limit, blocksIn(r.spans[i].end))
	} else if ahead == first && needed > headBlocks { // the object is being read from its start
		ahead = max(ahead, requestBlocks)
	} else if ahead < headBlocks || needed <= headBlocks {
		ahead = 0
	}
	for index := first; index < min(needed+ahead, limit); {
		switch spare := cache.mayReadAhead(); {
		case cache.find(o, index) != nil:
			index++
		case index == first && !spare:
			index = r.session.fetch(r.ctx, o, index, needed)
		case index == first || spare && cache.downloads < cache.connections:
			index = r.session.fetch(r.ctx, o, index, min(max(needed, index+1)+ahead, limit))
		default:
			return
		}
	}
}

// Expect starts to fetch a stretch, and keeps reads within it from fetching past its end.
func (r *Reader) Expect(offset, length int64) {
	cache := &r.session.cache
	if length = min(length, r.object.size-offset); offset < 0 || length <= 0 {
		return
	}
	r.session.mu.Lock()
	defer r.session.mu.Unlock()
	if len(r.spans) == mostSpans {
		r.spans = r.spans[1:]
	}
	r.spans = append(r.spans, span{offset, offset + length})
	if cache.mayReadAhead() && cache.downloads < cache.connections {
		r.request(offset, offset+1)
	}
}
