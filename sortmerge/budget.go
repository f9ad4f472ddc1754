package sortmerge

// MinMemory is the least memory for each worker of a [Sorter].
const MinMemory = 768 << 10

const (
	minBuffer = 4 << 10
	maxBuffer = 1<<32 - 1<<20 // entries hold 32-bit offsets
	// autoBuffer is large enough to make few runs and small enough to sort
	// mostly within the processor's cache.
	autoBuffer = 16 << 20
	maxTable   = 96 << 20

	// fileBlocks is the memory of an open spill file, in blocks.
	fileBlocks = 8
	// indexCost is the memory that reading a run's index takes.
	indexCost = 7 << 10
	// runCost is the memory that a run on disk takes while it waits.
	runCost = 256
)

// budget is the memory of one writer, and the sizes that follow from it.
type budget struct {
	block   int // of a spill file
	fixed   int // the spill file's buffers and the list of runs
	table   int
	buffer  int
	largest int // to which the buffer may grow
	spare   int // for finished runs while records are added
	keep    int // for finished runs during the merge
	unused  int // beside a buffer that was set by hand
	maxRuns int
}

func divide(opts Options) (budget, error) {
	workers := int64(opts.Workers)
	if missing := MinMemory*workers - min(opts.Memory, opts.MergeMemory); missing > 0 {
		return budget{}, &MemoryError{missing}
	}
	share, mergeShare := int(opts.Memory/workers), int(opts.MergeMemory/workers)

	b := budget{block: 32 << 10, maxRuns: min(share/32/runCost, 1<<14)}
	if mergeShare < 8<<20 {
		b.block = 16 << 10
	}
	b.fixed = fileBlocks*b.block + b.maxRuns*runCost
	free := share - b.fixed

	if opts.SortBuffer > 0 {
		b.buffer = int(min(max(opts.SortBuffer/workers, minBuffer), maxBuffer))
		if b.buffer > free {
			// The list of runs grows with the memory, hence the margin.
			return budget{}, &MemoryError{int64(b.buffer-free)*workers*16/15 + MinMemory*workers}
		}
		if opts.Combine != nil {
			b.table = min(free-b.buffer, b.buffer, maxTable)
		}
		b.largest, b.unused = b.buffer, free-b.buffer-b.table
	} else {
		if opts.Combine != nil {
			b.table = min(free*2/3, maxTable)
		}
		b.largest = min(free-b.table, maxBuffer)
		b.buffer = min(b.largest, autoBuffer)
		b.spare = free - b.table - b.buffer
	}
	// What is kept leaves the merge enough to read a few hundred runs.
	b.keep = mergeShare - b.fixed - min(mergeShare/2, 16<<20)
	return b, nil
}
