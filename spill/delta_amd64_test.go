//go:build !purego

package spill

import (
	"bytes"
	"encoding/binary"
	"slices"
	"testing"

	"golang.org/x/sys/cpu"
	"pgregory.net/rapid"
)

// plainDelta is packDelta a byte at a time.
func plainDelta(block []byte) []byte {
	var deltas, before, kept []byte
	for rest := block; len(rest) > 0; {
		key, _, end := CutRecord(rest)
		if key > 2 {
			return nil
		}
		for i, c := range rest[:end] {
			if i < min(len(before), deltaReach) {
				c ^= before[i]
			}
			deltas = append(deltas, c)
		}
		before, rest = rest[:end], rest[end:]
	}
	bits := make([]byte, deltaSteps(len(block))*deltaStep/8)
	for i, c := range deltas {
		if c != 0 {
			bits[i/8], kept = bits[i/8]|1<<(i%8), append(kept, c)
		}
	}
	return slices.Concat(binary.LittleEndian.AppendUint32(nil, uint32(len(block))), bits, kept)
}

func TestDeltasAgreeWithAPlainVersion(t *testing.T) {
	if !cpu.X86.HasAVX2 {
		t.Skip("this processor packs no deltas")
	}
	const guard = 100
	guarded := func(size int) []byte { return bytes.Repeat([]byte{0xa5}, size+guard)[:size] }
	intact := func(room []byte) bool { return bytes.Count(room[len(room):][:guard], []byte{0xa5}) == guard }
	rapid.Check(t, func(t *rapid.T) {
		block := drawBlock(t, 0, 1, 5, 15, 29, 30, 31, 32, 61, 62, 63, 127, 128)
		copy(block[len(block):cap(block)], guarded(packSlack))
		room := guarded(len(block) + len(block)/8 + packSlack)
		packed, want := packDelta(room, block), plainDelta(block)
		if !bytes.Equal(packed, want) || !intact(room) {
			t.Fatalf("%d bytes were packed to %d, want %d", len(block), len(packed), len(want))
		}
		if packed == nil {
			return
		}
		room = guarded(len(block) + packSlack)
		if got := unpackDelta(room, packed); !bytes.Equal(got, block) || !intact(room) {
			t.Fatalf("%d bytes came back as %d", len(block), len(got))
		}
		if unpackDelta(room, packed[:len(packed)-1]) != nil {
			t.Fatal("a block that was cut short was unpacked")
		}
		packed[rapid.IntRange(0, len(packed)-1).Draw(t, "damaged")] ^= 1 << rapid.IntRange(0, 7).Draw(t, "bit")
		if unpackDelta(room, packed); !intact(room) {
			t.Fatal("a damaged block was unpacked past its room")
		}
	})
}
