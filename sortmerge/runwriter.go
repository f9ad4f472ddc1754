package sortmerge

import (
	"bytes"
	"math"

	"github.com/mrbatch/mrbatch/spill"
)

// runWriter writes sorted records to a spill file, combining equal keys and
// stopping at the limit.
type runWriter struct {
	file    *spill.File
	left    int64
	worker  int
	combine func(worker int, dst, a, b []byte) ([]byte, error)

	// The record that later ones may still be combined with:
	pending    bool
	key, value []byte
	copied     []byte
	combined   [2][]byte
	err        error
}

func (o *runWriter) full() bool { return o.left <= 0 || o.err != nil || o.file.Err() != nil }

// addBorrowed is add for a record that is gone by the next call.
func (o *runWriter) addBorrowed(key, value []byte) {
	if o.add(key, value) {
		o.copied = append(append(o.copied[:0], key...), value...)
		o.key, o.value = o.copied[:len(key)], o.copied[len(key):]
	}
}

// addSorted adds the entries of a sorted buffer from start up to end.
func (o *runWriter) addSorted(b *buffer, start, end int) {
	arena, entries := b.arena, b.entries
	for i := start; i < end && o.left > 0; i++ {
		b.readAhead(i)
		e := entries[i]
		// The sort leaves equal keys with equal prefixes, and any other record can go as it is.
		if o.combine != nil {
			if i+1 < len(entries) && entries[i+1].prefix == e.prefix {
				o.add(b.record(e))
				continue
			}
			if o.pending {
				o.add(b.record(e))
				o.flush()
				continue
			}
		}
		o.left--
		o.file.AddEncoded(arena[e.offset:][:e.size])
	}
}

// add reports whether it has kept hold of key and value.
func (o *runWriter) add(key, value []byte) (kept bool) {
	switch {
	case o.combine == nil:
		o.put(key, value)
	case o.err != nil:
	case o.pending && bytes.Equal(key, o.key):
		o.value, o.err = o.combine(o.worker, o.combined[0][:0], o.value, value)
		o.combined = [2][]byte{o.combined[1], o.value}
	default:
		o.flush()
		o.key, o.value, o.pending = key, value, true
		return true
	}
	return false
}

func (o *runWriter) flush() {
	if o.pending {
		o.put(o.key, o.value)
		o.pending = false
	}
}

func (o *runWriter) put(key, value []byte) {
	if o.left > 0 {
		o.left--
		o.file.Add(key, value)
	}
}

// writeRun makes a run of about size bytes, whose records have been through
// so many merges.
func (w *Writer) writeRun(size, merges int64, fill func(*runWriter) error) (run, error) {
	s := w.sorter
	if w.file == nil {
		var err error
		w.file, err = spill.Create(s.ctx, spill.Options{Dir: s.opts.TempDir, BlockSize: w.budget.block, Raw: s.opts.RawSpills})
		if err != nil {
			return nil, err
		}
	}
	w.file.MarkEvery(w.markEvery(size))
	out := runWriter{file: w.file, left: math.MaxInt64, worker: w.worker, combine: s.opts.Combine}
	if s.opts.Limit > 0 {
		out.left = s.opts.Limit
	}
	if err := fill(&out); err != nil {
		return nil, err
	}
	if out.err != nil {
		return nil, out.err
	}
	out.flush()
	finished, err := w.file.Finish()
	if err != nil {
		return nil, err
	}
	if merges == 0 {
		s.spills.Add(1)
	}
	s.spilledBytes.Add(finished.DiskBytes())
	s.rawBytes.Add(finished.Bytes())
	return diskRun{finished, merges}, nil
}

// markEvery spaces the marks of a run closely enough for even range parts.
func (w *Writer) markEvery(runBytes int64) int64 {
	if w.sorter.stressed {
		return 1
	}
	every := int64(w.budget.block)
	if opts := &w.sorter.opts; opts.Partitioner == Range && opts.Parts > 1 {
		every = min(every, runBytes/int64(opts.Parts*marksPerPart))
	}
	return max(every, 1)
}
