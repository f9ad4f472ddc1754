package parquet

import (
	"slices"

	"github.com/mrbatch/mrbatch/internal/query/vector"
)

// A Filter drops rows before the columns that it does not need are decoded.
type Filter struct {
	Columns []int // of the batch, that Keep reads
	// Keep returns those of the batch's rows that pass, in memory that is valid until its next call.
	Keep func(*vector.Batch) ([]int32, error)
	// Repeatable says that equal values may be given the same answer, so that a dictionary can be tested for its rows.
	Repeatable bool
}

// A stage loads columns, and then applies a filter. The last has none, and pushes the batch.
type stage struct {
	Filter
	loads []*column

	// passes has a 1 for each entry of the dictionary that passes, once it is tested.
	passes         []byte
	tested, failed bool
	seen           int // rows, since the row group began
	kept           []int32
}

func (s *stage) start() { s.tested, s.failed, s.seen = false, false, 0 }

func (r *Reader) planStages() {
	for _, s := range r.stages {
		r.memory.take(-cap(s.passes))
	}
	r.stages = r.stages[:0]
	loaded := make([]bool, len(r.columns))
	var last Filter
	for k := range r.columns {
		if !slices.Contains(r.options.TestedOnly, k) {
			last.Columns = append(last.Columns, k)
		}
	}
	for _, f := range append(slices.Clip(r.options.Filters), last) {
		s := stage{Filter: f}
		for _, k := range f.Columns {
			if !loaded[k] {
				loaded[k], s.loads = true, append(s.loads, r.columns[k])
			}
		}
		r.stages = append(r.stages, s)
	}
}

// run takes rows, which lie between from and to, through a stage and those after it.
// It goes in parts, as a column's may end with its page or its buffer.
func (r *Reader) run(index, from, to int, rows []int32) (err error) {
	s := &r.stages[index]
	for len(rows) > 0 {
		end := to
		for _, c := range s.loads {
			end = c.load(r.base, r.batch.N, from, end)
		}
		n := len(rows)
		if end < to {
			n, _ = slices.BinarySearch(rows, int32(end))
		}
		part := rows[:n]
		switch {
		case n == 0:
		case s.Keep == nil:
			err = r.emit(s, part, end)
		default:
			if part, err = r.filter(s, part, end); err == nil {
				err = r.run(index+1, from, end, part)
			}
		}
		if err != nil {
			return err
		}
		from, rows = end, rows[n:]
	}
	return nil
}

// choose makes rows those of the batch, with values in the stage's columns.
func (r *Reader) choose(s *stage, rows []int32, end int) {
	for _, k := range s.Columns {
		r.columns[k].gather(rows, end)
	}
	if r.batch.Sel = rows; len(rows) == r.batch.N {
		r.batch.Sel = nil
	}
}

func (r *Reader) filter(s *stage, rows []int32, end int) ([]int32, error) {
	if s.Repeatable && len(s.Columns) == 1 && !s.failed {
		if c := r.columns[s.Columns[0]]; c.isCoded() {
			// Testing the entries pays once as many rows have come.
			if s.seen += len(rows); !s.tested && s.seen >= c.leaves[0].dictionary.size {
				r.testDictionary(s, c)
			}
			if s.tested {
				return keepCodes(s.kept, rows, c.codes, s.passes), nil
			}
		}
	}
	r.choose(s, rows, end)
	return s.Keep(&r.batch)
}

func keepCodes(kept, rows []int32, codes []uint32, passes []byte) []int32 {
	kept = kept[:len(rows)]
	n := 0
	for _, i := range rows {
		kept[n] = i
		n += int(passes[codes[i]])
	}
	return kept[:n]
}

// testDictionary tries the filter on each entry and on NULL. If it fails, as it may
// for an entry whose rows an earlier filter drops, the rows are tested instead.
func (r *Reader) testDictionary(s *stage, c *column) {
	d := &c.leaves[0].dictionary
	entries := vector.New(c.v.Type)
	batch := vector.Batch{Cols: slices.Clone(r.batch.Cols)}
	batch.Cols[s.Columns[0]] = entries
	s.passes = r.memory.room(s.passes[:0], d.size+1)[:d.size+1]
	clear(s.passes)
	for start := 0; start <= d.size; start += batch.N {
		batch.N = min(r.options.MaxRows, d.size+1-start)
		entries.Slice(d.values, start, start+batch.N)
		if start+batch.N > d.size {
			entries.SetNull(batch.N - 1)
		}
		kept, err := s.Keep(&batch)
		if s.failed = err != nil; s.failed {
			return
		}
		for _, i := range kept {
			s.passes[start+int(i)] = 1
		}
	}
	s.tested, s.kept = true, slices.Grow(s.kept[:0], r.options.MaxRows)
}

// emit pushes rows, in as many batches as their strings need.
func (r *Reader) emit(s *stage, rows []int32, end int) error {
	r.choose(s, rows, end)
	most := 0
	for _, k := range s.Columns {
		most += r.columns[k].mostText(len(rows))
	}
	if most <= vector.MaxBytes {
		return r.push(&r.batch)
	}
	start, bytes := 0, 0
	for i, row := range rows {
		size := 0
		for _, k := range s.Columns {
			if texts := r.batch.Cols[k].Strs; len(texts) > 0 {
				size += len(texts[row])
			}
		}
		if bytes += size; bytes > vector.MaxBytes && i > start {
			r.batch.Sel = rows[start:i]
			if err := r.push(&r.batch); err != nil {
				return err
			}
			r.batch.Sel, start, bytes = rows[i:], i, size
		}
	}
	return r.push(&r.batch)
}
