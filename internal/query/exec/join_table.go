package exec

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/mrbatch/mrbatch/internal/engine/schedule"
	"github.com/mrbatch/mrbatch/internal/sys/offheap"
)

// buildRows are some segments of a store of right rows.
type buildRows struct {
	store    *Store
	segments []Segment
	count    int64
}

func wholeStore(s *Store) (buildRows, error) {
	segments, err := s.Flush()
	count, _ := s.Size()
	return buildRows{s, segments, count}, err
}

// slots is the size of the rows' directory. A small one is sparse, as it is cheap.
func (r buildRows) slots() int64 { return r.count + min(r.count, 4<<10) + 1 }

// need is the memory that a table of the rows takes, besides what they hold already.
func (r buildRows) need() int64 {
	bytes := 8 * r.slots()
	for _, s := range r.segments {
		bytes += int64(s.bytes)
	}
	return bytes
}

// A joinTable chains records where they lie. A reference to one is the number
// of its block and its offset there, and is never 0, as a length comes first.
// A slot has a reference, and above it a Bloom filter of the chain's words, so
// that most probes without a match touch no record.
type joinTable struct {
	slots  []uint64
	blocks [][]byte
	mu     sync.Mutex // for counting the matches of a right row
}

const (
	offsetBits = 23 // a record starts within segmentSize+chunkSize
	refBits    = 48
	refMask    = 1<<refBits - 1

	// A table of fewer rows is filled by one worker, and keeps their order.
	parallelBuildRows = 32 << 10
)

// scramble makes every bit of a word count in every bit of the result.
func scramble(word uint64) uint64 {
	hi, lo := bits.Mul64(word^0xa0761d6478bd642f, 0xe7037ed1a0b428db)
	return (hi ^ lo) * 0x9e3779b97f4a7c15
}

// slot returns the place of a word, and its bits in the filter there.
func (t *joinTable) slot(word uint64) (at, tag uint64) {
	hash := scramble(word)
	at, _ = bits.Mul64(hash, uint64(len(t.slots)))
	return at, 1<<(refBits+hash>>20&15) | 1<<(refBits+hash>>24&15)
}

// record returns a record, and whatever follows it.
func (t *joinTable) record(ref uint64) []byte {
	return t.blocks[ref>>offsetBits][ref&(1<<offsetBits-1):]
}

func nextInChain(record []byte) uint64 { return binary.LittleEndian.Uint64(record) & refMask }

// appendRefs appends to refs, up to its capacity, the records of a block from
// offset at on. It returns the offset of the next.
func (t *joinTable) appendRefs(refs []uint64, block, at int) ([]uint64, int) {
	for data := t.blocks[block]; at < len(data) && len(refs) < cap(refs); {
		size, n := binary.Uvarint(data[at:])
		refs = append(refs, uint64(block)<<offsetBits|uint64(at+n))
		at += n + int(size)
	}
	return refs, at
}

// insert puts records at the heads of their chains, the first one last.
func (t *joinTable) insert(refs []uint64) {
	// An atomic write waits for its cache line, so the lines are fetched together first.
	for _, ref := range refs {
		at, _ := t.slot(recordWord(t.record(ref)))
		atomic.LoadUint64(&t.slots[at])
	}
	for _, ref := range slices.Backward(refs) {
		record := t.record(ref)
		if record[flagsAt]&flagNullKey != 0 {
			continue
		}
		at, tag := t.slot(recordWord(record))
		for done := false; !done; {
			old := atomic.LoadUint64(&t.slots[at])
			binary.LittleEndian.PutUint64(record, old&refMask)
			done = atomic.CompareAndSwapUint64(&t.slots[at], old, old&^refMask|tag|ref)
		}
	}
}

func (j *hashJoin) freeArena() {
	j.memory.Free(j.arena)
	j.arena = nil
}

// growArena makes the arena hold at least so many bytes. Its contents are lost.
func (j *hashJoin) growArena(bytes int64) (err error) {
	if bytes > int64(len(j.arena)) {
		j.freeArena()
		j.arena, err = j.memory.Alloc(int(bytes))
	}
	return err
}

// load makes a table of rows in the arena, to which it reads those that are on disk.
func (j *hashJoin) load(rows buildRows) (*joinTable, error) {
	if err := j.growArena(rows.need()); err != nil {
		return nil, err
	}
	t := &joinTable{slots: offheap.As[uint64](j.arena[:8*rows.slots()])}
	clear(t.slots)
	free := j.arena[8*len(t.slots):]
	for _, s := range rows.segments {
		block := s.data
		if block == nil {
			block, free = free[:s.bytes], free[s.bytes:]
		}
		t.blocks = append(t.blocks, block)
	}
	tasks := 1
	if rows.count >= parallelBuildRows {
		tasks = len(t.blocks)
	}
	return t, j.query.Run(&schedule.Step{Tasks: tasks}, nil, func(w *Worker, _ Push) error {
		for i := len(t.blocks) - 1 - w.Task.Index(); i >= 0; i -= tasks {
			if err := j.loadBlock(w, t, i, rows.segments[i].first); err != nil {
				return err
			}
		}
		return nil
	})
}

// loadBlock inserts the records of a block, which it first reads if they start at a piece.
func (j *hashJoin) loadBlock(w *Worker, t *joinTable, block int, p piece) (err error) {
	buffers := w.takeBuffers()
	defer w.returnBuffers(buffers)
	for free := t.blocks[block]; len(free) > 0 && p.size > 0; {
		var data []byte
		if data, p, err = j.query.file.read(p, &buffers.piece); err != nil {
			return err
		}
		free = free[copy(free, data):]
	}
	var buf [512]uint64
	for at := 0; at < len(t.blocks[block]); {
		var refs []uint64
		refs, at = t.appendRefs(buf[:0], block, at)
		t.insert(refs)
	}
	return w.Err()
}
