package sortmerge

import "slices"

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
	tree.reset(s.ctx, sources, 0, s.opts.Ranked)
	taken := make([]int64, len(runs))
	for left := s.opts.Limit; left > 0 && tree.next(); left-- {
		taken[tree.nodes[0].source()]++
	}
	for i, r := range runs {
		r.(*memoryRun).shorten(taken[i])
	}
	return tree.err
}
