package parquet

import (
	"math"
	"strconv"
	"strings"

	"github.com/mrbatch/mrbatch/internal/query/types"
	"github.com/mrbatch/mrbatch/internal/query/vector"
)

// Statistics are what can be trusted of a column's values in one row group.
type Statistics struct {
	// Min and Max bound the values other than NULL and NaN, if HasRange.
	Min, Max types.Value
	HasRange bool
	NaN      bool  // may be among them
	Nulls    int64 // or -1 if it is unknown
}

// order is what a footer says of the order of a leaf's statistics.
type order uint8

const (
	unstatedOrder order = iota
	typeOrder
	unknownOrder
)

// maxBound is the longest minimum or maximum that is heeded.
const maxBound = 256

// statedStatistics are as the writer gave them.
type statedStatistics struct {
	bounds      [4]string
	has         [4]bool
	nulls, nans int64
}

// The bounds. The old ones were found by signed comparison, whatever the type.
const (
	oldMax = iota
	oldMin
	newMax
	newMin
)

func (s *statedStatistics) parse(statistics member) {
	for m := range statistics.fields() {
		switch m.id {
		case 1, 2, 5, 6:
			which := [...]int{1: oldMax, 2: oldMin, 5: newMax, 6: newMin}[m.id]
			b, ok := m.bytes(maxBound)
			s.bounds[which], s.has[which] = string(b), ok
		case 3:
			s.nulls = m.intOr(-1)
		case 9:
			s.nans = m.intOr(-1)
		}
	}
}

// trusted returns what is sure of a column that is a leaf.
func (f *File) trusted(leaf *field, s *statedStatistics, rows int64) Statistics {
	out := Statistics{Nulls: s.nulls, NaN: leaf.t.IsFloat() && s.nans != 0}
	signed := leaf.form == booleanForm || leaf.form == int32Form || leaf.form == int64Form || leaf.form == floatForm || leaf.form == doubleForm
	switch {
	case leaf.order == unknownOrder || leaf.unreadable != nil:
	case s.has[newMin] && s.has[newMax] && (signed || leaf.order == typeOrder && f.orders(leaf.form)):
		out.Min, out.Max, out.HasRange = leaf.bounds(s.bounds[newMin], s.bounds[newMax])
	case s.has[oldMin] && s.has[oldMax] && signed:
		out.Min, out.Max, out.HasRange = leaf.bounds(s.bounds[oldMin], s.bounds[oldMax])
	}
	switch {
	case leaf.definition == 0:
		out.Nulls = 0
	case s.nulls < 0 || s.nulls > rows || s.nulls == rows && out.HasRange:
		out.Nulls = -1
	}
	return out
}

// orders reports whether the file's writer is known to compare values of a form rightly.
func (f *File) orders(form form) bool {
	switch form {
	case uint32Form, uint64Form, bytesForm, uuidForm:
		return true
	case decimalForm:
		// Several libraries have compared the bytes of decimals, and not their values.
		program, version, _ := strings.Cut(f.writer, " ")
		major, _, _ := strings.Cut(strings.TrimPrefix(version, "version "), ".")
		n, _ := strconv.Atoi(major)
		return program == "parquet-mr" || program == "DuckDB" || program == "mrbatch" || program == "parquet-cpp-arrow" && n >= 4
	}
	return false
}

// bounds decodes a minimum and a maximum, unless they make no sense.
func (c *conversion) bounds(least, greatest string) (low, high types.Value, ok bool) {
	var unused error
	defer catch(&unused)
	v := vector.New(c.t)
	v.Reset(2)
	for i, bound := range []string{least, greatest} {
		switch {
		case c.width == 0 || c.form == bytesForm: // which may have been shortened
			c.one(v, i, vector.Bytes(bound))
		case len(bound) == c.width:
			c.fixed(v, i, 1, vector.Bytes(bound))
		default:
			return low, high, false
		}
	}
	low, high = v.Value(0), v.Value(1)
	return low, high, !math.IsNaN(low.Float) && !math.IsNaN(high.Float) && types.Compare(low, high) <= 0
}
