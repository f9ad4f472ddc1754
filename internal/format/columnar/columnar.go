// Package columnar is what package mr/table asks of a Parquet file: its columns, and
// their values as text. The plugin mr/parquet implements it, so that a program which
// reads only text does not link the decoder.
package columnar

import (
	"context"
	"io"
	"time"
)

// ColumnMemory is what a scan is likely to take for each column, however short its chunks.
const ColumnMemory = 8 << 10

// A Decoder is the plugin.
type Decoder interface {
	// Open reads a file's footer. It does not keep src, and gives up with a [LargeFooter] before it holds more than most.
	Open(src io.ReaderAt, size, most int64) (File, error)
	NewScanner() Scanner
}

// Plugin is embedded in an input format to give it a decoder, and no method that its users could call.
type Plugin[D Decoder] struct{}

func (Plugin[D]) decoder() Decoder {
	var d D
	return d
}

// DecoderOf returns that of an input format, or nil.
func DecoderOf(format any) Decoder {
	if plugin, ok := format.(interface{ decoder() Decoder }); ok {
		return plugin.decoder()
	}
	return nil
}

// A LargeFooter is the error for a footer that takes at least so many bytes.
type LargeFooter int64

func (LargeFooter) Error() string { return "its footer does not fit in memory" }

// A File is a footer. Tasks share it.
type File interface {
	Columns() []Column
	RowGroups() int
	RowGroup(index int) RowGroup
	// Size is the heap that it holds.
	Size() int64
	// Demand is a generous guess at the least heap in which all its columns can be decoded.
	Demand() int64
	// Bounds visits the row groups in order, with what is known of each pick there.
	Bounds(src io.ReaderAt, picks []Pick, visit func(group int, bounds []Bounds)) error
}

// A Kind says what the text of a column's values is like.
type Kind uint8

// The kinds.
const (
	Text    Kind = iota // the stored bytes, which sort as the values do
	Number              // with a point, or else nan, inf or -inf
	Boolean             // true or false
	Time                // a date or a timestamp, in ISO 8601
	Other               // such as an interval
	List                // JSON, as are those that follow
	Struct
	Map
	Document // of the type JSON, which need not be valid
)

// A Column is one of a file's, or a part of one.
type Column struct {
	Name   string
	Kind   Kind
	Type   string   // as SQL spells it
	Fields []Column // of a Struct; a Map has one, for its values
}

// IsLiteral reports whether a value of the column, which is not NULL, is JSON as it stands.
func (c *Column) IsLiteral(text []byte) bool {
	switch c.Kind {
	case Number:
		return text[len(text)-1] <= '9'
	case Boolean, List, Struct, Map:
		return true
	}
	return false
}

// A RowGroup is a run of rows that is stored together.
type RowGroup struct{ Rows, Offset, Size int64 }

// A Pick is a column, or what a path leads to inside it. The zero Path is the column itself.
type Pick struct {
	Column int
	Path   []Step
}

// A Step is a field of a Struct, or a key of a Map or a Document.
type Step struct {
	Field      int
	Key        string
	InDocument bool
}

// Bounds are a row group's statistics for one column.
type Bounds struct {
	// No value is below Least or above Greatest. Both are nil if that is not known.
	Least, Greatest   []byte
	HasNull, OnlyNull bool // HasNull is set unless it is known that there is none
}

// A Scan is the reading of one row group.
type Scan struct {
	File      File
	Source    io.ReaderAt
	Group     int
	Picks     []Pick
	Zone      *time.Location          // in which instants are written; nil is UTC
	Memory    int64                   // for buffers
	Hold      func(total int64) error // is called before they grow past that
	MaxRecord int64
	Warn      func(message string) // or nil; for values that are not read exactly
	// Columns that do not fit together are read through a temporary file.
	Context context.Context
	TempDir string
}

// A Scanner makes one Scan after another, and keeps its buffers between them.
type Scanner interface {
	// Start ends the scan before, if there was one.
	Start(Scan)
	// Next moves to the next row, and returns its number in the file, or -1 after the last.
	Next() (row int64, err error)
	// Texts sets the values of the picks from first on, and returns their total length.
	// NULL is nil, and an empty string is not. They are borrowed until the next row.
	Texts(texts [][]byte, first int) (size int)
	// Stop ends a scan.
	Stop()
}
