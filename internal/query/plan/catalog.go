package plan

import (
	"errors"

	"github.com/mrbatch/mrbatch/internal/query/types"
)

// A Catalog finds the tables that a query names.
type Catalog interface {
	// Table describes a table. The binder asks once for each distinct
	// reference of a query. It returns ErrNoTable if no table, file or table
	// function has the name. Any other error reaches the caller of the binder,
	// wrapped with its place in the query.
	Table(ref TableRef) (*Table, error)
	// Names lists the named tables and the table functions, for suggestions.
	Names() (tables, functions []string)
}

// ErrNoTable says that a Catalog does not know a name.
var ErrNoTable = errors.New("no such table")

// A TableRef is a table as the query wrote it.
type TableRef struct {
	// Name is a table's name or a path, without quotes. The grammar does not
	// tell them apart. It is empty for a call of a table function.
	Name string
	// Func is the table function, in lower case. The binder itself serves
	// range, generate_series and unnest.
	Func    string
	Args    []types.Value
	Options []Option
}

// An Option is a named argument of a table function.
type Option struct {
	Name  string // in lower case, and given once
	Value types.Value
}

// A Table describes rows that a Scan can read. Scans of the same reference
// share one Table.
type Table struct {
	// ID is the catalog's own, by which it finds the files again.
	ID int
	// Name is shown by EXPLAIN, and qualifies the columns if the query gives no
	// alias: for a path, the file's name up to the first dot.
	Name    string
	Columns []TableColumn
	// Rows estimates the number of rows, and Bytes the text that a scan parses.
	// Zero means unknown.
	Rows, Bytes float64
	// Columnar says that a scan reads only the columns in use, so that scans gain nothing by sharing one.
	Columnar bool
	// Once says that the table can be read only once, as a pipe. An optimised
	// plan has at most one Scan of it.
	Once bool
}

// A TableColumn describes a column of a table. All but its name and type may
// be left zero.
type TableColumn struct {
	Name string
	Type types.Type
	// Hidden leaves the column out of *, as for filename.
	Hidden bool
	// WhyText is the sampled value that made the column text, for the message
	// of a query that takes it for a number or a date.
	WhyText string
	// Distinct estimates the number of different values in the whole table.
	Distinct float64
	// Nulls is the share of sampled values that are NULL, from 0 to 1.
	Nulls float64
	// Width is the mean length in bytes of sampled text.
	Width float64
	// Sample holds values of some rows from all over the table, NULL included:
	// a few hundred are enough. Every column that has a sample has it from the
	// same rows. The optimiser tries filters on them.
	Sample []types.Value
	// Min and Max are the extremes seen of numbers, dates and times, if HasRange.
	// They are estimates, not bounds.
	Min, Max types.Value
	HasRange bool
}

// Width returns the bytes that a value takes, given the mean length of text if known.
func Width(t types.Type, length float64) float64 {
	switch {
	case t.Physical() != types.Strings:
		return 8
	case length > 0:
		return 4 + length
	}
	return 24
}
