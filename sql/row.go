package sql

import (
	"cmp"
	"time"

	"github.com/mrbatch/mrbatch/internal/query/types"
	"github.com/mrbatch/mrbatch/internal/query/vector"
)

// A Column describes one column of a result.
type Column struct {
	Name string
	Type string // as DESCRIBE shows it, such as "DECIMAL(18,2)"
}

// A Row is one row of a result, until the next. Its methods number the columns
// from 0. Those with a second result are not ok for NULL, or for another type.
type Row struct {
	columns []Column
	zone    *time.Location
	batch   *vector.Batch
	index   int
}

// Columns are the same for every row. They must not be changed.
func (r *Row) Columns() []Column { return r.columns }

func (r *Row) value(i int) types.Value { return r.batch.Cols[i].Value(r.index) }

// Null reports whether column i is NULL.
func (r *Row) Null(i int) bool { return r.batch.Cols[i].IsNull(r.index) }

// String returns a value of any type as it is written in CSV, which for a DECIMAL is exact. NULL is "".
func (r *Row) String(i int) string {
	if r.Null(i) {
		return ""
	}
	return string(types.AppendText(nil, r.value(i), r.zone))
}

// AppendJSON appends a value of any type as JSON, with its lists and structs.
func (r *Row) AppendJSON(dst []byte, i int) []byte { return types.AppendJSON(dst, r.value(i), r.zone) }

// Bool returns a BOOLEAN.
func (r *Row) Bool(i int) (value, ok bool) {
	v := r.value(i)
	ok = !v.Null && v.Type.Kind == types.Boolean
	return ok && v.IsTrue(), ok
}

// Int returns an integer, if it fits.
func (r *Row) Int(i int) (int64, bool) {
	if v := r.value(i); !v.Null && v.Type.IsInteger() && v.Int.IsInt64() {
		return v.Int64(), true
	}
	return 0, false
}

// Float returns the float that is nearest to any number.
func (r *Row) Float(i int) (float64, bool) {
	v := r.value(i)
	if v.Null || !v.Type.IsNumeric() {
		return 0, false
	}
	v, ok := types.Convert(v, types.Double.Type(), nil)
	return v.Float, ok
}

// Time returns a TIMESTAMPTZ in the query's zone, or a DATE, a TIMESTAMP or a TIMESTAMP_NS in UTC.
func (r *Row) Time(i int) (time.Time, bool) {
	switch v := r.value(i); {
	case v.Null:
	case v.Type.Kind == types.Date:
		return time.Unix(v.Int64()*(types.Day/types.Second), 0).UTC(), true
	case v.Type.Kind == types.Timestamp:
		return time.UnixMicro(v.Int64()).UTC(), true
	case v.Type.Kind == types.TimestampNS:
		return time.Unix(0, v.Int64()).UTC(), true
	case v.Type.Kind == types.TimestampTZ:
		return time.UnixMicro(v.Int64()).In(cmp.Or(r.zone, time.UTC)), true
	}
	return time.Time{}, false
}
