// Package heapshare keeps the table jobs within the heap that the engine's plan
// leaves for records: a few copies of a short one for each task, and of a long one
// for one task at a time.
//
// The plan is made before the input is read, and knows only how long a record
// is. What a job makes of a record can be far larger: it has state for every
// column, a key may repeat a value, and a group's row holds values from many
// records. Reserving for the worst of these would slow or refuse ordinary runs,
// so a task asks for more only when it meets such a record.
package heapshare

import (
	"cmp"
	"runtime"
	"sync/atomic"

	"github.com/mrbatch/mrbatch/mr"
	"github.com/mrbatch/mrbatch/mr/table"
)

// A Share is the heap that one run's tasks have for their records.
type Share struct {
	short, longest int
	maxRecord      int64
	common         int64 // what the tasks have together
	taken          atomic.Int64
}

// New works the share out from a run's settings.
func New(cfg *mr.Config) *Share {
	const defaultMemory, leastShort = 256 << 20, 32 << 10
	memory := cmp.Or(cfg.Memory, defaultMemory)
	workers := int64(cmp.Or(cfg.Workers, runtime.GOMAXPROCS(0)))
	s := &Share{maxRecord: cmp.Or(cfg.MaxRecord, min(memory/32, 64<<20)), common: memory / 8}
	s.short = int(max(min(memory/64/workers, s.maxRecord), leastShort))
	s.longest = int(max(2*s.maxRecord, s.common))
	return s
}

// MaxRecord is the length of the longest record that the engine reads.
func (s *Share) MaxRecord() int64 { return s.maxRecord }

// Short is the size of which every task may hold a few buffers without asking.
func (s *Share) Short() int { return s.short }

// Longest is the size of the longest key or value that one task at a time may emit.
func (s *Share) Longest() int { return s.longest }

// Refuse returns the error for something of that size, which is above [Share.Longest].
func Refuse(what string, size int64) error {
	// An eighth of the memory would do for the job, but the merge holds two of them.
	return &mr.MemoryError{What: what, Need: 10 * size}
}

// A Claim is what one map task holds beyond its records.
type Claim struct {
	share       *Share
	in          *mr.Input
	size, taken int
}

// Claim returns an empty claim, which the task must release.
func (s *Share) Claim(in *mr.Input) *Claim { return &Claim{share: s, in: in} }

// Raise returns once the task may hold so many bytes in all. It is not ok if the
// run has failed.
func (c *Claim) Raise(size int) (ok bool) {
	if size <= max(c.size, c.share.short) {
		return true
	}
	c.size = size
	more := int64(size - c.taken)
	if c.share.taken.Add(more) <= c.share.common {
		c.taken = size
		return true
	}
	c.share.taken.Add(-more)
	// To wait for another task's claim could deadlock, as that task may be waiting
	// for this one's turn. The room for a long record is always free in the end.
	const copies = 3
	return c.in.AwaitRoom(size/copies) == nil
}

// Release gives the claim back.
func (c *Claim) Release() { c.share.taken.Add(-int64(c.taken)) }

// SafeRow is the length of the longest row for which a key of so many columns
// needs no [Share.AwaitKey].
func (s *Share) SafeRow(columns int) int { return s.short / max(columns, 1) }

// Longer reports whether a row of text has more than so many bytes. A row of Parquet has
// waited for its room already, with every column that the job names.
func Longer(row *table.Row, length int) bool {
	return row.Layout().Format != table.Parquet && len(row.Raw()) > length
}

// AwaitKey returns once the task may put the row's first columns together, which
// can be longer than the row if they overlap. If they can never fit it fails the run.
func (s *Share) AwaitKey(in *mr.Input, row *table.Row, columns int) error {
	size, length := 0, len(row.Raw())
	for i := range columns {
		size += len(row.Text(i))
	}
	switch {
	case size <= length:
		return nil
	case size <= s.longest:
		return in.AwaitRoom(size)
	}
	// A later row may be as long as --max-record allows.
	return Refuse("columns that repeat a long value", int64(size/length+1)*s.maxRecord)
}
