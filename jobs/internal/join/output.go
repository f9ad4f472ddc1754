package join

import (
	"maps"
	"slices"

	"github.com/mrbatch/mrbatch/jobs/internal/rowcopy"
	"github.com/mrbatch/mrbatch/mr"
)

// An output is the columns of the joined rows, which depend on the input.
type output struct {
	form    *rowcopy.Form
	headed  bool
	columns []column
	// The columns from tail on are all the right side's, and none is a key.
	tail     int
	selected bool
	copies   bool // rows are left ones, as they were written
	// A right row of up to this many bytes is encoded once for all its partners.
	shortTail int
}

type column struct {
	side, field int
	standIn     int // the other side's field for the same part of the key, or -1
}

// newOutput can be called once both sides' first files are framed.
func (j *join) newOutput() *output {
	o := &output{selected: len(j.selected) > 0, copies: j.lines == rowcopy.AnyLines}
	sides := [2]rowcopy.Columns{j.sources[left].Columns(), j.sources[right].Columns()}
	o.columns = make([]column, 0, len(sides[left].Names)+len(sides[right].Names))
	add := func(side, field int) {
		c := column{side, field, -1}
		if part := slices.Index(sides[side].At[:len(j.keyTypes)], field); part >= 0 {
			c.standIn = sides[1-side].At[part]
		}
		o.columns = append(o.columns, c)
	}
	for _, s := range j.selected {
		add(s.side, sides[s.side].At[s.column])
	}
	if !o.selected {
		for field := range sides[left].Names {
			add(left, field)
		}
	}
	o.tail = len(o.columns)
	for field := range sides[right].Names {
		if !o.selected && j.pairs && !slices.Contains(sides[right].At, field) {
			add(right, field)
		}
	}
	o.form = rowcopy.NewForm(j.style(), j.lines, o.names(sides))
	o.shortTail = j.sources[right].Heap.Short() - o.form.NameBytes()
	o.headed = j.sources[left].Table.First() != nil || j.unmatched[right] // or else the input is as good as empty
	for _, c := range o.columns {
		own := rowcopy.Origin{Source: j.sources[c.side], Column: c.field}
		if other := 1 - c.side; c.standIn >= 0 && j.unmatched[other] {
			o.form.From(own, rowcopy.Origin{Source: j.sources[other], Column: c.standIn})
		} else {
			o.form.From(own)
		}
	}
	return o
}

func (o *output) header() mr.Header {
	if !o.headed {
		return mr.Header{}
	}
	return o.form.Header()
}

// names gives _right to each right name that a left column has, and a number to
// any that is still repeated. Rows that are copied keep their own header.
func (o *output) names(sides [2]rowcopy.Columns) []string {
	names := make([]string, len(o.columns))
	has := make(map[string][2]bool, len(names))
	for i, c := range o.columns {
		names[i] = sides[c.side].Names[c.field]
		onSide := has[names[i]]
		onSide[c.side] = names[i] != ""
		has[names[i]] = onSide
	}
	if o.copies {
		return names
	}
	// Only the names that the join makes are kept apart. An input's own repeats stay as they are.
	made, renamed := slices.Collect(maps.Keys(has)), []int{}
	for i, c := range o.columns {
		if c.side != right || !has[names[i]][left] {
			continue
		}
		name := names[i] + "_right"
		for has[name] != [2]bool{} {
			name += "_right"
		}
		made, renamed = append(made, name), append(renamed, i)
	}
	for i, name := range rowcopy.Distinct(made)[len(has):] {
		names[renamed[i]] = name
	}
	return names
}

// A half is one side of a joined row. The zero half is a missing side.
type half struct {
	rowcopy.Record
	packed []byte
	// tail is a right half's columns as they are written, made once for all its partners.
	tail, tailRoom []byte
	hasTail        bool
}

// set borrows a packed row.
func (h *half) set(packed []byte) *half {
	h.packed, h.hasTail = packed, false
	h.Unpack(packed)
	return h
}

// A pairWriter writes one task's joined rows.
type pairWriter struct {
	*output
	rows    *rowcopy.Writer
	missing *half
	err     error // sticks
}

func (o *output) newWriter(task *mr.Task, out *mr.Output) *pairWriter {
	return &pairWriter{output: o, rows: o.form.NewWriter(task, out), missing: &half{}}
}

func (w *pairWriter) write(l, r *half) {
	if w.err != nil {
		return
	}
	if w.copies {
		w.err = w.rows.Copy(l.packed)
		return
	}
	halves := [2]*half{l, r}
	if !r.hasTail {
		w.encodeTail(halves)
	}
	if l.IsLine && len(l.Line) > 0 && r.hasTail && (r.IsLine || !r.HasExtras()) {
		w.rows.LineAndFields(l.Line, r.tail)
		return
	}
	if l.IsLine {
		w.rows.Line(l.Line)
	} else {
		w.writeColumns(halves, 0, w.tail)
	}
	if r.hasTail {
		w.rows.Encoded(r.tail)
	} else {
		w.writeColumns(halves, w.tail, len(w.columns))
	}
	if w.err = w.rows.Extras(&l.Record, "_left"); w.err != nil {
		return
	}
	if w.err = w.rows.Extras(&r.Record, "_right"); w.err == nil {
		w.rows.End()
	}
}

func (w *pairWriter) encodeTail(halves [2]*half) {
	switch r := halves[right]; {
	case r.IsLine:
		r.tail, r.hasTail = r.Line, true
	case len(r.packed) <= w.shortTail:
		r.tailRoom = r.tailRoom[:0]
		for i := w.tail; i < len(w.columns); i++ {
			r.tailRoom = w.rows.AppendField(r.tailRoom, i, w.field(halves, i))
		}
		r.tail, r.hasTail = r.tailRoom, true
	}
}

func (w *pairWriter) writeColumns(halves [2]*half, from, to int) {
	for i := from; i < to; i++ {
		w.rows.Field(i, w.field(halves, i))
	}
}

// field returns the value in column i of the output.
func (w *pairWriter) field(halves [2]*half, i int) rowcopy.Field {
	c := &w.columns[i]
	own := halves[c.side]
	field := own.Field(c.field)
	if own == w.missing && c.standIn >= 0 {
		field = halves[1-c.side].Field(c.standIn)
	}
	if own == w.missing || w.selected {
		field = field.Present()
	}
	return field
}
