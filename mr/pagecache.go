package mr

import (
	"sync"

	"github.com/mrbatch/mrbatch/internal/disk"
	"github.com/mrbatch/mrbatch/mr/internal/host"
)

var machineMemory = sync.OnceValue(host.MemoryLimit)

// runsNeedTheCache reports whether the runs, as they have grown so far, will fill
// a quarter of the machine's memory. Other jobs leave their input cached for the next.
func (d *dealer) runsNeedTheCache() bool {
	spilled, read := d.run.meter.progress().SpilledBytes, d.run.meter.inputBytes.Load()
	if spilled == 0 || read == 0 || machineMemory() == 0 {
		return false
	}
	return float64(spilled)/float64(read)*float64(d.files.bytes) > float64(machineMemory()/4)
}

// uncache hands the pages of input that has been read to the runs, if they need them.
func (d *dealer) uncache(s *source, from, to int64) {
	if from = max(from, 0); s.local != nil && from < to && d.runsNeedTheCache() {
		s.local.Uncache(from, to-from)
	}
}

// uncacheBehind follows a split, at a distance at which the other tasks have ended too.
func (in *Input) uncacheBehind() {
	plan := in.dealer.plan
	distance := 2 * int64(plan.Workers) * plan.SplitSize
	// The stretches overlap, as only whole pages go, and one may be huge.
	in.dealer.uncache(in.source, in.start-distance-disk.Window, in.end-distance)
}
