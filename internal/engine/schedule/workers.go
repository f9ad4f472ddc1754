package schedule

import (
	"fmt"
	"sync"
	"time"

	"github.com/mrbatch/mrbatch/internal/engine/control"
	"github.com/mrbatch/mrbatch/internal/engine/input"
	"github.com/mrbatch/mrbatch/internal/engine/metrics"
	"github.com/mrbatch/mrbatch/internal/engine/output"
)

// worker is what one goroutine keeps from task to task.
type worker struct {
	index    int
	input    input.Buffers
	output   [][]byte // a buffer for each sink of a step
	counters metrics.Counters
	_        [64]byte // keeps the next worker off this one's cache lines
}

func (w *worker) outputBuffer(sink, chunk int) []byte {
	for len(w.output) <= sink {
		w.output = append(w.output, output.NewBuffer(chunk))
	}
	return w.output[sink]
}

// workers are the goroutines of a run.
type workers struct {
	all     []*worker
	control *control.Control
	meter   *metrics.Meter
}

func newWorkers(size int, ctl *control.Control, meter *metrics.Meter) *workers {
	ws := &workers{control: ctl, meter: meter}
	for i := range size {
		ws.all = append(ws.all, &worker{index: i})
	}
	return ws
}

// run calls work on each of the first count workers, and waits for them all. Their counters go to totals too.
func (ws *workers) run(count, stage int, phase metrics.Phase, totals *metrics.Totals, work func(*worker) error) error {
	var group sync.WaitGroup
	for _, w := range ws.all[:count] {
		group.Go(func() {
			defer ws.meter.Span(w.index, stage, phase, time.Now())
			defer func() {
				if value := recover(); value != nil {
					ws.control.Fail(control.PanicError(fmt.Sprintf("the %s phase", phase), value))
				}
				counted := w.counters.Take()
				ws.meter.Update(func(s *metrics.Stats) {
					s.Merge(counted)
					totals.Merge(counted)
				})
			}()
			ws.control.Fail(work(w))
		})
	}
	group.Wait()
	return ws.control.Err()
}
