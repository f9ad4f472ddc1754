package sortmerge

import (
	"bytes"
	"slices"

	"github.com/mrbatch/mrbatch/spill"
)

// limited estimates how many bytes of some records are within the limit.
func (o *Options) limited(size, records int64) int64 {
	if o.Limit > 0 && o.Limit < records {
		return size / records * o.Limit
	}
	return size
}

// applyLimit leaves runs that together hold no more than the limit.
func (s *Sorter) applyLimit(runs []run) ([]run, error) {
	var records int64
	for _, r := range runs {
		records += r.Records()
	}
	if s.opts.Limit <= 0 || records <= s.opts.Limit {
		return runs, nil
	}
	if s.opts.Combine == nil && !slices.ContainsFunc(runs, func(r run) bool { return r.resident() == 0 }) {
		return runs, s.shortenInMemory(runs)
	}
	first, err := s.writers[0].rewrite(runs, Merged)
	return []run{first}, err
}

// shortenInMemory spares a small job its only temporary file.
func (s *Sorter) shortenInMemory(runs []run) error {
	sources := make([]blocks, len(runs))
	for i, r := range runs {
		sources[i] = r.open(0, nil, nil)
	}
	var tree loserTree
	tree.reset(s.ctx, sources, keyShape{ranked: s.opts.Ranked}, queueLen)
	taken := make([]int64, len(runs))
	for left := s.opts.Limit; left > 0 && tree.next(); left-- {
		taken[tree.layout.source(tree.current().node)]++
	}
	for i, r := range runs {
		r.(*memoryRun).shorten(taken[i])
	}
	return tree.err
}

// sortBuffer sorts the buffer, and drops what lies beyond the limit.
func (w *Writer) sortBuffer() {
	b, opts := w.buffer, &w.sorter.opts
	b.sort()
	if opts.Limit <= 0 || int64(len(b.entries)) <= opts.Limit {
		return
	}
	end := int(opts.Limit)
	if opts.Combine != nil { // equal keys count as one
		end = 1
		for keys := int64(1); end < len(b.entries); end++ {
			if !bytes.Equal(b.key(b.entries[end-1]), b.key(b.entries[end])) {
				keys++
			}
			if keys > opts.Limit {
				break
			}
		}
	}
	if end == len(b.entries) {
		return
	}
	for _, e := range b.entries[end:] {
		b.dropped += int(e.size)
	}
	b.entries = b.entries[:end]
	// A mark's length keeps one long key from staying in memory.
	if key := b.key(b.entries[end-1]); len(key) <= spill.MaxMarkKey {
		w.cutoff, w.plain = append([]byte{}, key...), false
	}
}

// compact keeps in a full buffer only the records within the limit, if that leaves
// most of it free. So a small limit makes no runs, however many records pass.
func (w *Writer) compact() bool {
	b := w.buffer
	if w.sorter.opts.Limit <= 0 || len(b.entries) == 0 {
		return false
	}
	w.sortBuffer()
	size := memoryRunSize(b, memoryBlock)
	if size+2*entrySize*len(b.entries) > len(b.arena)/2 || !w.tryReserve(size) {
		w.budget.resizeBuffer(max(w.budget.buffer, min(4*w.budget.buffer, autoBuffer)))
		return false
	}
	defer w.reserve(0, 0)
	best, err := newMemoryRun(b, memoryBlock)
	if err != nil {
		return false
	}
	defer best.Discard()
	b.reset()
	for records := best.records; len(records) > 0; {
		key, value, end := spill.CutRecord(records)
		b.add(records[key:value], records[value:end], &varint{})
		records = records[end:]
	}
	return true
}
