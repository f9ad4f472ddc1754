package exec

import (
	"sync"

	"github.com/mrbatch/mrbatch/internal/engine/longest"
	"github.com/mrbatch/mrbatch/internal/engine/memory"
	"github.com/mrbatch/mrbatch/internal/sys/offheap"
	"github.com/mrbatch/mrbatch/internal/sys/stress"
	"github.com/mrbatch/mrbatch/sortmerge"
)

const forQuery memory.Purpose = "query"

// budget divides the pool. A part is left for the sorters, merges and output of
// any step. Of the rest, half at most is set aside so that each operator that
// may be alive at once has its least, and the remainder goes to who asks first.
type budget struct {
	mu    sync.Mutex
	least int64
	spare int64 // beyond the least of all operators
	all   map[*Memory]bool
}

func (b *budget) start(q *Query) {
	free, workers := q.Session.Pool().Free(), int64(q.Workers())
	total := max(free-max(free/6, 3*workers*sortmerge.MinMemory), free/4)
	holders := int64(max(mostHolders(q.Plan), 1))
	b.least = min(total/2/holders, workers*4<<20)
	b.spare, b.all = total-holders*b.least, map[*Memory]bool{}
	if q.Stressed() {
		b.least, b.spare = 0, 0
	}
}

func (b *budget) close() {
	for m := range b.all {
		m.Close()
	}
}

// rowShare is the part of the memory that one row's values may take. They are
// copied when they are sorted or written, so that has to fit too.
const rowShare = 4

// longestRow is the most bytes of values that an operator may make for one row, which cannot spill.
func (q *Query) longestRow() int64 {
	return max(q.Session.Plan().Memory/rowShare, longest.Copies*int64(q.Env.MaxValue))
}

// tooLong is the error for a row beyond longestRow, which has at most so many bytes.
func (q *Query) tooLong(what string, bytes int64) error {
	return &memory.Error{What: what, Need: max(rowShare*bytes, q.Session.Plan().Memory) + 1<<20}
}

// Stressed reports a test in which everything is to spill. A Memory then grants nothing.
func (q *Query) Stressed() bool { return stress.On(q.Session.Control().Context()) }

// Memory is what one operator holds outside the Go heap. It is safe for concurrent use.
type Memory struct {
	query    *Query
	figures  *figures
	reserved *memory.Reservation
	used     int64
}

// NewMemory starts the account of the node that is being produced, which should have only one.
func (q *Query) NewMemory() *Memory {
	b := &q.budget
	m := &Memory{query: q, figures: q.current, reserved: q.Session.Pool().Reserve(forQuery, 0)}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.all[m] = true
	return m
}

// Least is what the operator can count on, whatever the others hold. It may be
// as little as some hundred KiB, for all workers together.
func (m *Memory) Least() int64 { return m.query.budget.least }

// Limit is the most that the operator could hold now. It leaves a part of what
// is spare to those that come later.
func (m *Memory) Limit() int64 {
	b := &m.query.budget
	b.mu.Lock()
	defer b.mu.Unlock()
	return m.most()
}

func (m *Memory) most() int64 {
	b := &m.query.budget
	return b.least + max(b.spare+max(m.used-b.least, 0), 0)*7/8
}

// Claim spills datasets so that the operator can grow to bytes, or to its Limit,
// and keeps sorters from taking that memory. It returns how much that is. The
// driver calls it between steps, as in Consumer.BeforeStep; Claim(0) ends it.
func (m *Memory) Claim(bytes int64) (int64, error) {
	bytes = min(bytes, m.Limit())
	m.reserved.Guarantee(0)
	used := m.Used()
	if err := m.query.Session.MakeRoom(bytes - used); err != nil {
		return 0, err
	}
	bytes = min(bytes, used+m.query.Session.Pool().Free())
	m.reserved.Guarantee(bytes)
	return bytes, nil
}

// Used is what the operator holds.
func (m *Memory) Used() int64 { return m.reserved.Used() }

// TryGrow reserves bytes, or reports that the operator has to spill.
func (m *Memory) TryGrow(bytes int64) bool {
	b := &m.query.budget
	b.mu.Lock()
	defer b.mu.Unlock()
	if m.used+bytes > m.most() || !m.reserved.TryGrow(bytes) {
		return false
	}
	m.add(bytes)
	return true
}

// Grow reserves bytes even beyond the limit. It is for the little without which
// an operator cannot go on.
func (m *Memory) Grow(bytes int64) {
	b := &m.query.budget
	b.mu.Lock()
	defer b.mu.Unlock()
	m.reserved.Grow(bytes, bytes)
	m.add(bytes)
}

// Shrink gives bytes back.
func (m *Memory) Shrink(bytes int64) { m.Grow(-bytes) }

func (m *Memory) add(bytes int64) {
	b, f := &m.query.budget, m.figures
	b.spare -= max(m.used+bytes, b.least) - max(m.used, b.least)
	m.used += bytes
	f.held += bytes
	f.peak = max(f.peak, f.held)
}

// TryAlloc maps and reserves size zeroed bytes. It returns nil if they are refused.
func (m *Memory) TryAlloc(size int) ([]byte, error) {
	if !m.TryGrow(int64(offheap.Resident(size))) {
		return nil, nil
	}
	return m.mapReserved(size)
}

// Alloc is to TryAlloc as Grow is to TryGrow.
func (m *Memory) Alloc(size int) ([]byte, error) {
	m.Grow(int64(offheap.Resident(size)))
	return m.mapReserved(size)
}

func (m *Memory) mapReserved(size int) ([]byte, error) {
	buf, err := offheap.Alloc(size)
	if err != nil {
		m.Shrink(int64(offheap.Resident(size)))
	}
	return buf, err
}

// Free unmaps a buffer from Alloc or TryAlloc, or does nothing with nil.
func (m *Memory) Free(buf []byte) {
	if buf != nil {
		offheap.Free(buf)
		m.Shrink(int64(offheap.Resident(cap(buf))))
	}
}

// Close ends the account. Its buffers must have been freed.
func (m *Memory) Close() {
	b := &m.query.budget
	b.mu.Lock()
	defer b.mu.Unlock()
	m.add(-m.used)
	m.reserved.Release()
	delete(b.all, m)
}
