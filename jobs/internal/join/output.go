package join

import (
	"slices"

	"github.com/mrbatch/mrbatch/jobs/internal/rowcopy"
	"github.com/mrbatch/mrbatch/mr"
)

// An output is the columns of the joined rows, which depend on the input.
type output struct {
	form    *rowcopy.Form
	header  mr.Header
	columns []column
	// The columns from tail on are all the right side's, and none is a key.
	tail     int
	selected bool
	copies   bool // rows are left ones, as they were written
}

type column struct {
	side, field int
	standIn     int // the other side's field for the same part of the key, or -1
}

// newOutput can be called once both sides' first files are framed.
func (j *join) newOutput() *output {
	o := &output{selected: len(j.selected) > 0, copies: j.lines == rowcopy.AnyLines}
	sides := [2]rowcopy.Columns{j.sources[left].Columns(), j.sources[right].Columns()}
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
	if j.sources[left].Table.First() != nil || j.unmatched[right] { // or else the input is as good as empty
		o.header = o.form.Header()
	}
	return o
}

// names gives a suffix to each right name that a left column has.
func (o *output) names(sides [2]rowcopy.Columns) []string {
	var names []string
	var has [2]map[string]bool
	for side := range has {
		has[side] = map[string]bool{}
	}
	for _, c := range o.columns {
		name := sides[c.side].Names[c.field]
		names, has[c.side][name] = append(names, name), name != ""
	}
	for i, c := range o.columns {
		for taken := c.side == right && has[left][names[i]]; taken; taken = has[left][names[i]] || has[right][names[i]] {
			names[i] += "_right"
		}
	}
	return names
}

// A half is one side of a joined row. The zero half is a missing side.
type half struct {
	rowcopy.Record
	packed []byte
	// tail is a right half's columns as they are written, made once for all its partners.
	tail    []byte
	hasTail bool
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
	row     []byte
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
	halves, row := [2]*half{l, r}, w.row
	if l.IsLine {
		row = w.rows.AppendLine(row, l.Line)
	} else {
		row = w.appendColumns(row, halves, 0, w.tail)
	}
	if !r.hasTail {
		r.tail, r.hasTail = w.appendColumns(r.tail[:0], halves, w.tail, len(w.columns)), true
	}
	if row, w.err = w.rows.AppendExtras(append(row, r.tail...), &l.Record, "_left"); w.err != nil {
		return
	}
	if row, w.err = w.rows.AppendExtras(row, &r.Record, "_right"); w.err == nil {
		w.row = w.rows.Write(row)
	}
}

func (w *pairWriter) appendColumns(row []byte, halves [2]*half, from, to int) []byte {
	for i := from; i < to; i++ {
		c := w.columns[i]
		own := halves[c.side]
		field := own.Field(c.field)
		if own == w.missing && c.standIn >= 0 {
			field = halves[1-c.side].Field(c.standIn)
		}
		if own == w.missing || w.selected {
			field = field.Present()
		}
		row = w.rows.AppendField(row, i, field)
	}
	return row
}
