// Package input turns a run's files into map tasks of whole records.
//
// A [Reader] lists the files, and unpacks the archives among them. A [Queue] opens
// them in order, decodes and frames
// each, and hands out a [Task] for each split of a plain file, or for each turn at
// a stream. A Parquet file's tasks are its row groups, which the job finds and decodes.
// Tasks run at once but retire in order, which gives [BadRecords] their
// line numbers, and lets only the oldest hold a very long record.
package input

import (
	"io"
	"runtime"

	"github.com/mrbatch/mrbatch/internal/engine/control"
	"github.com/mrbatch/mrbatch/internal/engine/files"
	"github.com/mrbatch/mrbatch/internal/engine/memory"
	"github.com/mrbatch/mrbatch/internal/engine/metrics"
	"github.com/mrbatch/mrbatch/internal/format/columnar"
	"github.com/mrbatch/mrbatch/internal/storage"
)

// Options say how the files of a run are found and read.
type Options struct {
	Stdin     io.Reader
	Systems   storage.Systems
	Formats   []Format
	Parquet   columnar.Decoder // the plugin with which package table decodes it, or nil
	Encoding  string
	Strict    bool
	SplitSize int64 // as the user gave it, or 0
	TempDir   string
	Memory    int64 // of the whole run
	OnCluster bool  // so that local files are out of reach
	Outputs   *files.Set
}

// Reader is what all the input of a run shares.
type Reader struct {
	opts     Options
	control  *control.Control
	meter    *metrics.Meter
	long     *memory.LongRecords
	decoders decoders

	expandsPatterns bool
}

// NewReader refuses options that cannot work.
func NewReader(opts Options, ctl *control.Control, meter *metrics.Meter, long *memory.LongRecords) (*Reader, error) {
	_, err := lookUpEncoding(opts.Encoding)
	return &Reader{opts: opts, control: ctl, meter: meter, long: long, expandsPatterns: runtime.GOOS == "windows"}, err
}
