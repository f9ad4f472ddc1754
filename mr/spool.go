package mr

import (
	"iter"

	"github.com/mrbatch/mrbatch/internal/engine/schedule"
)

// Spool is a list of byte strings that overflows to disk, and can be read any
// number of times: the rows of a join's hot key, say. It lasts for its task,
// which has memory for one or two, so make it once and Reset it. If the disk
// fails, the task's input ends early and [Run] returns the error.
type Spool schedule.Spool

// NewSpool returns an empty spool.
func (t *Task) NewSpool() *Spool { return (*Spool)(t.engine().NewSpool()) }

// Len is the number of items.
func (s *Spool) Len() int64 { return (*schedule.Spool)(s).Len() }

// Add appends a copy of item.
func (s *Spool) Add(item []byte) { (*schedule.Spool)(s).Add(item) }

// All yields the items in order. Each is borrowed until the next. The spool
// must not be changed or read again during the loop.
func (s *Spool) All() iter.Seq[[]byte] { return (*schedule.Spool)(s).All() }

// Reset empties the spool.
func (s *Spool) Reset() { (*schedule.Spool)(s).Reset() }
