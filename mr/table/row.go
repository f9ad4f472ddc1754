package table

import (
	"fmt"

	"github.com/mrbatch/mrbatch/internal/format/clock"
	"github.com/mrbatch/mrbatch/internal/format/delimited"
	"github.com/mrbatch/mrbatch/internal/format/jsonl"
	"github.com/mrbatch/mrbatch/mr"
)

// A Row is one record. Its methods number the table's Columns from 0. What they
// return is borrowed until the next row.
type Row struct {
	in       *mr.Input // nil for a row of the sample
	source   *source
	scanner  scanner
	screened screenedScanner

	// The scanner sets these for each record.
	raw     []byte
	texts   [][]byte // one for each of the source's Positions
	records int64    // read, and not yet told to the engine

	// A scanner sets these once, if they apply to it.
	csv            *delimited.Scanner
	json           *jsonl.Scanner
	parquet        *parquetScanner
	parsedTime     *clock.Instant // the time in the column at parsedPosition
	parsedPosition int
	written        func(record []byte) []byte // finds a record in the chunk, if raw is from a copy

	rowValues
	checksUTF8   bool // the chunk is not UTF-8, and no warning has said so
	lastPosition int
	failed       bool
	scratch      []byte // emptied for each row
	fields       [][]byte
	members      []Member
}

// Reject reports the row as a bad record, which the job then skips. In a
// Lossless table it fails the run.
func (r *Row) Reject(reason string) {
	if r.in != nil && r.source.table.Lossless {
		r.fail(r.raw, fmt.Errorf("%s; to set such rows aside and go on, give --rejects FILE", reason))
		return
	}
	if r.in != nil {
		r.in.Reject(r.reported(), reason)
	} else {
		r.source.sampled.reject(reason)
	}
}

// Flag reports the row like a bad record, though the job still uses it.
func (r *Row) Flag(reason string) {
	if r.in != nil {
		r.in.Flag(r.reported(), reason)
	}
}

func (r *Row) reported() []byte {
	if r.parquet != nil {
		return r.parquet.reported()
	}
	return r.written(r.raw)
}

// Raw returns the row as it was written, without its line end. A JSON object that
// runs over several lines is given as one. A row of Parquet is made into such an object.
func (r *Row) Raw() []byte {
	if r.parquet != nil {
		return r.parquet.raw()
	}
	return r.raw
}

// Layout returns the layout of the row's file.
func (r *Row) Layout() *Layout { return &r.source.Layout }

func (r *Row) warn(message string) {
	if r.in != nil {
		r.in.Warn(r.in.File().Name + ": " + message)
	} else {
		r.source.sampled.warn(message)
	}
}

func (r *Row) fail(place []byte, err error) {
	r.failed = true
	if r.in != nil {
		_ = r.in.Fail(r.written(place), err) // the engine keeps the error, whatever Map returns
	} else {
		r.source.sampled.reject(err.Error())
	}
}
