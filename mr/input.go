package mr

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"iter"
	"unsafe"

	"github.com/mrbatch/mrbatch/internal/engine/ordered"
)

var newline = []byte{'\n'}

// Input is the input of a map task: whole records from one file. It can be
// read once, with Records, Words or Chunks. It is not safe for concurrent use.
type Input struct {
	*Task
	chunk  []byte
	record int // where the current one of Records starts in chunk, or -1

	dealer     *dealer
	source     *source
	text       *text
	closer     io.Closer
	turn       *ordered.Turn
	outputTurn *ordered.Turn

	start, end               int64
	textStart, chunkStart    int64 // in the decoded file
	stateAtStart, stateAtEnd chan int
	quota                    int64 // of text still to be taken
	shared, holdsDealer      bool  // the text is the dealer's stream, and the task is still reading it
	endsMidFile              bool
	exhausted                bool

	tally       tally
	chunkLines  int64
	lineCursor  int // an offset in chunk, with
	cursorLines int64
	rejects     []byte
}

// File is the file that the records come from.
func (in *Input) File() File { return in.source.File }

// Framing is what the job's [FrameFunc] returned for the file. Empty files
// have [Lines].
func (in *Input) Framing() Framing { return in.source.framing }

// Span is the stretch of the file in which the task's records start, give or
// take one. For a pipe or a compressed file the length may be 0.
func (in *Input) Span() (start, length int64) { return in.start, max(in.end-in.start, 0) }

// Offset is the place in its file, decompressed and decoded, of the record that
// starts at an index of the current chunk. A byte-order mark counts as part of
// the first record. The offset means nothing for a file in an [InputFormat].
func (in *Input) Offset(index int) int64 {
	offset := in.chunkStart + int64(index)
	if in.source.marked && offset == int64(len(byteOrderMark)) {
		return 0
	}
	return offset
}

// Chunks yields the records in bulk, with their terminators; a file's last may
// lack one. A chunk is borrowed until the next, and must not be changed.
func (in *Input) Chunks() iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for in.nextChunk() && yield(in.chunk) { //nolint:revive // the condition is the loop
		}
	}
}

