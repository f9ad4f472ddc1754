package sortmerge

import (
	"encoding/binary"
	"math"
	"math/bits"
	"math/rand/v2"
	"reflect"
	"unsafe"

	"github.com/mrbatch/mrbatch/internal/sys/offheap"
)

// Table combines the values of each key before they reach a [Writer], whose
// sorter must have [Options.Combine] to give it memory.
//
// It is a hash table with open addressing, which holds short keys inline and
// values decoded. When it is full it empties into the writer, and if its keys
// hardly repeated, it steps aside for a while and lends the writer its memory.
// It stays aside for a V that holds pointers, as those may be borrowed.
type Table[V any] struct {
	slots   []slot[V] // a power of two; none while the table stands aside
	seed    hashSeed
	hits    int
	combine func(a, b V) V

	// Records with short keys wait in a ring of two batches while their slots are fetched.
	queued, drained uint
	keys            [ringLen]slotKey
	values          [ringLen]V
	offsets         [ringLen]uint32 // of their slots
	offsetsFor      int             // the number of slots when those were worked out
	inline          [16]byte

	waiting longBatch[V]

	used     int
	memory   []byte
	longKeys []byte
	maxSlots int
	aside    int // records still to pass by
	failures int // fillings in a row that were not worth it

	w      *Writer
	encode func(dst []byte, v V) []byte
	value  []byte
	_      [64]byte // keeps the next table off this one's cache lines
}

type slot[V any] struct {
	slotKey
	value V
}

const firstSlots = 1 << 8

// NewTable puts a table in front of w, until w is closed. encode appends the
// bytes of a value.
func NewTable[V any](w *Writer, combine func(a, b V) V, encode func(dst []byte, v V) []byte) *Table[V] {
	t := &Table[V]{w: w, combine: combine, encode: encode, seed: hashSeed{rand.Uint32(), rand.Uint32(), rand.Uint32(), rand.Uint32()}}
	// Long keys get at least a fifth of the memory.
	if most := w.budget.table * 4 / 5 / int(unsafe.Sizeof(slot[V]{})); most >= 4 && !hasPointers(reflect.TypeFor[V]()) {
		t.maxSlots = 1 << (bits.Len(uint(most)) - 1)
	} else {
		t.stepAside(math.MaxInt)
	}
	w.table = t
	return t
}

// hasPointers is the one thing about V that only reflection can tell.
func hasPointers(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Array:
		return hasPointers(t.Elem())
	case reflect.Struct:
		for field := range t.Fields() {
			if hasPointers(field.Type) {
				return true
			}
		}
		return false
	default:
		return t.Kind() > reflect.Complex128
	}
}

// Add combines value with what the table holds for key. It is quickest when
// a key has a capacity of 16 bytes or more.
func (t *Table[V]) Add(key []byte, value V) {
	if len(t.slots) == 0 {
		t.addWithoutSlots(key, value)
		return
	}
	if len(key) > maxInline {
		t.addLong(key, value)
		return
	}
	at := t.queued % ringLen
	t.values[at] = value
	t.queued++
	if cap(key) >= 16 {
		// This is maskedKey, which is not inlined where another package instantiates Add.
		words, mask := key[:16], &inlineBytes[len(key)]
		t.keys[at] = slotKey{binary.LittleEndian.Uint64(words) & mask[0], binary.LittleEndian.Uint64(words[8:])&mask[1] | uint64(len(key)+1)<<56}
	} else {
		t.keys[at] = paddedKey(key)
	}
	if t.queued%batchLen == 0 {
		t.nextBatch()
	}
}

func (t *Table[V]) addWithoutSlots(key []byte, value V) {
	if t.aside == 0 && t.resize(min(firstSlots, t.maxSlots)) {
		t.Add(key, value)
		return
	}
	t.value = t.encode(t.value[:0], value) // as in pass, less a call
	t.w.Add(key, t.value)
	if t.aside > 0 {
		if t.aside--; t.aside == 0 {
			t.w.returnTable()
		}
	}
}

// A Span is where a key starts and ends in a text.
type Span = struct{ Start, End uint32 }

