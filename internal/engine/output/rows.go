package output

import (
	"errors"
	"math"
	"strconv"

	"github.com/mrbatch/mrbatch/internal/engine/control"
	"github.com/mrbatch/mrbatch/internal/engine/metrics"
	"github.com/mrbatch/mrbatch/internal/engine/ordered"
)

// Rows formats the rows of one task. Its methods are as package mr describes those of Output.
type Rows struct {
	buf     []byte
	flushAt int
	format  Format
	column  int
	rows    int64
	blank   bool // the row's last field is empty

	control *control.Control
	table   *Table // nil where no row may be written
	turn    *ordered.Turn
	text    utf8Stream // checked in the formats that are read as UTF-8

	// The field being written in pieces:
	pending []byte
	quoted  bool
	escaped bool // the warning about TSV has been given
}

// NewBuffer is for the Rows of one worker, which are written a chunk at a time.
func NewBuffer(chunk int) []byte { return make([]byte, 0, chunk+chunk/4) }

// NewRows writes in a task's turn, through a buffer from NewBuffer.
func (t *Table) NewRows(turn *ordered.Turn, buf []byte) *Rows {
	return &Rows{control: t.dest.control, table: t, turn: turn, buf: buf, flushAt: cap(buf) / 5 * 4, format: t.dest.opts.Format}
}

// NoRows is for a task that must write none, and fails the run if it does.
func NoRows(ctl *control.Control) *Rows { return &Rows{control: ctl} }

// Count is the number of rows so far.
func (o *Rows) Count() int64 { return o.rows }

// Finish ends the task's turn. retire runs once its rows are written.
func (o *Rows) Finish(retire func() error) error {
	if o.column > 0 && o.table != nil {
		return errors.New("the job left a row without calling End")
	}
	if err := o.flush(); err != nil || o.table == nil {
		return err
	}
	o.table.dest.meter.Update(func(s *metrics.Stats) { s.OutputRecords += o.rows })
	return o.turn.Done(retire)
}

func (o *Rows) flush() error {
	o.write(o.buf)
	o.buf = o.buf[:0]
	return o.control.Err()
}

func (o *Rows) write(data []byte) {
	switch {
	case len(data) == 0:
	case o.table == nil:
		o.control.Fail(errors.New("a stage before the last wrote a row; it must emit through the next job's Emitter"))
	default:
		if (o.format == JSONL || o.format == Excel) && !o.text.continues(data) {
			o.control.Warn("the output is not valid UTF-8, so what reads it may take different texts for one; name the input's encoding with --encoding")
		}
		o.table.SetWidth(int64(o.column))
		_, err := o.turn.Write(data)
		o.control.Fail(err)
	}
}

func (o *Rows) flushIfFull() {
	if len(o.buf) >= o.flushAt {
		_ = o.flush() // an error has ended the run
	}
}

