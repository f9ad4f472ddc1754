package parquet

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"unsafe"

	"github.com/mrbatch/mrbatch/internal/query/types"
	"github.com/mrbatch/mrbatch/internal/query/vector"
)

// Options say what a [Reader] reads, and in how much memory.
type Options struct {
	Columns []int    // of File.Columns, each at most once
	Filters []Filter // which rows must pass, in this order
	// TestedOnly lists those of a batch's columns that only the filters need.
	TestedOnly []int
	MaxRows    int // of a batch; 0 is vector.MaxRows
	MaxValue   int // in bytes; 0 is no limit

	// Memory is for buffers, which are sized to fit it if they can.
	Memory int64
	// Hold, unless nil, is asked before they grow beyond Memory, to total bytes. Its error is returned as it is.
	Hold func(total int64) error
	// Temp, unless nil, lets columns that do not fit together be read through a temporary file.
	Temp *Temp
	// Warn, unless nil, is told of a column whose values are not read exactly.
	Warn func(message string)
}

// A Reader reads row groups, for one goroutine. The zero Reader is ready for Reset.
type Reader struct {
	file    *File
	options Options
	built   bool // the columns have been made
	columns []*column
	leaves  []*leaf // of those, in the file's order
	batch   vector.Batch
	stages  []stage
	push    func(*vector.Batch) error

	described int // the row group whose chunks the leaves have, or -1
	stated    []statedStatistics
	first     int64 // the row group's first row in the file
	base      int64 // the batch's in the row group

	footer  input
	spans   []span
	spanned []byte
	shared  decompressors
	spool   spool
	tight   bool // the row group may be spooled
	scratch *scratch
	memory  allowance
}

// Reset prepares for a file. The buffers are kept if its columns are like the last one's.
func (r *Reader) Reset(f *File, o Options) {
	o.MaxRows, o.MaxValue = min(cmp.Or(o.MaxRows, vector.MaxRows), vector.MaxRows), cmp.Or(o.MaxValue, math.MaxInt32)
	alike := r.file != nil && slices.EqualFunc(o.Columns, r.columns, func(i int, c *column) bool {
		return c.v.Type.Equal(f.Columns[i].Type) && len(c.leaves) == f.shapes[i].end-f.shapes[i].first
	})
	r.file, r.options, r.described = f, o, -1
	if !alike || r.memory.used > o.Memory {
		r.release()
	} else if r.built {
		r.bind()
	}
}

// release drops the columns and all buffers.
func (r *Reader) release() {
	*r = Reader{file: r.file, options: r.options, described: -1, scratch: cmp.Or(r.scratch, new(scratch))}
}

// build makes the columns. Thousands of them take megabytes before any page is read, so it asks first.
func (r *Reader) build() {
	var bytes, leaves int64
	for _, index := range r.options.Columns {
		s := r.file.shapes[index]
		n := int64(s.end - s.first)
		if bytes, leaves = bytes+n*int64(unsafe.Sizeof(leaf{})), leaves+n; s.children != nil {
			bytes += n * (int64(unsafe.Sizeof(cursor{})) + 17*cursorRows)
		}
	}
	if bytes > r.options.Memory {
		r.askFor(bytes, func() int64 { return bytes + leaves*leastLeaf })
	}
	r.built, r.memory.used = true, bytes
	r.footer.memory = &r.memory
	r.equip(&r.spool.source, &r.shared)
	for _, index := range r.options.Columns {
		s := r.file.shapes[index]
		c := &column{v: vector.New(s.t)}
		for _, field := range r.file.leaves[s.first:s.end] {
			l := new(leaf)
			r.equip(l, new(decompressors))
			l.dictionary.values, c.leaves = vector.New(field.t), append(c.leaves, l)
			if s.children != nil {
				c.nested.cursors = append(c.nested.cursors, cursor{leaf: l, v: vector.New(field.t)})
			}
		}
		r.columns, r.batch.Cols = append(r.columns, c), append(r.batch.Cols, c.v)
	}
	r.bind()
}

func (r *Reader) equip(l *leaf, streaming *decompressors) {
	l.scratch, l.memory, l.body.own = r.scratch, &r.memory, streaming
	l.body.memory, l.body.stored.in.memory, l.body.shared = &r.memory, &r.memory, &r.shared
}

