package spill

import "github.com/klauspost/compress/s2"

const (
	// deltaReach is how much of a record packDelta compares with the one before.
	deltaReach = 64
	// packSlack is how far past their ends the vector loops read and write.
	packSlack = 2 * deltaReach
	// blocksPerTrial go by before the ways of packing are compared again.
	blocksPerTrial = 128
)

// packer compresses each block in the way that last did best. Searching for
// matches takes several times as long as comparing neighbours, so it is chosen
// only where it saves a further two fifths of the block, or nothing else helps. The
// choice depends on the blocks alone, so the same records always pack to the same bytes.
type packer struct {
	method method
	left   int // bytes until the next trial
	packed []byte
}

type method uint8

const (
	leaveRaw method = iota
	byDelta
	byNeighbours
	bySearch
)

func newPacker(blockSize int) packer {
	return packer{packed: make([]byte, max(s2.MaxEncodedLen(blockSize), blockSize+blockSize/8)+packSlack)}
}

// pack returns a block's payload, which may be the block itself, and its kind.
func (p *packer) pack(block []byte) (payload []byte, kind byte) {
	if p.left -= len(block); p.left < 0 {
		p.choose(block)
	}
	if payload, kind = p.packBy(p.method, block); kind == kindRaw || worthKeeping(len(payload), block) {
		return payload, kind
	}
	p.left = 0
	return block, kindRaw
}

func (p *packer) packBy(method method, block []byte) (payload []byte, kind byte) {
	switch method {
	case byDelta:
		if payload = packDelta(p.packed, block); payload != nil {
			return payload, kindDelta
		}
		fallthrough
	case byNeighbours:
		return packNeighbours(p.packed, block), kindSnappy
	case bySearch:
		return s2.EncodeSnappy(p.packed, block), kindSnappy
	}
	return block, kindRaw
}

func worthKeeping(size int, block []byte) bool { return size < len(block)-len(block)/8 }

func (p *packer) choose(block []byte) {
	size := func(method method) int {
		payload, _ := p.packBy(method, block)
		return len(payload)
	}
	quick, compared, searched := byNeighbours, size(byNeighbours), size(bySearch)
	// Deltas are quicker still, and so may be a little larger.
	if delta := size(byDelta); delta <= compared+len(block)/16 && worthKeeping(delta, block) {
		quick, compared = byDelta, delta
	}
	switch {
	case worthKeeping(compared, block) && compared-searched < len(block)*2/5:
		p.method = quick
	case worthKeeping(searched, block):
		p.method = bySearch
	default:
		p.method = leaveRaw
	}
	// A short block, such as a run's last, says little about the next ones.
	p.left = blocksPerTrial * len(block)
}
