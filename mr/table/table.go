// Package table reads columns by name from CSV, TSV, JSON, logs and Parquet.
//
// A job names its columns in a [Table], hands [Table.Frame] to the engine, and
// ranges over [Rows] in its mapper:
//
//	sales := &table.Table{Columns: []string{"shop", "quantity"}}
//	job := mr.Job[[]byte, int64]{
//		Frame: sales.Frame,
//		Map: func(in *mr.Input, out *mr.Emitter[[]byte, int64]) error {
//			for row := range table.Rows(in) {
//				if quantity, ok := row.Int(1); ok {
//					out.Emit(row.Text(0), quantity)
//				} else {
//					row.Reject(row.Problem(1, table.Num))
//				}
//			}
//			return nil
//		},
//		// ...
//	}
//
// Frame sees the first 64 KiB of each file. From them it tells the file's format,
// finds its header and works out where the columns are, so the files of one run
// need not be alike. It also tells the engine where records end, which keeps a
// quoted line break whole wherever a split falls. Rows then cuts out only the
// columns that were named, allocates nothing per record, and reports the
// records that it cannot read as bad.
//
// Parquet needs the plugin mr/parquet. Its values are given as the text that they would
// have in CSV, and only the named columns are decoded until a job asks for a whole row.
package table

import (
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/mrbatch/mrbatch/mr"
)

// A Format is how a file holds its rows.
type Format uint8

// The formats. The zero Format means that each file's is detected.
const (
	CSV     Format = iota + 1 // RFC 4180, with any delimiter
	TSV                       // tabs, with no quoting
	JSONL                     // JSON objects: one a line, indented, or in an array
	Log                       // lines in a known log format, or that of --log-format or --pattern
	Fields                    // words between blanks, as awk cuts them
	Parquet                   // which is known by its first bytes, whatever the options say
)

// A HeaderRule says whether CSV and TSV files have a header.
type HeaderRule uint8

// The rules. Under the zero rule there is a header if any column is given by name.
const (
	WithHeader HeaderRule = iota + 1
	NoHeader
	// LikelyHeader is the zero rule, except that a first row of words above numbers
	// or times is a header even if no column is given by name.
	LikelyHeader
)

// Options are what a job's user may choose, through [Options.Flags]. The zero
// value detects what it can.
type Options struct {
	Format    Format
	Delimiter byte
	Header    HeaderRule
	Comment   string         // opens the lines that are not rows
	Decimal   byte           // the decimal mark in CSV and TSV: '.' or ','
	Zone      *time.Location // for printing and cutting times, and for those that name none; nil is UTC
	Where     []Condition    // rows that fail any of these are left out

	syntax syntaxSettings
	log    logSettings
	values valueSettings
}

// A Table is a set of columns to read from the files of one run.
type Table struct {
	Options

	// Columns are names, or positions from 1, each with an optional suffix such
	// as ":day" (see [ParseColumn]). A [Row] numbers them in this order, from 0.
	Columns []string

	// Usual names the columns of a CSV or TSV file in their usual order, for a job
	// whose input may or may not have a header. Where no header holds one of
	// these names, it stands for its position here.
	Usual []string

	// Lenient reads the fields that a short row lacks as blank, and keeps a row
	// of bare delimiters. Otherwise the former is a bad record, if a column is
	// among them, and the latter is skipped.
	Lenient bool

	// Lossless makes a bad record fail the run, with a message that names
	// --rejects. A job that must not drop a row sets it unless rejects are saved.
	Lossless bool

	// Copied says that the job writes whole rows, and not just its Columns. What
	// such a copy would lose or garble then gets a warning.
	Copied bool

	// Sorted says that the job orders rows by its Columns. One without a type then
	// gets a warning if it holds numbers or times, which text puts out of order.
	Sorted bool

	findings       findings
	first          atomic.Pointer[Layout]
	known          map[string]bool // the JSON paths that some file has had
	takesWholeRows atomic.Bool     // so that later tasks on Parquet decode every column from the start
}

// Check reports what is wrong with the columns whatever the input is, which is
// a fault of the command line.
func (t *Table) Check() error {
	for _, c := range t.columns() {
		switch position, ok := c.position(); {
		case c.name == "":
			return errors.New("a column needs a name or a position")
		case ok && position < 0:
			return errors.New("columns are numbered from 1")
		}
	}
	return t.checkComment()
}

// columns returns the job's columns, and then one for each condition.
func (t *Table) columns() []column {
	columns := make([]column, 0, len(t.Columns)+len(t.Where))
	for _, spec := range t.Columns {
		columns = append(columns, parseColumn(spec))
	}
	for _, condition := range t.Where {
		columns = append(columns, condition.column)
	}
	return columns
}

// First returns the layout of the first file that is not empty, or nil if Frame
// has seen none.
func (t *Table) First() *Layout { return t.first.Load() }

// Frame is the [mr.FrameFunc] of a job that reads the table. A job with several
// tables picks one by the file, and calls that table's Frame.
func (t *Table) Frame(file mr.File, head []byte) (mr.Framing, error) {
	if err := t.Check(); err != nil {
		return nil, err
	}
	if file.Parquet != nil {
		return t.frameParquet(file)
	} else if t.Format == Parquet {
		return nil, fmt.Errorf("%s: it is not a Parquet file", file.Name)
	}
	s := t.newSource(file, t.columns())
	if err := s.learn(newSample(head)); err != nil {
		return nil, fmt.Errorf("%s: %w", file.Name, s.explain(err, file, head))
	}
	if s.Format != 0 {
		t.first.CompareAndSwap(nil, &s.Layout)
	}
	return s, nil
}

func (t *Table) newSource(file mr.File, columns []column) *source {
	return &source{table: t, name: file.Name, columns: columns, reader: blankReader{mr.Lines}}
}

// A source is all that is known of one file. It is the file's [mr.Framing].
type source struct {
	Layout
	fileValues
	table           *Table
	columns         []column
	paths           []string // each column as a JSON file spells it
	name            string
	skip            int // bytes above the rows
	headerLine      int
	couldHaveHeader bool          // under LikelyHeader, the first row is words, as are those below
	everyPath       []string      // that a JSON file's first records have
	sampled         *sampleReport // if set, it takes what is reported of the sample's rows
	above           linesAbove
	reader          reader
	objects         *objectReader  // the reader, or one inside it, for JSON that is not in lines
	parquet         *parquetReader // the reader, for Parquet
	notes           []string       // warnings

	keepsEmptyRows bool // a query reads them as rows of NULLs
}

func (s *source) notef(format string, args ...any) {
	s.notes = append(s.notes, fmt.Sprintf(format, args...))
}
