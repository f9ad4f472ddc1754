package parquet

import (
	"errors"
	"io"
	"slices"

	"github.com/mrbatch/mrbatch/internal/format/columnar"
	"github.com/mrbatch/mrbatch/internal/format/parquet"
	"github.com/mrbatch/mrbatch/internal/query/types"
)

type decoder struct{}

var _ columnar.Decoder = decoder{}

func (decoder) NewScanner() columnar.Scanner { return &scanner{} }

func (decoder) Open(src io.ReaderAt, size, most int64) (columnar.File, error) {
	footer, err := parquet.OpenWithin(src, size, most)
	if large, ok := errors.AsType[*parquet.FooterError](err); ok {
		return nil, columnar.LargeFooter(large.Need)
	} else if err != nil {
		return nil, err
	}
	return &file{footer, describeAll(footer.Columns)}, nil
}

type file struct {
	footer  *parquet.File
	columns []columnar.Column
}

func (f *file) Columns() []columnar.Column { return f.columns }
func (f *file) RowGroups() int             { return len(f.footer.RowGroups) }

func (f *file) RowGroup(index int) columnar.RowGroup {
	g := &f.footer.RowGroups[index]
	return columnar.RowGroup{Rows: g.Rows, Offset: g.Offset, Size: g.Bytes}
}

func (f *file) Size() int64 {
	const perColumn, perGroup = 128, 24 // here and in the table
	return f.footer.Size() + int64(perColumn*len(f.columns)+perGroup*f.RowGroups())
}

// Demand counts on the temporary file, through which columns are read in turn while it has half of the memory.
func (f *file) Demand() int64 {
	const perColumn = 2 * columnar.ColumnMemory
	var largest int64
	for i := range f.columns {
		largest = max(largest, f.footer.Demand(i).Usual)
	}
	return f.Size() + 2*largest + perColumn*int64(len(f.columns))
}

func describeAll(fields []types.Field) []columnar.Column {
	columns := make([]columnar.Column, len(fields))
	for i, field := range fields {
		c := columnar.Column{Name: field.Name, Kind: kindOf(field.Type), Type: field.Type.String()}
		switch c.Kind {
		case columnar.Struct:
			c.Fields = describeAll(field.Type.Fields)
		case columnar.Map:
			c.Fields = describeAll(field.Type.Elem().Fields[1:])
		}
		columns[i] = c
	}
	return columns
}

func kindOf(t types.Type) columnar.Kind {
	switch t.Kind {
	case types.Varchar, types.Blob, types.UUID:
		return columnar.Text
	case types.Boolean:
		return columnar.Boolean
	case types.Date, types.Timestamp, types.TimestampNS, types.TimestampTZ:
		return columnar.Time
	case types.List:
		return columnar.List
	case types.Struct:
		return columnar.Struct
	case types.Map:
		return columnar.Map
	case types.JSON:
		return columnar.Document
	}
	if t.IsNumeric() {
		return columnar.Number
	}
	return columnar.Other
}

// columnsOf returns the file's columns that picks need, each once, and where each pick's is among them.
func columnsOf(picks []columnar.Pick) (columns, places []int) {
	for _, pick := range picks {
		columns = append(columns, pick.Column)
	}
	slices.Sort(columns)
	columns = slices.Compact(columns)
	for _, pick := range picks {
		place, _ := slices.BinarySearch(columns, pick.Column)
		places = append(places, place)
	}
	return columns, places
}

func (f *file) Bounds(src io.ReaderAt, picks []columnar.Pick, visit func(int, []columnar.Bounds)) error {
	var reader parquet.Reader
	columns, places := columnsOf(picks)
	reader.Reset(f.footer, parquet.Options{Columns: columns})
	bounds := make([]columnar.Bounds, len(picks))
	for group, g := range f.footer.RowGroups {
		statistics, err := reader.Statistics(src, group)
		if err != nil {
			return err
		}
		for i, pick := range picks {
			s, b := statistics[places[i]], columnar.Bounds{HasNull: true}
			if !f.footer.Columns[pick.Column].Type.IsNested() && pick.Path == nil {
				b.HasNull, b.OnlyNull = s.Nulls != 0, s.Nulls == g.Rows
				// The range leaves NaN out, which equals no number and is in no order with them.
				b.HasNull = b.HasNull || s.NaN
				if s.HasRange {
					b.Least, b.Greatest = appendText([]byte{}, s.Min, nil), appendText([]byte{}, s.Max, nil)
				}
			}
			bounds[i] = b
		}
		visit(group, bounds)
	}
	return nil
}
