package mr

import (
	"bytes"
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
	job        *Job[K, V]
	slice      *sortmerge.Slice
	bytesKey   bool
	bytesValue bool
	noValue    bool

	atRecord bool   // the slice is at a record that has not been yielded
	inGroup  bool   // the current group may have more records
	key      []byte // the current group's first key
	groupLen int    // how much of key names the group, or -1 for all of it
	values   Values[K, V]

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
		Task: (*Task)(task), job: job, slice: slice,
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
		for g.nextRecord() {
			key, value, ok := g.pair()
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
		whole := v.groups.beginGroup()
		for v.groups.nextInGroup() {
			value, ok := v.groups.value()
			if !ok || !yield(value) {
				return
			}
		}
		v.groups.endGroup(whole)
	}
}

// Pairs yields the group's values with their whole keys, which differ under
// [Job.GroupBy].
func (v *Values[K, V]) Pairs() iter.Seq2[K, V] {
	return func(yield func(K, V) bool) {
		whole := v.groups.beginGroup()
		for v.groups.nextInGroup() {
			key, value, ok := v.groups.pair()
			if !ok || !yield(key, value) {
				return
			}
		}
		v.groups.endGroup(whole)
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

// group is the part of the current key that names its group.
func (g *Groups[K, V]) group() []byte {
	if g.groupLen < 0 {
		return g.key
	}
	return g.key[:g.groupLen]
}

func (g *Groups[K, V]) nextRecord() bool {
	if g.atRecord {
		g.atRecord = false
		return true
	}
	if g.slice.Next() {
		return true
	}
	if err := g.slice.Err(); err != nil {
		g.engine().Control().Fail(err)
	}
	return false
}

func (g *Groups[K, V]) nextInGroup() bool {
	if !g.inGroup {
		return false
	}
	if g.atRecord {
		g.atRecord = false
		return true
	}
	g.inGroup = g.nextRecord()
	if !g.inGroup {
		return false
	}
	if key := g.slice.Key(); g.groupLen < 0 {
		g.inGroup = bytes.Equal(key, g.key)
	} else {
		g.inGroup = bytes.HasPrefix(key, g.key[:g.groupLen])
	}
	g.atRecord = !g.inGroup
	return g.inGroup
}

func (g *Groups[K, V]) nextGroup() bool {
	for g.inGroup {
		g.nextInGroup()
	}
	if !g.nextRecord() {
		return false
	}
	g.key = append(g.key[:0], g.slice.Key()...)
	g.atRecord, g.inGroup, g.groupLen, g.pass = true, true, g.job.groupLen(g.key), unread
	g.groupScratch.Reset()
	return true
}

func (g *Groups[K, V]) pair() (key K, value V, ok bool) {
	if value, ok = g.value(); ok {
		key, ok = g.decodeKey(g.slice.Key(), &g.recordScratch)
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

func (g *Groups[K, V]) value() (value V, ok bool) {
	g.recordScratch.Reset()
	if g.noValue {
		return value, true
	}
	encoded := g.slice.Value()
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
