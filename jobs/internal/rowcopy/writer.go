package rowcopy

import (
	"slices"
	"strconv"

	"github.com/cespare/xxhash/v2"

	"github.com/mrbatch/mrbatch/internal/format/jsonstring"
	"github.com/mrbatch/mrbatch/mr"
	"github.com/mrbatch/mrbatch/mr/table"
)

// pieceSize is how much of a row is gathered, or of a value escaped, before it is
// handed to the engine.
const pieceSize = 16 << 10

// A Writer writes one task's rows, a part at a time. It never holds a long row
// whole, as names and escapes can make that many times the size of its input.
type Writer struct {
	form    *Form
	style   Style
	task    *mr.Task
	out     *mr.Output
	escaped bool

	row        []byte          // every part opens with a separator
	begun      bool            // the start of the row has been handed on
	extraNames map[uint64]bool // of the current row, hashed
	label      []byte
	record     Record
}

// NewWriter returns a writer of rows in this form.
func (f *Form) NewWriter(task *mr.Task, out *mr.Output) *Writer {
	return &Writer{form: f, style: f.style, task: task, out: out, extraNames: map[uint64]bool{}}
}

// Copy writes a packed row whose source's columns are the output's.
func (w *Writer) Copy(packed []byte) error {
	if w.record.Unpack(packed); w.record.IsLine {
		w.writeLine(w.record.Line)
		return nil
	}
	for column := range w.form.names {
		w.Field(column, w.record.Field(column))
	}
	if err := w.Extras(&w.record, "_2"); err != nil {
		return err
	}
	w.End()
	return nil
}

// Line adds a [Record.Line] of [PlainLines].
func (w *Writer) Line(line []byte) {
	w.row = append(w.row, w.style.like.Delimiter)
	w.add(line)
}

// LineAndFields writes a whole row: a [Record.Line] of [PlainLines] that is not empty,
// and then what [Writer.Encoded] would take.
func (w *Writer) LineAndFields(line, fields []byte) {
	w.out.Raw(line)
	w.writeLine(fields)
}

// Field adds the field for one of the output's columns.
func (w *Writer) Field(column int, f Field) {
	switch {
	case w.style.syntax == byEngine:
		w.toEngine(w.form.forEngine(column, f))
		return
	case w.style.syntax == objects && len(f.text) > pieceSize:
		w.row = append(w.row, w.form.member(column)...)
		w.addLongJSON(f)
	default:
		w.row = w.AppendField(w.row, column, f)
	}
	if len(w.row) > pieceSize {
		w.flush()
	}
}

// Encoded adds a run of fields that [Writer.AppendField] made.
func (w *Writer) Encoded(fields []byte) {
	if w.style.syntax != byEngine {
		w.add(fields)
		return
	}
	for len(fields) > 0 {
		var f Field
		f, fields = cutField(fields)
		w.toEngine(f)
	}
}

func (w *Writer) add(text []byte) {
	if len(text) > pieceSize {
		w.row = append(w.row, text[0]) // it may be the row's first separator
		w.flush()
		w.out.Raw(text[1:])
		return
	}
	w.row = append(w.row, text...)
}

func (w *Writer) flush() {
	w.out.Raw(w.opened())
	w.row, w.begun = w.row[:0], true
}

// opened returns what has been gathered, with no separator at the start of a row.
func (w *Writer) opened() []byte {
	switch {
	case w.begun:
	case w.style.syntax == objects:
		w.row[0] = '{'
	default:
		return w.row[1:]
	}
	return w.row
}

// AppendField appends a field as [Writer.Field] would write it, for a job that
// has it in many rows.
func (w *Writer) AppendField(dst []byte, column int, f Field) []byte {
	switch {
	case w.style.quotesEmpty && f.kind == literal && len(f.text) == 0:
		return append(dst, w.style.like.Delimiter, '"', '"')
	case w.style.syntax == delimited:
		dst, exact := w.style.like.AppendField(append(dst, w.style.like.Delimiter), f.text)
		if !exact && !w.escaped {
			w.escaped = true
			w.task.Warn(`a tab or line break in a value was written as \t, \n or \r; --format csv keeps it as it is`)
		}
		return dst
	case w.style.syntax != objects:
		return w.form.forEngine(column, f).pack(dst)
	case f.kind == absent:
		return dst
	}
	return appendJSON(append(dst, w.form.member(column)...), f)
}

func (w *Writer) addLongJSON(f Field) {
	if f.kind == literal {
		w.add(f.text)
		return
	}
	w.row = append(w.row, '"')
	for piece := range slices.Chunk(f.text, pieceSize) {
		w.row = jsonstring.Append(w.row, piece)
		w.flush()
	}
	w.row = append(w.row, '"')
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

// Extras adds the values of a record that have no column, which only JSON can.
// A name that the row already has gets the suffix.
func (w *Writer) Extras(r *Record, suffix string) error {
	for extras := r.extras(); len(extras) > 0; {
		label, rest := cutField(extras)
		value, rest := cutField(rest)
		if w.style.syntax == objects {
			w.addExtra(w.freeName(label.text, suffix), value)
		} else if len(value.text) > 0 {
			return homeless(extras)
		}
		extras = rest
	}
	return nil
}

func (w *Writer) addExtra(name []byte, value Field) {
	w.row = appendMemberName(w.row, name)
	if len(value.text) > pieceSize {
		w.addLongJSON(value)
	} else {
		w.row = appendJSON(w.row, value)
	}
	if len(w.row) > pieceSize {
		w.flush()
	}
}

// freeName takes a name for an extra of the current row.
func (w *Writer) freeName(name []byte, suffix string) []byte {
	// After so many a number serves, or thousands of one name would each be longer than the last.
	const mostSuffixes = 8
	taken := w.form.taken()
	w.label = append(w.label[:0], name...)
	for tries := 0; taken[string(w.label)] || w.extraNames[xxhash.Sum64(w.label)]; tries++ {
		if tries < mostSuffixes {
			w.label = append(w.label, suffix...)
		} else {
			w.label = strconv.AppendInt(append(w.label, '_'), int64(len(w.extraNames)), 10)
		}
	}
	w.extraNames[xxhash.Sum64(w.label)] = true
	return w.label
}

// End ends the row.
func (w *Writer) End() {
	switch w.style.syntax {
	case delimited:
		if len(w.row) == 1 && !w.begun && w.style.like.Format == table.CSV {
			w.row = append(w.row, `""`...) // or else it would be no row at all
		}
	case objects:
		if len(w.row) == 0 && !w.begun {
			w.row = append(w.row, ',')
		}
		w.row = append(w.row, '}')
		if len(w.extraNames) > 0 {
			clear(w.extraNames)
		}
	default:
		w.out.End()
		return
	}
	w.writeLine(w.opened())
	w.row, w.begun = w.row[:0], false
}

func (w *Writer) writeLine(line []byte) {
	if w.style.crlf {
		w.out.Raw(line).Line(carriageReturn, '\n')
	} else {
		w.out.Line(line, '\n')
	}
}

var carriageReturn = []byte{'\r'}
