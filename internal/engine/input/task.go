package input

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"runtime"
	"unsafe"

	"github.com/mrbatch/mrbatch/internal/engine/control"
	"github.com/mrbatch/mrbatch/internal/engine/memory"
	"github.com/mrbatch/mrbatch/internal/engine/ordered"
	"github.com/mrbatch/mrbatch/internal/format/columnar"
)

var newline = []byte{'\n'}

// Buffers are what a worker keeps from one task to the next. The zero value is ready.
type Buffers struct {
	chunk, carry []byte
	scanner      columnar.Scanner
}

// Task is the input of a map task: whole records from one file. It is not safe for concurrent use.
type Task struct {
	Chunk  []byte // the current one
	Record int    // where the job's current record starts in it, or -1
	Row    int64  // the job's current one in a Parquet file, from 0

	queue   *Queue
	buffers *Buffers
	source  *source
	text    *text
	closer  io.Closer
	turn    *ordered.Turn

	start, end               int64
	textStart, chunkStart    int64 // in the decoded file
	stateAtStart, stateAtEnd chan int
	quota                    int64         // of text still to be taken
	shared                   bool          // the text is a stream that other tasks read too
	reading                  chan struct{} // to close when the task has read its share of that
	endsMidFile              bool
	exhausted                bool

	groupsBegun int
	heldMore    bool // than its share, for decoding
	atEnd       []func()

	counts      taskCounts
	chunkLines  int64
	lineCursor  int // an offset in Chunk, with
	cursorLines int64
	rejects     []byte
}

// File is the file that the records come from.
func (t *Task) File() File { return t.source.File }

// Framing is that of the file.
func (t *Task) Framing() Framing { return t.source.framing }

// Span is the stretch of the file in which the records start.
func (t *Task) Span() (start, length int64) { return t.start, max(t.end-t.start, 0) }

// Offset is the place in the decoded file of an index of the chunk.
func (t *Task) Offset(index int) int64 {
	offset := t.chunkStart + int64(index)
	if t.source.marked && offset == int64(len(byteOrderMark)) {
		return 0
	}
	return offset
}

// CountBlank notes a line that is no usable record.
func (t *Task) CountBlank() { t.counts.blank++ }

// CountRecords adds to the records read, which are otherwise the lines.
func (t *Task) CountRecords(n int64) {
	t.counts.counted, t.counts.records = true, t.counts.records+n
}

// AwaitRoom returns once the task may hold a few copies of a record of that size.
func (t *Task) AwaitRoom(size int) error {
	if int64(size) <= t.queue.plan.LongRecord {
		return nil
	}
	if err := t.turn.Wait(); err != nil {
		return err
	}
	t.queue.long.Hold(int64(size))
	return nil
}

// buffer is the worker's, with room for two chunks at least.
func (t *Task) buffer() []byte {
	if t.buffers.chunk == nil {
		t.buffers.chunk = make([]byte, 2*t.queue.plan.Chunk)
	}
	return t.buffers.chunk
}

// grow finds room for a record longer than a chunk.
func (t *Task) grow(buf []byte, size int) ([]byte, error) {
	q := t.queue
	if room := int(q.plan.LongRecord) + q.plan.Chunk; size <= room {
		t.buffers.chunk = make([]byte, min(4*size, room))
		return append(t.buffers.chunk[:0], buf...), nil
	}
	if err := t.turn.Wait(); err != nil {
		return nil, err
	}
	if q.longest == nil {
		q.longest = make([]byte, 0, q.plan.MaxRecord+1)
	}
	return append(q.longest, buf...), nil
}

