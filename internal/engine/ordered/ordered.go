// Package ordered lets tasks that run at once write as if they ran in turn.
//
// A [Lane] is a queue of turns in front of one writer. The oldest turn writes
// through. The others fill pages from a bounded [Pool], and wait when it is
// empty. A finished turn leaves its pages in the queue, so that its worker can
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

// Pool is the memory of any number of lanes. Cancelling its context ends all waiting.
type Pool struct {
	ctx     context.Context
	stop    func() bool
	mu      sync.Mutex
	changed sync.Cond
	memory  []byte
	unused  []byte   // never touched, so not resident
	free    [][]byte // the last freed is the warmest
}

// NewPool makes a pool of size bytes, which may be none.
func NewPool(ctx context.Context, size int64) (*Pool, error) {
	p := &Pool{ctx: ctx}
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
func (p *Pool) Close() {
	p.stop()
	offheap.Free(p.memory)
}

func (p *Pool) take() (page []byte) {
	if n := len(p.free); n > 0 {
		page, p.free = p.free[n-1], p.free[:n-1]
	} else if len(p.unused) >= pageSize {
		page, p.unused = p.unused[:0:pageSize], p.unused[pageSize:]
	}
	return page
}

// await blocks until ready, which runs under the lock, reports true.
func (p *Pool) await(ready func() bool) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	for p.ctx.Err() == nil && !ready() {
		p.changed.Wait()
	}
	return context.Cause(p.ctx)
}

func (p *Pool) release(page []byte) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.free = append(p.free, page[:0])
	p.changed.Broadcast()
}

// Lane orders the turns on one writer.
type Lane struct {
	pool  *Pool
	w     io.Writer
	queue []*Turn
}

// NewLane returns a lane that writes to w, from one goroutine at a time.
func (p *Pool) NewLane(w io.Writer) *Lane { return &Lane{pool: p, w: w} }

// Turn is one task's place in a lane.
type Turn struct {
	lane   *Lane
	pages  [][]byte
	done   bool
	retire func() error
}

// Next joins the end of the queue.
func (l *Lane) Next() *Turn {
	l.pool.mu.Lock()
	defer l.pool.mu.Unlock()
	t := &Turn{lane: l}
	l.queue = append(l.queue, t)
	return t
}

func (t *Turn) atHead() bool { return t.lane.queue[0] == t }

func (t *Turn) Write(data []byte) (int, error) {
	pool, size := t.lane.pool, len(data)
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
			_, err := t.lane.w.Write(data)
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
	page := t.lane.pool.take()
	if page != nil {
		t.pages = append(t.pages, page)
	}
	return page != nil
}

func (t *Turn) flush() error {
	pool := t.lane.pool
	for ; len(t.pages) > 0; t.pages = t.pages[1:] {
		if err := context.Cause(pool.ctx); err != nil {
			return err
		}
		if _, err := t.lane.w.Write(t.pages[0]); err != nil {
			return err
		}
		pool.release(t.pages[0])
	}
	return nil
}

// Wait blocks until every earlier turn has retired.
func (t *Turn) Wait() error { return t.lane.pool.await(t.atHead) }

// Done ends the turn. retire, if not nil, runs after the turn's bytes are
// written and before any of the next turn's, perhaps on another goroutine,
// whose Done then returns its error.
func (t *Turn) Done(retire func() error) error {
	lane := t.lane
	var drain bool
	err := lane.pool.await(func() bool {
		drain = t.atHead()
		t.retire, t.done = retire, drain || len(lane.queue) <= maxQueued
		return t.done
	})
	for drain && err == nil {
		if err = t.flush(); err == nil && t.retire != nil {
			err = t.retire()
		}
		if err == nil {
			t = lane.pop()
			drain = t != nil
		}
	}
	return err
}

// pop removes the head, and returns the new one if that is finished too.
func (l *Lane) pop() *Turn {
	l.pool.mu.Lock()
	defer l.pool.mu.Unlock()
	l.queue[0], l.queue = nil, l.queue[1:]
	l.pool.changed.Broadcast()
	if len(l.queue) > 0 && l.queue[0].done {
		return l.queue[0]
	}
	return nil
}
