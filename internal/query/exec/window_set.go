package exec

import (
	"bytes"
	"fmt"
	"math"
	"unsafe"

	"github.com/mrbatch/mrbatch/internal/engine/memory"
)

// A valueSet counts keys and keeps them in order. It is a treap in mapped
// memory, which is copied without its dead nodes when it is full.
type valueSet struct {
	memory   *Memory
	name     string // of the function
	distinct bool   // a key weighs 1, however often it is there

	arena      []byte // the empty node comes first, and a node's key follows it
	used, live int
	root       uint32
	serial     uint64
	unchanged  bool // is cleared when a key comes or goes
}

type setNode struct {
	count, total, most int64 // its own count, and the sum and greatest of the weights from here down
	children           [2]uint32
	priority, keyLen   uint32
}

const (
	setNodeSize = int(unsafe.Sizeof(setNode{}))
	// leastSetSize is granted whatever else the query holds.
	leastSetSize = 256 << 10
)

func nodeSize(key []byte) int { return setNodeSize + (len(key)+7)&^7 }

func (s *valueSet) node(at uint32) *setNode { return (*setNode)(unsafe.Pointer(&s.arena[8*int(at)])) }

func (s *valueSet) key(at uint32) []byte { return s.arena[8*int(at)+setNodeSize:][:s.node(at).keyLen] }

func (s *valueSet) weight(n *setNode) int64 {
	if s.distinct {
		return 1
	}
	return n.count
}

func (s *valueSet) clear() { s.root, s.used, s.live, s.unchanged = 0, setNodeSize, 0, false }

func (s *valueSet) close() { s.memory.Free(s.arena) }

func (s *valueSet) total() int64 {
	if s.root == 0 {
		return 0
	}
	return s.node(s.root).total
}

// change adds 1 or -1 to the count of a key.
func (s *valueSet) change(key []byte, by int32) error {
	if by > 0 && s.used+nodeSize(key) > len(s.arena) {
		if err := s.move(max((s.live+nodeSize(key))*3/2+setNodeSize, leastSetSize)); err != nil {
			return err
		}
	}
	s.root = s.changeBelow(s.root, key, int64(by))
	return nil
}

// move copies the nodes to a new arena.
func (s *valueSet) move(size int) (err error) {
	old := *s
	// A test in which everything spills grants nothing, and this cannot spill.
	if size == leastSetSize || s.memory.query.Stressed() {
		s.arena, err = s.memory.Alloc(size)
	} else if s.arena, err = s.memory.TryAlloc(size); err == nil && (s.arena == nil || size/8 > math.MaxInt32) {
		s.memory.Free(s.arena)
		err = fmt.Errorf("the different values in a frame of %s take more than %s (raise -S, or make the frame smaller)", s.name, memory.Show(int64(s.live)))
	}
	if err != nil {
		s.arena = old.arena
		return err
	}
	s.used = setNodeSize
	s.root = s.copyFrom(&old, old.root)
	old.close()
	return nil
}

func (s *valueSet) copyFrom(old *valueSet, from uint32) uint32 {
	if from == 0 {
		return 0
	}
	at := s.add(*old.node(from), old.key(from))
	for side, child := range old.node(from).children {
		s.node(at).children[side] = s.copyFrom(old, child)
	}
	return at
}

func (s *valueSet) add(n setNode, key []byte) uint32 {
	at := uint32(s.used / 8)
	*s.node(at) = n
	copy(s.key(at), key)
	s.used += nodeSize(key)
	return at
}

// changeBelow returns the new root of a subtree.
func (s *valueSet) changeBelow(at uint32, key []byte, by int64) uint32 {
	if at == 0 {
		s.serial++
		s.live, s.unchanged = s.live+nodeSize(key), false
		return s.add(setNode{count: 1, total: 1, most: 1, priority: uint32(scramble(s.serial) >> 32), keyLen: uint32(len(key))}, key)
	}
	n, order := s.node(at), bytes.Compare(key, s.key(at))
	if order == 0 {
		n.count += by
		if n.count == 0 {
			s.live, s.unchanged = s.live-nodeSize(key), false
			return s.merge(n.children[0], n.children[1])
		}
		return s.recount(at)
	}
	side := (order + 1) / 2
	child := s.changeBelow(n.children[side], key, by)
	if c := s.node(child); c.priority > n.priority {
		n.children[side] = c.children[1-side]
		c.children[1-side] = s.recount(at)
		return s.recount(child)
	}
	n.children[side] = child
	return s.recount(at)
}

func (s *valueSet) merge(left, right uint32) uint32 {
	l, r := s.node(left), s.node(right)
	switch {
	case left == 0 || right == 0:
		return left | right
	case l.priority > r.priority:
		l.children[1] = s.merge(l.children[1], right)
		return s.recount(left)
	}
	r.children[0] = s.merge(left, r.children[0])
	return s.recount(right)
}

func (s *valueSet) recount(at uint32) uint32 {
	n := s.node(at)
	l, r := s.node(n.children[0]), s.node(n.children[1])
	n.total, n.most = l.total+s.weight(n)+r.total, max(l.most, s.weight(n), r.most)
	return at
}

// nth returns the key at a place, from 0, where each takes as many places as it weighs.
func (s *valueSet) nth(place int64) []byte {
	for at := s.root; ; {
		n := s.node(at)
		switch before := s.node(n.children[0]).total; {
		case place < before:
			at = n.children[0]
		case place < before+s.weight(n):
			return s.key(at)
		default:
			at, place = n.children[1], place-before-s.weight(n)
		}
	}
}

// mostFrequent returns the least of the keys that weigh most.
func (s *valueSet) mostFrequent() []byte {
	for at := s.root; ; {
		switch n := s.node(at); n.most {
		case s.node(n.children[0]).most:
			at = n.children[0]
		case s.weight(n):
			return s.key(at)
		default:
			at = n.children[1]
		}
	}
}

// each visits the keys of a subtree in order.
func (s *valueSet) each(at uint32, visit func(key []byte) error) (err error) {
	for ; at != 0 && err == nil; at = s.node(at).children[1] {
		if err = s.each(s.node(at).children[0], visit); err == nil {
			err = visit(s.key(at))
		}
	}
	return err
}
