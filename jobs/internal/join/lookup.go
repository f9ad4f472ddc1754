package join

import (
	"bytes"
	"context"
	"encoding/binary"
	"hash/maphash"
	"iter"
	"math/bits"
)

// A lookup holds rows by key, in about 20 bytes more than each takes, and with no
// pointer for the collector to follow. Rows are added first, into blocks:
//
//	| link, 5 bytes | key length | row length | key | row |
//
// Then index makes a hash table of just the size that they need. A slot has the
// address of its key's last row, whose link closes a ring by leading to the first.
type lookup struct {
	reserve func(bytes int) error

	blocks [][]byte
	count  int
	slots  []uint64 // 0, or a marker bit, 23 bits of hash and an address
	seed   maphash.Seed
}

// An address is a block's number and an offset in it.
type address uint64

const (
	offsetBits  = 18
	blockSize   = 1 << offsetBits // a longer row has a block to itself
	addressBits = 40
	linkSize    = addressBits / 8
	addressMask = 1<<addressBits - 1
)

func (t *lookup) add(key, row []byte) error {
	size := linkSize + 2*binary.MaxVarintLen32 + len(key) + len(row)
	if n := len(t.blocks); n == 0 || len(t.blocks[n-1])+size > blockSize {
		if err := t.reserve(max(size, blockSize)); err != nil {
			return err
		}
		t.blocks = append(t.blocks, make([]byte, 0, max(size, blockSize)))
	}
	block := &t.blocks[len(t.blocks)-1]
	b := append(*block, make([]byte, linkSize)...)
	b = binary.AppendUvarint(binary.AppendUvarint(b, uint64(len(key))), uint64(len(row)))
	*block = append(append(b, key...), row...)
	t.count++
	return nil
}

func (t *lookup) at(a address) []byte { return t.blocks[a>>offsetBits][a%blockSize:] }

func (t *lookup) entry(a address) (key, row []byte, size int) {
	b := t.at(a)
	keyLen, n := binary.Uvarint(b[linkSize:])
	rowLen, m := binary.Uvarint(b[linkSize+n:])
	keyAt := linkSize + n + m
	rowAt := keyAt + int(keyLen)
	size = rowAt + int(rowLen)
	return b[keyAt:rowAt], b[rowAt:size], size
}

func (t *lookup) link(from address) address {
	b := t.at(from)
	return address(b[4])<<32 | address(binary.LittleEndian.Uint32(b))
}

func (t *lookup) setLink(from, to address) {
	b := t.at(from)
	binary.LittleEndian.PutUint32(b, uint32(to))
	b[4] = byte(to >> 32)
}

func (t *lookup) index(ctx context.Context) error {
	slots := t.count + t.count/2 + 1
	if err := t.reserve(8 * slots); err != nil {
		return err
	}
	t.slots, t.seed = make([]uint64, slots), maphash.MakeSeed()
	for number, block := range t.blocks {
		for offset := 0; offset < len(block); {
			a := address(number<<offsetBits + offset)
			key, _, size := t.entry(a)
			slot, tag := t.slot(key)
			if last := address(*slot & addressMask); *slot == 0 {
				t.setLink(a, a)
			} else {
				t.setLink(a, t.link(last))
				t.setLink(last, a)
			}
			*slot, offset = tag|uint64(a), offset+size
		}
		if err := context.Cause(ctx); err != nil {
			return err
		}
	}
	return nil
}

// slot returns the key's slot, or the empty one where it belongs.
func (t *lookup) slot(key []byte) (slot *uint64, tag uint64) {
	hash := maphash.Bytes(t.seed, key)
	tag = hash<<addressBits | 1<<63
	for i, _ := bits.Mul64(hash, uint64(len(t.slots))); ; i++ {
		if i == uint64(len(t.slots)) {
			i = 0
		}
		if slot = &t.slots[i]; *slot == 0 {
			return slot, tag
		}
		if *slot&^addressMask == tag {
			if held, _, _ := t.entry(address(*slot & addressMask)); bytes.Equal(held, key) {
				return slot, tag
			}
		}
	}
}

// find returns the address of the key's last row.
func (t *lookup) find(key []byte) (last address, found bool) {
	slot, _ := t.slot(key)
	return address(*slot & addressMask), *slot != 0
}

// rows yields a key's rows in the order in which they were added.
func (t *lookup) rows(last address) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for a := t.link(last); ; a = t.link(a) {
			if _, row, _ := t.entry(a); !yield(row) || a == last {
				return
			}
		}
	}
}
