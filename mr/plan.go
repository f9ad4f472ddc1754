package mr

import (
	"cmp"
	"fmt"
	"runtime"
	"sort"

	"github.com/mrbatch/mrbatch/internal/compress"
	"github.com/mrbatch/mrbatch/internal/sys/disk"
	"github.com/mrbatch/mrbatch/mr/internal/longest"
	"github.com/mrbatch/mrbatch/sortmerge"
)

// Plan is how a run divides its memory, and the settings that it chose.
type Plan struct {
	Memory    int64
	Workers   int
	SplitSize int64
	MaxRecord int64
	// HeapBytes is the share of Memory that is on the Go heap. The rest is mapped.
	HeapBytes int64

	chunk      int   // read at a time
	longRecord int64 // beyond which a task must be the oldest
	spool      int   // that a spool keeps in memory
	sorting    int64 // for each stage's sorter while it takes records
	merging    int64 // and while it merges
	pool       int64 // for output that waits its turn
	lanes      int   // that compress the output
}

const (
	defaultMemory = 256 << 20
	// headroom is for garbage and for small things that nobody counts.
	headroom = 1 << 20
	// perPart is for measuring range parts, and for each part's figures.
	perPart = 96
	// filesPerWorker are its input, two stages' spills and a spool.
	filesPerWorker = 4
)

// demands are what a plan must find room for.
type demands struct {
	cfg       *Config
	stages    []Stage
	maxRecord int64
	scales    bool  // maxRecord is the default, which grows with the memory
	listing   int64 // the list of files
	reserved  int64 // by jobs
	perWorker int64 // by jobs, for each worker
	files     int   // that jobs hold open, for each worker
	decoder   int64 // the decompressors
	encoder   int64 // one lane of the output's compressor
	input     int64 // bytes in regular files
}

// plan uses as many of the wanted workers as fit.
func (d demands) plan(memory int64) (Plan, error) {
	const filesBesides = 12
	wanted := cmp.Or(d.cfg.Workers, runtime.GOMAXPROCS(0))
	for workers := min(wanted, max((disk.MaxOpenFiles()-filesBesides)/(filesPerWorker+d.files), 1)); workers > 0; workers-- {
		if p, ok := d.divide(memory, workers); ok {
			return p, nil
		}
	}
	return Plan{}, &MemoryError{What: d.largest(), Need: d.need(memory)}
}

// need is the least memory, in whole MiB, in which one worker fits.
func (d demands) need(memory int64) int64 {
	const mostMiB = 1 << 24
	return int64(sort.Search(mostMiB, func(mib int) bool {
		larger, size := d, int64(mib)<<20
		if d.scales {
			larger.maxRecord = longest.Default(size)
		}
		if d.decoder > 0 {
			larger.decoder += compress.OrdinaryWindow(size) - compress.OrdinaryWindow(memory)
		}
		_, ok := larger.divide(size, 1)
		return ok && size > memory
	})) << 20
}

func (d demands) largest() string {
	what, most := "the engine's buffers", int64(2<<20)
	for _, demand := range []struct {
		size int64
		what string
	}{
		{longest.Copies * d.maxRecord, fmt.Sprintf("records of up to %s (--max-record)", showSize(d.maxRecord))},
		{d.cfg.SortBuffer * int64(min(len(d.stages), 2)), fmt.Sprintf("a sort buffer of %s (--sort-buffer)", showSize(d.cfg.SortBuffer))},
		{d.listing, "the list of input files"},
		{d.reserved + d.perWorker, fmt.Sprintf("the %s that the job holds", showSize(d.reserved+d.perWorker))},
		{d.decoder, fmt.Sprintf("the %s that decompressing the input takes", showSize(d.decoder))},
		{d.encoder, "compressing the output"},
	} {
		if demand.size > most {
			what, most = demand.what, demand.size
		}
	}
	return what
}

// divide is the one place where the budget is divided. It reports whether all fits.
func (d demands) divide(memory int64, workers int) (Plan, bool) {
	p := Plan{Memory: memory, Workers: workers, MaxRecord: d.maxRecord, chunk: 256 << 10}
	n := int64(workers)
	free := memory - d.listing - d.reserved - n*d.perWorker - d.decoder - int64(d.cfg.Reducers)*perPart - headroom

	// Any worker may hold a record of a 32nd of its share. A longer one waits
	// until its task is the oldest, so there is room for only one of those.
	share := (free - longest.Copies*d.maxRecord - d.cfg.SortBuffer) / n
	if share < 16<<20 {
		p.chunk = 64 << 10
	}
	p.longRecord = max(min(share/32, d.maxRecord), int64(p.chunk))
	p.spool = int(min(p.longRecord, 4<<20))
	if workers == 1 { // whose task is always the oldest
		p.longRecord = max(p.longRecord, d.maxRecord)
	}
	free -= n * p.workerHeap()
	if d.maxRecord > p.longRecord {
		free -= longest.Copies * d.maxRecord
	}
	if d.encoder > 0 {
		p.lanes = int(min(max(free/4/d.encoder, 1), n))
		free -= int64(p.lanes) * d.encoder
	}
	p.HeapBytes = memory - free

	first := d.stages[0]
	if workers > 1 {
		p.pool = min(max(free/3, 0), n*32<<20)
	}
	p.SplitSize = cmp.Or(d.cfg.SplitSize, first.splitSize, min(max(d.input/(16*n), 256<<10), 4<<20))
	if first.mapOnly != nil {
		if d.cfg.SplitSize == 0 && first.splitSize == 0 && workers > 1 {
			p.SplitSize = min(p.SplitSize, max(p.pool/n/2, 64<<10))
		}
		return p, free >= 0
	}

	// A stage merges while the next one sorts, so they get half each. The last
	// merge shares with the pool. Bad records wait in a pool of their own.
	if d.cfg.Rejects != "" {
		free -= rejectsPool
	}
	p.sorting, p.merging = free, free-p.pool
	if len(d.stages) > 1 {
		p.sorting, p.merging = free/2, free/2
	}
	// Spills that are all tiny are slower than fewer workers.
	least := sortmerge.MinMemory * min(n+1, 4) / 2
	return p, min(p.sorting, p.merging) >= n*least && p.sorting >= d.cfg.SortBuffer*16/15+n*sortmerge.MinMemory/2
}

// workerHeap covers a worker's records, its buffers for input and output, and
// a spool or a small decompressor.
func (p *Plan) workerHeap() int64 {
	return longest.Copies*p.longRecord + 4*int64(p.chunk) + 256<<10
}

// fitsAnyWorker reports whether every worker could hold a decompressor of that size.
func (p *Plan) fitsAnyWorker(decoder int64) bool { return decoder <= 2*p.longRecord }

// reduceWorkers is how many tasks the heap has room for, once the longest record is known.
func (p *Plan) reduceWorkers(recordSize int64) int {
	if recordSize <= p.longRecord {
		return p.Workers
	}
	return int(max((p.MaxRecord+int64(p.Workers)*p.longRecord)/recordSize, 1))
}
