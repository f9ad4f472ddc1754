package spill

import (
	"cmp"
	"context"
	"fmt"
	"math/bits"
	"os"
	"sync"
	"time"

	"github.com/mrbatch/mrbatch/internal/sys/disk"
)

// Options say where and how a [File] keeps its runs.
type Options struct {
	Dir       string // default: the system's temporary directory
	BlockSize int    // from 8 to 64 KiB; default 32 KiB
	Raw       bool   // do not compress
}

// File is a temporary file of runs. One goroutine at a time adds to it, and
// any number read its finished runs.
type File struct {
	opts Options
	disk *disk.File
	writer

	// What Run.DiscardBefore has done:
	mu       sync.Mutex
	punched  int64
	punching time.Duration
}

// Create makes an empty file. It holds about seven blocks in memory.
func Create(ctx context.Context, opts Options) (*File, error) {
	opts.Dir = cmp.Or(opts.Dir, os.TempDir())
	opts.BlockSize = min(max(cmp.Or(opts.BlockSize, 32<<10), 2*indexPageSize), maxBlockSize)
	f := &File{opts: opts}
	var err error
	if f.disk, err = disk.Temp(ctx, opts.Dir); err != nil {
		return nil, f.describe(err)
	}
	f.init(opts.BlockSize)
	return f, nil
}

// Close gives back the space of all the file's runs.
func (f *File) Close() {
	_ = f.disk.Close() // nothing in it is needed any more, so nothing can be lost
}

func (f *File) describe(err error) error {
	if disk.IsFull(err) {
		return fmt.Errorf("temporary directory %s is full: %w (choose another with -T)", f.opts.Dir, err)
	}
	return fmt.Errorf("temporary directory %s: %w (choose another with -T)", f.opts.Dir, err)
}

// Run is a finished series of records in a [File].
type Run struct {
	file       *File
	start, end int64
	firstPage  int64 // of the index, or 0 if there is none
	records    int64
	bytes      int64
	largest    int   // the largest block, uncompressed
	discarded  int64 // the offset up to which DiscardBefore has gone
}

// Records is the number of records in the run.
func (r *Run) Records() int64 { return r.records }

// Bytes is the size of the run's records before compression.
func (r *Run) Bytes() int64 { return r.bytes }

// DiskBytes is the space that the run takes in its file.
func (r *Run) DiskBytes() int64 { return r.end - r.start }

// Discard gives the run's space back, on systems that can punch holes in
// files. The run must not be read again.
func (r *Run) Discard() { r.file.disk.Punch(r.start, r.end-r.start) }

// DiscardBefore gives back, where that is cheap, most of the space before a
// position. Neither a [Reader] nor an [Index] may need any of that again.
func (r *Run) DiscardBefore(position int64) {
	const slowPunch = time.Nanosecond // for a byte
	// Each call on the system frees whole pages, and up to an eighth of the run.
	step := int64(1) << min(max(bits.Len64(uint64(r.DiskBytes()/16)), 12), 22)
	f := r.file
	f.mu.Lock()
	from, to := max(r.start, r.discarded), (r.start+position)/step*step
	// Some kernels first write out what they are told to drop.
	worthIt := from < to && f.punching < time.Second+time.Duration(f.punched)*slowPunch
	r.discarded = max(r.discarded, to)
	f.mu.Unlock()
	if worthIt {
		start := time.Now()
		f.disk.Punch(from, to-from)
		f.mu.Lock()
		defer f.mu.Unlock()
		f.punched, f.punching = f.punched+to-from, f.punching+time.Since(start)
	}
}
