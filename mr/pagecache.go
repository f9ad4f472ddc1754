package mr

import (
	"io"
	"sync"

	"github.com/mrbatch/mrbatch/internal/sys/disk"
	"github.com/mrbatch/mrbatch/internal/sys/host"
)

var machineMemory = sync.OnceValue(host.MemoryLimit)

// spillsNeedTheCache reports whether the spills, as they have grown so far, will fill a
// quarter of the machine's memory. Other jobs leave their files cached for the next command.
func (r *run) spillsNeedTheCache() bool {
	if r.driver != nil || r.failure() != nil { // a cluster's other tasks, or a retry, will read the same files
		return false
	}
	spilled, read := r.meter.progress().SpilledBytes, r.meter.inputBytes.Load()
	if spilled == 0 || read == 0 || machineMemory() == 0 {
		return false
	}
	return float64(spilled)*max(float64(r.files.bytes)/float64(read), 1) > float64(machineMemory()/4)
}

func (r *run) uncacheInput(s *source, from, to int64) {
	if s.local != nil && to > 0 && r.spillsNeedTheCache() {
		s.local.Uncache(max(from, 0), to)
	}
}

// uncacheBehind follows a split, at a distance at which the other tasks have ended too.
func (in *Input) uncacheBehind() {
	plan := in.dealer.plan
	distance := 2 * int64(plan.Workers) * plan.SplitSize
	// The stretches overlap, as only whole pages go, and one may be huge.
	in.run.uncacheInput(in.source, in.start-distance-disk.Window, in.end-distance)
}

func (r *run) uncacheOutput(w io.Writer) {
	if file, ok := w.(stagedOutput); ok && r.spillsNeedTheCache() {
		file.staged().UncacheWrites()
	}
}
