package mr

import (
	"runtime"
	"runtime/metrics"
	"sync/atomic"

	"github.com/mrbatch/mrbatch/mr/internal/longest"
)

// heap follows the use of the room that the plan keeps for the longest records.
type heap struct {
	lent      int64 // to a merge
	sawLong   atomic.Bool
	collected atomic.Int64 // all that had been allocated when the run last collected
}

func (r *run) announce(plan Plan) {
	if r.cfg.Planned != nil {
		r.callback(func() { r.cfg.Planned(plan) })
	}
}

// lend lets a merge map so much of the heap's room for records.
func (r *run) lend(bytes int64) bool {
	if bytes > longest.Copies*r.plan.MaxRecord {
		return false
	}
	if bytes != r.heap.lent {
		lesser := r.plan
		lesser.HeapBytes -= bytes
		r.heap.lent = bytes
		r.announce(lesser)
	}
	return true
}

// collectLongCopies ends a task. Its copies of a long record must be gone before
// the next task makes its own, and on a busy machine the collector falls behind.
func (r *run) collectLongCopies() {
	if !r.heap.sawLong.Load() {
		return
	}
	sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(sample)
	if allocated := int64(sample[0].Value.Uint64()); allocated-r.heap.collected.Load() > r.plan.MaxRecord {
		r.heap.collected.Store(allocated)
		runtime.GC()
	}
}
