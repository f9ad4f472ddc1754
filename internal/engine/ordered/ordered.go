// Package ordered lets tasks that run at once write as if they ran in turn.
//
// A [Sequence] is a queue of turns in front of one writer. The oldest turn writes
// through. The others buffer their bytes in [Pages], and wait when those run
// out. A finished turn leaves its pages in the queue, so that its worker can
// go on; whoever finishes the oldest turn writes them out. The oldest turn
// needs no page, so something can always proceed.
package ordered

import (
	"context"
	"io"
	"sync"

	"github.com/mrbatch/mrbatch/internal/sys/offheap"
)

const (
	pageSize = 256 << 10
	// maxQueued bounds the finished turns behind a slow one.
	maxQueued = 256
)

// Pages is the memory of any number of sequences. Cancelling its context ends all waiting.
type Pages struct {
	ctx     context.Context
	stop    func() bool
	mu      sync.Mutex
	changed sync.Cond
	memory  []byte
	unused  []byte   // never touched, so not resident
	free    [][]byte // the last freed is the warmest
}

// NewPages makes a pool of size bytes, which may be none.
func NewPages(ctx context.Context, size int64) (*Pages, error) {
	p := &Pages{ctx: ctx}
	if size >= pageSize {
		var err error
		if p.memory, err = offheap.Alloc(int(size)); err != nil {
			return nil, err
		}
	}
	p.unused, p.changed.L = p.memory, &p.mu
	p.stop = context.AfterFunc(ctx, func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.changed.Broadcast()
	})
	return p, nil
}

// Close frees the memory, once no turn is running.
func (p *Pages) Close() {
	p.stop()
	offheap.Free(p.memory)
}

func (p *Pages) take() (page []byte) {
	if n := len(p.free); n > 0 {
		page, p.free = p.free[n-1], p.free[:n-1]
	} else if len(p.unused) >= pageSize {
		page, p.unused = p.unused[:0:pageSize], p.unused[pageSize:]
	}
	return page
}

// await blocks until ready, which runs under the lock, reports true.
func (p *Pages) await(ready func() bool) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	for p.ctx.Err() == nil && !ready() {
		p.changed.Wait()
	}
	return context.Cause(p.ctx)
}

func (p *Pages) release(page []byte) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.free = append(p.free, page[:0])
	p.changed.Broadcast()
}

// Sequence orders the turns on one writer.
type Sequence struct {
	pool  *Pages
	w     io.Writer
	queue []*Turn
}

// NewSequence returns a sequence that writes to w, from one goroutine at a time.
func (p *Pages) NewSequence(w io.Writer) *Sequence { return &Sequence{pool: p, w: w} }

// Turn is one task's place in a sequence.
type Turn struct {
	sequence *Sequence
	pages    [][]byte
	done     bool
	retire   func() error
}

// Next joins the end of the queue.
func (s *Sequence) Next() *Turn {
	s.pool.mu.Lock()
	defer s.pool.mu.Unlock()
	t := &Turn{sequence: s}
	s.queue = append(s.queue, t)
	return t
}

func (t *Turn) atHead() bool { return t.sequence.queue[0] == t }

func (t *Turn) Write(data []byte) (int, error) {
	pool, size := t.sequence.pool, len(data)
	for len(data) > 0 {
		var atHead bool
		err := pool.await(func() bool {
			atHead = t.atHead()
			return atHead || t.makeRoom()
		})
		if err != nil {
			return 0, err
		}
		if atHead {
			if err := t.flush(); err != nil {
				return 0, err
			}
			_, err := t.sequence.w.Write(data)
			return size, err
		}
		page := &t.pages[len(t.pages)-1]
		n := min(len(data), pageSize-len(*page))
		*page, data = append(*page, data[:n]...), data[n:]
	}
	return size, nil
}

func (t *Turn) makeRoom() bool {
	if n := len(t.pages); n > 0 && len(t.pages[n-1]) < pageSize {
		return true
	}
	page := t.sequence.pool.take()
	if page != nil {
		t.pages = append(t.pages, page)
	}
	return page != nil
}

func (t *Turn) flush() error {
	pool := t.sequence.pool
	for ; len(t.pages) > 0; t.pages = t.pages[1:] {
		if err := context.Cause(pool.ctx); err != nil {
			return err
		}
		if _, err := t.sequence.w.Write(t.pages[0]); err != nil {
			return err
		}
		pool.release(t.pages[0])
	}
	return nil
}

// Wait blocks until every earlier turn has retired.
func (t *Turn) Wait() error { return t.sequence.pool.await(t.atHead) }

// Done ends the turn. retire, if not nil, runs after the turn's bytes are
// written and before any of the next turn's, perhaps on another goroutine,
// whose Done then returns its error.
func (t *Turn) Done(retire func() error) error {
	sequence := t.sequence
	var drain bool
	err := sequence.pool.await(func() bool {
		drain = t.atHead()
		t.retire, t.done = retire, drain || len(sequence.queue) <= maxQueued
		return t.done
	})
	for drain && err == nil {
		if err = t.flush(); err == nil && t.retire != nil {
			err = t.retire()
		}
		if err == nil {
			t = sequence.pop()
			drain = t != nil
		}
	}
	return err
}

// pop removes the head, and returns the new one if that is finished too.
func (s *Sequence) pop() *Turn {
	s.pool.mu.Lock()
	defer s.pool.mu.Unlock()
	s.queue[0], s.queue = nil, s.queue[1:]
	s.pool.changed.Broadcast()
	if len(s.queue) > 0 && s.queue[0].done {
		return s.queue[0]
	}
	return nil
}
