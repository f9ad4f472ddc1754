package disk

import (
	"os"
	"sync"
	"sync/atomic"
)

// cacheStep is short because no signal interrupts a call on the page cache.
const cacheStep = 8 << 20

// Uncache takes a stretch of the file out of the page cache, where it can.
func (f *File) Uncache(from, to int64) {
	for from < to {
		end := min((from/cacheStep+1)*cacheStep, to)
		uncache(f.os, from, end-from)
		from = end
	}
}

// UncacheWrites makes a file from [Staging.Create] go to the disk in the background,
// and then leave the page cache. On a slow disk that falls behind, and holds up no write.
func (f *File) UncacheWrites() { f.behind.active.Store(true) }

// follower does the work of [File.UncacheWrites], on a goroutine that ends whenever it has caught up.
type follower struct {
	written atomic.Int64
	active  atomic.Bool

	running sync.Mutex // guards the rest
	next    int64
	err     error
}

func (w *follower) wrote(f *os.File, bytes int64) {
	w.written.Add(bytes)
	if !w.running.TryLock() {
		return
	}
	if !w.due() {
		w.running.Unlock()
		return
	}
	go func() {
		defer w.running.Unlock()
		for due := true; due; due = w.due() {
			w.err = settle(f, w.next)
			uncache(f, w.next, cacheStep)
			w.next += cacheStep
		}
	}()
}

// due leaves alone the end of the file, where a page may be half written.
func (w *follower) due() bool {
	return w.err == nil && w.active.Load() && w.next+3*cacheStep <= w.written.Load()
}

// stop waits for the current step. It returns the disk's error, which the kernel reports only once.
func (w *follower) stop() error {
	w.active.Store(false)
	w.running.Lock()
	defer w.running.Unlock()
	return w.err
}
