package memory

import (
	"maps"
	"sync"
)

// A Purpose is what memory is held for.
type Purpose string

// The purposes of the engine itself.
const (
	ForFiles         Purpose = "list of files"
	ForConnections   Purpose = "connections"
	ForJob           Purpose = "job"
	ForDecompressing Purpose = "decompressing"
	ForParquet       Purpose = "decoding Parquet"
	ForRecords       Purpose = "workers' records"
	ForSorting       Purpose = "sorting"
	ForMerging       Purpose = "merging"
	ForOutput        Purpose = "output"
)

// Pool counts the memory of a run. A consumer reserves before it grows, and spills
// when it is refused. A Pool is safe for concurrent use, and takes a lock.
type Pool struct {
	mu         sync.Mutex
	free       int64
	used, peak int64
	held       map[Purpose]int64
	peaks      map[Purpose]int64
}

// NewPool returns a pool of size bytes.
func NewPool(size int64) *Pool {
	return &Pool{free: size, held: map[Purpose]int64{}, peaks: map[Purpose]int64{}}
}

// Free is what nobody has reserved.
func (p *Pool) Free() int64 {
	p.mu.Lock()
	defer p.mu.Unlock()
	return max(p.free, 0)
}

// Peaks is the most that each purpose has used at once.
func (p *Pool) Peaks() map[Purpose]int64 {
	p.mu.Lock()
	defer p.mu.Unlock()
	return maps.Clone(p.peaks)
}

// TakePeak is the most that all purposes together have used since it was last called.
func (p *Pool) TakePeak() (peak int64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	peak, p.peak = p.peak, p.used
	return peak
}

// A Reservation is one consumer's memory. It is safe for concurrent use.
type Reservation struct {
	pool    *Pool
	purpose Purpose
	used    int64
	floor   int64 // that is kept for it even while it uses less
}

// Reserve starts a reservation of bytes, which is never refused: whoever starts a
// consumer has seen to it that its least fits.
func (p *Pool) Reserve(purpose Purpose, bytes int64) *Reservation {
	r := &Reservation{pool: p, purpose: purpose}
	r.Grow(bytes, bytes)
	return r
}

// Grow adds as much as is free up to most, and least in any case. It returns what
// it added. Negative amounts give memory back.
func (r *Reservation) Grow(least, most int64) (granted int64) {
	r.pool.mu.Lock()
	defer r.pool.mu.Unlock()
	granted = max(min(most, r.room()), least)
	r.set(r.used+granted, r.floor)
	return granted
}

// TryGrow adds all of bytes or none.
func (r *Reservation) TryGrow(bytes int64) bool {
	r.pool.mu.Lock()
	defer r.pool.mu.Unlock()
	if bytes > r.room() {
		return false
	}
	r.set(r.used+bytes, r.floor)
	return true
}

// Shrink gives bytes back.
func (r *Reservation) Shrink(bytes int64) { r.Grow(-bytes, -bytes) }

// Guarantee keeps other consumers from taking what this one needs to grow to bytes.
func (r *Reservation) Guarantee(bytes int64) {
	r.pool.mu.Lock()
	defer r.pool.mu.Unlock()
	r.set(r.used, bytes)
}

// Used is what the reservation has been granted, less what it gave back.
func (r *Reservation) Used() int64 {
	r.pool.mu.Lock()
	defer r.pool.mu.Unlock()
	return r.used
}

// Release gives everything back. The reservation may grow again.
func (r *Reservation) Release() {
	r.pool.mu.Lock()
	defer r.pool.mu.Unlock()
	r.set(0, 0)
}

func (r *Reservation) room() int64 { return max(r.pool.free, 0) + max(r.floor-r.used, 0) }

func (r *Reservation) set(used, floor int64) {
	p := r.pool
	p.free -= max(used, floor) - max(r.used, r.floor)
	p.used += used - r.used
	p.peak = max(p.peak, p.used)
	p.held[r.purpose] += used - r.used
	if used > r.used {
		p.peaks[r.purpose] = max(p.peaks[r.purpose], p.held[r.purpose])
	}
	r.used, r.floor = used, floor
}
