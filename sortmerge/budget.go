package sortmerge

// MinMemory is the least memory for each worker of a [Sorter].
const MinMemory = 768 << 10

const (
	minBuffer = 4 << 10
	maxBuffer = 1<<32 - 1<<20 // entries hold 32-bit offsets
	// autoBuffer is where the sweep of bench is flat: smaller buffers make
	// more runs, and far larger ones sort outside the processor's cache.
	autoBuffer = 32 << 20
	maxTable   = 96 << 20
	// leastAutoBuffer is taken from a pool even if nothing is free.
	leastAutoBuffer = 128 << 10
	// Under a limit, a buffer starts with room for this many bytes for each record within it.
	limitedRecord = 256

	// fileBlocks is the memory of an open spill file, in blocks.
	fileBlocks = 8
	// indexCost is the memory that reading a run takes besides its block: its index and its queue.
	indexCost = 8 << 10
	// runCost is the memory that a run on disk takes while it waits.
	runCost = 256

	// largeMerge is the size from which the last merge gives back what it has read.
	// A smaller one is over before the kernel has written its runs to the disk.
	largeMerge = 2 << 30
)

// budget is the memory of one writer, and the sizes that follow from it.
type budget struct {
	block   int // of a spill file
	fixed   int // the spill file's buffers and the list of runs
	maxRuns int
	large   int64 // see largeMerge
	table   int
	sorting int  // for the buffer and the runs that are kept in memory
	merging int  // for those runs during the merge
	buffer  int  // the size of the next one
	auto    bool // which may change
	usual   int  // and starts from this
	kept    int  // taken by runs in memory
}

func divide(opts Options, stressed bool) (budget, error) {
	workers := int64(opts.Workers)
	if missing := MinMemory*workers - min(opts.Memory, opts.MergeMemory); missing > 0 {
		return budget{}, &MemoryError{missing}
	}
	share, mergeShare := int(opts.Memory/workers), int(opts.MergeMemory/workers)

	b := budget{block: 32 << 10, usual: autoBuffer, large: largeMerge, maxRuns: min(share/32/runCost, 1<<14)}
	// Each slice reads a block of every run in vain, and little memory means small slices.
	if mergeShare < 32<<20 {
		b.block = 16 << 10
	}
	b.fixed = fileBlocks*b.block + b.maxRuns*runCost
	free := share - b.fixed

	// What is kept leaves the merge enough to read a few hundred runs.
	b.merging = mergeShare - b.fixed - min(mergeShare/2, 16<<20)

	if opts.Limit > 0 {
		b.usual = int(min(max(min(opts.Limit, autoBuffer)*limitedRecord, 512<<10), autoBuffer))
	}

	table := free * 2 / 3
	b.auto = opts.SortBuffer <= 0
	if !b.auto {
		b.buffer = int(min(max(opts.SortBuffer/workers, minBuffer), maxBuffer))
		if b.buffer > free {
			// The list of runs grows with the memory, hence the margin.
			return budget{}, &MemoryError{int64(b.buffer-free)*workers*16/15 + MinMemory*workers}
		}
		table = min(free-b.buffer, b.buffer)
	}
	if stressed {
		b.merging = 0
	} else if opts.Combine != nil {
		b.table = min(table, maxTable)
	}
	b.addSorting(free - b.table)
	return b, nil
}

func (b *budget) addSorting(bytes int) {
	b.sorting += bytes
	b.resizeBuffer(max(b.buffer, b.usual))
}

func (b *budget) resizeBuffer(wanted int) {
	if b.auto {
		b.buffer = min(wanted, b.sorting, maxBuffer)
	}
}

// spare is the room for more runs beside the buffer, and negative if some must
// go. A buffer that was set by hand spills whenever it is full.
func (b *budget) spare() int {
	if !b.auto {
		return 0
	}
	return b.sorting - b.buffer - b.kept
}

// keep is the room for more runs during the merge.
func (b *budget) keep() int { return b.merging - b.kept }
