package stream

import (
	"cmp"
	"iter"
	"math"
	"slices"

	"github.com/mrbatch/mrbatch/codec"
	"github.com/mrbatch/mrbatch/mr"
)

const (
	// countsPerPass is ample: it takes 500 million values to give items this many different counts.
	countsPerPass   = 32 << 10
	histogramMemory = 2 * countsPerPass * 16
)

// A countSorter orders a histogram's counts in fixed memory. Each pass over
// them gathers the smallest that remain, and one pass nearly always does.
type countSorter struct{ runs []countRun }

type countRun struct{ count, times int64 }

func (s *countSorter) ascending(counts *mr.Spool) iter.Seq[int64] {
	return func(yield func(int64) bool) {
		for from, more := int64(math.MinInt64), true; more; {
			s.gather(counts, from)
			if more = len(s.runs) == countsPerPass; more {
				from, s.runs = s.runs[countsPerPass-1].count, s.runs[:countsPerPass-1]
			}
			for _, run := range s.runs {
				for range run.times {
					if !yield(run.count) {
						return
					}
				}
			}
		}
	}
}

func (s *countSorter) gather(counts *mr.Spool, from int64) {
	s.runs = s.runs[:0]
	for encoded := range counts.All() {
		if count, _ := codec.Varint.Decode(encoded, nil); count >= from {
			if s.runs = append(s.runs, countRun{count, 1}); len(s.runs) == 2*countsPerPass {
				s.keepSmallest()
			}
		}
	}
	s.keepSmallest()
}

func (s *countSorter) keepSmallest() {
	slices.SortFunc(s.runs, func(a, b countRun) int { return cmp.Compare(a.count, b.count) })
	kept := s.runs[:0]
	for _, run := range s.runs {
		if last := len(kept) - 1; last >= 0 && kept[last].count == run.count {
			kept[last].times += run.times
		} else if len(kept) < countsPerPass {
			kept = append(kept, run)
		}
	}
	s.runs = kept
}
