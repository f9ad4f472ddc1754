package s3

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"net"
	"os"
	"runtime"
	"sync"

	"github.com/mrbatch/mrbatch/internal/sys/disk"
)

const (
	// knownPaths is how many objects and folders a session remembers.
	knownPaths = 2048
	// sessionMemory covers the library, the root certificates, a page of a listing and the known paths.
	sessionMemory = 3 << 20
	// connectionMemory covers TLS's and HTTP's buffers and goroutines, and a share of the cache's index.
	connectionMemory = 128 << 10
)

// connections is how many downloads may run ahead of the readers.
func connections() int { return min(max(2*runtime.GOMAXPROCS(0), 8), 64) }

// A Session reads and writes for one run. It may describe an object as it was earlier
// in the run, and then reads that version or fails. It is safe for concurrent use.
type Session struct {
	*Client
	tempDir string
	parts   chan struct{} // holds a token for each part that is being sent

	alive context.Context
	end   context.CancelFunc
	tasks sync.WaitGroup

	mu     sync.Mutex
	known  map[Path]*object
	oldest []Path // the keys of known, in order of arrival
	cache  cache
}

// An object is what a session has found at a path, or is about to.
type object struct {
	path  Path
	ready chan struct{} // closed once info or err is set
	*info
	err error

	// Under the session's lock:
	readers int // open ones
	unread  int // blocks in the cache
}

// NewSession returns a session that keeps its files in tempDir, or the system's if that is empty.
func (c *Client) NewSession(tempDir string) *Session {
	s := &Session{Client: c, tempDir: cmp.Or(tempDir, os.TempDir()), parts: make(chan struct{}, partsAtOnce), known: map[Path]*object{}}
	s.alive, s.end = context.WithCancel(context.Background())
	s.cache.init(&s.mu, connections())
	return s
}

// Memory is the most that the session holds. Each worker may have a request of its own.
func (s *Session) Memory() int64 {
	return sessionMemory + int64(s.cache.connections*3/2+partsAtOnce)*connectionMemory
}

// Close ends the downloads and frees the cache. Outputs are aborted by their owners.
func (s *Session) Close() {
	s.mu.Lock()
	s.end()
	s.mu.Unlock()
	s.tasks.Wait()
	if s.cache.file != nil {
		_ = s.cache.file.Close() // nothing in it is needed
	}
}

// spawn starts a download, which ends with ctx or the session. It needs the lock.
func (s *Session) spawn(ctx context.Context, download func(context.Context)) error {
	if s.alive.Err() != nil {
		return net.ErrClosed
	}
	s.cache.downloads++
	s.tasks.Go(func() {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		defer context.AfterFunc(s.alive, cancel)()
		download(ctx)
		s.mu.Lock()
		defer s.mu.Unlock()
		s.cache.downloads--
	})
	return nil
}

// remember needs the lock.
func (s *Session) remember(o *object) {
	if len(s.oldest) == knownPaths {
		delete(s.known, s.oldest[0])
		s.oldest = s.oldest[1:]
	}
	s.known[o.path], s.oldest = o, append(s.oldest, o.path)
}

// lookUp starts to find out what is at p, unless that is known. It needs the lock.
func (s *Session) lookUp(ctx context.Context, p Path) (*object, error) {
	if o := s.known[p]; o != nil {
		return o, nil
	}
	o := &object{path: p, ready: make(chan struct{})}
	err := s.spawn(ctx, func(own context.Context) { s.probe(own, ctx, o) })
	if err == nil {
		s.remember(o)
	}
	return o, err
}

func (s *Session) find(ctx context.Context, p Path) (*object, error) {
	s.mu.Lock()
	o, err := s.lookUp(ctx, p)
	s.mu.Unlock()
	if err != nil {
		return nil, err
	}
	<-o.ready
	return o, o.err
}

// Prefetch starts on an object that is soon to be opened, if a connection is free.
func (s *Session) Prefetch(ctx context.Context, p Path) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.cache.downloads < s.cache.connections*3/2 {
		_, _ = s.lookUp(ctx, p) // opening it will fail too
	}
}

// Stat is [Client.Stat] for a path that is likely to be read.
func (s *Session) Stat(ctx context.Context, p Path) (fs.FileInfo, error) {
	o, err := s.find(ctx, p)
	if err != nil {
		return nil, p.fail("stat", err)
	}
	return o.info, nil
}

func (s *Session) tempFile(ctx context.Context) (*disk.File, error) {
	file, err := disk.Temp(ctx, s.tempDir)
	return file, s.tempError(err)
}

// tempError does not wrap its cause, which would be taken for one at the object.
func (s *Session) tempError(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("S3's data passes through the temporary directory %s: %s (choose another with TMPDIR, or a job's -T)", s.tempDir, err.Error())
}
