package metrics

import (
	"testing"
	"time"
)

func TestJoinedSpansKeepTheirGaps(t *testing.T) {
	m := &Meter{start: time.Now().Add(-time.Hour)}
	m.stats.Timeline = make([]Span, maxSpans)
	m.stats.Timeline[0] = Span{Phase: PhaseSpill, End: time.Second}
	m.Span(0, 0, PhaseSpill, m.start.Add(time.Minute))
	timeline := m.Snapshot().Timeline
	if joined := timeline[0]; len(timeline) != maxSpans || joined.End < time.Hour || joined.Gaps != 59*time.Second {
		t.Errorf("got %d spans, the first %+v", len(timeline), joined)
	}
}
