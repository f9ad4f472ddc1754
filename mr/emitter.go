package mr

import (
	"fmt"
	"unsafe"

	"github.com/mrbatch/mrbatch/codec"
	"github.com/mrbatch/mrbatch/internal/engine/control"
	"github.com/mrbatch/mrbatch/internal/engine/schedule"
	"github.com/mrbatch/mrbatch/sortmerge"
)

// Emitter takes the keys and values of one task. It is not safe for concurrent use.
type Emitter[K, V any] struct {
	table      *sortmerge.Table[V]
	writer     *sortmerge.Writer
	emitted    int64
	bytesKey   bool // K is []byte, and is its own encoding
	bytesValue bool
	noValue    bool
	key, value []byte

	job     *Job[K, V]
	control *control.Control
	parts   int
	_       [64]byte // keeps the next emitter off this one's cache lines
}

func newEmitter[K, V any](job *Job[K, V], ctl *control.Control, w *sortmerge.Writer, parts int) *Emitter[K, V] {
	e := &Emitter[K, V]{
		job: job, control: ctl, writer: w, parts: parts, key: shortScratch(nil), value: shortScratch(nil),
		bytesKey:   sameCodec[K, []byte](job.Key, codec.Bytes) && job.Partition == nil,
		bytesValue: sameCodec[V, []byte](job.Value, codec.Bytes),
		noValue:    sameCodec(job.Value, codec.None),
	}
	if job.Combine != nil {
		e.table = sortmerge.NewTable(w, job.Combine, job.Value.Append)
	}
	return e
}

// Emit copies a key and value. If that fails, the task's input ends early and
// [Run] returns the error.
func (e *Emitter[K, V]) Emit(key K, value V) {
	e.emitted++
	var encoded []byte
	switch {
	case e.bytesKey:
		encoded = *(*[]byte)(unsafe.Pointer(&key))
	case e.job.Partition != nil:
		encoded = e.partitionedKey(key, value)
	default:
		encoded = e.job.Key.Append(e.key[:0], key)
		keepIfGrown(&e.key, encoded)
	}
	switch {
	case e.table != nil:
		e.table.Add(encoded, value)
	case e.noValue:
		e.writer.Add(encoded, nil)
	case e.bytesValue:
		e.writer.Add(encoded, *(*[]byte)(unsafe.Pointer(&value)))
	default:
		encodedValue := e.job.Value.Append(e.value[:0], value)
		keepIfGrown(&e.value, encodedValue)
		e.writer.Add(encoded, encodedValue)
	}
}

// EmitSpans emits value for each of the keys in text, such as those from
// [Input.WordSpans]. With a combiner, that is faster than emitting them one by one.
func EmitSpans[V any](out *Emitter[[]byte, V], text []byte, keys []sortmerge.Span, value V) {
	if out.bytesKey && out.table != nil {
		out.emitted += int64(len(keys))
		out.table.AddSpans(text, keys, value)
		return
	}
	for _, key := range keys {
		out.Emit(text[key.Start:key.End], value)
	}
}

func keepIfGrown(scratch *[]byte, used []byte) {
	if cap(used) > cap(*scratch) {
		*scratch = used
	}
}

func (e *Emitter[K, V]) partitionedKey(key K, value V) []byte {
	part := e.job.Partition(key, value, e.parts)
	if part < 0 || part >= e.parts {
		e.control.Fail(fmt.Errorf("the partitioner chose part %d for the key %s, but the parts are 0 to %d", part, control.ShowKey(key), e.parts-1))
		part = 0
	}
	e.key = e.job.Key.Append(sortmerge.AppendPart(e.key[:0], part), key)
	return e.key
}

// taskEmitter is an Emitter as the engine sees it.
type taskEmitter[K, V any] Emitter[K, V]

func emitterOf[K, V any](e schedule.Emitter) *Emitter[K, V] {
	return (*Emitter[K, V])(e.(*taskEmitter[K, V]))
}

func (e *taskEmitter[K, V]) EndTask() int64 {
	emitted := e.emitted
	e.emitted = 0
	e.key, e.value = shortScratch(e.key), shortScratch(e.value)
	return emitted
}

// shortScratch drops a buffer that a long record grew.
func shortScratch(buf []byte) []byte {
	if buf == nil || cap(buf) > 64<<10 {
		return make([]byte, 0, 256)
	}
	return buf
}
