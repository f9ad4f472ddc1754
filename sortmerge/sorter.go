// Package sortmerge sorts any number of key-value records inside a fixed
// amount of memory, in the byte order of their keys.
//
// Used alone, it is an external sorter:
//
//	sorter, err := sortmerge.New(ctx, sortmerge.Options{Memory: 64 << 20})
//	defer sorter.Close()
//	w := sorter.Writer(0)
//	w.Add(key, value) // any number of times
//	merge, err := sorter.Merge(sortmerge.MergeOptions{})
//	records, err := merge.Next(0)
//	for records.Next() { use(records.Key(), records.Value()) }
//	err = records.Err()
//
// Each worker has a [Writer], and shares nothing with the others. A writer
// fills a buffer and radix-sorts it into a run, which stays in memory while
// there is room and goes to a [spill.File] otherwise. A [Table] in front of a
// writer combines the values of a key before they are sorted.
//
// [Sorter.Merge] first merges neighbouring runs, if there are more than the
// memory can read at once. It then walks the runs' indexes to cut the keys
// into slices of about equal size, which workers merge independently, each
// with a loser tree. The slices in order are the sorted whole.
package sortmerge

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mrbatch/mrbatch/internal/sys/stress"
)

// Options configure a [Sorter]. The zero value works.
type Options struct {
	// Memory bounds the sorter while records are added, and MergeMemory, if it
	// is set, while they are merged. Each worker needs [MinMemory].
	// Default: 64 MiB.
	Memory, MergeMemory int64
	// Reserve, if set, lets the sorter share a pool with others. It is asked before
	// the sorter grows, from any worker, and returns a number of bytes from least
	// to most; negative ones are given back. A sorter that gets less spills sooner.
	// What a merge reads with is the caller's to reserve: see [Merge.Memory].
	Reserve func(least, most int64) (granted int64)
	// Workers is the number of writers, and of slices read at once. Default 1.
	Workers int
	// SortBuffer is the size of the sort buffers of all workers together. By
	// default the sorter chooses, and keeps runs in the memory that is left.
	SortBuffer int64
	// MergeFactor is the most runs merged at once. Default: what the memory allows.
	MergeFactor int
	// TempDir holds the spills. Default: the system's temporary directory.
	TempDir string
	// RawSpills turns their compression off.
	RawSpills bool

	// Ranked orders equal keys by [Writer.SetRank], and then as they were added.
	// Without it they come writer by writer, each in the order of adding.
	Ranked bool
	// Combine, if set, may merge the values of equal keys, in any order. It
	// appends the result to dst. It is called from one goroutine per worker.
	Combine func(worker int, dst, a, b []byte) ([]byte, error)
	// GroupLen, if set, gives the length of the prefix-free part of a key that
	// names its group, or -1 for a key cut short. A group is never divided
	// among slices or parts. By default a group is one key.
	GroupLen func(key []byte) int
	// Limit, if positive, keeps only the first so many records.
	Limit int64

	// Parts is the number of parts that Partitioner divides the keys into,
	// from 1 (the default) to [MaxParts].
	Parts       int
	Partitioner Partitioner

	// Observe, if set, is told of each sort, spill and merge of runs as it ends.
	Observe func(Event)
	// Failed, if set, is told at once when [Writer.Add] meets an error.
	Failed func(error)
}

// Event is one stretch of a worker's time.
type Event struct {
	Worker int
	Kind   EventKind
	Start  time.Time
}

// EventKind says what a worker did.
type EventKind int

// The kinds of event.
const (
	Sorted EventKind = iota
	Spilled
	Merged
)

// Stats are a sorter's figures so far.
type Stats struct {
	SortBuffer   int64 // the size of all workers' sort buffers at the start
	Spills       int64 // runs written from a sort buffer
	SpilledBytes int64 // written to temporary files, by merge passes too
	RawBytes     int64 // the same records before compression
	MergePasses  int64 // merges that any one record went through, the last included
}

// MemoryError reports that the memory is too small for the workers, the sort
// buffer or the largest records.
type MemoryError struct {
	Missing int64 // how much more would do
}

func (e *MemoryError) Error() string {
	return fmt.Sprintf("sorting needs %d more bytes of memory", e.Missing)
}

// Sorter holds the runs of all its writers.
type Sorter struct {
	ctx     context.Context
	opts    Options
	budget  budget
	writers []*Writer
	merge   *Merge // that is under way
	// merged is set by the first merge, and spent by one that does not keep the records.
	merged, spent bool
	stressed      bool

	spills, spilledBytes, rawBytes, mergePasses atomic.Int64
}

// New makes a sorter, whose work ends early once ctx is cancelled. It takes
// memory and files only as records arrive.
func New(ctx context.Context, opts Options) (*Sorter, error) {
	opts.Workers, opts.Parts = max(opts.Workers, 1), max(opts.Parts, 1)
	opts.Memory = cmp.Or(opts.Memory, 64<<20)
	opts.MergeMemory = cmp.Or(opts.MergeMemory, opts.Memory)
	switch {
	case opts.Parts > MaxParts:
		return nil, fmt.Errorf("%d parts are more than the limit of %d", opts.Parts, MaxParts)
	case opts.MergeFactor < 0 || opts.MergeFactor == 1:
		return nil, fmt.Errorf("a merge factor of %d is less than 2", opts.MergeFactor)
	case opts.Ranked && opts.Combine != nil:
		return nil, fmt.Errorf("combined values have no rank")
	case opts.Limit > 0 && opts.Partitioner == Prefixed:
		return nil, fmt.Errorf("a limit does not go with a custom partitioner")
	}
	s := &Sorter{ctx: ctx, opts: opts, stressed: stress.On(ctx)}
	var err error
	if s.budget, err = divide(opts, s.stressed); err != nil {
		return nil, err
	}
	for worker := range opts.Workers {
		s.writers = append(s.writers, newWriter(s, worker))
	}
	return s, nil
}

// Writer returns the writer of a worker, counted from 0.
func (s *Sorter) Writer(worker int) *Writer { return s.writers[worker] }

// Stats may be called at any time, from any goroutine.
func (s *Sorter) Stats() Stats {
	return Stats{
		SortBuffer:   int64(s.budget.buffer) * int64(s.opts.Workers),
		Spills:       s.spills.Load(),
		SpilledBytes: s.spilledBytes.Load(),
		RawBytes:     s.rawBytes.Load(),
		MergePasses:  s.mergePasses.Load(),
	}
}

// Close frees all memory and files. No key or value may be used after it.
func (s *Sorter) Close() {
	if s.merge != nil {
		s.merge.Close()
	}
	// The kernel takes a while to drop a large file, so all go at once.
	var closing sync.WaitGroup
	for _, w := range s.writers {
		closing.Go(w.free)
	}
	closing.Wait()
}

func (s *Sorter) observe(worker int, kind EventKind, start time.Time) {
	if s.opts.Observe != nil {
		s.opts.Observe(Event{worker, kind, start})
	}
}
