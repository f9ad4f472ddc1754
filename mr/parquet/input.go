// Package parquet lets jobs read Parquet files through package table, and write them
// through [OutputFor].
//
// A program links the decoder only if it asks for it, with
//
//	tool.WithInputFormat(parquet.Input{})
//
// or by adding [Input] to mr.Config.InputFormats. The engine knows such a file by its
// first bytes, and makes tasks of its row groups. This package decodes the columns that
// a table names, a batch at a time, and writes each value as text when it is asked for.
package parquet

import (
	"errors"
	"io"

	"github.com/mrbatch/mrbatch/internal/compress"
	"github.com/mrbatch/mrbatch/internal/format/columnar"
)

// Input is the mr.InputFormat of Parquet files. They have no lines, so only a job
// whose Frame is a table's can read them.
type Input struct {
	plugin //nolint:unused // the engine finds the decoder through it
}

// Recognizes reports whether head is the start of a Parquet file.
func (Input) Recognizes(head []byte) bool {
	codec, _ := compress.Detect(head)
	return codec == compress.Parquet
}

// Open always fails. The engine reads these files by row groups, and does not call it.
func (Input) Open([]byte, io.Reader, int64, int64, int64) (io.Reader, error) {
	return nil, errors.New("a Parquet file holds columns, and cannot be read as lines")
}

// plugin keeps the field's name out of the API.
type plugin = columnar.Plugin[decoder] //nolint:unused // see Input
