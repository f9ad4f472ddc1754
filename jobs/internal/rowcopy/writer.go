package rowcopy

import (
	"github.com/cespare/xxhash/v2"

	"github.com/mrbatch/mrbatch/internal/format/jsonstring"
	"github.com/mrbatch/mrbatch/mr"
	"github.com/mrbatch/mrbatch/mr/table"
)

// A Writer writes one task's rows. The job builds each row by appending to an
// empty slice. Every piece opens with a separator, so a run of them can be kept
// and appended to other rows.
type Writer struct {
	form    *Form
	style   Style
	task    *mr.Task
	out     *mr.Output
	escaped bool

	extraNames map[uint64]bool // of the current row, hashed
	label      []byte
	record     Record
	row        []byte
}

// NewWriter returns a writer of rows in this form.
func (f *Form) NewWriter(task *mr.Task, out *mr.Output) *Writer {
	return &Writer{form: f, style: f.style, task: task, out: out, extraNames: map[uint64]bool{}}
}

// Copy writes a packed row whose source's columns are the output's.
func (w *Writer) Copy(packed []byte) error {
	if packed[0] == packedLine {
		w.writeLine(packed[1:])
		return nil
	}
	w.record.Unpack(packed)
	row := w.row[:0]
	for column := range w.form.names {
		row = w.AppendField(row, column, w.record.Field(column))
	}
	row, err := w.AppendExtras(row, &w.record, "_2")
	if err == nil {
		w.row = w.Write(row)
	}
	return err
}

// AppendLine appends a [Record.Line] of [PlainLines].
func (w *Writer) AppendLine(row, line []byte) []byte {
	return append(append(row, w.style.like.Delimiter), line...)
}

// AppendField appends the field for one of the output's columns.
func (w *Writer) AppendField(row []byte, column int, f Field) []byte {
	switch {
	case w.style.syntax == delimited:
		row, exact := w.style.like.AppendField(append(row, w.style.like.Delimiter), f.text)
		if !exact && !w.escaped {
			w.escaped = true
			w.task.Warn(`a tab or line break in a value was written as \t, \n or \r; --format csv keeps it as it is`)
		}
		return row
	case w.style.syntax != objects:
		return f.Present().pack(row)
	case f.kind == absent:
		return row
	}
	return appendJSON(append(row, w.form.members[column]...), f)
}

func appendJSON(dst []byte, f Field) []byte {
	switch {
	case f.kind == literal && len(f.text) > 0:
		return append(dst, f.text...)
	case f.kind == text && len(f.text) == 0:
		return append(dst, "null"...)
	}
	return append(jsonstring.Append(append(dst, '"'), f.text), '"')
}

// AppendExtras appends the values of a record that have no column, which only
// JSON can. A name that the row already has gets the suffix.
func (w *Writer) AppendExtras(row []byte, r *Record, suffix string) ([]byte, error) {
	for extras := r.extras; len(extras) > 0; {
		label, rest := cutField(extras)
		value, rest := cutField(rest)
		if w.style.syntax == objects {
			w.label = append(w.label[:0], label.text...)
			for w.form.taken[string(w.label)] || w.extraNames[xxhash.Sum64(w.label)] {
				w.label = append(w.label, suffix...)
			}
			w.extraNames[xxhash.Sum64(w.label)] = true
			row = appendJSON(appendMemberName(row, w.label), value)
		} else if len(value.text) > 0 {
			return row, homeless(extras)
		}
		extras = rest
	}
	return row, nil
}

// Write ends a row, and returns its room for the next one.
func (w *Writer) Write(row []byte) []byte {
	switch w.style.syntax {
	case delimited:
		if len(row) == 1 && w.style.like.Format == table.CSV {
			row = append(row, `""`...) // or else it would be no row at all
		}
		w.writeLine(row[1:])
	case objects:
		if len(row) == 0 {
			row = append(row, ',')
		}
		row[0] = '{'
		row = append(row, '}')
		w.writeLine(row)
		if len(w.extraNames) > 0 {
			clear(w.extraNames)
		}
	default:
		for rest := row; len(rest) > 0; {
			var f Field
			f, rest = cutField(rest)
			w.out.Text(f.text)
		}
		w.out.End()
	}
	return row[:0]
}

func (w *Writer) writeLine(line []byte) {
	if w.style.crlf {
		w.out.Raw(line).Line(carriageReturn, '\n')
	} else {
		w.out.Line(line, '\n')
	}
}

var carriageReturn = []byte{'\r'}