// Records yields each line without its LF or CRLF, borrowed until the next.
func (in *Input) Records() iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for in.nextChunk() {
			chunk := in.chunk
			for start := 0; start < len(chunk); {
				end, next := len(chunk), len(chunk)
				if i := bytes.IndexByte(chunk[start:], '\n'); i >= 0 {
					end, next = start+i, start+i+1
				}
				if end > start && chunk[end-1] == '\r' {
					end--
				}
				if end == start {
					in.tally.blank++
				}
				if in.record = start; !yield(chunk[start:end]) {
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
func (in *Input) CountRecords(n int64) {
	in.tally.counted, in.tally.records = true, in.tally.records+n
}

// AwaitRoom is for a job that makes records much longer than those it reads. It
// returns once the task may hold a few copies of one of that size, up to
// [Config.MaxRecord]. There is room for only one task with long records.
func (in *Input) AwaitRoom(size int) error {
	if int64(size) <= in.dealer.plan.longRecord {
		return nil
	}
	if err := in.turn.Wait(); err != nil {
		return err
	}
	in.run.longest.Store(max(in.run.longest.Load(), int64(size)))
	return nil
}

// buffer is the worker's, with room for two chunks at least.
func (in *Input) buffer() []byte {
	if w := in.worker; w.input == nil {
		w.input = make([]byte, 2*in.dealer.plan.chunk)
	}
	return in.worker.input
}

// grow finds room for a record longer than a chunk.
func (in *Input) grow(buf []byte, size int) ([]byte, error) {
	d := in.dealer
	if room := int(d.plan.longRecord) + d.plan.chunk; size <= room {
		in.worker.input = make([]byte, min(4*size, room))
		return append(in.worker.input[:0], buf...), nil
	}
	if err := in.turn.Wait(); err != nil {
		return nil, err
	}
	if d.long == nil {
		d.long = make([]byte, 0, d.plan.MaxRecord+1)
	}
	return append(d.long, buf...), nil
}

func (in *Input) nextChunk() bool {
	in.tally.lines += in.chunkLines
	in.chunk, in.chunkLines, in.lineCursor, in.cursorLines, in.record = nil, 0, 0, 0, -1
	if in.exhausted || in.run.failure() != nil {
		return false
	}
	plan := in.dealer.plan
	step := plan.chunk
	if in.holdsDealer && in.run.cfg.SplitSize > 0 {
		step = int(min(int64(step), in.quota))
	}
	in.chunkStart = in.textStart + in.text.offset
	chunk, err := in.text.next(in.buffer(), step, int(plan.MaxRecord), in.grow)
	if errors.Is(err, errTooLong) {
		err = in.Fail(nil, fmt.Errorf("the record that starts here is longer than %s (--max-record raises the limit)", showSize(plan.MaxRecord)))
	} else if err != nil {
		err = readError(in.source.Name, err)
	}
	in.run.fail(err)

	in.quota -= int64(len(chunk))
	ended := err != nil || in.text.ended
	if in.exhausted = ended || in.quota <= 0; in.exhausted {
		in.releaseDealer()
	}
	if len(chunk) == 0 {
		return false
	}
	if size := int64(len(chunk)); size > plan.longRecord+int64(plan.chunk) {
		in.run.longest.Store(max(in.run.longest.Load(), size)) // only the oldest task gets here
	}
	if len(chunk) > max(int(plan.MaxRecord/4), 2*plan.chunk) {
		in.run.heap.sawLong.Store(true)
	}
	in.chunk, in.chunkLines = chunk, int64(bytes.Count(chunk, newline))
	if ended && !in.endsMidFile && chunk[len(chunk)-1] != '\n' {
		in.chunkLines++
	}
	return true
}

func (in *Input) releaseDealer() {
	if in.holdsDealer {
		// The next file must find the decompressor free, however slow this task is.
		in.source.release()
		in.holdsDealer, in.text = false, nil
		in.dealer.mu.Unlock()
	}
}

// perform runs the task to its end.
func (in *Input) perform(task func(*Input) error) (err error) {
	defer in.release()
	defer func() {
		if value := recover(); value != nil {
			err = in.describePanic(panicError("the mapper", value))
		}
		// The cause must be on record before others see the stream in disorder.
		in.run.fail(err)
	}()
	in.record, in.textStart = -1, in.source.dataStart
	isSplit := in.text == nil
	if isSplit {
		if err := in.openSplit(); err != nil {
			return cmp.Or(in.run.failure(), readError(in.source.Name, err))
		}
	}
	if err := task(in); err != nil {
		return err
	}
	for in.nextChunk() { //nolint:revive // what the job left unread still has lines to count
	}
	if isSplit {
		in.run.meter.inputBytes.Add(in.end - in.start)
	}
	if err := in.flushRejects(); err != nil {
		return err
	}
	in.run.collectLongCopies()
	done, bad := in.tally, in.dealer.ledger
	return in.turn.Done(func() error { bad.retire(&done); return nil })
}

func (in *Input) release() {
	if in.text != nil && !in.holdsDealer {
		in.worker.carry = in.text.carry
	}
	in.releaseDealer()
	in.close()
	if in.closer != nil {
		in.closer.Close()
	}
	if !in.shared {
		in.source.release()
	}
}

func (in *Input) describePanic(err error) error {
	if in.record < 0 {
		return in.Fail(nil, fmt.Errorf("at or after this line, %w", err))
	}
	record, _, _ := bytes.Cut(in.chunk[in.record:], newline)
	return in.Fail(record, fmt.Errorf("on the record %s, %w", showKey(record), err))
}

// lineOf is the number of the task's lines before a record.
func (in *Input) lineOf(record []byte) int64 {
	// Bad records come in order, so counting goes on from the last one.
	offset := uintptr(unsafe.Pointer(unsafe.SliceData(record))) - uintptr(unsafe.Pointer(unsafe.SliceData(in.chunk)))
	if offset > uintptr(len(in.chunk)) {
		offset = uintptr(max(in.record, 0))
	}
	if int(offset) < in.lineCursor {
		in.lineCursor, in.cursorLines = 0, 0
	}
	in.cursorLines += int64(bytes.Count(in.chunk[in.lineCursor:offset], newline))
	in.lineCursor = int(offset)
	return in.tally.lines + in.cursorLines
}
