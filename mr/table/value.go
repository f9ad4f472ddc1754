package table

import (
	"bytes"
	"cmp"
	"slices"
	"time"

	"github.com/mrbatch/mrbatch/internal/format/clock"
)

// rowValues is what one task needs to read values and test them.
type rowValues struct {
	clock   *clock.Clock
	values  []valueReader // one for each column
	timed   bool          // some type is a time
	filters bool          // there are tests or nulls
	tests   []test

	// The last reason, which saves making it again.
	problem     []byte
	problemText string
}

// A valueReader reads one column in one task.
type valueReader struct {
	spelling
	as     Type
	length int64 // of a cut such as :5m, in seconds

	// The last cut, and the instants that share it.
	lastCut, cutFrom, cutTo int64

	// Once these are set, a plain value needs nothing but parsing.
	numbersSettled, timesSettled bool

	read         bool // the table has been told so
	warned       numberWarning
	currency     []byte // the last one met
	leastProblem string
}

// startValues sets rowValues, before the row's scanner is made.
func (r *Row) startValues() {
	s := r.source
	r.clock = clock.New(cmp.Or(s.table.Zone, time.UTC))
	r.timed = slices.ContainsFunc(s.Types, Type.IsTime)
	r.values = make([]valueReader, len(s.Types))
	for i, as := range s.Types {
		r.values[i].as, r.values[i].length = as, s.columns[i].length
	}
	for i := range s.spellings {
		r.values[i].spelling = s.spellings[i]
	}
	for i := range s.table.Where {
		r.tests = append(r.tests, r.newTest(&s.table.Where[i], len(s.table.Columns)+i))
	}
	r.filters = len(r.tests) > 0 || len(s.table.values.nulls) > 0
}

// Text returns column i as text: without CSV's or JSON's quoting, and empty for
// a JSON null, a missing member, a log's dash or a word of --null. A column whose
// type is a time gives the time as [Type.AppendTime] prints it, if it holds one.
func (r *Row) Text(i int) []byte {
	if r.timed {
		return r.timeText(i)
	}
	return r.texts[i]
}

// Blank reports whether column i holds nothing, or only white space.
func (r *Row) Blank(i int) bool {
	text := r.texts[i]
	return len(text) == 0 || text[0] <= ' ' && len(bytes.TrimSpace(text)) == 0
}

// clearNulls empties the columns that hold a word of --null.
func (r *Row) clearNulls() {
	for _, null := range r.source.table.values.nulls {
		for i, text := range r.texts {
			if len(text) >= len(null) && string(bytes.TrimSpace(text)) == null {
				r.texts[i] = nil
			}
		}
	}
}