// beginField writes what comes before a field's value.
func (o *Rows) beginField() {
	switch {
	case o.format == JSONL:
		o.buf = o.table.header().appendMember(o.buf, o.column)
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
func (o *Rows) Text(text []byte) {
	if len(text) == 0 {
		o.Blank()
		return
	}
	if o.format == tokens {
		o.textToken(TextToken, text)
		return
	}
	o.beginField()
	if o.format <= TSV && len(text) <= min(pieceSize, o.flushAt-len(o.buf)) && !hasControl(text) {
		o.buf = append(o.buf, text...)
		return
	}
	o.openText(text, false)
	o.appendEscaped(text)
	o.closeText()
}

// Untyped adds a field of text that may stand for a value of another type.
func (o *Rows) Untyped(text []byte) {
	if o.format == tokens && len(text) > 0 {
		o.untypedToken(text)
	} else {
		o.Text(text)
	}
}

// Int adds a whole number.
func (o *Rows) Int(n int64) {
	if o.format == tokens {
		o.numberToken(IntToken, n, 0)
		return
	}
	o.beginField()
	if uint64(n) < 10 { // as most counts are
		o.buf = append(o.buf, '0'+byte(n))
	} else {
		o.buf = strconv.AppendInt(o.buf, n, 10)
	}
}

// Float adds a number in the fewest digits that read back as it.
func (o *Rows) Float(x float64) {
	if o.format == tokens {
		o.numberToken(FloatToken, int64(math.Float64bits(x)), 0)
		return
	}
	finite := !math.IsNaN(x) && !math.IsInf(x, 0)
	if !finite && o.format == JSONL {
		o.Blank()
		return
	}
	o.beginField()
	o.buf = AppendFloat(o.buf, x)
}

// AppendFloat spells a number as [Rows.Float] does.
func AppendFloat(dst []byte, x float64) []byte {
	switch size := math.Abs(x); {
	case math.IsInf(x, 1):
		return append(dst, "Infinity"...)
	case math.IsInf(x, -1):
		return append(dst, "-Infinity"...)
	case size != 0 && size < 1e-6 || size >= 1e21:
		return strconv.AppendFloat(dst, x, 'e', -1, 64)
	}
	return strconv.AppendFloat(dst, x, 'f', -1, 64)
}

// Number adds a number that is already written as JSON would have it. An
// empty one is blank.
func (o *Rows) Number(digits []byte) {
	if len(digits) == 0 {
		o.Blank()
		return
	}
	if o.format == tokens {
		o.untypedToken(digits)
		return
	}
	o.beginField()
	o.Raw(digits)
}

// Blank adds a field without a value.
func (o *Rows) Blank() {
	if o.format == tokens {
		o.textToken(BlankToken, nil)
		return
	}
	o.beginField()
	o.blank = true
	if o.format == JSONL {
		o.buf = append(o.buf, "null"...)
	}
}

// BeginText starts a field of text that is given in pieces, and so need not
// fit in memory. CSV quotes such a field whenever it is longer than 16 KiB.
func (o *Rows) BeginText() {
	if o.pending == nil {
		o.pending = make([]byte, 0, 256)
	}
	o.pending = o.pending[:0]
}

// Piece continues the field that BeginText started.
func (o *Rows) Piece(text []byte) {
	if o.format == tokens {
		o.pieceTokens(text)
		return
	}
	if o.pending != nil {
		n := min(len(text), pieceSize+1-len(o.pending))
		o.pending, text = append(o.pending, text[:n]...), text[n:]
		if len(o.pending) <= pieceSize {
			return
		}
		o.beginField()
		o.openText(o.pending, true)
		o.appendEscaped(o.pending)
		o.pending = nil
	}
	o.appendEscaped(text)
}

// EndText ends the field that BeginText started.
func (o *Rows) EndText() {
	if o.format == tokens {
		o.textToken(TextToken, nil)
		return
	}
	if o.pending != nil {
		o.Text(o.pending)
		return
	}
	o.closeText()
}

// End ends the row.
func (o *Rows) End() {
	if o.format == tokens {
		o.token(EndToken, nil)
		o.column, o.rows = 0, o.rows+1
		return
	}
	switch {
	case o.format <= TSV:
	case o.format == JSONL && o.column == 0:
		o.buf = append(o.buf, "{}"...)
	case o.format == JSONL:
		o.buf = append(o.buf, '}')
	case o.column == 1 && o.blank:
		o.buf = append(o.buf, `""`...) // or else it would be no row at all
	}
	if o.rows == 0 && o.table != nil {
		o.table.SetWidth(int64(o.column))
	}
	o.buf, o.column = append(o.buf, '\n'), 0
	o.rows++
	o.flushIfFull()
}

// Raw writes bytes as they are, whatever the format, between rows or as the
// start of one that [Rows.Line] ends.
func (o *Rows) Raw(data []byte) {
	if o.format == tokens {
		o.rawTokens(data)
		return
	}
	if len(data) > cap(o.buf)-len(o.buf) {
		_ = o.flush() // an error has ended the run
		if len(data) > cap(o.buf) {
			o.write(data)
			return
		}
	}
	o.buf = append(o.buf, data...)
}

// Line writes a row as it is, whatever the format, followed by the byte end.
func (o *Rows) Line(row []byte, end byte) {
	if o.format == tokens {
		o.textToken(TextToken, row)
		o.End()
		return
	}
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
