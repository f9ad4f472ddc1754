package s3

import (
	"container/list"
	"sync"

	"github.com/mrbatch/mrbatch/internal/sys/disk"
)

const (
	blockSize = 64 << 10
	// requestBlocks is the most that one request fetches.
	requestBlocks = 4 << 20 / blockSize
)

// cache is the index of a temporary file of blocks. Its methods need the session's lock.
type cache struct {
	file        *disk.File // nil until a block arrives
	blocks      map[blockKey]*block
	byUse       list.List // of blocks, the longest unused first
	arrived     sync.Cond
	connections int // that may read ahead
	downloads   int // that are running
	unread      int // blocks of open objects
}

type blockKey struct {
	object *object
	index  int64
}

type block struct {
	blockKey
	place   int64 // in the file
	use     *list.Element
	pending bool // it is being fetched
	err     error
	read    bool
	pins    int // readers that are waiting for it or copying it
}

func (c *cache) init(lock sync.Locker, connections int) {
	c.arrived.L, c.connections, c.blocks = lock, connections, map[blockKey]*block{}
}

// window is how many blocks may be fetched ahead of a reader.
func (c *cache) window() int { return c.connections * requestBlocks }

// mayReadAhead holds back once blocks would be pushed out before they are read.
func (c *cache) mayReadAhead() bool { return c.unread < c.window()*3/2 }

func (c *cache) find(o *object, index int64) *block { return c.blocks[blockKey{o, index}] }

// add makes room for a block that is about to be fetched.
func (c *cache) add(o *object, index int64) *block {
	b := &block{blockKey: blockKey{o, index}, place: int64(c.byUse.Len()) * blockSize, pending: true}
	for use := c.byUse.Front(); use != nil && c.byUse.Len() >= 3*c.window(); use = use.Next() {
		if old := use.Value.(*block); !old.pending && old.pins == 0 {
			c.forget(old)
			c.byUse.Remove(use)
			b.place = old.place
			break
		}
	}
	b.use, c.blocks[b.blockKey] = c.byUse.PushBack(b), b
	c.countUnread(o, 1)
	return b
}

// forget takes a block out of the index. Its place is used again in its turn.
func (c *cache) forget(b *block) {
	c.markRead(b)
	if c.blocks[b.blockKey] == b {
		delete(c.blocks, b.blockKey)
	}
}

func (c *cache) markRead(b *block) {
	if !b.read {
		b.read = true
		c.countUnread(b.object, -1)
	}
}

func (c *cache) countUnread(o *object, change int) {
	if o.unread += change; o.readers > 0 {
		c.unread += change
	}
}

// countReader notes that an object is opened or closed. What a closed one left unread holds nothing back.
func (c *cache) countReader(o *object, change int) {
	if o.readers > 0 {
		c.unread -= o.unread
	}
	if o.readers += change; o.readers > 0 {
		c.unread += o.unread
	}
}

// settle ends the wait for blocks. One that has failed is fetched again if it is asked for.
func (c *cache) settle(blocks []*block, err error) {
	for _, b := range blocks {
		if b.pending, b.err = false, err; err != nil {
			c.forget(b)
		}
	}
	c.arrived.Broadcast()
}

// history counts the blocks that have been read just before index, up to the window.
func (c *cache) history(o *object, index int64) (count int64) {
	for ; count < int64(c.window()); count++ {
		if b := c.find(o, index-count-1); b == nil || !b.read {
			break
		}
	}
	return count
}
