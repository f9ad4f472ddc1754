// Package memory holds a run to its memory.
//
// [Demands] are what must be held for the whole run, on the Go heap. A [Plan] finds
// room for them, and for as many workers as leave every step its least. The rest is
// shared through a [Pool], from which sorters, merges and output reserve as they grow.
package memory

import (
	"cmp"
	"fmt"
	"runtime"
	"sort"

	"github.com/dustin/go-humanize"

	"github.com/mrbatch/mrbatch/internal/compress"
	"github.com/mrbatch/mrbatch/internal/engine/longest"
	"github.com/mrbatch/mrbatch/internal/sys/disk"
	"github.com/mrbatch/mrbatch/sortmerge"
)

// Error reports that something cannot fit.
type Error struct {
	What string // that does not fit
	Need int64  // a Config.Memory that would do
}

func (e *Error) Error() string { return "not enough memory for " + e.What }

// Show spells a size for a message.
func Show(bytes int64) string { return humanize.IBytes(uint64(bytes)) }

// Plan is how a run divides its memory, and the settings that it chose.
type Plan struct {
	Memory    int64
	Workers   int
	SplitSize int64
	MaxRecord int64
	HeapBytes int64 // the share of Memory that is on the Go heap

	Chunk      int   // read at a time
	LongRecord int64 // beyond which a task must be the oldest
	Spool      int   // that a spool keeps in memory
	Shared     int64 // Memory less HeapBytes
	Pages      int64 // the most of that for output that waits its turn
	Encoders   int   // goroutines that compress the output
	Parquet    Parquet

	demands Demands // for advice; zero unless decoding may be widened
}

const (
	// RejectsPages hold bad records that wait for their turn in the rejects file.
	RejectsPages = 1 << 20
	// headroom is for garbage and for small things that nobody counts.
	headroom = 1 << 20
	// waitingDataset is a worker's open spill file, and its list of runs.
	waitingDataset = 320 << 10
	// perPart is for measuring range parts, and for each part's figures.
	perPart = 96
	// filesPerWorker are its input, two stages' spills and a spool.
	filesPerWorker = 4
)

// Demands are what a plan must find room for.
type Demands struct {
	Workers    int // that are wanted, or 0 for one for each processor
	Parts      int
	Consumers  int   // the most sorters and merges of one step
	Sorters    int   // the most that one step fills
	Waiting    int   // the most datasets that a step leaves for later ones
	Ordered    bool  // map tasks write rows, which wait in pages
	SortBuffer int64 // as the user gave it, or 0
	SplitSize  int64 // as the user or the job gave it, or 0
	Rejects    bool

	MaxRecord int64
	Scales    bool  // MaxRecord is the default, which grows with the memory
	Listing   int64 // the list of files
	Remote    int64 // the connections of file systems
	Reserved  int64 // by jobs
	PerWorker int64 // by jobs, for each worker
	Files     int   // that jobs hold open, for each worker
	Decoder   int64 // the decompressors
	Encoder   int64 // each goroutine that compresses the output
	Input     int64 // bytes in regular files

	ReadsParquet  bool
	Parquet       Parquet // as a job gave it, or zero
	ParquetWanted int64   // by the oldest task, as a footer suggests
	widening      int64   // of its usual part
}

// Plan uses as many of the wanted workers as fit.
func (d Demands) Plan(memory int64) (Plan, error) {
	const filesBesides = 12
	d = d.widened(memory)
	wanted := cmp.Or(d.Workers, runtime.GOMAXPROCS(0))
	for workers := min(wanted, max((disk.MaxOpenFiles()-filesBesides)/(filesPerWorker+d.Files), 1)); workers > 0; workers-- {
		if p, ok := d.Divide(memory, workers); ok {
			p.demands = d
			return p, nil
		}
	}
	return Plan{}, &Error{What: d.largest(), Need: d.need(memory)}
}

// need is the least memory, in whole MiB, in which one worker fits.
func (d Demands) need(memory int64) int64 {
	const mostMiB = 1 << 24
	return int64(sort.Search(mostMiB, func(mib int) bool {
		size := int64(mib) << 20
		larger := d.scaled(memory, size)
		larger.Reserved += larger.lacking(size)
		_, ok := larger.Divide(size, 1)
		return ok && size > memory
	})) << 20
}

// scaled returns what a run with so much memory would demand if it had size.
func (d Demands) scaled(memory, size int64) Demands {
	if d.Scales {
		d.MaxRecord = longest.Default(size)
	}
	if d.Decoder > 0 {
		d.Decoder += compress.OrdinaryWindow(size) - compress.OrdinaryWindow(memory)
	}
	if d.Parquet.Most >= usualMost(memory) { // the job would ask for more
		d.Parquet = Parquet{}
	}
	return d
}

