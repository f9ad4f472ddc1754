package byteset

import (
	"bytes"
	"testing"
)

func TestASCIILength(t *testing.T) {
	for length := range 400 {
		for want := range length + 1 {
			text := bytes.Repeat([]byte{0x7f}, length+1)
			text[want] = 0x80
			if got := ASCIILength(text[:length]); got != want {
				t.Fatalf("of %d bytes: got %d, want %d", length, got, want)
			}
		}
	}
}
