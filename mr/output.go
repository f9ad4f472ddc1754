package mr

import (
	"unsafe"

	"github.com/mrbatch/mrbatch/internal/engine/output"
	"github.com/mrbatch/mrbatch/internal/engine/schedule"
)

// Output takes the rows of one task, field by field, and writes them in the
// run's [Format]. If writing fails, the task's input ends early and [Run]
// returns the error. An Output is not safe for concurrent use.
type Output struct {
	rows    *output.Rows
	chained *schedule.Task // in all stages of a line but the last
}

// Text adds a field of text. An empty one is blank.
func (o *Output) Text(text []byte) *Output {
	o.rows.Text(text)
	return o
}

// String is [Output.Text] for a string.
func (o *Output) String(text string) *Output {
	return o.Text(unsafe.Slice(unsafe.StringData(text), len(text)))
}

// Untyped adds a field that was copied from a table of text, and may stand for a number, a
// time or a boolean. It differs from [Output.Text] only in a format whose columns have types.
func (o *Output) Untyped(text []byte) *Output {
	o.rows.Untyped(text)
	return o
}

// Int adds a whole number.
func (o *Output) Int(n int64) *Output {
	o.rows.Int(n)
	return o
}

// Float adds a number, in the fewest digits that read back as it. NaN and the
// infinities are written as NaN, Infinity and -Infinity, and in JSON as null.
func (o *Output) Float(x float64) *Output {
	o.rows.Float(x)
	return o
}

// Number adds a number that is already written as JSON would have it. An
// empty one is blank.
func (o *Output) Number(digits []byte) *Output {
	o.rows.Number(digits)
	return o
}

// Blank adds a field without a value.
func (o *Output) Blank() *Output {
	o.rows.Blank()
	return o
}

// BeginText starts a field of text that is given in pieces, and so need not
// fit in memory. CSV quotes such a field whenever it is longer than 16 KiB.
// In Parquet, one without any text is the empty string, and not NULL.
func (o *Output) BeginText() *Output {
	o.rows.BeginText()
	return o
}

// Piece continues the field that BeginText started.
func (o *Output) Piece(text []byte) *Output {
	o.rows.Piece(text)
	return o
}

// EndText ends the field that BeginText started.
func (o *Output) EndText() *Output {
	o.rows.EndText()
	return o
}

// End ends the row.
func (o *Output) End() { o.rows.End() }

// Raw writes bytes as they are, whatever the format, between rows or as the
// start of one that [Output.Line] ends.
func (o *Output) Raw(data []byte) *Output {
	o.rows.Raw(data)
	return o
}

// Line writes a row as it is, whatever the format, followed by the byte end.
func (o *Output) Line(row []byte, end byte) { o.rows.Line(row, end) }
