// Package cells holds rows of any text format in columns of unconverted text.
// Package mr/table fills them, and queries convert what they need of them.
package cells

import "unsafe"

// Layout names the columns of one file.
type Layout struct {
	Names []string // nil for a file without a header
	Width int
	// MayHaveHeader says that the first row is words, and is taken for data because those below it are too.
	MayHaveHeader bool
	// Others are further columns of a log, which a whole row leaves out.
	Others []string
	// JSON says that cells are JSON's values, and that any record may bring a new name.
	JSON bool
	Log  bool
}

// A Pick chooses a column: by its position if the file has fixed ones, or else by its name.
type Pick struct {
	Position int
	Name     string
}

// Batch is some rows of one file. All of it is borrowed until the next.
//
// A cell of no bytes is NULL. A cell of JSON is its value as written, except
// that a string has its escapes undone, between its quotes.
type Batch struct {
	N       int
	Columns [][]string // one for each Pick
	Records [][]byte   // each row's place in the input
	Objects [][]byte   // each row's JSON object, if KeepObjects
	// Instants has the microseconds since 1970 of the column Timed, where its cell
	// is not NULL. Timed is -1 unless that is a log's time.
	Instants []int64
	Timed    int
	Spelling Spelling

	// The reader of the rows sets these.
	MaxRows     int
	KeepObjects bool
}

// Spelling reads the values that a file does not write as programs do. Its
// results are borrowed until its next call.
type Spelling interface {
	// Plain reports whether a point in a column's numbers is their decimal mark.
	Plain(column int) bool
	// Number returns a cell such as 1.234,50 as 1234.50.
	Number(column int, cell string) (string, bool)
	// Time returns a cell such as 31/12/2024 in ISO 8601.
	Time(column int, cell string) (string, bool)
}

var emptyMark = [1]byte{' '}

// Empty returns the cell of text that is empty and not NULL. To all but [IsEmpty] it is a space.
func Empty() string { return unsafe.String(&emptyMark[0], 1) }

// IsEmpty reports whether a cell came from [Empty].
func IsEmpty(cell string) bool { return unsafe.StringData(cell) == &emptyMark[0] }

// Reset empties b, and gives it room for MaxRows rows of so many columns.
func (b *Batch) Reset(columns int) {
	b.N, b.Timed = 0, -1
	if len(b.Records) != b.MaxRows {
		b.Columns, b.Objects, b.Instants, b.Records = nil, nil, nil, make([][]byte, b.MaxRows)
	}
	b.Columns = b.Columns[:min(columns, cap(b.Columns))]
	for i := range columns {
		if i == len(b.Columns) {
			b.Columns = append(b.Columns, nil)
		}
		if b.Columns[i] == nil {
			b.Columns[i] = make([]string, b.MaxRows)
		}
	}
	if b.KeepObjects && b.Objects == nil {
		b.Objects = make([][]byte, b.MaxRows)
	}
}
