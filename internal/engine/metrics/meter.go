// Package metrics gathers the figures of a run.
//
// Workers count in their own [Counters], and add to the [Meter] under its lock
// once for each task. The meter reads the sorters' figures when it is asked.
package metrics

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mrbatch/mrbatch/internal/engine/memory"
	"github.com/mrbatch/mrbatch/sortmerge"
)

const maxSpans = 2000

// MaxBadSamples is how many bad records the figures show.
const MaxBadSamples = 10

// Meter is safe for concurrent use.
type Meter struct {
	start           time.Time
	InputBytes      atomic.Int64
	ReducedBytes    atomic.Int64
	mu              sync.Mutex
	stats           Stats
	now             Progress
	spilledAtChange int64
	readAtChange    int64
	sorters         []*sortmerge.Sorter
	pool            *memory.Pool
}

// NewMeter starts the clock.
func NewMeter() *Meter {
	return &Meter{start: time.Now(), stats: Stats{Totals: Totals{Counters: map[string]int64{}}}}
}

// Planned notes how the memory was divided.
func (m *Meter) Planned(plan memory.Plan, pool *memory.Pool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.stats.Plan, m.pool = plan, pool
}

// Update changes the figures under the lock.
func (m *Meter) Update(change func(*Stats)) {
	m.mu.Lock()
	defer m.mu.Unlock()
	change(&m.stats)
}

// Enter starts a phase of so many bytes, or of 0 if that is not known.
func (m *Meter) Enter(stage int, name string, round int, phase Phase, total int64) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.now = Progress{Stage: stage, Name: name, Round: round, Phase: phase, Total: total}
	m.ReducedBytes.Store(0)
	m.readAtChange = m.InputBytes.Load()
	m.spilledAtChange = m.withSorters().SpilledRawBytes
}

// Watch adds a sorter's figures to those of the run.
func (m *Meter) Watch(sorter *sortmerge.Sorter) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.sorters = append(m.sorters, sorter)
}

// Unwatch keeps the last figures of a sorter, and lets go of it.
func (m *Meter) Unwatch(sorter *sortmerge.Sorter) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.stats.addSorter(sorter.Stats())
	m.sorters = slices.DeleteFunc(m.sorters, func(other *sortmerge.Sorter) bool { return other == sorter })
}

// Span records work that ends now.
func (m *Meter) Span(worker, stage int, phase Phase, start time.Time) {
	span := Span{Worker: worker, Stage: stage, Phase: phase, Start: start.Sub(m.start), End: time.Since(m.start)}
	m.Update(func(s *Stats) {
		if len(s.Timeline) >= maxSpans {
			for i, old := range slices.Backward(s.Timeline) {
				if old.Worker == worker && old.Stage == stage && old.Phase == phase {
					s.Timeline[i].End = span.End
					s.Timeline[i].Gaps += span.Start - old.End
					return
				}
			}
		}
		s.Timeline = append(s.Timeline, span)
	})
}

func (m *Meter) withSorters() Stats {
	s := m.stats
	for _, sorter := range m.sorters {
		s.addSorter(sorter.Stats())
	}
	return s
}

func (s *Stats) addSorter(sorted sortmerge.Stats) {
	s.Spills += sorted.Spills
	s.SpilledBytes += sorted.SpilledBytes
	s.SpilledRawBytes += sorted.RawBytes
	s.MergePasses = max(s.MergePasses, sorted.MergePasses)
	s.SortBufferBytes = max(s.SortBufferBytes, sorted.SortBuffer)
}

// Progress is where the run is now.
func (m *Meter) Progress() Progress {
	m.mu.Lock()
	defer m.mu.Unlock()
	p, s := m.now, m.withSorters()
	p.Spills, p.SpilledBytes = s.Spills, s.SpilledBytes
	switch p.Phase {
	case PhaseMap:
		p.Done = m.InputBytes.Load() - m.readAtChange
	case PhaseMerge:
		p.Done = s.SpilledRawBytes - m.spilledAtChange
	case PhaseReduce:
		p.Done = m.ReducedBytes.Load()
	}
	return p
}

// Snapshot is a copy of the figures so far.
func (m *Meter) Snapshot() Stats {
	m.mu.Lock()
	defer m.mu.Unlock()
	s := m.withSorters()
	s.InputBytes, s.Wall = m.InputBytes.Load(), time.Since(m.start)
	s.Totals, s.PartBytes, s.Stages = s.clone(), slices.Clone(s.PartBytes), slices.Clone(s.Stages)
	for i := range s.Stages {
		s.Stages[i].Totals = s.Stages[i].clone()
	}
	if m.pool != nil {
		s.MemoryPeaks = m.pool.Peaks()
	}
	s.BadSamples, s.Timeline = slices.Clone(s.BadSamples), slices.Clone(s.Timeline)
	return s
}

// Unrecorded keeps what work does out of the figures.
func (m *Meter) Unrecorded(work func() error) error {
	before := m.Snapshot()
	err := work()
	m.InputBytes.Store(before.InputBytes)
	m.Update(func(s *Stats) { *s = before })
	return err
}
