package storage

import (
	"context"
	"sync"
)

// A Session is what a file system holds for the length of one run.
type Session interface {
	// Memory is the most that it holds on the heap.
	Memory() int64
	Close()
}

type run struct {
	tempDir string

	mu       sync.Mutex
	sessions map[any]Session // nil once the run has ended
}

type runKey struct{}

// BeginRun returns a context under which file systems may keep sessions, until end is called.
func BeginRun(ctx context.Context, tempDir string) (_ context.Context, end func()) {
	r := &run{tempDir: tempDir, sessions: map[any]Session{}}
	return context.WithValue(ctx, runKey{}, r), func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		for _, session := range r.sessions {
			session.Close()
		}
		r.sessions = nil
	}
}

// SessionOf returns the owner's session, which start makes at the first call of a run.
// Outside a run each call has a session of its own. release ends the caller's use of it.
func SessionOf[S Session](ctx context.Context, owner any, start func(tempDir string) S) (session S, release func()) {
	r, inRun := ctx.Value(runKey{}).(*run)
	if !inRun {
		r = &run{}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.sessions == nil {
		session = start(r.tempDir)
		return session, session.Close
	}
	if r.sessions[owner] == nil {
		r.sessions[owner] = start(r.tempDir)
	}
	return r.sessions[owner].(S), func() {}
}

// SessionMemory is what the sessions that a run has started so far may hold.
func SessionMemory(ctx context.Context) (bytes int64) {
	if r, inRun := ctx.Value(runKey{}).(*run); inRun {
		r.mu.Lock()
		defer r.mu.Unlock()
		for _, session := range r.sessions {
			bytes += session.Memory()
		}
	}
	return bytes
}
