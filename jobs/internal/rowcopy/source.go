// Package rowcopy carries whole rows from tables in any format to an output in
// any other, for the jobs that reorder rows rather than sum them up.
//
// A [Source] is one input, whose columns are those of its first file. In the
// mapper a [Packer] turns each row into bytes: the line itself where that can go
// out as it is, and otherwise its fields, in the first file's order. On the way
// out a [Record] reads those bytes, and a [Writer] writes them in a [Form].
package rowcopy

import (
	"bytes"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/mrbatch/mrbatch/internal/format/columnar"
	"github.com/mrbatch/mrbatch/jobs/internal/heapshare"
	"github.com/mrbatch/mrbatch/mr"
	"github.com/mrbatch/mrbatch/mr/table"
)

// A Source is a table whose rows are copied.
type Source struct {
	Table *table.Table
	// Picked copies just the table's Columns, in place of whole rows.
	Picked bool
	// Needed is how many of the table's leading Columns must have a column of their
	// own, even if they lie inside a JSON member.
	Needed int
	// Omitted is how many of them are never read back, and so are not packed.
	Omitted int

	// Heap is the room for the rows that the source's tasks hold.
	Heap *heapshare.Share

	crlf    bool
	typed   []columnar.Column       // of the first file, if it is Parquet
	retyped []atomic.Bool           // for each of those
	asCSV   *table.Layout           // what is imitated in place of that
	columns atomic.Pointer[Columns] // once there is a first file
}

// NewSource returns a source that reads short rows as blank, and that drops no
// row unless --rejects saves it.
func NewSource(cfg *mr.Config, heap *heapshare.Share, options table.Options, columns []string) *Source {
	return &Source{Heap: heap, Table: &table.Table{Options: options, Columns: columns, Copied: true, Lenient: true, Lossless: cfg.Rejects == ""}}
}

// Frame is [table.Table.Frame]. It also notes how the first file ends its lines.
func (s *Source) Frame(file mr.File, head []byte) (mr.Framing, error) {
	isFirst := s.Table.First() == nil
	framing, err := s.Table.Frame(file, head)
	if err == nil && isFirst && s.Table.First() != nil {
		_, end, _ := framing.Scan(0, head)
		s.crlf = bytes.HasSuffix(head[:max(end, 0)], []byte("\r\n"))
		if first := s.Table.First(); first.Format == table.Parquet {
			s.typed, s.asCSV = parquetColumns(framing), csvLayout(first.Names)
			s.retyped = make([]atomic.Bool, len(s.typed))
		}
	} else if err == nil && (len(head) > 0 || file.Parquet != nil) {
		s.compareTypes(parquetColumns(framing))
	}
	return framing, err
}

func parquetColumns(framing mr.Framing) []columnar.Column {
	if file, ok := framing.(interface{ ParquetColumns() []columnar.Column }); ok {
		return file.ParquetColumns()
	}
	return nil
}

// csvLayout is that of a CSV file with these columns.
func csvLayout(names []string) *table.Layout {
	like := &table.Layout{Format: table.CSV, Delimiter: ',', Header: []byte{}}
	for i, name := range names {
		if i > 0 {
			like.Header = append(like.Header, like.Delimiter)
		}
		like.Header, _ = like.AppendField(like.Header, []byte(name))
	}
	return like
}

// Columns are the fields of a source's packed rows.
type Columns struct {
	Names []string // empty for a column without a name
	At    []int    // where each of the table's Columns is among them, or -1

	whole int // how many are the first file's; the rest are picked
}

// Columns can be called once the source's first file is framed, or all its
// files have proved empty. It then has only the columns that the job named.
// They must not be changed.
func (s *Source) Columns() Columns {
	if known := s.columns.Load(); known != nil {
		return *known
	}
	var c Columns
	first := s.Table.First()
	if first != nil && !s.Picked {
		c.whole = first.Width
		c.Names = make([]string, first.Width)
		copy(c.Names, first.Names)
	}
	for i := range s.Table.Columns {
		at := -1
		switch {
		case c.whole > 0 && first.Positions[i] >= 0 && first.Positions[i] < c.whole:
			at = first.Positions[i]
		case c.whole == 0 || i < s.Needed:
			at, c.Names = len(c.Names), append(c.Names, s.name(i))
		}
		c.At = append(c.At, at)
	}
	if first != nil {
		s.columns.Store(&c)
	}
	return c
}

func (s *Source) name(column int) string {
	if first := s.Table.First(); first != nil {
		if at := first.Positions[column]; at >= 0 && at < len(first.Names) {
			return first.Names[at]
		}
		if first.Types[column] == 0 && (first.Format == table.JSONL || first.Format == table.Parquet) {
			return s.Table.Columns[column] // a path may end like a suffix
		}
	}
	name, _ := table.ParseColumn(s.Table.Columns[column])
	if _, err := strconv.ParseUint(name, 10, 31); err == nil {
		return ""
	}
	return name
}

// match returns the column for each field of a file, or -1: by name if both it
// and the first file have names, and otherwise by position.
func (c *Columns) match(first, file *table.Layout) []int {
	to := make([]int, file.Width)
	byName := namesDiffer(first, file)
	for i := range to {
		if to[i] = i; byName || i >= c.whole {
			to[i] = -1
		}
	}
	if !byName {
		return to
	}
	// Exact names choose first, and then those that differ only in case.
	taken := make([]bool, len(first.Names))
	for _, fold := range []func(string) string{func(name string) string { return name }, foldCase} {
		free := map[string][]int{}
		for column, name := range first.Names {
			if !taken[column] {
				free[fold(name)] = append(free[fold(name)], column)
			}
		}
		for i, name := range file.Names {
			if columns := free[fold(name)]; to[i] < 0 && len(columns) > 0 {
				to[i], taken[columns[0]], free[fold(name)] = columns[0], true, columns[1:]
			}
		}
	}
	return to
}

func namesDiffer(a, b *table.Layout) bool {
	return a.Names != nil && b.Names != nil && !slices.Equal(a.Names, b.Names)
}

// foldCase gives one text for the names that [table.Layout.Find] takes for the same.
func foldCase(name string) string { return strings.ToLower(strings.ToUpper(strings.TrimSpace(name))) }
