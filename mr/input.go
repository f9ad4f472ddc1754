package mr

import (
	"bytes"
	"iter"

	"github.com/mrbatch/mrbatch/internal/engine/input"
	"github.com/mrbatch/mrbatch/internal/engine/schedule"
	"github.com/mrbatch/mrbatch/internal/sys/stress"
)

// File is one input file.
type File struct {
	Name  string // as it was given or found; "-" for standard input
	Index int    // among all the files, in input order
	Arg   int    // which of the inputs it is, or was found in
	Size  int64  // as stored, or -1 for a pipe
	// Parquet is nil unless the file is that. Only package table can read it.
	Parquet *ParquetFile
}

// ParquetFile is an open Parquet file.
type ParquetFile = input.ParquetFile

// Input is the input of a map task: whole records from one file. It can be
// read once, with Records, Words, WordSpans or Chunks. It is not safe for concurrent use.
type Input struct {
	*Task
}

func newInput(t *schedule.Task) *Input { return &Input{(*Task)(t)} }

func (in *Input) split() *input.Task { return in.engine().Input() }

func (in *Input) nextChunk() bool {
	split := in.split()
	if in.engine().Stressed() {
		stress.Overwrite(split.Chunk)
	}
	return split.NextChunk()
}

// File is the file that the records come from.
func (in *Input) File() File { return File(in.split().File()) }

// Framing is what the job's [FrameFunc] returned for the file. Empty files
// have [Lines].
func (in *Input) Framing() Framing { return in.split().Framing() }

// Span is the stretch of the file in which the task's records start, give or
// take one. For a pipe or a compressed file the length may be 0.
func (in *Input) Span() (start, length int64) { return in.split().Span() }

// Offset is the place in its file, decompressed and decoded, of the record that
// starts at an index of the current chunk. A byte-order mark counts as part of
// the first record. The offset means nothing for a file in an [InputFormat].
func (in *Input) Offset(index int) int64 { return in.split().Offset(index) }

// Chunks yields the records in bulk, with their terminators; a file's last may
// lack one. A chunk is borrowed until the next, and must not be changed.
func (in *Input) Chunks() iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for split := in.split(); in.nextChunk() && yield(split.Chunk); { //nolint:revive // the condition is the loop
		}
	}
}

// Records yields each line without its LF or CRLF, borrowed until the next.
func (in *Input) Records() iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for split := in.split(); in.nextChunk(); {
			chunk := split.Chunk
			for start := 0; start < len(chunk); {
				end, next := len(chunk), len(chunk)
				if i := bytes.IndexByte(chunk[start:], '\n'); i >= 0 {
					end, next = start+i, start+i+1
				}
				if end > start && chunk[end-1] == '\r' {
					end--
				}
				if end == start {
					split.CountBlank()
				}
				split.Record = start
				if !yield(chunk[start:end]) {
					return
				}
				start = next
			}
		}
	}
}

// CountRecords adds to the records read, for a job that takes chunks apart
// into something other than lines, or leaves out blank ones. Without it every
// line counts.
func (in *Input) CountRecords(n int64) { in.split().CountRecords(n) }

// AwaitRoom is for a job that makes records much longer than those it reads. It
// returns once the task may hold a few copies of one of that size, up to
// [Config.MaxRecord]. There is room for only one task with long records.
func (in *Input) AwaitRoom(size int) error { return in.split().AwaitRoom(size) }

// Reject counts and reports a record that the job cannot use and has skipped.
// record is a slice of the current chunk, which tells its line. Under
// [Config.Strict] it fails the run.
func (in *Input) Reject(record []byte, reason string) { in.split().Reject(record, reason) }

// Flag is [Input.Reject] for a record of which the job still used a part.
// Flagging a record again does nothing.
func (in *Input) Flag(record []byte, reason string) { in.split().Flag(record, reason) }

// Fail ends the run with err, placed at a record of the current chunk as
// "file:line: err", and returns that. If several tasks fail in this way, the
// earliest record is the one reported.
func (in *Input) Fail(record []byte, err error) error { return in.split().Fail(record, err) }
