package codec_test

import (
	"encoding/hex"
	"fmt"

	"github.com/mrbatch/mrbatch/codec"
)

// digest stores a checksum that is written in hexadecimal in half its length.
type digest struct{}

func (digest) Append(dst []byte, text string) []byte {
	dst, _ = hex.AppendDecode(dst, []byte(text)) // the mapper has checked it
	return dst
}

func (digest) Decode(src []byte, scratch *codec.Scratch) (string, error) {
	return scratch.String(hex.AppendEncode(scratch.Bytes(2 * len(src))[:0], src)), nil
}

// A value codec is any type with two methods. It takes its memory from the
// Scratch, so that decoding does not allocate for each record.
func ExampleValue() {
	var c codec.Value[string] = digest{}
	encoded := c.Append(nil, "c0ffee")
	decoded, err := c.Decode(encoded, new(codec.Scratch))
	fmt.Println(len(encoded), decoded, err)
	// Output: 3 c0ffee <nil>
}
