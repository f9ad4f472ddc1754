package table

import (
	"cmp"

	"github.com/mrbatch/mrbatch/internal/format/delimited"
)

// A Layout describes one file, for a job that copies whole rows. It must not be
// changed.
type Layout struct {
	Format Format
	// Delimiter separates the fields of CSV and TSV. With one column it is a comma.
	Delimiter byte
	// Header is the header row as it was written, with its line end, or nil.
	Header []byte
	// Names are the header's names without outer spaces, a log's or Parquet's columns, or the
	// names that a JSON file's first records have. They are nil without a header.
	Names []string
	// Width is how many columns there are.
	Width int
	// Positions says where each of the table's Columns is in [Row.Fields], and then
	// each condition's. A path into JSON or Parquet that is not among Names has -1.
	Positions []int
	// Types says how each of them is read: as its suffix says, except that a log's
	// time is a Time without one, and that a Sorted table takes Parquet's own types.
	Types []Type

	dialect   delimited.Dialect
	unbounded bool // the first row is too long to show the width
}

// Find returns where a name is among Names, matching exactly or else ignoring
// case and outer spaces, or -1.
func (l *Layout) Find(name string) int { return findField(l.Names, name) }

// AppendField appends text as one field of a CSV or TSV file like this one,
// quoted only where needed. TSV cannot hold a tab or a line break: they become
// \t, \n and \r, and exact is false.
func (l *Layout) AppendField(dst, text []byte) (out []byte, exact bool) {
	d := l.dialect
	d.Delimiter = cmp.Or(l.Delimiter, '\t')
	if l.Format == CSV && l.dialect.Delimiter == 0 { // a Layout that no file has made
		d.Quote = '"'
	}
	return d.AppendField(dst, text)
}
