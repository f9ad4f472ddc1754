package disk

import (
	"os"
	"sync"
	"sync/atomic"
)

const (
	// settleStep is short because no signal interrupts a wait for the disk.
	settleStep = 16 << 20
	// cachedOutput is how much of an output is left in the page cache.
	cachedOutput = 1 << 30
)

// follower moves a long output from the page cache to the disk, behind its
// writer. The writer then reuses the same few pages, and pushes out no spills.
// It never waits for the follower, which on a slow disk just falls behind.
type follower struct {
	written atomic.Int64
	stopped atomic.Bool

	running sync.Mutex // guards the rest
	next    int64
	err     error
}

// wrote notes that the file has grown. A nil follower ignores it.
func (w *follower) wrote(f *os.File, bytes int64) {
	if w == nil {
		return
	}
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
		for ; w.due(); w.next += settleStep {
			w.err = settle(f, w.next)
			uncache(f, w.next, settleStep)
		}
	}()
}

// due leaves alone the end of the file, where a page may be half written.
func (w *follower) due() bool {
	return w.err == nil && !w.stopped.Load() && w.next+3*settleStep <= w.written.Load()
}

// stop returns the disk's error, which the kernel reports only once.
func (w *follower) stop() error {
	if w == nil {
		return nil
	}
	w.stopped.Store(true)
	w.running.Lock()
	defer w.running.Unlock()
	return w.err
}
