package exec

import (
	"cmp"
	"unsafe"
)

const (
	// leastArena is granted whatever else the query holds.
	leastArena = 256 << 10
	arenaPage  = 1 << 10
)

// A setArena is bytes that are first written in order, and then used in any. They
// are in mapped memory if that is granted. Otherwise they are in the query's file,
// and memory has some pages, each in the frame that its number gives.
//
// Its methods panic with a [pageFailure].
type setArena struct {
	memory *Memory
	worker *Worker
	size   int
	data   []byte

	frames []arenaFrame // nil if all is in memory
	piece  piece
	pages  int // that have been used
	buf    []byte
}

type arenaFrame struct {
	page    int32
	changed bool
}

func newSetArena(m *Memory, w *Worker, size int) (a setArena, err error) {
	a = setArena{memory: m, worker: w, size: size}
	cache := size
	for cache > leastArena {
		if a.data, err = m.TryAlloc(cache); a.data != nil || err != nil {
			break
		}
		// Room is left for the other workers, and for this arena's successor.
		cache = int(min(int64(cache/2), m.Limit()/int64(max(m.query.Workers()+1, 3)))) &^ (arenaPage - 1)
	}
	if a.data == nil && err == nil {
		cache = leastArena
		a.data, err = m.Alloc(cache)
	}
	if cache == size || err != nil {
		return a, err
	}
	a.frames = make([]arenaFrame, cache/arenaPage)
	for i := range a.frames {
		a.frames[i].page = -1
	}
	m.figures.spills.Add(1)
	m.figures.spilledBytes.Add(int64(size))
	if a.piece, err = m.query.file.allocate(int64(size+arenaPage), true); err != nil {
		a.close()
	}
	return a, m.query.file.describe(err)
}

func (a *setArena) close() {
	if a.data != nil {
		a.memory.Free(a.data)
		a.memory.query.file.discard(int(a.piece.size))
	}
}

// pointer is for a value that lies within a page. Like the result of read, it is valid until the next call.
func (a *setArena) pointer(at int, change bool) unsafe.Pointer {
	if a.frames != nil {
		at = a.load(at, change)
	}
	return unsafe.Pointer(&a.data[at])
}

func (a *setArena) read(at, size int) []byte {
	if a.frames == nil {
		return a.data[at:][:size]
	}
	for a.buf = shortened(a.buf)[:0]; len(a.buf) < size; {
		from := at + len(a.buf)
		a.buf = append(a.buf, a.data[a.load(from, false):][:min(size-len(a.buf), arenaPage-from%arenaPage)]...)
	}
	return a.buf
}

func (a *setArena) write(at int, src []byte) {
	if a.frames == nil {
		copy(a.data[at:], src)
		return
	}
	for len(src) > 0 {
		n := copy(a.data[a.load(at, true):][:arenaPage-at%arenaPage], src)
		at, src = at+n, src[n:]
	}
}

// load returns where a byte is in a.data.
func (a *setArena) load(at int, change bool) int {
	page := at / arenaPage
	index := int(uint32(page) % uint32(len(a.frames)))
	frame := &a.frames[index]
	if int(frame.page) != page {
		file, data := &a.memory.query.file, a.data[index*arenaPage:][:arenaPage]
		var err error
		if frame.changed {
			_, err = file.file.WriteAt(data, a.piece.offset+int64(frame.page)*arenaPage)
		}
		if err == nil && page < a.pages {
			_, err = file.file.ReadAt(data, a.piece.offset+int64(page)*arenaPage)
		}
		if err = cmp.Or(a.worker.Err(), file.describe(err)); err != nil {
			panic(pageFailure{err})
		}
		*frame, a.pages = arenaFrame{page: int32(page)}, max(a.pages, page+1)
	}
	frame.changed = frame.changed || change
	return index*arenaPage + at%arenaPage
}
