package exec

import (
	"bytes"
	"fmt"
	"math"
	"unsafe"
)

// A valueSet counts keys and keeps them in order. It is a treap in an arena,
// which is copied without its dead nodes when it is full.
type valueSet struct {
	memory   *Memory
	worker   *Worker
	name     string // of the function
	distinct bool   // a key weighs 1, however often it is there

	arena      setArena // the empty node comes first, and a node's key follows it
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

const setNodeSize = int(unsafe.Sizeof(setNode{}))

func nodeSize(key []byte) int { return setNodeSize + (len(key)+7)&^7 }

// What node, edit and key return is valid until any of them is called again.

func (s *valueSet) node(at uint32) *setNode { return (*setNode)(s.arena.pointer(8*int(at), false)) }

func (s *valueSet) edit(at uint32) *setNode { return (*setNode)(s.arena.pointer(8*int(at), true)) }

func (s *valueSet) key(at uint32) []byte {
	return s.arena.read(8*int(at)+setNodeSize, int(s.node(at).keyLen))
}

func (s *valueSet) weight(count int64) int64 {
	if s.distinct {
		return 1
	}
	return count
}

func (s *valueSet) clear() { s.root, s.used, s.live, s.unchanged = 0, setNodeSize, 0, false }

func (s *valueSet) close() { s.arena.close() }

func (s *valueSet) total() int64 {
	if s.root == 0 {
		return 0
	}
	return s.node(s.root).total
}

// change adds 1 or -1 to the count of a key.
func (s *valueSet) change(key []byte, by int32) error {
	// A node may be moved up by less than its size, to start a page.
	if by > 0 && s.used+setNodeSize+nodeSize(key) > s.arena.size {
		if err := s.move(max((s.live+nodeSize(key))*3/2+2*setNodeSize, leastArena)); err != nil {
			return err
		}
	}
	s.root = s.changeBelow(s.root, key, int64(by))
	return nil
}

// move copies the nodes to a new arena.
func (s *valueSet) move(size int) error {
	if size/8 > math.MaxInt32 {
		return fmt.Errorf("the different values in a frame of %s take more than 10 GiB (make the frame smaller)", s.name)
	}
	arena, err := newSetArena(s.memory, s.worker, size)
	if err != nil {
		return err
	}
	old := *s
	defer old.close()
	s.arena, s.used = arena, 0
	s.add(setNode{}, nil)
	s.root = s.copyFrom(&old, old.root)
	return nil
}

func (s *valueSet) copyFrom(old *valueSet, from uint32) uint32 {
	if from == 0 {
		return 0
	}
	n := *old.node(from)
	at := s.add(n, old.key(from))
	for side, child := range n.children {
		n.children[side] = s.copyFrom(old, child)
	}
	s.edit(at).children = n.children
	return at
}

func (s *valueSet) add(n setNode, key []byte) uint32 {
	if left := arenaPage - s.used%arenaPage; left < setNodeSize {
		s.used += left
	}
	at := uint32(s.used / 8)
	*s.edit(at) = n
	s.arena.write(s.used+setNodeSize, key)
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
	n := *s.node(at)
	order := bytes.Compare(key, s.key(at))
	if order == 0 {
		n.count += by
		if n.count == 0 {
			s.live, s.unchanged = s.live-nodeSize(key), false
			return s.merge(n.children[0], n.children[1])
		}
		return s.store(at, &n)
	}
	side := (order + 1) / 2
	child := s.changeBelow(n.children[side], key, by)
	if s.node(child).priority > n.priority {
		c := *s.node(child)
		n.children[side] = c.children[1-side]
		c.children[1-side] = s.store(at, &n)
		return s.store(child, &c)
	}
	n.children[side] = child
	return s.store(at, &n)
}

func (s *valueSet) merge(left, right uint32) uint32 {
	if left == 0 || right == 0 {
		return left | right
	}
	l := *s.node(left)
	r := *s.node(right)
	if l.priority > r.priority {
		l.children[1] = s.merge(l.children[1], right)
		return s.store(left, &l)
	}
	r.children[0] = s.merge(left, r.children[0])
	return s.store(right, &r)
}

// store replaces a node by n, with its weights counted again.
func (s *valueSet) store(at uint32, n *setNode) uint32 {
	total := s.weight(n.count)
	most := total
	for _, child := range n.children {
		c := s.node(child)
		total, most = total+c.total, max(most, c.most)
	}
	stored := s.edit(at)
	stored.count, stored.total, stored.most, stored.children = n.count, total, most, n.children
	return at
}

// nth returns the key at a place, from 0, where each takes as many places as it weighs.
func (s *valueSet) nth(place int64) []byte {
	for at := s.root; ; {
		n := *s.node(at)
		switch before := s.node(n.children[0]).total; {
		case place < before:
			at = n.children[0]
		case place < before+s.weight(n.count):
			return s.key(at)
		default:
			at, place = n.children[1], place-before-s.weight(n.count)
		}
	}
}

// mostFrequent returns the least of the keys that weigh most.
func (s *valueSet) mostFrequent() []byte {
	for at := s.root; ; {
		switch n := *s.node(at); n.most {
		case s.node(n.children[0]).most:
			at = n.children[0]
		case s.weight(n.count):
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