// AddSpans is [Table.Add] for each of the keys in text, all with the same value,
// and is faster.
func (t *Table[V]) AddSpans(text []byte, keys []Span, value V) {
	start := t.queued
	for len(keys) > 0 {
		if len(t.slots) > 0 && keys[0].End-keys[0].Start <= maxInline {
			at := t.queued % ringLen
			room := min(batchLen-at%batchLen, uint(len(keys)))
			n := loadKeys(t.keys[at:][:room], text, keys)
			if t.queued-start < ringLen { // after one turn, the ring holds no other value
				for i := range uint(n) {
					t.values[at+i] = value
				}
			}
			t.queued, keys = t.queued+uint(n), keys[n:]
			if uint(n) == room {
				if t.queued%batchLen == 0 {
					t.nextBatch()
				}
				continue
			}
		}
		t.Add(text[keys[0].Start:keys[0].End], value) // a key that loadKeys leaves, or a table without slots
		keys = keys[1:]
	}
}

// nextBatch asks for the slots of the batch that has just filled, and adds the
// one before it, whose slots have reached the cache by now. Hashing, searching
// and combining each have a loop, so that none waits for the others.
func (t *Table[V]) nextBatch() {
	newer := (t.queued - batchLen) % ringLen
	older := batchLen - newer
	keys, offsets := (*[batchLen]slotKey)(t.keys[older:]), (*[batchLen]uint32)(t.offsets[older:])
	slots := slotArray{unsafe.Pointer(&t.slots[0]), uint32(unsafe.Sizeof(t.slots[0])), uint32(len(t.slots))}
	if t.offsetsFor != len(t.slots) {
		t.offsetsFor = len(t.slots)
		homeSlots(&slots, &t.seed, keys, offsets)
	}
	next := (*[batchLen]uint32)(t.offsets[newer:])
	homeSlots(&slots, &t.seed, (*[batchLen]slotKey)(t.keys[newer:]), next)
	if t.queued-t.drained == batchLen { // the first batch
		return
	}
	missing := findSlots(&slots, keys, offsets, next)
	t.drained += batchLen
	t.hits += batchLen - bits.OnesCount64(missing)
	combineFound(slots.base, offsets, (*[batchLen]V)(t.values[older:]), t.combine)
	// New keys come last, as they may move the slots.
	for ; missing != 0; missing &= missing - 1 {
		t.addQueued(older + uint(bits.TrailingZeros64(missing)))
	}
}

// combineFound takes four records a turn, as the loop's state has to be saved
// and loaded again around each call.
func combineFound[V any](slots unsafe.Pointer, offsets *[batchLen]uint32, values *[batchLen]V, combine func(a, b V) V) {
	add := func(offset uint32, value *V) {
		if offset != noSlot {
			s := (*slot[V])(unsafe.Add(slots, offset))
			s.value = combine(s.value, *value)
		}
	}
	for i := 0; i <= batchLen-4; i += 4 {
		a, b, c, d := offsets[i], offsets[i+1], offsets[i+2], offsets[i+3]
		four := (*[4]V)(values[i:])
		add(a, &four[0])
		add(b, &four[1])
		add(c, &four[2])
		add(d, &four[3])
	}
}

// addQueued adds one record of the ring.
func (t *Table[V]) addQueued(i uint) {
	key := t.keys[i]
	if len(t.slots) == 0 { // the table has just stepped aside
		t.passInline(key, t.values[i])
		return
	}
	for at := t.seed.hash(key); ; at++ {
		s := &t.slots[at&uint32(len(t.slots)-1)]
		if s.slotKey == key {
			t.hits++
			s.value = t.combine(s.value, t.values[i])
			return
		}
		if s.second == 0 {
			s.slotKey, s.value = key, t.values[i]
			t.inserted()
			return
		}
	}
}

// inserted keeps the table sparse while it can grow, since each collision is a
// mispredicted branch.
func (t *Table[V]) inserted() {
	t.used++
	if len(t.slots) < t.maxSlots && t.used > len(t.slots)/4 && t.grow() {
		return
	}
	if t.used > len(t.slots)*3/4 {
		t.empty()
	}
}

