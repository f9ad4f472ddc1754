package spill

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/golang/snappy"
	"github.com/klauspost/compress/s2"
	"pgregory.net/rapid"
)

// fillBlock takes records until one does not fit.
func fillBlock(size int, next func() (key, value []byte)) []byte {
	var block []byte
	for {
		key, value := next()
		at, n := len(block), RecordSize(key, value)
		if at > 0 && at+n > size {
			return slices.Grow(block, packSlack)
		}
		block = append(block, make([]byte, n)...)
		PutRecord(block[at:], key, value)
	}
}

func drawBlock(t *rapid.T, lengthsFrom ...int) []byte {
	random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
	lengths := rapid.SliceOfN(rapid.SampledFrom(lengthsFrom), 1, 4).Draw(t, "lengths")
	noise := rapid.SampledFrom([]int{1, 2, 8, 70, 1 << 30}).Draw(t, "noise")
	text := func() []byte {
		text := make([]byte, lengths[random.IntN(len(lengths))])
		for i := range text {
			if random.IntN(noise) == 0 {
				text[i] = byte(random.Uint32())
			}
		}
		return text
	}
	return fillBlock(rapid.SampledFrom([]int{1, 100, 8 << 10, maxBlockSize}).Draw(t, "size"), func() (_, _ []byte) { return text(), text() })
}

func TestNeighboursPackIntoSnappy(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		records := drawBlock(t, 0, 1, 5, 15, 30, 61, 127, 128, 300, 16384, 32000)
		// Zeros lie before and after the block, and would match if they were looked at.
		block := slices.Concat(make([]byte, maxBlockSize), records, make([]byte, packSlack))[maxBlockSize:][:len(records)]
		room := s2.MaxEncodedLen(len(block)) + packSlack
		dst := bytes.Repeat([]byte{0xa5}, room+100)
		got, err := snappy.Decode(nil, packNeighbours(dst[:room:room], block))
		if err != nil || !bytes.Equal(got, records) {
			t.Fatalf("%d bytes came back as %d: %v", len(records), len(got), err)
		}
		if bytes.Count(dst[room:], []byte{0xa5}) != 100 {
			t.Fatal("it wrote past its room")
		}
	})
}

func TestPackerChooses(t *testing.T) {
	const blockSize = 32 << 10
	random, serial := rand.New(rand.NewPCG(1, 2)), 0
	noise := func(size int) []byte {
		text := make([]byte, size)
		for i := range text {
			text[i] = byte(random.Uint32())
		}
		return text
	}
	phrases := [][]byte{noise(90), noise(70), noise(110), noise(60), noise(100), noise(80), noise(120), noise(50)}
	alike := fillBlock(blockSize, func() (_, _ []byte) {
		serial += random.IntN(50)
		return fmt.Appendf(nil, "customer/%08d", serial), noise(8)
	})
	repeating := fillBlock(blockSize, func() (_, _ []byte) { return noise(4), phrases[random.IntN(len(phrases))] })
	patternless := fillBlock(blockSize, func() (_, _ []byte) { return noise(10), noise(90) })
	shifting := fillBlock(blockSize, func() (_, _ []byte) {
		return noise(1 + random.IntN(9)), slices.Concat(phrases[0], phrases[1])
	})

	for _, c := range []struct {
		name  string
		block []byte
		want  method
	}{
		{"short and like their neighbours", alike, byDelta},
		{"long and like their neighbours", shifting, byNeighbours},
		{"repeats far apart", repeating, bySearch},
		{"no pattern", patternless, leaveRaw},
	} {
		for _, before := range [][]byte{alike, shifting, repeating, patternless} {
			p := newPacker(blockSize)
			p.pack(before)
			for range blocksPerTrial + 1 {
				p.pack(c.block)
			}
			// Where the processor lacks one way, another stands in for it, so the bytes are compared.
			other := newPacker(blockSize)
			want, _ := other.packBy(c.want, c.block)
			if got, _ := p.pack(c.block); !bytes.Equal(got, want) {
				t.Errorf("%s: packed to %d bytes, want %d", c.name, len(got), len(want))
			}
		}
	}
}
