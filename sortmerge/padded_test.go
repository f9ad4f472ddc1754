package sortmerge

import (
	"encoding/binary"
	"testing"
)

func TestPaddedWords(t *testing.T) {
	const text = "\xffbcdefgh\x80jklmn\xfe"
	for n := range maxInline + 1 {
		var padded [16]byte
		copy(padded[:], text[:n])
		first, second := paddedWords(padded[:n:n])
		if first != binary.LittleEndian.Uint64(padded[:]) || second != binary.LittleEndian.Uint64(padded[8:]) {
			t.Errorf("%d bytes: got %016x %016x", n, first, second)
		}
	}
}
