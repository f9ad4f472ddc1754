package table

import (
	"bytes"
	"fmt"
	"time"

	"github.com/mrbatch/mrbatch/internal/format/accesslog"
	"github.com/mrbatch/mrbatch/internal/format/clock"
	"github.com/mrbatch/mrbatch/internal/format/decimal"
	"github.com/mrbatch/mrbatch/internal/format/delimited"
	"github.com/mrbatch/mrbatch/internal/format/jsonl"
	"github.com/mrbatch/mrbatch/mr"
)

// A Row is one record. Its methods number the table's Columns from 0. What they
// return is borrowed until the next row.
type Row struct {
	in     *mr.Input
	source *source
	clock  *clock.Clock
	// The one for the file's format is set.
	csv  *delimited.Scanner
	json *jsonl.Scanner
	log  *accesslog.Scanner

	raw     []byte
	texts   [][]byte
	types   []Type
	timed   bool // some type is a time
	scratch []byte
	fields  [][]byte
	members []Member

	tests        []test
	lastPosition int
	records      int64 // read, and not yet told to the engine
	failed       bool

	// What is left to warn of, and the last reasons, which save making them again.
	doubt          string
	header         []byte
	warnedOfEmpty  bool
	oddWidth       int
	oddWidthReason string
	problem        []byte
	problemText    string
}

// Text returns column i as text: without CSV's or JSON's quoting, and empty for
// a JSON null, a missing member or a log's dash. A column whose type is a time
// gives the time as [Type.AppendTime] prints it, if it holds one.
func (r *Row) Text(i int) []byte {
	if r.timed {
		return r.timeText(i)
	}
	return r.texts[i]
}

func (r *Row) timeText(i int) []byte {
	if r.types[i].IsTime() {
		if at, ok := r.instant(i); ok {
			return r.printTime(r.types[i], at)
		}
	}
	return r.texts[i]
}

func (r *Row) printTime(as Type, at clock.Instant) []byte {
	start := len(r.scratch)
	r.scratch = as.AppendTime(r.scratch, r.clock.Time(at), r.source.table.Zone)
	return r.scratch[start:]
}

// Blank reports whether column i holds nothing, or only white space.
func (r *Row) Blank(i int) bool {
	text := r.texts[i]
	return len(text) == 0 || text[0] <= ' ' && len(bytes.TrimSpace(text)) == 0
}

// Number returns column i as an exact number, read with the file's decimal mark.
// It is not ok for a blank or anything else that is not a number.
func (r *Row) Number(i int) (Number, bool) {
	if r.doubt != "" {
		r.warnOfDoubt(i)
	}
	value, ok := decimal.Parse(r.texts[i], r.source.decimal)
	return Number{value}, ok
}

func (r *Row) warnOfDoubt(i int) {
	if bytes.IndexByte(r.texts[i], r.source.decimal) >= 0 {
		r.warn(r.doubt)
		r.doubt = ""
	}
}

// Int returns column i, if it is a whole number that fits.
func (r *Row) Int(i int) (int64, bool) {
	if r.doubt != "" {
		r.warnOfDoubt(i)
	}
	number, ok := decimal.Parse(r.texts[i], r.source.decimal)
	if n, exponent, short := number.Scaled(); exponent == 0 && short {
		return n, ok
	}
	return number.Int64()
}

// Time returns column i, if it is an ISO 8601 time, Unix seconds or a log's time.
// The result is in the table's zone, and is cut down as the column's type says.
func (r *Row) Time(i int) (time.Time, bool) {
	at, ok := r.instant(i)
	return r.clock.Time(at), ok
}

func (r *Row) instant(i int) (at clock.Instant, ok bool) {
	if r.log != nil && r.source.Positions[i] == accesslog.Time {
		at = r.log.Time
	} else if at, ok = r.clock.Parse(r.texts[i]); !ok {
		return at, false
	}
	switch r.types[i] {
	case Minute:
		at = clock.Instant{Seconds: r.clock.Minute(at.Seconds)}
	case Hour:
		at = clock.Instant{Seconds: r.clock.Hour(at.Seconds)}
	case Day:
		if at.NearEpoch() && clock.IsYearOrMonth(r.texts[i]) {
			return at, false
		}
		at = clock.Instant{Seconds: r.clock.Day(at.Seconds)}
	}
	return at, true
}

// isWrittenTime reports whether column i is a time that spells out its date.
func (r *Row) isWrittenTime(i int) bool {
	_, ok := r.clock.ParseWritten(bytes.TrimSpace(r.texts[i]))
	return ok
}

// Problem says why column i is not the Num or Time that was wanted, as a reason
// for [Row.Reject] or [Row.Flag].
func (r *Row) Problem(i int, wanted Type) string {
	text, name := r.texts[i], r.source.columns[i].name
	// The same fault, such as N/A, tends to fill a column.
	key := append(append(r.scratch[len(r.scratch):], byte(i), byte(i>>8), byte(wanted)), text[:min(len(text), 128)]...)
	if r.scratch = append(r.scratch, key...); bytes.Equal(key, r.problem) {
		return r.problemText
	}
	if _, numbered := r.source.columns[i].position(); numbered {
		name = "column " + name
	}
	fault := "is not a number"
	_, isNumber := decimal.Parse(text, r.source.decimal)
	_, withPoint := decimal.Parse(text, '.')
	_, withComma := decimal.Parse(text, ',')
	_, isTime := r.clock.Parse(text)
	switch {
	case wanted.IsTime() && (clock.IsCompactDate(text) || clock.IsYearOrMonth(text)):
		fault = "could be a date or Unix seconds; write dates as 2024-03-01"
	case wanted.IsTime() && isTime:
		fault = "is too small a number to compare with a date; if it is Unix seconds, add :time to the column"
	case wanted.IsTime():
		fault = "is not a time in ISO 8601 (2024-03-01T10:00:00Z) or Unix seconds"
	case i >= len(r.source.table.Columns) && r.isWrittenTime(i):
		fault += "; to test times, compare with one such as 2024-03-01"
	case isNumber:
		fault = "is not a whole number of up to 18 digits"
	case (withPoint || withComma) && r.csv != nil:
		fault += ", unless --decimal says that this is its decimal mark"
	}
	r.problem = append(r.problem[:0], key...)
	r.problemText = fmt.Sprintf("%s: %s %s", name, quote(string(key[3:])), fault)
	return r.problemText
}

// Reject reports the row as a bad record, which the job then skips. In a
// Lossless table it fails the run.
func (r *Row) Reject(reason string) {
	if r.source.table.Lossless {
		r.fail(r.raw, fmt.Errorf("%s; to set such rows aside and go on, give --rejects FILE", reason))
		return
	}
	r.in.Reject(r.raw, reason)
}

// Flag reports the row like a bad record, though the job still uses it.
func (r *Row) Flag(reason string) { r.in.Flag(r.raw, reason) }

// Raw returns the row as it was written, without its line end.
func (r *Row) Raw() []byte { return r.raw }

// Layout returns the layout of the row's file.
func (r *Row) Layout() *Layout { return &r.source.Layout }
