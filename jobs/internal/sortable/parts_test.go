package sortable

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"github.com/mrbatch/mrbatch/codec"
)

func TestAppendPartEqualsTheCodec(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 20000 {
		text := bytes.Repeat([]byte("a"), 20)
		for range 2 {
			text[random.IntN(len(text))] = "\x00\x01\x02\x80\x81\xff"[random.IntN(6)]
		}
		text = text[random.IntN(6):][:random.IntN(15)+random.IntN(2)]
		dst := bytes.Repeat([]byte("k"), 20)[:random.IntN(8)]
		want := codec.Bytes.AppendPart(bytes.Clone(dst), text)
		if got := AppendPart(dst, text); !bytes.Equal(got, want) {
			t.Fatalf("%q: got %q, want %q", text, got, want)
		}
	}
}
