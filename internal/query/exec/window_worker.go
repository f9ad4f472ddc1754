package exec

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/mrbatch/mrbatch/internal/engine/memory"
	"github.com/mrbatch/mrbatch/internal/query/plan"
	"github.com/mrbatch/mrbatch/internal/query/types"
	"github.com/mrbatch/mrbatch/internal/query/vector"
	"github.com/mrbatch/mrbatch/sortmerge"
)

// A windowRow says where a row stands. Each range includes its start and not its end.
type windowRow struct {
	row                int64
	start, end         int64 // of its partition
	peerStart, peerEnd int64
}

// A windowFunc sets row i of out. It is called once for each row, in order.
type windowFunc func(out *vector.Vector, i int, r *windowRow) error

// A windowWorker computes the calls for the partitions of one worker, a page at a time.
type windowWorker struct {
	windowPages
	funcs []windowFunc
	sets  []*valueSet
	// streams says that no call looks at another row's values, or ahead.
	streams, needsPeerEnd bool

	current, ahead *windowCursor
	last           windowRow // that has been placed
	rows           []windowRow
	out            vector.Batch
	done           []int // how many rows of the page each call has set
}

func newWindowWorker(l *windowLayout, worker *Worker, m *Memory) (*windowWorker, error) {
	w := &windowWorker{windowPages: windowPages{worker: worker, memory: m, layout: l}, streams: true, done: make([]int, len(l.Calls))}
	w.current, w.ahead, w.last.row = w.newCursor(l.output...), w.newCursor(), -1
	w.out.Cols = make([]*vector.Vector, len(l.output))
	for i := range l.Calls {
		call := &l.Calls[i]
		f, err := w.newFunc(call, l.calls[i])
		if err != nil {
			return nil, err
		}
		w.funcs, w.out.Cols = append(w.funcs, f), append(w.out.Cols, vector.New(call.Type))
		w.streams = w.streams && slices.Contains([]string{"row_number", "rank", "dense_rank"}, call.Func)
		w.needsPeerEnd = w.needsPeerEnd || call.Func == "cume_dist" || call.Frame.Range && call.Frame.End.Kind != plan.UnboundedFollowing
	}
	w.needsPeerEnd = w.needsPeerEnd && !w.streams
	return w, nil
}

func (w *windowWorker) close() {
	if w != nil {
		w.dropBefore(w.end)
		for _, s := range w.sets {
			s.close()
		}
	}
}

// run reads a slice, and gives each page once the partitions in it have ended.
func (w *windowWorker) run(slice *sortmerge.Slice, push Push) (err error) {
	defer func() {
		switch r := recover().(type) {
		case nil:
		case pageFailure:
			err = r.error
		default:
			panic(r)
		}
	}()
	w.dropBefore(w.end)
	w.peers, w.last.row = w.peers[:0], w.end-1
	for {
		page, more, err := w.read(slice)
		if err != nil {
			return err
		}
		if at := bytes.IndexByte(page.starts, startsPartition); at >= 0 {
			err = w.givePages(page.first, page.first+int64(at), push)
		}
		if err == nil && (!more || w.streams) {
			err = w.givePages(w.end, w.end, push)
		}
		if err != nil || !more {
			return err
		}
	}
}

// givePages gives those before a row. The partition with which they stop has this end.
func (w *windowWorker) givePages(before, end int64, push Push) error {
	if w.last.row+1 == before {
		return nil
	}
	for w.last.row+1 < before {
		w.current.seek(w.last.row + 1)
		w.place(end)
		if err := w.givePage(push); err != nil {
			return err
		}
	}
	if w.streams || end == before {
		w.dropBefore(before)
	} else {
		w.dropBefore(w.last.start)
	}
	return nil
}

// place sets w.rows for the current page.
func (w *windowWorker) place(lastEnd int64) {
	starts, r := w.current.starts, w.last
	w.rows = w.rows[:0]
	for i, what := range starts {
		r.row++
		if what == startsPartition {
			r.start, r.end = r.row, lastEnd
			if next := bytes.IndexByte(starts[i+1:], startsPartition); next >= 0 {
				r.end = r.row + 1 + int64(next)
			}
		}
		if what != 0 {
			r.peerStart, r.peerEnd = r.row, r.row+1
			for w.needsPeerEnd && r.peerEnd < r.end && !w.startsPeers(r.peerEnd) {
				r.peerEnd++
			}
		}
		w.rows = append(w.rows, r)
	}
	w.last = r
}

func (w *windowWorker) startsPeers(row int64) bool {
	i := w.ahead.seek(row)
	return w.ahead.starts[i] != 0
}

// givePage gives the current page, in parts if a call makes long strings.
func (w *windowWorker) givePage(push Push) error {
	n, results := len(w.rows), w.out.Cols[len(w.current.cols):]
	clear(w.done)
	for given := 0; given < n; {
		for k, f := range w.funcs {
			if w.done[k] > given {
				continue
			}
			out, i := results[k], given
			for out.Reset(n); i < n && out.Owned() < vector.MaxBytes/len(w.funcs)+1; i++ {
				if err := f(out, i, &w.rows[i]); err != nil {
					return err
				}
			}
			w.done[k] = i
			if err := w.checkSize(results, k); err != nil {
				return err
			}
		}
		for c, v := range w.current.cols {
			v.Resize(n)
			w.out.Cols[c] = v
		}
		ready := slices.Min(w.done)
		w.out.N, w.out.Sel = n, nil
		if ready-given < n {
			w.out.Sel = vector.All(ready)[given:]
		}
		if err := push(&w.out); err != nil {
			return err
		}
		given = ready
	}
	return nil
}

// checkSize fails if the results have outgrown the memory with the latest. A call's state may hold its result too.
func (w *windowWorker) checkSize(results []*vector.Vector, latest int) error {
	if results[latest].Owned() <= vector.MaxBytes/len(results) {
		return nil
	}
	q := w.memory.query
	var held, values int64
	for _, v := range results {
		if v.Physical() == types.Strings {
			held, values = held+2*int64(v.Owned()), values+1
		}
	}
	if held <= q.longestRow() {
		return nil
	}
	return q.tooLong(fmt.Sprintf("one row's windows, which give %d values of up to %s", values, memory.Show(int64(q.Env.MaxValue))),
		max(2*(values*int64(q.Env.MaxValue)+vector.MaxBytes), held))
}
