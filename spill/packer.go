package spill

import "github.com/klauspost/compress/s2"

const (
	// packSlack is how far past their ends packNeighbours reads and writes.
	packSlack = 128
	// blocksPerTrial go by before the ways of packing are compared again.
	blocksPerTrial = 128
)

// packer compresses each block in the way that last did best. Searching for
// matches takes several times as long as comparing neighbours, so it is chosen
// only where it saves a further two fifths of the block, or nothing else helps. The
// choice depends on the blocks alone, so the same records always pack to the same bytes.
type packer struct {
	method func(dst, block []byte) []byte // nil leaves blocks raw
	left   int                            // bytes until the next trial
	packed []byte
}

func newPacker(blockSize int) packer {
	return packer{packed: make([]byte, s2.MaxEncodedLen(blockSize)+packSlack)}
}

// pack returns nil for a block that is to stay raw.
func (p *packer) pack(block []byte) []byte {
	if p.left -= len(block); p.left < 0 {
		p.choose(block)
	}
	if p.method != nil {
		if packed := p.method(p.packed, block); worthKeeping(len(packed), block) {
			return packed
		}
		p.left = 0
	}
	return nil
}

func worthKeeping(size int, block []byte) bool { return size < len(block)-len(block)/8 }

func (p *packer) choose(block []byte) {
	compared, searched := len(packNeighbours(p.packed, block)), len(s2.EncodeSnappy(p.packed, block))
	switch {
	case worthKeeping(compared, block) && compared-searched < len(block)*2/5:
		p.method = packNeighbours
	case worthKeeping(searched, block):
		p.method = s2.EncodeSnappy
	default:
		p.method = nil
	}
	// A short block, such as a run's last, says little about the next ones.
	p.left = blocksPerTrial * len(block)
}
