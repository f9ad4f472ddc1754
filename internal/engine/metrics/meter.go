// Package metrics gathers the figures of a run.
//
// Workers count in their own [Counters], and add to the [Meter] under its lock
// once for each task. The meter reads the sorters' figures when it is asked.
package metrics

import (
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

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
	sorters         []*sortmerge.Sorter
}

// NewMeter starts the clock.
func NewMeter() *Meter { return &Meter{start: time.Now(), stats: Stats{Counters: map[string]int64{}}} }

// Update changes the figures under the lock.
func (m *Meter) Update(change func(*Stats)) {
	m.mu.Lock()
	defer m.mu.Unlock()
	change(&m.stats)
}

// Enter starts a phase of so many bytes, or of 0 if that is not known.
func (m *Meter) Enter(stage int, name string, phase Phase, total int64) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.now = Progress{Stage: stage, Name: name, Phase: phase, Total: total}
	m.ReducedBytes.Store(0)
	m.spilledAtChange = m.withSorters().SpilledRawBytes
}

// Watch adds a sorter's figures to those of the run.
func (m *Meter) Watch(sorter *sortmerge.Sorter) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.sorters = append(m.sorters, sorter)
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
		sorted := sorter.Stats()
		s.Spills += sorted.Spills
		s.SpilledBytes += sorted.SpilledBytes
		s.SpilledRawBytes += sorted.RawBytes
		s.MergePasses = max(s.MergePasses, sorted.MergePasses)
		s.SortBufferBytes = max(s.SortBufferBytes, sorted.SortBuffer)
	}
	return s
}

// Progress is where the run is now.
func (m *Meter) Progress() Progress {
	m.mu.Lock()
	defer m.mu.Unlock()
	p, s := m.now, m.withSorters()
	p.Spills, p.SpilledBytes = s.Spills, s.SpilledBytes
	switch p.Phase {
	case PhaseMap:
		p.Done = m.InputBytes.Load()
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
	s.Counters, s.PartBytes = maps.Clone(s.Counters), slices.Clone(s.PartBytes)
	s.BadSamples, s.Timeline = slices.Clone(s.BadSamples), slices.Clone(s.Timeline)
	return s
}

// Unrecorded keeps what work does out of the figures.
func (m *Meter) Unrecorded(work func() error) error {
	before := m.Snapshot()
	err := work()
	m.InputBytes.Store(before.InputBytes)
	m.Update(func(s *Stats) { *s, m.sorters = before, nil })
	return err
}
