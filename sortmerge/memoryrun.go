package sortmerge

import (
	"io"

	"github.com/mrbatch/mrbatch/internal/sys/offheap"
	"github.com/mrbatch/mrbatch/spill"
)

// memoryRun holds the records of a sorted buffer in order, so that the buffer
// can be used again while it is in the cache. A position is a block's index.
type memoryRun struct {
	memory  []byte
	bounds  []uint32 // of the blocks, in records
	records []byte
	count   int64
}

const (
	// memoryBlock is small, as each slice reads one of every run in vain.
	memoryBlock = 8 << 10
	boundSize   = 4
)

// memoryRunSize is the most that a run of b takes, in blocks of at least blockSize.
func memoryRunSize(b *buffer, blockSize int) int {
	return boundSize*(min(len(b.entries), b.bytes()/blockSize+1)+1) + b.bytes() + blockSlack
}

func newMemoryRun(b *buffer, blockSize int) (*memoryRun, error) {
	memory, err := offheap.Alloc(memoryRunSize(b, blockSize))
	if err != nil {
		return nil, err
	}
	start := len(memory) - b.bytes() - blockSlack
	bounds, records := offheap.As[uint32](memory[:start])[:0], memory[start:][:b.bytes()]
	at, blockEnd := 0, 0
	for i, e := range b.entries {
		b.readAhead(i)
		if at >= blockEnd {
			bounds, blockEnd = append(bounds, uint32(at)), at+blockSize
		}
		at += copy(records[at:], b.arena[e.offset:][:e.size])
	}
	return &memoryRun{memory, append(bounds, uint32(at)), records, int64(len(b.entries))}, nil
}

func (r *memoryRun) Records() int64      { return r.count }
func (r *memoryRun) Bytes() int64        { return int64(r.bounds[len(r.bounds)-1]) }
func (r *memoryRun) BufferSize() int     { return 0 }
func (r *memoryRun) Discard()            { offheap.Free(r.memory); *r = memoryRun{} }
func (r *memoryRun) DiscardBefore(int64) {}
func (r *memoryRun) resident() int       { return offheap.Resident(len(r.memory)) }
func (r *memoryRun) merges() int64       { return 0 }

// shorten keeps the first records of a run whose blocks hold one each.
func (r *memoryRun) shorten(count int64) { r.bounds, r.count = r.bounds[:count+1], count }

func (r *memoryRun) open(position int64, _, _ []byte) positionedBlocks {
	return &memoryReader{r, position}
}

func (r *memoryRun) marks() func() (spill.Mark, error) {
	reader, passed := memoryReader{run: r}, 0
	return func() (spill.Mark, error) {
		mark := spill.Mark{Position: reader.next, Bytes: int64(passed)}
		block, err := reader.Block()
		if err == nil {
			key, value, _ := spill.CutRecord(block)
			mark.Key, passed = block[key:min(value, key+spill.MaxMarkKey)], len(block)
		}
		return mark, err
	}
}

type memoryReader struct {
	run  *memoryRun
	next int64
}

func (r *memoryReader) Position() int64 { return r.next }

func (r *memoryReader) Block() ([]byte, error) {
	bounds := r.run.bounds[r.next:]
	if len(bounds) == 1 {
		return nil, io.EOF
	}
	r.next++
	return r.run.records[bounds[0]:bounds[1]], nil
}
