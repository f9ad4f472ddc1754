package mr

import (
	"errors"
	"io"
	"strconv"
	"sync/atomic"
	"unsafe"

	"github.com/mrbatch/mrbatch/internal/engine/ordered"
)

// Output takes the rows of one task, field by field, and writes them in the
// run's [Format]. If writing fails, the task's input ends early and [Run]
// returns the error. An Output is not safe for concurrent use.
type Output struct {
	buf     []byte
	flushAt int
	format  Format
	column  int
	rows    int64
	blank   bool // the row's last field is empty

	run    *run
	w      io.Writer
	next   collector // in place of w, in all stages but the last
	header func() *rowHeader
	width  *atomic.Int64

	// The field being written in pieces:
	pending []byte
	quoted  bool
	escaped bool // the warning about TSV has been given
}

func (d *destination) newOutput(w *worker, turn io.Writer) *Output {
	flushAt := d.run.plan.chunk
	if w.output == nil {
		w.output = make([]byte, 0, flushAt+flushAt/4)
	}
	return &Output{run: d.run, w: turn, buf: w.output, flushAt: flushAt, format: d.run.cfg.Format, header: d.header, width: &d.width}
}

// finish ends the task's turn. retire runs once its rows are written.
func (o *Output) finish(turn *ordered.Turn, retire func() error) error {
	if o.column > 0 {
		return errors.New("the job left a row without calling End")
	}
	if err := o.flush(); err != nil {
		return err
	}
	o.run.meter.update(func(s *Stats) { s.OutputRecords += o.rows })
	return turn.Done(retire)
}

func (o *Output) flush() error {
	o.write(o.buf)
	o.buf = o.buf[:0]
	return o.run.failure()
}

func (o *Output) write(data []byte) {
	switch {
	case len(data) == 0:
	case o.w == nil:
		o.run.fail(errors.New("a stage before the last wrote a row; it must emit through the next job's Emitter"))
	default:
		if o.width.Load() == 0 {
			o.width.CompareAndSwap(0, int64(o.column))
		}
		_, err := o.w.Write(data)
		o.run.fail(err)
	}
}

func (o *Output) flushIfFull() {
	if len(o.buf) >= o.flushAt {
		_ = o.flush() // an error has ended the run
	}
}

// beginField writes what comes before a field's value.
func (o *Output) beginField() {
	switch {
	case o.format == JSONL:
		o.buf = o.header().appendMember(o.buf, o.column)
	case o.column == 0:
	case o.format <= TSV:
		o.buf = append(o.buf, '\t')
	default:
		o.buf = append(o.buf, ',')
	}
	o.column++
	o.blank = false
}

// Text adds a field of text. An empty one is blank.
func (o *Output) Text(text []byte) *Output {
	if len(text) == 0 {
		return o.Blank()
	}
	o.beginField()
	if o.format <= TSV && len(text) <= pieceSize && !hasControl(text) {
		o.buf = append(o.buf, text...)
		return o
	}
	o.openText(text, false)
	o.appendEscaped(text)
	o.closeText()
	return o
}

// String is [Output.Text] for a string.
func (o *Output) String(text string) *Output {
	return o.Text(unsafe.Slice(unsafe.StringData(text), len(text)))
}

// Int adds a whole number.
func (o *Output) Int(n int64) *Output {
	o.beginField()
	if uint64(n) < 10 { // as most counts are
		o.buf = append(o.buf, '0'+byte(n))
	} else {
		o.buf = strconv.AppendInt(o.buf, n, 10)
	}
	return o
}

// Number adds a number that is already written as JSON would have it. An
// empty one is blank.
func (o *Output) Number(digits []byte) *Output {
	if len(digits) == 0 {
		return o.Blank()
	}
	o.beginField()
	o.buf = append(o.buf, digits...)
	return o
}

// Blank adds a field without a value.
func (o *Output) Blank() *Output {
	o.beginField()
	if o.blank = true; o.format == JSONL {
		o.buf = append(o.buf, "null"...)
	}
	return o
}

// BeginText starts a field of text that is given in pieces, and so need not
// fit in memory. CSV quotes such a field whenever it is longer than 16 KiB.
func (o *Output) BeginText() *Output {
	if o.pending == nil {
		o.pending = make([]byte, 0, 256)
	}
	o.pending = o.pending[:0]
	return o
}

// Piece continues the field that BeginText started.
func (o *Output) Piece(text []byte) *Output {
	if o.pending != nil {
		n := min(len(text), pieceSize+1-len(o.pending))
		if o.pending, text = append(o.pending, text[:n]...), text[n:]; len(o.pending) <= pieceSize {
			return o
		}
		o.beginField()
		o.openText(o.pending, true)
		o.appendEscaped(o.pending)
		o.pending = nil
	}
	o.appendEscaped(text)
	return o
}

// EndText ends the field that BeginText started.
func (o *Output) EndText() *Output {
	if o.pending != nil {
		return o.Text(o.pending)
	}
	o.closeText()
	return o
}

// End ends the row.
func (o *Output) End() {
	switch {
	case o.format <= TSV:
	case o.format == JSONL && o.column == 0:
		o.buf = append(o.buf, "{}"...)
	case o.format == JSONL:
		o.buf = append(o.buf, '}')
	case o.column == 1 && o.blank:
		o.buf = append(o.buf, `""`...) // or else it would be no row at all
	}
	if o.rows == 0 && o.width != nil {
		o.width.CompareAndSwap(0, int64(o.column))
	}
	o.buf, o.column = append(o.buf, '\n'), 0
	o.rows++
	o.flushIfFull()
}

// Raw writes bytes as they are, whatever the format, between rows or as the
// start of one that [Output.Line] ends.
func (o *Output) Raw(data []byte) *Output {
	if len(data) > cap(o.buf)-len(o.buf) {
		_ = o.flush() // an error has ended the run
		if len(data) > cap(o.buf) {
			o.write(data)
			return o
		}
	}
	o.buf = append(o.buf, data...)
	return o
}

// Line writes a row as it is, whatever the format, followed by the byte end.
func (o *Output) Line(row []byte, end byte) {
	o.rows++
	if at := len(o.buf); at+len(row) < o.flushAt {
		o.buf = o.buf[:at+len(row)+1]
		o.buf[at+copy(o.buf[at:], row)] = end
		return
	}
	o.Raw(row)
	o.Raw([]byte{end})
	o.flushIfFull()
}