func (d Demands) largest() string {
	what, most := "the engine's buffers", int64(2<<20)
	for _, demand := range []struct {
		size int64
		what string
	}{
		{longest.Copies * d.MaxRecord, fmt.Sprintf("records of up to %s (--max-record)", Show(d.MaxRecord))},
		{d.SortBuffer * int64(d.Sorters), fmt.Sprintf("a sort buffer of %s (--sort-buffer)", Show(d.SortBuffer))},
		{d.Listing, "the list of input files"},
		{d.Remote, fmt.Sprintf("the %s that connections to remote storage take", Show(d.Remote))},
		{d.Reserved + d.PerWorker, fmt.Sprintf("the %s that the job holds", Show(d.Reserved+d.PerWorker))},
		{d.Decoder, fmt.Sprintf("the %s that decompressing the input takes", Show(d.Decoder))},
		{d.Encoder, "compressing the output"},
	} {
		if demand.size > most {
			what, most = demand.what, demand.size
		}
	}
	return what
}

// Divide sets aside what so many workers need on the heap. It reports whether all fits.
func (d Demands) Divide(memory int64, workers int) (Plan, bool) {
	p := Plan{Memory: memory, Workers: workers, MaxRecord: d.MaxRecord, Chunk: 256 << 10}
	n := int64(workers)
	free := memory - d.Listing - d.Remote - d.Reserved - n*d.PerWorker - d.Decoder - int64(d.Parts)*perPart - headroom

	p.Parquet = d.parquet(memory, n)
	free -= p.Parquet.total(n)

	// Any worker may hold a record of a 32nd of its share. A longer one waits
	// until its task is the oldest, so there is room for only one of those.
	share := (free - longest.Copies*d.MaxRecord - d.SortBuffer) / n
	if share < 16<<20 {
		p.Chunk = 64 << 10
	}
	p.LongRecord = max(min(share/32, d.MaxRecord), int64(p.Chunk))
	p.Spool = int(min(p.LongRecord, 4<<20))
	if workers == 1 { // whose task is always the oldest
		p.LongRecord = max(p.LongRecord, d.MaxRecord)
	}
	free -= n * p.workerHeap()
	if d.MaxRecord > p.LongRecord {
		free -= longest.Copies * d.MaxRecord
	}
	if d.Encoder > 0 {
		p.Encoders = int(min(max(free/4/d.Encoder, 1), n))
		free -= int64(p.Encoders) * d.Encoder
	}
	p.HeapBytes, p.Shared = memory-free, free

	if workers > 1 {
		p.Pages = min(max(free/3, 0), n*32<<20)
	}
	p.SplitSize = cmp.Or(d.SplitSize, min(max(d.Input/(16*n), 256<<10), 4<<20))
	if d.Ordered && d.SplitSize == 0 && workers > 1 {
		p.SplitSize = min(p.SplitSize, max(p.Pages/n/2, 64<<10))
	}
	if d.Consumers == 0 {
		return p, free >= 0
	}

	free -= int64(d.Waiting) * n * waitingDataset
	if d.Rejects {
		free -= RejectsPages
	}
	// Spills that are all tiny are slower than fewer workers.
	least := n * sortmerge.MinMemory * min(n+1, 4) / 2
	buffers := int64(d.Sorters)*(d.SortBuffer*16/15+n*sortmerge.MinMemory) + int64(d.Consumers-d.Sorters)*n*sortmerge.MinMemory
	return p, free-p.Pages >= least && free >= max(int64(d.Consumers)*least, buffers)
}

// NewPool returns the run's memory, of which the demands are already reserved.
func (d Demands) NewPool(p Plan) *Pool {
	pool := NewPool(p.Memory)
	pool.Reserve(ForFiles, d.Listing)
	if d.Remote > 0 { // so that a local run's figures do not list it
		pool.Reserve(ForConnections, d.Remote)
	}
	pool.Reserve(ForJob, d.Reserved+int64(p.Workers)*d.PerWorker)
	pool.Reserve(ForDecompressing, d.Decoder)
	pool.Reserve(ForParquet, p.Parquet.total(int64(p.Workers)))
	pool.Reserve(ForOutput, int64(p.Encoders)*d.Encoder)
	pool.Reserve(ForRecords, pool.Free()-p.Shared)
	return pool
}

// workerHeap covers a worker's records, its buffers for input and output, and
// a spool or a small decompressor.
func (p *Plan) workerHeap() int64 {
	return longest.Copies*p.LongRecord + 4*int64(p.Chunk) + 256<<10
}

// FitsAnyWorker reports whether every worker could hold a decompressor of that size.
func (p *Plan) FitsAnyWorker(decoder int64) bool { return decoder <= 2*p.LongRecord }

// ReduceWorkers is how many tasks the heap has room for, once the longest record is known.
func (p *Plan) ReduceWorkers(recordSize int64) int {
	if recordSize <= p.LongRecord {
		return p.Workers
	}
	return int(max((p.MaxRecord+int64(p.Workers)*p.LongRecord)/recordSize, 1))
}

// Spare is the most that could be added to Reserved, beside what decoding Parquet would like.
func (d Demands) Spare(memory int64) int64 { return d.widened(memory).room(memory) }

func (d Demands) room(memory int64) int64 {
	return int64(sort.Search(int(memory), func(bytes int) bool {
		larger := d
		larger.Reserved += int64(bytes) + 1
		_, fits := larger.Divide(memory, 1)
		return !fits
	}))
}
