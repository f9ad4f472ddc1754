package mr

import (
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mrbatch/mrbatch/sortmerge"
)

const (
	maxSpans      = 2000
	maxBadSamples = 10
)

// meter gathers the figures of a run from all its goroutines.
type meter struct {
	start           time.Time
	inputBytes      atomic.Int64
	reducedBytes    atomic.Int64
	mu              sync.Mutex
	stats           Stats
	now             Progress
	spilledAtChange int64
	sorters         []*sortmerge.Sorter
}

func (m *meter) update(change func(*Stats)) {
	m.mu.Lock()
	defer m.mu.Unlock()
	change(&m.stats)
}

func (m *meter) enter(stage int, name string, phase Phase, total int64) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.now = Progress{Stage: stage, Name: name, Phase: phase, Total: total}
	m.reducedBytes.Store(0)
	m.spilledAtChange = m.withSorters().SpilledRawBytes
}

func (m *meter) watch(sorter *sortmerge.Sorter) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.sorters = append(m.sorters, sorter)
}

// span records work that ends now.
func (m *meter) span(worker, stage int, phase Phase, start time.Time) {
	span := Span{Worker: worker, Stage: stage, Phase: phase, Start: start.Sub(m.start), End: time.Since(m.start)}
	m.update(func(s *Stats) {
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

func (m *meter) withSorters() Stats {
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

func (m *meter) progress() Progress {
	m.mu.Lock()
	defer m.mu.Unlock()
	p, s := m.now, m.withSorters()
	p.Spills, p.SpilledBytes = s.Spills, s.SpilledBytes
	switch p.Phase {
	case PhaseMap:
		p.Done = m.inputBytes.Load()
	case PhaseMerge:
		p.Done = s.SpilledRawBytes - m.spilledAtChange
	case PhaseReduce:
		p.Done = m.reducedBytes.Load()
	}
	return p
}

func (m *meter) snapshot() Stats {
	m.mu.Lock()
	defer m.mu.Unlock()
	s := m.withSorters()
	s.InputBytes, s.Wall = m.inputBytes.Load(), time.Since(m.start)
	s.Counters, s.PartBytes = maps.Clone(s.Counters), slices.Clone(s.PartBytes)
	s.BadSamples, s.Timeline = slices.Clone(s.BadSamples), slices.Clone(s.Timeline)
	return s
}
