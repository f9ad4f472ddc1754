package aggregate

import "encoding/binary"

const (
	blockSize = 32 << 10
	// A value opens with its length and its capacity.
	header = 16
)

// A Heap holds the values of states that have no fixed size. A handle is never
// 0, which stands for an empty value. The zero Heap uses the Go heap.
type Heap struct {
	// Alloc and Free, if set, get and return its blocks.
	Alloc func(size int) []byte
	Free  func(block []byte)

	blocks [][]byte
	open   int // the block that takes small values, from 1
	used   int
}

// Used is the number of bytes that were taken since Reset.
func (h *Heap) Used() int { return h.used }

// Reset voids all handles, and frees all but one small block.
func (h *Heap) Reset() {
	var kept []byte
	if h.open > 0 {
		kept, h.blocks[h.open-1] = h.blocks[h.open-1][:0], nil
	}
	h.Close()
	if kept != nil {
		h.blocks, h.open = append(h.blocks, kept), 1
	}
}

// Close voids all handles, and frees all blocks.
func (h *Heap) Close() {
	for _, block := range h.blocks {
		if block != nil && h.Free != nil {
			h.Free(block)
		}
	}
	clear(h.blocks)
	h.blocks, h.open, h.used = h.blocks[:0], 0, 0
}

func (h *Heap) addBlock(size int) int {
	if h.Alloc == nil {
		h.blocks = append(h.blocks, make([]byte, 0, size))
	} else {
		h.blocks = append(h.blocks, h.Alloc(size)[:0])
	}
	return len(h.blocks)
}

// take makes an empty value, aligned for words.
func (h *Heap) take(capacity int) uint64 {
	size := header + (capacity+7)&^7
	h.used += size
	index := h.open
	switch {
	case size > blockSize/2:
		index = h.addBlock(size)
	case index == 0 || size > cap(h.blocks[index-1])-len(h.blocks[index-1]):
		h.open = h.addBlock(min(max(h.used/8, blockSize), 8*blockSize))
		index = h.open
	}
	block := &h.blocks[index-1]
	start := len(*block)
	*block = (*block)[:start+size]
	binary.LittleEndian.PutUint64((*block)[start:], 0)
	binary.LittleEndian.PutUint64((*block)[start+8:], uint64(size-header))
	return uint64(index)<<32 | uint64(start)
}

func (h *Heap) at(handle uint64) []byte { return h.blocks[handle>>32-1][uint32(handle):] }

// Bytes returns a value, which lasts until it is set again or the heap is reset.
func (h *Heap) Bytes(handle uint64) []byte {
	if handle == 0 {
		return nil
	}
	b := h.at(handle)
	return b[header : header+binary.LittleEndian.Uint64(b) : header+binary.LittleEndian.Uint64(b[8:])]
}

// Set replaces a value by a copy of s, and returns its new handle.
func (h *Heap) Set(handle uint64, s string) uint64 { return h.replace(handle, 0, s) }

func (h *Heap) append(handle uint64, s string) uint64 {
	return h.replace(handle, len(h.Bytes(handle)), s)
}

// replace puts s after the first keep bytes of a value.
func (h *Heap) replace(handle uint64, keep int, s string) uint64 {
	data, size := h.Bytes(handle), keep+len(s)
	if size > cap(data) || handle == 0 {
		old, capacity := handle, max(size, cap(data)*3/2)
		handle = h.take(capacity)
		moved := append(h.Bytes(handle), data[:keep]...)
		if header+cap(data) > blockSize/2 { // it has a block to itself
			h.drop(old)
		}
		data = moved
	}
	copy(data[keep:size], s)
	binary.LittleEndian.PutUint64(h.at(handle), uint64(size))
	return handle
}

func (h *Heap) drop(handle uint64) {
	block := &h.blocks[handle>>32-1]
	h.used -= len(*block)
	if h.Free != nil {
		h.Free(*block)
	}
	*block = nil
}
