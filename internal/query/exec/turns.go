package exec

import "sync"

// turns lets the tasks of a step wait for those before them.
type turns struct {
	mu      sync.Mutex
	changed sync.Cond
	next    int          // the oldest task that has not ended
	ended   map[int]bool // later ones that have
	ending  bool         // a worker has the turn for the end of its step
}

func (t *turns) wake() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.changed.Broadcast()
}

// AwaitTurn waits until all earlier tasks have ended. An operator that calls it
// in each Push gets one batch at a time, in order.
func (w *Worker) AwaitTurn() error {
	if w.hasTurn {
		return nil
	}
	defer w.charge(w.charge(nil))
	t := w.turns
	t.mu.Lock()
	defer t.mu.Unlock()
	// The ends of the workers follow all tasks, in any order.
	tasks := w.Task.Index() - w.Index
	for w.ending && (t.next < tasks || t.ending) || !w.ending && t.next < w.Task.Index() {
		if err := w.Err(); err != nil {
			return err
		}
		t.changed.Wait()
	}
	w.hasTurn, t.ending = true, w.ending
	return nil
}

func (w *Worker) endTurn() {
	t := w.turns
	t.mu.Lock()
	defer t.mu.Unlock()
	if w.ending {
		t.ending = t.ending && !w.hasTurn
	} else {
		t.ended[w.Task.Index()] = true
	}
	for ; t.ended[t.next]; t.next++ {
		delete(t.ended, t.next)
	}
	t.changed.Broadcast()
}
