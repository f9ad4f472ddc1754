package memory

import (
	"runtime"
	"runtime/metrics"
	"sync/atomic"
)

// LongRecords follows the use of the heap that a plan keeps for the longest records.
type LongRecords struct {
	longest   atomic.Int64
	seen      atomic.Bool
	collected atomic.Int64 // all that had been allocated at the last collection
}

// Hold notes a record that only the oldest task may hold.
func (l *LongRecords) Hold(size int64) { l.longest.Store(max(l.longest.Load(), size)) }

// Longest is the most that Hold was given.
func (l *LongRecords) Longest() int64 { return l.longest.Load() }

// Expect notes that tasks now leave copies of long records behind.
func (l *LongRecords) Expect() { l.seen.Store(true) }

// Collect ends a task. Its copies of a long record must be gone before the next
// task makes its own, and on a busy machine the collector falls behind.
func (l *LongRecords) Collect(maxRecord int64) {
	if !l.seen.Load() {
		return
	}
	sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(sample)
	if allocated := int64(sample[0].Value.Uint64()); allocated-l.collected.Load() > maxRecord {
		l.collected.Store(allocated)
		runtime.GC()
	}
}
