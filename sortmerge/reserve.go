package sortmerge

import (
	"errors"

	"golang.org/x/sync/errgroup"
)

// reserve covers what the writer holds now, and from least to most bytes more. It
// returns how many more that is, and gives back whatever is reserved beyond them.
func (w *Writer) reserve(least, most int) int {
	ask := w.sorter.opts.Reserve
	if ask == nil {
		return most
	}
	b := &w.budget
	used := b.kept + w.bufferBytes + w.tableBytes
	switch {
	case !w.closed:
		used += b.fixed
	case w.file != nil:
		used += fileBlocks*b.block + len(w.runs)*runCost
	}
	w.reserved += int(ask(int64(used+least-w.reserved), int64(used+most-w.reserved)))
	return w.reserved - used
}

// tryReserve is reserve for all of bytes or none.
func (w *Writer) tryReserve(bytes int) bool {
	if w.reserve(0, bytes) == bytes {
		return true
	}
	w.reserve(0, 0)
	return false
}

// setRuns replaces the writer's runs, and reserves what they hold.
func (w *Writer) setRuns(runs []run) {
	w.runs, w.budget.kept = runs, 0
	for _, r := range runs {
		w.budget.kept += r.resident()
	}
	w.reserve(0, 0)
}

// Reopen lets closed writers take more records, with so much memory from now on.
// It must come before the first merge.
func (s *Sorter) Reopen(memory int64) error {
	if s.merged {
		return errors.New("the records were already merged")
	}
	opts := s.opts
	opts.Memory = memory
	b, err := divide(opts, s.stressed)
	if err != nil {
		return err
	}
	for _, w := range s.writers {
		b.kept = w.budget.kept
		w.budget, w.table, w.closed = b, nil, false
	}
	return nil
}

// Spill writes runs out of memory until bytes are freed, or none is left. The
// writers must be closed, and no merge under way.
func (s *Sorter) Spill(bytes int64) error {
	var chosen []*run
	for _, w := range s.writers {
		for i := 0; i < len(w.runs) && bytes > 0; i++ {
			if size := w.runs[i].resident(); size > 0 {
				chosen, bytes = append(chosen, &w.runs[i]), bytes-int64(size)
			}
		}
	}
	var group errgroup.Group
	for _, w := range s.writers {
		group.Go(func() error {
			for i := w.worker; i < len(chosen); i += len(s.writers) {
				spilled, err := w.rewrite([]run{*chosen[i]}, Spilled)
				if err != nil {
					return err
				}
				*chosen[i] = spilled
			}
			return nil
		})
	}
	err := group.Wait()
	for _, w := range s.writers {
		w.setRuns(w.runs)
	}
	return err
}
