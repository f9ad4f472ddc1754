package mr

import (
	"bytes"
	"encoding/binary"

	"github.com/mrbatch/mrbatch/internal/engine/control"
	"github.com/mrbatch/mrbatch/sortmerge"
)

// A groupWalk finds the groups among sorted records. It is the part of [Groups] that
// has no type parameters, so that the slice's methods are inlined whoever instantiates that.
type groupWalk struct {
	slice   *sortmerge.Slice
	control *control.Control

	atRecord bool   // the slice is at a record that has not been yielded
	inGroup  bool   // the current group may have more records
	key      []byte // the current group's first key
	groupLen int    // how much of key names the group, or -1 for all of it
}

// group is the part of the current key that names its group.
func (w *groupWalk) group() []byte {
	if w.groupLen < 0 {
		return w.key
	}
	return w.key[:w.groupLen]
}

func (w *groupWalk) nextRecord() (key, value []byte, ok bool) {
	if !w.atRecord && !w.slice.Next() {
		w.end()
		return nil, nil, false
	}
	w.atRecord = false
	return w.slice.Key(), w.slice.Value(), true
}

func (w *groupWalk) nextInGroup() (key, value []byte, ok bool) {
	switch {
	case !w.inGroup:
		return nil, nil, false
	case w.atRecord:
		w.atRecord = false
		return w.slice.Key(), w.slice.Value(), true
	case !w.slice.Next():
		w.end()
		return nil, nil, false
	}
	key = w.slice.Key()
	group, own := w.group(), key
	if w.groupLen >= 0 {
		own = key[:min(len(key), len(group))]
	}
	switch n := len(group); {
	case len(own) != n:
	case n >= 8 && n <= 16: // as most are, and a call would take longer
		ok = (word(own)^word(group))|(word(own[n-8:])^word(group[n-8:])) == 0
	default:
		ok = bytes.Equal(own, group)
	}
	if !ok {
		w.inGroup, w.atRecord = false, true
		return nil, nil, false
	}
	return key, w.slice.Value(), true
}

func word(b []byte) uint64 { return binary.LittleEndian.Uint64(b) }

// startGroup moves to the next group's first record. The caller sets groupLen.
func (w *groupWalk) startGroup() bool {
	for w.inGroup {
		w.nextInGroup()
	}
	key, _, ok := w.nextRecord()
	if ok {
		w.key, w.atRecord, w.inGroup = append(w.key[:0], key...), true, true
	}
	return ok
}

func (w *groupWalk) end() {
	w.inGroup = false
	if err := w.slice.Err(); err != nil {
		w.control.Fail(err)
	}
}