// NextChunk moves to the next chunk of whole records, and reports whether there is one.
func (t *Task) NextChunk() bool {
	t.counts.lines += t.chunkLines
	t.Chunk, t.chunkLines, t.lineCursor, t.cursorLines, t.Record = nil, 0, 0, 0, -1
	t.counts.lastBad = position{line: -1} // offsets start again
	if t.exhausted || t.queue.control.Err() != nil {
		return false
	}
	if t.source.Parquet != nil {
		return t.nextRowGroup()
	}
	plan := t.queue.plan
	step := plan.Chunk
	if t.reading != nil && t.queue.opts.SplitSize > 0 {
		step = int(min(int64(step), t.quota))
	}
	t.chunkStart = t.textStart + t.text.offset
	chunk, err := t.text.next(t.buffer(), step, int(plan.MaxRecord), t.grow)
	if errors.Is(err, errTooLong) {
		err = t.Fail(nil, fmt.Errorf("the record that starts here is longer than %s (--max-record raises the limit)", memory.Show(plan.MaxRecord)))
	} else if err != nil {
		err = readError(t.source.Name, err)
	}
	t.queue.control.Fail(err)

	if framing, ok := t.source.framing.(closedFraming); ok && err == nil && t.text.ended {
		if warning := framing.Unfinished(); warning != "" {
			t.queue.control.Warn(t.source.Name + ": " + warning)
		}
	}
	t.quota -= int64(len(chunk))
	ended := err != nil || t.text.ended
	t.exhausted = ended || t.quota <= 0
	if t.exhausted {
		t.passStream()
	}
	if len(chunk) == 0 {
		return false
	}
	if size := int64(len(chunk)); size > plan.LongRecord+int64(plan.Chunk) {
		t.queue.long.Hold(size) // only the oldest task gets here
	}
	if len(chunk) > max(int(plan.MaxRecord/4), 2*plan.Chunk) {
		t.queue.long.Expect()
	}
	t.Chunk, t.chunkLines = chunk, int64(bytes.Count(chunk, newline))
	if ended && !t.endsMidFile && chunk[len(chunk)-1] != '\n' {
		t.chunkLines++
	}
	return true
}

func (t *Task) passStream() {
	if t.reading != nil {
		// The next file must find the decompressor free, however slow this task is.
		t.source.release()
		close(t.reading)
		t.reading, t.text = nil, nil
		// Reading bounds the run, so the next reader gets this core at once, and this task waits for one to wake.
		runtime.Gosched()
	}
}

// Run calls the job, and then ends the task.
func (t *Task) Run(job func() error) (err error) {
	defer t.release()
	defer func() {
		if value := recover(); value != nil {
			err = t.describePanic(control.PanicError("the mapper", value))
		}
		// The cause must be on record before others see the stream in disorder.
		t.queue.control.Fail(err)
	}()
	t.Record, t.textStart = -1, t.source.dataStart
	isSplit := t.text == nil
	if isSplit && t.source.Parquet == nil {
		if err := t.openSplit(); err != nil {
			return cmp.Or(t.queue.control.Err(), readError(t.source.Name, err))
		}
	}
	if err := t.runJob(job); err != nil {
		return err
	}
	for t.NextChunk() { //nolint:revive // what the job left unread still has lines to count
	}
	if isSplit {
		t.queue.meter.InputBytes.Add(t.end - t.start)
	}
	if err := t.flushRejects(); err != nil {
		return err
	}
	t.queue.long.Collect(t.queue.plan.MaxRecord)
	done, bad := t.counts, t.queue.bad
	return t.turn.Done(func() error { bad.retire(&done); return bad.checkLimit(false) })
}

func (t *Task) runJob(job func() error) error {
	defer func() {
		for _, end := range t.atEnd {
			end()
		}
		t.atEnd = nil
	}()
	return job()
}

func (t *Task) release() {
	if t.text != nil && t.reading == nil {
		t.buffers.carry = t.text.carry
	}
	t.passStream()
	if t.closer != nil {
		t.closer.Close()
	}
	if !t.shared {
		t.source.release()
	}
}

func (t *Task) describePanic(err error) error {
	if t.source.Parquet != nil {
		return t.Fail(nil, fmt.Errorf("at or after this row, %w", err))
	}
	if t.Record < 0 {
		return t.Fail(nil, fmt.Errorf("at or after this line, %w", err))
	}
	record, _, _ := bytes.Cut(t.Chunk[t.Record:], newline)
	return t.Fail(record, fmt.Errorf("on the record %s, %w", control.ShowKey(record), err))
}

// lineOf is the number of the task's lines before a record.
func (t *Task) lineOf(record []byte) int64 {
	if t.source.Parquet != nil {
		return t.Row
	}
	// Bad records come in order, so counting goes on from the last one.
	offset := uintptr(unsafe.Pointer(unsafe.SliceData(record))) - uintptr(unsafe.Pointer(unsafe.SliceData(t.Chunk)))
	if offset > uintptr(len(t.Chunk)) {
		offset = uintptr(max(t.Record, 0))
	}
	if int(offset) < t.lineCursor {
		t.lineCursor, t.cursorLines = 0, 0
	}
	t.cursorLines += int64(bytes.Count(t.Chunk[t.lineCursor:offset], newline))
	t.lineCursor = int(offset)
	return t.counts.lines + t.cursorLines
}
