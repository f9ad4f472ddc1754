package group

import (
	"encoding/binary"

	"github.com/mrbatch/mrbatch/mr"
)

// results hold one group's aggregates as text. They are put in as the reducer
// comes to them, which is not the order of the columns. Long ones overflow to a
// spool, so that many of them take no more memory than one.
type results struct {
	slots []slot // for each aggregate
	texts []byte
	limit int // the length of texts from which it takes no long one
	size  int // of them all

	task  *mr.Task
	spool *mr.Spool
}

type slot struct {
	start, end int // in texts; or start is the item's place in the spool
	isNumber   bool
	spooled    bool
	filled     bool
}

// shortResult is the length up to which a result is always in memory.
const shortResult = 64

func (r *results) reset() {
	clear(r.slots)
	r.texts, r.size = r.texts[:0], 0
	if r.spool != nil && r.spool.Len() > 0 {
		r.spool.Reset()
	}
}

// put copies the result of aggregate i.
func (r *results) put(i int, text []byte, isNumber bool) {
	r.size += len(text)
	if start := len(r.texts); start <= r.limit || len(text) <= shortResult {
		r.texts = append(r.texts, text...)
		r.slots[i] = slot{start: start, end: len(r.texts), isNumber: isNumber, filled: true}
		return
	}
	if r.spool == nil {
		r.spool = r.task.NewSpool()
	}
	r.slots[i] = slot{start: int(r.spool.Len()), isNumber: isNumber, spooled: true, filled: true}
	r.spool.Add(text)
}

// each calls visit for the results in the order of their columns.
func (r *results) each(visit func(text []byte, isNumber bool)) {
	for next := r.visitUnspooled(0, visit); next < len(r.slots); {
		next = r.visitSpooled(next, visit)
	}
}

// visitUnspooled goes from column next up to one that is in the spool.
func (r *results) visitUnspooled(next int, visit func([]byte, bool)) int {
	for ; next < len(r.slots) && !r.slots[next].spooled; next++ {
		s := &r.slots[next]
		visit(r.texts[s.start:s.end], s.isNumber)
	}
	return next
}

// visitSpooled goes on for as long as one pass over the spool can serve.
func (r *results) visitSpooled(next int, visit func([]byte, bool)) int {
	place := 0
	for text := range r.spool.All() {
		if place == r.slots[next].start {
			visit(text, r.slots[next].isNumber)
			next = r.visitUnspooled(next+1, visit)
			if next == len(r.slots) || r.slots[next].start < place {
				return next
			}
		}
		place++
	}
	return len(r.slots) // the spool has failed the run
}

// A packedRow is a group's results on their way to the second stage of --top,
// each behind a uvarint of twice its length, plus one for a number.
type packedRow []byte

func (r packedRow) append(text []byte, isNumber bool) packedRow {
	head := uint64(len(text)) << 1
	if isNumber {
		head++
	}
	return append(binary.AppendUvarint(r, head), text...)
}

func (r packedRow) cut() (text []byte, isNumber bool, rest packedRow) {
	head, size := binary.Uvarint(r)
	end := size + int(head>>1)
	return r[size:end], head&1 != 0, r[end:]
}
