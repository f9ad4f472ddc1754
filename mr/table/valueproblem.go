package table

import (
	"bytes"
	"fmt"
	"strings"
	"sync"

	"github.com/mrbatch/mrbatch/internal/format/clock"
	"github.com/mrbatch/mrbatch/internal/format/decimal"
)

// Problem says why column i is not the Num or Time that was wanted, as a reason
// for [Row.Reject] or [Row.Flag].
func (r *Row) Problem(i int, wanted Type) string {
	text := r.texts[i]
	// The same fault, such as N/A, tends to fill a column.
	key := append(append(r.scratch[len(r.scratch):], byte(i), byte(i>>8), byte(wanted)), text[:min(len(text), 128)]...)
	if r.scratch = append(r.scratch, key...); bytes.Equal(key, r.problem) {
		return r.problemText
	}
	var fault string
	if wanted.IsTime() {
		fault = r.timeFault(i)
	} else {
		fault = r.numberFault(i)
	}
	r.problem = append(r.problem[:0], key...)
	r.problemText = fmt.Sprintf("%s: %s %s", r.source.columns[i].label(), quote(string(key[3:])), fault)
	r.noteProblem(i)
	return r.problemText
}

func (r *Row) numberFault(i int) string {
	const fault = "is not a number"
	text := r.texts[i]
	_, isNumber := r.Number(i)
	w, isWritten := decimal.Split(text)
	_, isTime := r.clock.Parse(text)
	switch {
	case isNumber:
		return "is not a whole number of up to 18 digits"
	case isWritten && w.Doubtful && r.source.table.chosenMark() == 0:
		return "could have a fraction or thousands; choose with --decimal or --thousands"
	case isWritten:
		return fault + " as --decimal and --thousands describe them"
	case isTime && i >= len(r.source.table.Columns):
		return fault + "; to test times, compare with one such as 2024-03-01"
	case isTime || clock.Orders(text) != 0:
		return fault + "; to read times, add :time to the column"
	}
	return fault
}

func (r *Row) timeFault(i int) string {
	v, text := &r.values[i], bytes.TrimSpace(r.texts[i])
	_, isTime := r.clock.ParseOrdered(text, v.orders)
	orders, zone := clock.Orders(text), r.clock.UnknownZone(text)
	switch {
	case v.formats != nil:
		return "is not a time in the --time-format that was given"
	case clock.IsCompactDate(text):
		return "could be a date or Unix seconds; give --time-format '%Y%m%d', or unix"
	case clock.IsYearOrMonth(text):
		return fmt.Sprintf("could be a date or Unix seconds; give --time-format '%s', or unix", "%Y%m"[:len(text)-2])
	case isTime:
		return "is too small a number to compare with a date; if it is Unix seconds, add :time to the column"
	case zone != "":
		return fmt.Sprintf("has the zone %s, which has no one meaning; name its place with --tz, such as America/Chicago", zone)
	case orders != 0 && orders&v.orders == 0:
		return "has its day and month in another order than the column's first rows; --time-format may repeat"
	case orders != 0:
		return "is not a time that shows the order of day, month and year; give --time-format " + orderNames(orders)
	}
	return "is not a time such as 2024-03-01T10:00:00Z; describe it with --time-format"
}

func orderNames(orders clock.Order) string {
	var names []string
	for i, name := range []string{"dmy", "mdy", "ymd"} {
		if orders&(clock.DayFirst<<i) != 0 {
			names = append(names, name)
		}
	}
	return strings.Join(names, " or ")
}

// findings are what all tasks have met in a table's columns.
type findings struct {
	sync.Mutex
	columns map[int]finding
}

type finding struct {
	read     bool
	problem  string // the least, so that it does not depend on the order of tasks
	currency string // the first
}

func (r *Row) updateFinding(i int, update func(*finding)) {
	if r.in == nil {
		return
	}
	all := &r.source.table.findings
	all.Lock()
	defer all.Unlock()
	if all.columns == nil {
		all.columns = map[int]finding{}
	}
	found := all.columns[i]
	update(&found)
	all.columns[i] = found
}

func (r *Row) noteRead(i int) {
	if !r.values[i].read {
		r.values[i].read = true
		r.updateFinding(i, func(f *finding) { f.read = true })
	}
}

func (r *Row) noteProblem(i int) {
	v := &r.values[i]
	if v.read || v.leastProblem != "" && v.leastProblem <= r.problemText {
		return
	}
	v.leastProblem = r.problemText
	r.updateFinding(i, func(f *finding) {
		if f.problem == "" || r.problemText < f.problem {
			f.problem = r.problemText
		}
	})
}

func (r *Row) noteCurrency(i int) {
	v := &r.values[i]
	if v.warned&currencies != 0 {
		return
	}
	r.updateFinding(i, func(f *finding) {
		if f.currency == "" {
			f.currency = string(v.currency)
		} else if f.currency != string(v.currency) {
			v.warned |= currencies
		}
	})
	if v.warned&currencies != 0 {
		r.in.Warn(r.source.columns[i].label() + ": its amounts are in more than one currency, and only their numbers are read")
	}
}

// CheckValues reports a column that had a [Row.Problem], and in which no number or
// time could be read at all. A job calls it once its input has been read, as at the
// start of Reduce. It knows only the rows that this process has read.
func (t *Table) CheckValues() error {
	t.findings.Lock()
	defer t.findings.Unlock()
	for i := range t.Columns {
		if found := t.findings.columns[i]; found.problem != "" && !found.read {
			return fmt.Errorf("no value could be read in %s", found.problem)
		}
	}
	return nil
}
