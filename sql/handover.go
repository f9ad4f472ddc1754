package sql

import (
	"sync/atomic"

	"github.com/mrbatch/mrbatch/internal/engine/schedule"
	"github.com/mrbatch/mrbatch/internal/query/exec"
	"github.com/mrbatch/mrbatch/internal/query/plan"
	"github.com/mrbatch/mrbatch/internal/query/vector"
)

// A handover lends the workers' batches, in order, to the goroutine that ranges over the rows.
type handover struct {
	columns  []Column
	batches  chan *vector.Batch
	returned chan struct{}
	lent     atomic.Bool
}

func newHandover() *handover {
	return &handover{batches: make(chan *vector.Batch), returned: make(chan struct{})}
}

func (h *handover) Sinks() []*schedule.Sink { return nil }
func (h *handover) Retract() bool           { return !h.lent.Load() }

func (h *handover) Prepare(_ *schedule.Setup, p *plan.Plan, _ bool) error {
	h.columns = nil
	for i, c := range p.Root.Columns() {
		h.columns = append(h.columns, Column{Name: p.Names[i], Type: c.Type.String()})
	}
	return nil
}

func (h *handover) Write(q *exec.Query, s *schedule.Session) error {
	return q.Execute(s, &exec.Consumer{Ordered: true, Open: func(w *exec.Worker, _ exec.Push) (exec.Operator, error) {
		return exec.Operator{Push: func(b *vector.Batch) error {
			if err := w.AwaitTurn(); err != nil || w.Err() != nil {
				return w.Err()
			}
			select {
			case h.batches <- b:
				h.lent.Store(true)
				<-h.returned // even if the run is cancelled, which would free the batch's memory
			case <-s.Control().Context().Done():
			}
			return w.Err()
		}}, nil
	}})
}

// lend yields the rows of a batch, and reports whether more are wanted.
func (h *handover) lend(row *Row, yield func(*Row, error) bool) bool {
	defer func() { h.returned <- struct{}{} }()
	for _, i := range row.batch.Rows() {
		row.index = int(i)
		if !yield(row, nil) {
			return false
		}
	}
	return true
}