func (t *Table[V]) grow() bool {
	count := 2 * len(t.slots)
	// Among n equally likely keys, k draws repeat about k²/2n times. So the first
	// repeats tell, while the table is still small, that it could never hold them.
	const enoughRepeats = 32
	if t.hits >= enoughRepeats && t.used*t.used/(2*t.hits) > 4*t.maxSlots {
		t.empty()
		return true
	}
	size := count * int(unsafe.Sizeof(t.slots[0]))
	if size >= 1<<20 && t.w.bufferBytes == 0 && t.w.err == nil {
		t.w.fail(t.w.makeRoom()) // or a table in a shared pool could leave its writer no room
	}
	if count == t.maxSlots { // there is no room for the old slots beside the largest
		size -= len(t.memory)
	}
	if !t.w.tryReserve(size) {
		t.maxSlots = len(t.slots)
		return false
	}
	if count == t.maxSlots {
		t.w.tableBytes += size // which stays reserved while the writer takes the records
		t.flush()
		offheap.Free(t.memory)
		t.memory, t.slots, t.used, t.longKeys = nil, nil, 0, t.longKeys[:0]
	}
	return t.resize(count)
}

// resize reports whether the system gave the memory. Without it the table
// merely combines less, and the writer has the last word.
func (t *Table[V]) resize(count int) bool {
	memory, err := offheap.Alloc(count * int(unsafe.Sizeof(slot[V]{})))
	if err != nil {
		return false
	}
	clear(memory) // a page that is read before it is written faults twice
	slots := offheap.As[slot[V]](memory)
	for i := range t.slots {
		if s := &t.slots[i]; s.second != 0 {
			at := t.seed.hash(slotKey{s.first, min(s.second, longKey)})
			for slots[at&uint32(count-1)].second != 0 {
				at++
			}
			slots[at&uint32(count-1)] = *s
		}
	}
	offheap.Free(t.memory)
	t.memory, t.slots, t.w.tableBytes = memory, slots, len(memory)+cap(t.longKeys)
	t.w.reserve(0, 0)
	return true
}

// empty moves everything to the writer, and decides whether to step aside.
func (t *Table[V]) empty() {
	t.flush()
	// A miss costs about half of what a hit saves.
	if t.hits < t.used/2 {
		// Each return cuts a run short, so they grow rarer.
		const tablesPassedBy, mostDoublings = 32, 5
		t.stepAside(tablesPassedBy * max(t.used, t.maxSlots/8) << min(t.failures, mostDoublings))
		t.failures++
	} else {
		t.failures = 0
	}
	clear(t.slots)
	t.used, t.hits, t.longKeys = 0, 0, t.longKeys[:0]
}

// stepAside lets so many records pass, and the writer have the memory meanwhile.
func (t *Table[V]) stepAside(records int) {
	t.free()
	t.aside = records
	t.w.borrowTable()
}

func (t *Table[V]) flush() {
	for i := range t.slots {
		switch s := &t.slots[i]; {
		case s.second >= longKey:
			t.pass(t.longKey(s), s.value)
		case s.second != 0:
			t.passInline(s.slotKey, s.value)
		}
	}
}

func (t *Table[V]) passInline(key slotKey, value V) {
	binary.LittleEndian.PutUint64(t.inline[:], key.first)
	binary.LittleEndian.PutUint64(t.inline[8:], key.second)
	t.pass(t.inline[:key.second>>56-1], value)
}

func (t *Table[V]) pass(key []byte, value V) {
	t.value = t.encode(t.value[:0], value)
	t.w.Add(key, t.value)
}

func (t *Table[V]) close(flush bool) {
	if flush {
		for ; t.drained != t.queued; t.drained++ {
			t.addQueued(t.drained % ringLen)
		}
		t.addWaiting()
		t.flush()
	}
	if t.aside == 0 {
		t.stepAside(0)
	}
	t.aside = math.MaxInt
}

func (t *Table[V]) free() {
	offheap.Free(t.memory)
	offheap.Free(t.longKeys)
	t.memory, t.slots, t.longKeys, t.w.tableBytes = nil, nil, nil, 0
}
