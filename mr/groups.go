package mr

import (
	"fmt"
	"iter"
	"unsafe"

	"github.com/mrbatch/mrbatch/codec"
	"github.com/mrbatch/mrbatch/internal/engine/control"
	"github.com/mrbatch/mrbatch/internal/engine/schedule"
	"github.com/mrbatch/mrbatch/sortmerge"
)

// Groups is the sorted input of a reduce task. It can be read once.
type Groups[K, V any] struct {
	*Task
	groupWalk
	job        *Job[K, V]
	bytesKey   bool
	bytesValue bool
	noValue    bool
	values     Values[K, V]

	pass, taskPass pass   // over the group's values, and over the task's groups
	loans          *loans // in a stressed run

	groupScratch, recordScratch codec.Scratch
}

// Values are the records of one group. They stream, so a group never has to
// fit in memory, and can be read once: a loop may go on where an earlier one
// was left, but one that follows a loop over them all fails the run. What is left
// unread is skipped.
type Values[K, V any] struct {
	groups *Groups[K, V]
}

// pass is how far the loops over some records have gone.
type pass uint8

const (
	unread   pass = iota
	resumed       // a loop has begun, so the next goes on from there
	finished      // one loop has read them all
)

func newGroups[K, V any](job *Job[K, V], task *schedule.Task, slice *sortmerge.Slice) *Groups[K, V] {
	g := &Groups[K, V]{
		Task: (*Task)(task), job: job, groupWalk: groupWalk{slice: slice, control: task.Control()},
		bytesKey:   sameCodec[K, []byte](job.Key, codec.Bytes),
		bytesValue: sameCodec[V, []byte](job.Value, codec.Bytes),
		noValue:    sameCodec(job.Value, codec.None),
	}
	g.values.groups = g
	if task.Stressed() {
		g.lendCopies()
	}
	return g
}

func (g *Groups[K, V]) reduce(reduce func() error) error { return guardReducer(reduce, g.describeKey) }

func guardReducer(reduce func() error, describeKey func() string) (err error) {
	defer func() {
		if value := recover(); value != nil {
			err = control.PanicError("the reducer"+describeKey(), value)
		}
	}()
	return reduce()
}

func (g *Groups[K, V]) describeKey() (text string) {
	defer func() { _ = recover() }() // there may be no record yet, or the codec is what panicked
	encoded := g.key
	if encoded == nil {
		encoded = g.slice.Key()
	}
	text = ", at the key " + control.ShowKey(encoded) + ","
	if key, err := g.job.Key.Decode(encoded, nil); err == nil {
		text = ", at the key " + control.ShowKey(key) + ","
	}
	return text
}

// All yields each group, with the key of its first record. The key is valid
// for the whole group.
func (g *Groups[K, V]) All() iter.Seq2[K, *Values[K, V]] {
	return func(yield func(K, *Values[K, V]) bool) {
		whole := g.beginTask()
		for g.nextGroup() {
			key, ok := g.decodeKey(g.key, &g.groupScratch)
			if !ok || !yield(key, &g.values) {
				return
			}
		}
		g.endTask(whole)
	}
}

// Pairs yields every record with no regard to groups, which saves comparing keys.
func (g *Groups[K, V]) Pairs() iter.Seq2[K, V] {
	return func(yield func(K, V) bool) {
		whole := g.beginTask()
		for encodedKey, encodedValue, more := g.nextRecord(); more; encodedKey, encodedValue, more = g.nextRecord() {
			key, value, ok := g.pair(encodedKey, encodedValue)
			if !ok || !yield(key, value) {
				return
			}
		}
		g.endTask(whole)
	}
}

// All yields the group's values.
func (v *Values[K, V]) All() iter.Seq[V] {
	return func(yield func(V) bool) {
		g := v.groups
		whole := g.beginGroup()
		for _, encoded, more := g.nextInGroup(); more; _, encoded, more = g.nextInGroup() {
			value, ok := g.decodeValue(encoded)
			if !ok || !yield(value) {
				return
			}
		}
		g.endGroup(whole)
	}
}

// Pairs yields the group's values with their whole keys, which differ under
// [Job.GroupBy].
func (v *Values[K, V]) Pairs() iter.Seq2[K, V] {
	return func(yield func(K, V) bool) {
		g := v.groups
		whole := g.beginGroup()
		for encodedKey, encodedValue, more := g.nextInGroup(); more; encodedKey, encodedValue, more = g.nextInGroup() {
			key, value, ok := g.pair(encodedKey, encodedValue)
			if !ok || !yield(key, value) {
				return
			}
		}
		g.endGroup(whole)
	}
}

// beginGroup starts a loop over values, and reports whether it is the first.
func (g *Groups[K, V]) beginGroup() (whole bool) {
	if g.pass == finished {
		g.failSecondLoop("values")
	}
	whole, g.pass = g.pass == unread, resumed
	return whole
}

func (g *Groups[K, V]) endGroup(whole bool) {
	if whole {
		g.pass = finished
	}
	if g.loans != nil {
		g.loans.endRecord()
	}
}

// beginTask is beginGroup for a loop over all that the task has.
func (g *Groups[K, V]) beginTask() (whole bool) {
	if g.taskPass == finished {
		g.failSecondLoop("groups")
	}
	whole, g.taskPass = g.taskPass == unread, resumed
	return whole
}

func (g *Groups[K, V]) endTask(whole bool) {
	if whole {
		g.taskPass = finished
	}
	if g.loans != nil {
		g.loans.endRecord()
		g.loans.key.end()
	}
}

func (g *Groups[K, V]) failSecondLoop(what string) {
	g.engine().Control().Fail(fmt.Errorf("the reducer%s ranged over its %s a second time; they stream, and can be read once (a Spool can be read again)", g.describeKey(), what))
}

func (g *Groups[K, V]) nextGroup() bool {
	if !g.startGroup() {
		return false
	}
	g.groupLen, g.pass = g.job.groupLen(g.key), unread
	g.groupScratch.Reset()
	return true
}

func (g *Groups[K, V]) pair(encodedKey, encodedValue []byte) (key K, value V, ok bool) {
	if g.bytesKey && (g.bytesValue || g.noValue) {
		*(*[]byte)(unsafe.Pointer(&key)) = encodedKey
		if g.bytesValue {
			*(*[]byte)(unsafe.Pointer(&value)) = encodedValue
		}
		return key, value, true
	}
	if value, ok = g.decodeValue(encodedValue); ok {
		key, ok = g.decodeKey(encodedKey, &g.recordScratch)
	}
	return key, value, ok
}

func (g *Groups[K, V]) decodeKey(encoded []byte, scratch *codec.Scratch) (key K, ok bool) {
	if g.bytesKey {
		*(*[]byte)(unsafe.Pointer(&key)) = encoded[:len(encoded):len(encoded)]
		return key, true
	}
	decoded, err := g.job.Key.Decode(encoded, scratch)
	if err != nil {
		g.engine().Control().Fail(decodeError("key", encoded, err))
	}
	return decoded, err == nil
}

func (g *Groups[K, V]) decodeValue(encoded []byte) (value V, ok bool) {
	g.recordScratch.Reset()
	if g.noValue {
		return value, true
	}
	if g.bytesValue {
		*(*[]byte)(unsafe.Pointer(&value)) = encoded
		return value, true
	}
	decoded, err := g.job.Value.Decode(encoded, &g.recordScratch)
	if err != nil {
		g.engine().Control().Fail(decodeError("value", encoded, err))
	}
	return decoded, err == nil
}
