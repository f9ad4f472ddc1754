package parquet

import (
	"cmp"
	"io"
	"slices"
)

const (
	leastRequest, bestRequest = 1 << 10, 8 << 20
	// leastLeaf is about what a leaf's buffers take when memory is tight.
	leastLeaf = 6 * leastRequest
	// widestGap is the most unwanted bytes that are read to save a request.
	widestGap = 32 << 10
)

// isTight reports whether the row group is likely to need the spool. One chunk alone would gain nothing by it.
func (r *Reader) isTight() bool {
	var all Demand
	for _, l := range r.leaves {
		all = all.Add(l.chunk.demand(l.field))
	}
	return r.options.Temp != nil && len(r.leaves) > 1 && all.Usual > r.options.Memory*3/4
}

// start points the leaves at their chunks, and divides the memory. Half of it is left
// for dictionaries, whose sizes no footer tells, or else for the spool.
func (r *Reader) start(src io.ReaderAt) {
	memory := r.options.Memory
	r.memory.granted, r.tight, r.spool.temp = memory, r.isTight(), r.options.Temp
	forRequests, spool := memory/4, (*spool)(nil)
	if r.tight {
		forRequests, spool = memory/8, &r.spool
	}
	ahead := r.evenShare(forRequests, func(c *chunk) int64 { return c.stored })
	ahead = min(max(ahead, leastRequest), bestRequest)
	share := r.evenShare(memory/4, func(c *chunk) int64 { return c.plain })
	for _, l := range r.leaves {
		if l.unreadable != nil {
			fail(l.unreadable)
		}
		// Old versions of parquet-mr left a dictionary's header out of the chunk's size.
		c, s := &l.chunk, &l.body.stored
		s.in.reset(src, c.start, c.start+c.stored, r.file.footerStart, int(ahead))
		s.end, l.body.share, l.body.far = c.start, int(share), false
		l.unread, l.left, l.opened, l.dictionary.size = c.values, 0, false, -1
		l.spool, l.spooled = spool, false
	}
	r.joinRequests(ahead)
	for _, c := range r.columns {
		c.start()
	}
	for i := range r.stages {
		r.stages[i].start()
	}
}

// evenShare returns the most that a chunk may have of the memory, when those that want less get what they want.
func (r *Reader) evenShare(memory int64, want func(*chunk) int64) int64 {
	wants := make([]int64, len(r.leaves))
	for i, l := range r.leaves {
		wants[i] = max(want(&l.chunk), 0)
	}
	slices.Sort(wants)
	for i, bytes := range wants {
		if share := memory / int64(len(wants)-i); bytes > share || i == len(wants)-1 {
			return share
		}
		memory -= bytes
	}
	return 0
}

// joinRequests lets neighbouring chunks that are each read at once be read together.
func (r *Reader) joinRequests(ahead int64) {
	r.spans = slices.Grow(r.spans[:0], len(r.leaves))
	var total int64
	gaps := r.options.Memory / 16
	for _, l := range r.leaves {
		in := &l.body.stored.in
		if l.chunk.stored > ahead || l.chunk.stored < 0 {
			continue
		}
		last := len(r.spans) - 1
		if last < 0 || in.offset < r.spans[last].end || in.offset-r.spans[last].end > min(widestGap, gaps) {
			r.spans, last = append(r.spans, span{start: in.offset, end: in.offset}), last+1
		}
		s := &r.spans[last]
		gaps, total = gaps-(in.offset-s.end), total+in.end-s.end
		s.end, in.span = in.end, s
		r.memory.take(-cap(in.buf))
		in.buf = nil
	}
	r.spanned = r.memory.room(r.spanned[:0], int(total))
	free := r.spanned[:total]
	for i := range r.spans {
		s := &r.spans[i]
		s.buf, free = free[:s.end-s.start], free[s.end-s.start:]
	}
}

// ask gets leave for the buffers to take total bytes. A refusal is for all that the row group is likely to need.
func (r *Reader) ask(total int64) (granted int64) {
	r.askFor(total, func() int64 { return r.memory.used + r.stillWanted() })
	return total
}

func (r *Reader) askFor(total int64, likely func() int64) {
	if hold := r.options.Hold; hold != nil {
		if err := hold(total); err != nil {
			fail(cmp.Or(hold(max(total, likely())), err))
		}
	}
}

// stillWanted estimates what the leaves have yet to allocate, by the first pages of each.
func (r *Reader) stillWanted() (bytes int64) {
	var unused error
	defer catch(&unused)
	if r.described < 0 {
		return int64(len(r.leaves)) * leastLeaf
	}
	var largest int64
	for _, l := range r.leaves {
		b := body{codec: l.chunk.codec}
		in, own := &b.stored.in, &l.body.stored.in
		if own.src == nil || l.spooled {
			continue
		}
		in.reset(own.src, l.chunk.start, l.chunk.start+l.chunk.stored, r.file.footerStart, leastRequest)
		h := parseHeader(in)
		wanted := own.ahead
		if h.kind == dictionaryPage {
			wanted += h.plain + h.values*l.entrySize()
			in.seek(in.offset + int64(h.stored))
			h = parseHeader(in)
		}
		b.size, b.stored.end = h.plain, in.offset+int64(h.stored)
		in.seek(in.offset + int64(h.definitions+h.repetitions)*int64(h.kind/dataPageV2))
		// Later pages may be plain where the first are codes, and so as large as writers make them.
		b.size = int(min(max(int64(b.size), 1<<20), max(l.chunk.plain, 0)))
		if b.stored.left() > 0 {
			wanted += min(b.size, b.streamMemory()+bestBody)
		}
		if wanted += wanted / 8; r.tight {
			bytes, largest = bytes+leastLeaf, max(largest, int64(wanted))
		} else {
			bytes += int64(max(wanted-cap(l.body.buf)-cap(l.dictionary.text)-l.dictionary.room*l.entrySize(), 0))
		}
	}
	return bytes + 2*largest // as the spool has half of the memory
}
