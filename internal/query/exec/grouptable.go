package exec

import (
	"bytes"
	"math"

	"github.com/mrbatch/mrbatch/internal/query/aggregate"
	"github.com/mrbatch/mrbatch/internal/query/vector"
	"github.com/mrbatch/mrbatch/internal/sys/offheap"
)

const (
	hugePage = 2 << 20
	// cachedSlots are so few that reading one seldom waits for memory.
	cachedSlots = 16 << 10
)

// groupTable is a hash table of groups. Its rows, each a key and its states, lie
// in the order of their arrival in one mapping, which is reserved as it fills.
// A slot has a row's number from 1 in the bits of mask, and the hash in the rest.
type groupTable struct {
	key    *groupKey
	memory *Memory
	seed   uint64
	width  int // of a row, in words

	rows       []uint64
	slots      []uint32
	mask       uint32
	count      int
	room       int // for so many groups
	heap       aggregate.Heap
	mappedRows []byte
	mappedSlot []byte
	smallPages int   // bytes at the start of the rows that are not in huge pages
	reserved   int64 // for rows and slots
	refused    bool  // the heap has grown beyond what the memory grants

	hashes  [vector.MaxRows]uint32
	long    []byte
	touched uint32
}

// leastGroups is the room that a table has whatever the memory.
func (a *aggregation) leastGroups() int { return a.query.batchRows * 5 / 4 }

// newTable maps room for rows of so many bytes.
func (a *aggregation) newTable(limit int64) (t *groupTable, err error) {
	t = &groupTable{key: &a.key, memory: a.memory, seed: a.seed, width: max(a.rowWords(), 1)}
	t.heap = a.newHeap(func() { t.refused = true })
	least := a.leastGroups()
	if a.key.words == 0 {
		least, limit = 1, 0
	}
	size := max(int(min(limit, math.MaxInt32)), 8*t.width*least)
	if t.mappedRows, err = offheap.Alloc(offheap.Resident(size)); err != nil {
		return nil, err
	}
	t.rows, t.smallPages = offheap.As[uint64](t.mappedRows), len(t.mappedRows)
	if size > 16*hugePage {
		t.smallPages = 2 * hugePage
	}
	offheap.Trim(t.mappedRows, 0, t.smallPages)
	if _, err = t.grow(least, true); err != nil {
		t.close()
	}
	return t, err
}

// makeRoom reports whether so many more groups fit.
func (t *groupTable) makeRoom(groups int) (bool, error) {
	if t.count+groups <= t.room || t.key.words == 0 {
		return true, nil
	}
	return t.grow(t.count+groups+t.count/16, false)
}

func (t *groupTable) grow(room int, force bool) (_ bool, err error) {
	rowBytes, slots := offheap.Resident(8*t.width*room), max(len(t.slots), 4096)
	if rowBytes > len(t.mappedRows) {
		return false, nil
	}
	if rowBytes > t.smallPages {
		rowBytes += hugePage
	}
	for slots < room+room/2 {
		slots *= 2
	}
	more := int64(rowBytes+4*slots) - t.reserved
	if force {
		t.memory.Grow(more)
	} else if !t.memory.TryGrow(more) {
		return false, nil
	}
	t.reserved, t.room = t.reserved+more, room
	if slots == len(t.slots) {
		return true, nil
	}
	offheap.Free(t.mappedSlot)
	if t.mappedSlot, err = offheap.Alloc(4 * slots); err != nil {
		return false, err
	}
	t.slots, t.mask = offheap.As[uint32](t.mappedSlot), uint32(slots-1)
	t.rehash()
	return true, nil
}

func (t *groupTable) rehash() {
	slots, mask := t.slots, t.mask
	for start := 0; start < t.count; start += vector.MaxRows {
		for k, hash := range t.hashAll(t.rows[start*t.width:], t.width, min(t.count-start, vector.MaxRows)) {
			at := hash & mask
			for slots[at] != 0 {
				at = (at + 1) & mask
			}
			slots[at] = hash&^mask | uint32(start+k+1)
		}
	}
}

// hashAll hashes keys that lie so many words apart.
func (t *groupTable) hashAll(keys []uint64, stride, count int) []uint32 {
	hashes, words, seed := t.hashes[:count], t.key.words, t.seed
	for k := range hashes {
		hashes[k] = uint32(hashWords(keys[k*stride:][:words], seed))
	}
	t.touched += t.touch(hashes)
	return hashes
}

// touch reads the slots of some hashes in a loop so short that their cache misses overlap.
func (t *groupTable) touch(hashes []uint32) (sum uint32) {
	if len(t.slots) > cachedSlots {
		for _, hash := range hashes {
			sum += t.slots[hash&t.mask]
		}
	}
	return sum
}

// place finds or adds the group of each row, and sets at[row] to where its states start in t.rows.
// keys are those of the rows, and long says whether any has a long string.
func (t *groupTable) place(at []uint32, keys []uint64, long bool, cols []*vector.Vector, rows []int32) {
	words, stored, width, slots, mask, table := t.key.words, t.key.stored, t.width, t.slots, t.mask, t.rows
	for k, hash := range t.hashAll(keys, words, len(rows)) {
		key, i := keys[k*words:][:words], rows[k]
		for p := hash & mask; ; p = (p + 1) & mask {
			slot := slots[p]
			if slot == 0 {
				at[i] = uint32(t.add(key, long, cols, i) + stored)
				slots[p] = hash&^mask | uint32(t.count)
				break
			}
			row := int(slot&mask-1) * width
			if slot^hash <= mask && equalWords(key, table[row:]) && (!long || t.key.hasLong(t.heap.Bytes(table[row+words]), key, cols, i)) {
				at[i] = uint32(row + stored)
				break
			}
		}
	}
	t.long = shortened(t.long)
}

func (t *groupTable) add(key []uint64, long bool, cols []*vector.Vector, i int32) (row int) {
	row = t.count * t.width
	t.count++
	copy(t.rows[row:], key)
	if long {
		if t.long = t.key.appendLong(t.long[:0], key, cols, i); len(t.long) > 0 {
			t.rows[row+len(key)] = t.heap.Set(0, vector.View(t.long))
		}
	}
	return row
}

func (t *groupTable) row(group int) []uint64 { return t.rows[group*t.width:][:t.width] }

func (t *groupTable) longOf(row []uint64) []byte {
	if t.key.stored == t.key.words {
		return nil
	}
	return t.heap.Bytes(row[t.key.words])
}

// find returns the row with a key from another table, or nil.
func (t *groupTable) find(hash uint32, key []uint64, long []byte) []uint64 {
	if len(key) == 0 {
		return t.row(0)
	}
	for p := hash & t.mask; t.slots[p] != 0; p = (p + 1) & t.mask {
		if t.slots[p]^hash <= t.mask {
			if row := t.row(int(t.slots[p]&t.mask - 1)); equalWords(key, row) && bytes.Equal(long, t.longOf(row)) {
				return row
			}
		}
	}
	return nil
}

func (t *groupTable) reset() {
	clear(t.rows[:t.count*t.width])
	clear(t.slots)
	t.heap.Reset()
	t.count, t.refused = 0, false
}

func (t *groupTable) close() {
	offheap.Free(t.mappedRows)
	offheap.Free(t.mappedSlot)
	t.heap.Close()
	t.memory.Shrink(t.reserved)
	t.mappedRows, t.mappedSlot, t.rows, t.slots, t.reserved = nil, nil, nil, nil, 0
}
