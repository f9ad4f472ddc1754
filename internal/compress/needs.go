package compress

import (
	"math/bits"

	"github.com/klauspost/compress/zstd"
)

const (
	// zstdBesidesWindow is the decoder's history beyond its window, and its buffers.
	zstdBesidesWindow = 768 << 10

	// The xz decoder allocates a dictionary for each block, while the last is still garbage.
	xzDictionaries        = 2
	xzBesidesDictionaries = 512 << 10

	// The LZ4 decoder holds a block packed and unpacked.
	lz4Blocks        = 2
	lz4BesidesBlocks = 256 << 10
)

// Needs is the memory that decompressing a set of files takes, one at a time.
type Needs struct {
	Readers map[Codec]int64 // a [Reader] is kept for each codec
	Parquet bool            // some file is, which has a share of its own
}

// Add counts a file, in a run with so much memory.
func (n *Needs) Add(c Codec, start []byte, budget int64) {
	n.Parquet = n.Parquet || c == Parquet
	if !c.IsStream() {
		return
	}
	if n.Readers == nil {
		n.Readers = map[Codec]int64{}
	}
	n.Readers[c] = max(n.Readers[c], c.ReaderMemory(start, budget))
}

// Memory is the total.
func (n *Needs) Memory() int64 {
	var total int64
	for _, size := range n.Readers {
		total += size
	}
	return total
}

// OrdinaryWindow is the zstd window that a run with so much memory allows even
// if no file opens with it, as a later frame may want more than the first.
func OrdinaryWindow(budget int64) int64 { return min(max(budget/16, 1<<20), 8<<20) }

// ReadAhead is the most that a [Reader] takes of an ordinary file that opens with start,
// before it yields its first bytes.
func (c Codec) ReadAhead(start []byte) int {
	const buffers = 320 << 10
	switch c {
	case Bzip2:
		return 1<<20 + buffers
	case LZ4:
		return int(firstLZ4Block(start)) + buffers
	}
	return buffers
}

// ReaderMemory is what a [Reader] needs for a file that opens with start, in a run with so much memory.
func (c Codec) ReaderMemory(start []byte, budget int64) int64 {
	switch c {
	case Gzip:
		return 256 << 10
	case Bzip2:
		return 4400<<10 + 128<<10 // five bytes for each of a block's 900,000
	case Xz:
		return xzDictionaries*firstDictionary(start) + xzBesidesDictionaries
	case LZ4:
		return max(lz4Blocks*firstLZ4Block(start), OrdinaryWindow(budget)) + lz4BesidesBlocks
	case Zstd:
		window, _ := roundWindow(max(firstWindow(start), OrdinaryWindow(budget)))
		return window + zstdBesidesWindow
	}
	return 768 << 10 // for Hadoop's chunks of 256 KiB
}

func firstWindow(start []byte) int64 {
	var header zstd.Header
	switch {
	case header.Decode(afterSkippable(start)) != nil:
		return 2 << 20 // the usual one, for a pipe
	case header.SingleSegment:
		return int64(min(header.FrameContentSize, 1<<40))
	}
	return int64(min(header.WindowSize, 1<<40))
}

// roundWindow rounds up to a size that a frame header can state: 8 to 15
// eighths of a power of two (RFC 8878, section 3.1.1.1.2).
func roundWindow(size int64) (rounded int64, descriptor byte) {
	log := bits.Len64(uint64(size)) - 1
	eighth := int64(1) << (log - 3)
	eighths := (size + eighth - 1) / eighth
	return eighths * eighth, byte((log-10)<<3 + int(eighths-8))
}
