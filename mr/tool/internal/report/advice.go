package report

import (
	"cmp"
	"fmt"
	"time"

	"github.com/mrbatch/mrbatch/mr"
	"github.com/mrbatch/mrbatch/mr/tool/internal/human"
)

const (
	// noticeable is the least time that is worth a word.
	noticeable = 500 * time.Millisecond
	// smallSplit is where the cost of starting a task begins to show.
	smallSplit = 4 << 10
)

// advice names the setting that cost the most time, if that was a tenth of the
// run and noticeable. It returns "" otherwise.
func (r *Run) advice() string {
	if r.Err != nil {
		return ""
	}
	best, most := "", max(noticeable, r.Wall/10)
	for _, cause := range []func() (time.Duration, string){r.fewWorkers, r.extraMerges, r.smallSplits, r.syncing} {
		if cost, advice := cause(); cost > most {
			best, most = advice, cost
		}
	}
	return best
}

func (r *Run) fewWorkers() (time.Duration, string) {
	wanted := min(cmp.Or(r.Config.Workers, r.CPUs), r.CPUs, int(r.Splits))
	used := r.Plan.Workers
	if used == 0 || used >= wanted {
		return 0, ""
	}
	return r.Wall - r.Wall*time.Duration(used)/time.Duration(wanted),
		fmt.Sprintf("only %d of %d workers fitted; raise -S, or the limit on open files", used, wanted)
}

// extraMerges covers the passes before the last, which is part of the reduce.
func (r *Run) extraMerges() (time.Duration, string) {
	cost := r.timeIn(mr.PhaseMerge)
	remedy := "raise -S"
	switch {
	case r.Config.MergeFactor > 0:
		remedy = "raise --merge-factor or leave it out"
	case r.Config.SortBuffer > 0:
		remedy = "raise --sort-buffer or leave it out"
	}
	return cost, fmt.Sprintf("extra merge passes took %s; %s", human.Duration(cost), remedy)
}

func (r *Run) smallSplits() (time.Duration, string) {
	size := r.Config.SplitSize
	if size == 0 || size >= smallSplit || r.Splits < 1000 {
		return 0, ""
	}
	return r.timeIn(mr.PhaseMap) / 2, fmt.Sprintf("%s slowed the map; raise --split-size or leave it out", human.Count(r.Splits, "tiny split"))
}

func (r *Run) syncing() (time.Duration, string) {
	if !r.Config.Sync {
		return 0, ""
	}
	cost := r.timeIn(mr.PhaseCommit)
	return cost, fmt.Sprintf("--sync waited %s for the disk", human.Duration(cost))
}
