package dfs

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"testing"
)

func TestKeyStreamFromAnyOffset(t *testing.T) {
	block, _ := aes.NewCipher(make([]byte, 32))
	key := fileKey{block, [16]byte(append(bytes.Repeat([]byte{0xff}, 15), 0xfd))} // both halves of the counter overflow
	whole := make([]byte, 100)
	cipher.NewCTR(block, key.iv[:]).XORKeyStream(whole, whole)
	for offset := range whole {
		rest := make([]byte, len(whole)-offset)
		if key.streamAt(int64(offset)).XORKeyStream(rest, rest); !bytes.Equal(rest, whole[offset:]) {
			t.Errorf("it differs from byte %d", offset)
		}
	}
}
