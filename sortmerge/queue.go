package sortmerge

import (
	"encoding/binary"
	"unsafe"

	"github.com/mrbatch/mrbatch/spill"
)

const (
	// queueLen records of a source are taken apart at a time, which keeps that out of the tree's loop.
	queueLen = 32
	// blockSlack follows every block that is merged, so that keys can be loaded a word at a time.
	blockSlack = 16
)

// A queued record waits for its turn in a merge. It points into its source's block.
type queued struct {
	node
	start                *byte // of the key, after any part number
	keyEnd, valueAt, end uint32
	last                 bool // of its queue
}

func (q *queued) bytes(from, to uint32) []byte {
	return unsafe.Slice((*byte)(unsafe.Add(unsafe.Pointer(q.start), from)), to-from)
}

func (q *queued) key() []byte   { return unsafe.Slice(q.start, q.keyEnd) }
func (q *queued) value() []byte { return q.bytes(q.valueAt, q.end) }

// rankedValue is the value as the run holds it.
func (q *queued) rankedValue() []byte { return q.bytes(q.keyEnd, q.end) }

func (q *queued) rank() uint64 {
	rank, _ := binary.Uvarint(q.bytes(q.keyEnd, q.valueAt))
	return rank
}

// keyShape is what a merge knows of all its records.
type keyShape struct {
	shared  int // leading bytes that are the same in all keys
	partLen int
	ranked  bool
}

// enqueue fills queue from the records that open a block, and returns how many bytes they take.
func (t *loserTree) enqueue(queue []queued, block []byte, source int) (size int) {
	_ = block[:len(block)+blockSlack]
	layout, base := &t.layout, unsafe.Pointer(unsafe.SliceData(block))
	for i := range queue {
		record := unsafe.Add(base, size)
		lengths := (*[2]byte)(record)
		key, value, end := 2, 2+int(lengths[0]), 2+int(lengths[0])+int(lengths[1])
		if lengths[0]|lengths[1] >= 0x80 {
			key, value, end = spill.CutRecord(block[size:])
		}
		q, words := &queue[i], (*[16]byte)(unsafe.Add(record, key+t.shared))
		length := &layout.lengths[min(value-key-t.shared, layout.keyLen+1)]
		q.high = binary.BigEndian.Uint64(words[:]) & length.keepHigh
		q.low = binary.BigEndian.Uint64(words[8:])&length.keepLow | length.tag | uint64(source)
		key += t.partLen
		q.start, q.keyEnd, q.valueAt, q.end = (*byte)(unsafe.Add(record, key)), uint32(value-key), uint32(value-key), uint32(end-key)
		if t.ranked {
			// Ranks of one byte and of two are mixed, so a branch between them would be mispredicted.
			digits := (*[2]byte)(unsafe.Add(record, value))
			more := uint64(digits[0] >> 7)
			rank, width := uint64(digits[0]&0x7f)|uint64(digits[1])<<7&-more, 1+int(more)
			if rank >= 1<<14 {
				rank, width = binary.Uvarint(block[size+value:])
			}
			if rank >= layout.mostRank {
				rank, q.low = layout.mostRank, q.low&^layout.settled
			}
			q.low |= rank * length.rankUnit
			q.valueAt += uint32(width)
		}
		if q.low&layout.settled == 0 {
			t.mayTie = true
		}
		if size += end; size >= len(block) {
			q.last = true
			return size
		}
		q.last = false
	}
	queue[len(queue)-1].last = true
	return size
}
