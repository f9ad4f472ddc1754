// Package encode writes Parquet files in a fixed amount of memory, from start to
// end, so that they can go to a pipe.
//
//  1. Each task has a [Builder], which takes rows apart into blocks of columns. Blocks
//     are plain bytes, so they are put in order, or sent to another machine, as text is.
//  2. A [Writer] gathers the blocks of one file in an encoder from the [Pool], until
//     they are a row group.
//  3. That encoder goes on alone. For each column it chooses a dictionary, deltas or
//     plain values, and compresses pages, which it holds until the row group before is written.
//  4. The footer's entries wait in a temporary file, once there are many.
package encode

import (
	"context"

	"github.com/mrbatch/mrbatch/spill"
)

const (
	// LeastMemory is enough for an encoder.
	LeastMemory = 3 << 20
	// MostMemory is the most that one uses.
	MostMemory = 56 << 20
	// BuilderMemory is what a [Builder] holds.
	BuilderMemory = 3 * blockSize
	// WriterMemory is what a [Writer] holds.
	WriterMemory = footerMemory
	// LeafMemory is what each of these three holds besides, for each of a schema's leaves.
	LeafMemory = 512
	// RowCopies is how often a very long row is held: in a row group, and compressed.
	RowCopies = 2

	// longestRow keeps a page's size within 31 bits.
	longestRow = 1 << 30
	// mostBlocks bounds the list of a row group's blocks.
	mostBlocks = 1024
)

// Options say how a [Pool] encodes.
type Options struct {
	Codec    Codec
	Encoders int
	Memory   int64 // of each encoder
	Spill    spill.Options
}

// sizes divide an encoder's memory.
type sizes struct {
	blocks  int // the bytes of a row group before it is encoded
	entries int // of one of its leaves
	page    int // before it is compressed; a power of two
	pages   int // compressed, that wait their turn
}

func divide(memory int64, codec Codec) (s sizes) {
	total := int(max(min(memory, MostMemory), LeastMemory))
	for s.page = blockSize; s.page < 1<<20 && 64*s.page <= total; {
		s.page *= 2
	}
	// A page is held as words, levels, encoded and compressed. A dictionary has values, keys and a table.
	const pageCopies, blockEntry = 7, 160
	rest := total - pageCopies*s.page - codec.memory(s.page) - mostBlocks*blockEntry
	s.blocks = rest / 3 * 2
	s.entries = min(s.blocks/16, 1<<20)
	s.pages = rest - s.blocks - 2*s.entries
	return s
}

// A Pool has the encoders that files take turns to use. They take memory only once they are needed.
type Pool struct {
	ctx     context.Context
	options Options
	sizes   sizes
	free    chan *encoder
	made    int
}

// NewPool returns a pool for one open [Writer] at a time. Its work ends with ctx.
func NewPool(ctx context.Context, options Options) *Pool {
	return &Pool{ctx: ctx, options: options, sizes: divide(options.Memory, options.Codec), free: make(chan *encoder, options.Encoders)}
}

func (p *Pool) take() (*encoder, error) {
	if len(p.free) == 0 && p.made < p.options.Encoders {
		p.made++
		return newEncoder(p.sizes, p.options.Codec), nil
	}
	select {
	case e := <-p.free:
		return e, nil
	case <-p.ctx.Done():
		return nil, context.Cause(p.ctx)
	}
}