// bind ties the columns to the file and the options.
func (r *Reader) bind() {
	o, texts := &r.options, 0
	r.leaves = r.leaves[:0]
	for k, c := range r.columns {
		s := r.file.shapes[o.Columns[k]]
		c.nested.name, c.nested.shape = r.file.Columns[o.Columns[k]].Name, s
		for i, l := range c.leaves {
			l.field, l.maxValue, l.warn = r.file.leaves[s.first+i], o.MaxValue, o.Warn
		}
		if len(c.codes) < o.MaxRows && s.children == nil {
			r.memory.used += int64(4 * (o.MaxRows - len(c.codes)))
			c.codes = make([]uint32, o.MaxRows)
		}
		if s.t.Physical() == types.Strings {
			texts++
		}
	}
	byPlace := slices.SortedFunc(slices.Values(r.columns), func(a, b *column) int { return a.nested.shape.first - b.nested.shape.first })
	for _, c := range byPlace {
		r.leaves = append(r.leaves, c.leaves...)
	}
	for _, l := range r.leaves {
		l.textShare = vector.MaxBytes / max(texts, 2)
	}
	r.planStages()
}

// describe reads what the footer says of a row group's chunks.
func (r *Reader) describe(src io.ReaderAt, group int) {
	if r.described == group {
		return
	} else if !r.built {
		r.build()
	}
	g := &r.file.RowGroups[group]
	r.memory.granted, r.memory.ask = r.options.Memory, r.ask
	r.described, r.stated = -1, slices.Grow(r.stated[:0], len(r.leaves))[:len(r.leaves)]
	if len(r.leaves) == 0 {
		return
	}
	r.file.seekFooter(&r.footer, src, g.described, g.describedEnd)
	k := 0
	for m := range (thrift{&r.footer}).root().fields() {
		if m.id != 1 {
			continue
		}
		_, element := m.list()
		for _, field := range r.file.leaves {
			if k == len(r.leaves) {
				break
			} else if l := r.leaves[k]; l.field == field {
				l.chunk, r.stated[k] = chunk{}, statedStatistics{nulls: -1, nans: -1}
				l.chunk.parse(element, &r.stated[k])
				k++
			} else {
				element.skip(0)
			}
		}
		break
	}
	if k < len(r.leaves) {
		damaged("its footer changed while it was read")
	}
	r.described = group
}

// Statistics returns those of each column in a row group.
func (r *Reader) Statistics(src io.ReaderAt, group int) (_ []Statistics, err error) {
	defer catch(&err)
	r.describe(src, group)
	places := make(map[*leaf]int, len(r.leaves))
	for i, l := range r.leaves {
		places[l] = i
	}
	all := make([]Statistics, len(r.columns))
	for k, c := range r.columns {
		all[k].Nulls = -1
		if l := c.leaves[0]; c.isFlat() {
			all[k] = r.file.trusted(l.field, &r.stated[places[l]], r.file.RowGroups[group].Rows)
		}
	}
	return all, nil
}

// Read gives push the rows of a row group that pass the filters, and returns an error
// of theirs as it is. A batch is valid during the call, may select only some of its
// rows, and has at most [vector.MaxBytes] of strings in them unless it has only one.
func (r *Reader) Read(src io.ReaderAt, group int, push func(*vector.Batch) error) (err error) {
	defer func() {
		if d, ok := errors.AsType[*damage](err); ok && r.scratch.current != nil {
			d.what = fmt.Sprintf("column %s of row group %d: %s", r.scratch.current.path, group, d.what)
		}
		if r.spool.close(); r.memory.used > r.options.Memory {
			r.release()
		}
	}()
	defer catch(&err)
	g := &r.file.RowGroups[group]
	r.scratch.current = nil
	if r.describe(src, group); r.isTight() && !r.tight {
		r.release() // as the buffers were sized for more room
		r.describe(src, group)
	}
	r.push, r.first = push, g.First
	r.start(src)
	for r.base = 0; r.base < g.Rows; r.base += int64(r.batch.N) {
		r.batch.N = int(min(g.Rows-r.base, int64(r.options.MaxRows)))
		if err := r.run(0, 0, r.batch.N, vector.All(r.batch.N)); err != nil {
			return err
		}
	}
	for _, c := range r.columns {
		c.finish(g.Rows)
	}
	return nil
}

// Row returns the number in the file, from 0, of the first row of the batch that is being pushed, selected or not.
func (r *Reader) Row() int64 { return r.first + r.base }
