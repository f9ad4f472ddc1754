package hadoopcodec

import (
	"bytes"
	"encoding/hex"
	"io"
	"strings"
	"testing"
)

func decode(c Codec, stream []byte) (string, error) {
	d, err := c.NewDecoder()
	if err != nil {
		return "", err
	}
	if err := d.Reset(bytes.NewReader(stream)); err != nil {
		return "", err
	}
	plain, err := io.ReadAll(d)
	return string(plain), err
}

func TestBlockFraming(t *testing.T) {
	const hello = "00000007 051068656c6c6f"
	for _, test := range []struct {
		codec        Codec
		stream, want string
		fails        bool
	}{
		{Snappy, "00000005" + hello, "hello", false},
		{Snappy, "00000000", "", false},
		{Snappy, "0000000a" + hello + hello + "00000000 00000005" + hello, "hellohellohello", false},
		{Snappy, "0000000a" + hello, "hello", true},
		{Snappy, "00000004" + hello, "", true},
		{LZ4, "0000000a 00000007 23 6162 0200 10 63", "ababababac", false},
		{LZ4, "0000000a 00000007 23 6162 0300 10 63", "", true},
		{LZ4, "0000000a 00000007 23 6162 0000 10 63", "", true},
		{LZ4, "00000009 00000007 23 6162 0200 10 63", "", true},
	} {
		stream, _ := hex.DecodeString(strings.ReplaceAll(test.stream, " ", ""))
		if got, err := decode(test.codec, stream); got != test.want || (err != nil) != test.fails {
			t.Errorf("%s %s: %q, %v", test.codec.Extension(), test.stream, got, err)
		}
	}
}

func TestRoundTrip(t *testing.T) {
	for _, c := range []Codec{Default, Gzip, Snappy, ZStandard} {
		e, err := c.NewEncoder()
		if err != nil {
			t.Fatal(err)
		}
		for _, size := range []int{snappyBlockSize, 0, 1, 3*snappyBlockSize + 1} {
			want := strings.Repeat("ebb and flow ", size)[:size]
			var stream bytes.Buffer
			e.Reset(&stream)
			if _, err := e.Write([]byte(want)); err != nil {
				t.Fatal(err)
			}
			if err := e.Close(); err != nil {
				t.Fatal(err)
			}
			if got, err := decode(c, stream.Bytes()); got != want || err != nil || stream.Len() == 0 {
				t.Errorf("%s: %d bytes came back as %d, %v", c, size, len(got), err)
			}
			if got, err := decode(c, bytes.Repeat(stream.Bytes(), 2)); got != want+want || err != nil {
				t.Errorf("%s: two streams of %d bytes came back as %d, %v", c, size, len(got), err)
			}
		}
	}
}
