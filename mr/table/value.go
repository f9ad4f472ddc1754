package table

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/mrbatch/mrbatch/internal/format/clock"
	"github.com/mrbatch/mrbatch/internal/format/decimal"
)

// valueSettings are the options that say how numbers, times and blanks are written.
type valueSettings struct{}

// valueFlags declares the flags that set them.
func (o *Options) valueFlags(flags *pflag.FlagSet) {
	flags.Func("decimal", "the decimal `MARK` in CSV and TSV: point or comma", o.setDecimal)
	flags.Func("tz", "the `ZONE` for times: a name such as Asia/Shanghai, or an offset (default UTC)", func(name string) (err error) {
		o.Zone, err = clock.LoadZone(name)
		return err
	})
}

func (o *Options) setDecimal(text string) error {
	switch strings.ToLower(text) {
	case ".", "point", "dot":
		o.Decimal = '.'
	case ",", "comma":
		o.Decimal = ','
	default:
		return errors.New("choose point or comma")
	}
	return nil
}

// rowValues is what one task needs to read values and test them.
type rowValues struct {
	clock *clock.Clock
	types []Type
	timed bool // some type is a time
	tests []test

	// What is left to warn of, and the last reason, which saves making it again.
	doubt       string
	problem     []byte
	problemText string
}

// startValues sets rowValues, before the row's scanner is made.
func (r *Row) startValues() {
	s := r.source
	r.clock, r.types, r.doubt = clock.New(cmp.Or(s.table.Zone, time.UTC)), s.Types, s.doubt
	r.timed = slices.ContainsFunc(s.Types, Type.IsTime)
	for i := range s.table.Where {
		t := test{Condition: &s.table.Where[i], column: len(s.table.Columns) + i}
		t.time, _ = r.clock.Parse(t.value)
		r.tests = append(r.tests, t)
	}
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
	if r.parsedTime != nil && r.source.Positions[i] == r.parsedPosition {
		at = *r.parsedTime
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
	case (withPoint || withComma) && r.source.isDelimited():
		fault += ", unless --decimal says that this is its decimal mark"
	}
	r.problem = append(r.problem[:0], key...)
	r.problemText = fmt.Sprintf("%s: %s %s", name, quote(string(key[3:])), fault)
	return r.problemText
}
