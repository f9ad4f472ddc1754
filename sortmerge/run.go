package sortmerge

import "github.com/mrbatch/mrbatch/spill"

// run is a sorted series of records, in memory or on disk.
type run interface {
	Records() int64
	Bytes() int64
	BufferSize() int
	Discard()
	DiscardBefore(position int64)
	open(position int64, buf, scratch []byte) positionedBlocks
	marks() func() (spill.Mark, error)
	// resident is the memory that the run holds.
	resident() int
	// merges is the number of merges that its records have been through.
	merges() int64
}

// blocks yields whole records, valid until the next call, and then io.EOF.
type blocks interface {
	Block() ([]byte, error)
}

type positionedBlocks interface {
	blocks
	Position() int64
}

type diskRun struct {
	*spill.Run
	level int64
}

func (r diskRun) open(position int64, buf, scratch []byte) positionedBlocks {
	return r.NewReader(position, buf, scratch)
}
func (r diskRun) marks() func() (spill.Mark, error) { return r.Index().Next }
func (r diskRun) resident() int                     { return 0 }
func (r diskRun) merges() int64                     { return r.level }
