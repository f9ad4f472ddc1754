package bzip2

import (
	"bytes"
	standard "compress/bzip2"
	"errors"
	"io"
	"os"
	"strings"
	"testing"
	"testing/iotest"
)

func load(tb testing.TB, name string) []byte {
	data, err := os.ReadFile("testdata/" + name)
	if err != nil {
		tb.Fatal(err)
	}
	return data
}

func (r *Reader) all(compressed []byte) ([]byte, error) {
	_ = r.Reset(bytes.NewReader(compressed))
	return io.ReadAll(io.LimitReader(r, 8<<20))
}

func TestRandomised(t *testing.T) {
	file := load(t, "randomised.bz2")
	if file[14]&0x80 == 0 {
		t.Fatal("the block is not randomised")
	}
	if got, err := new(Reader).all(file); err != nil || string(got) != strings.Repeat("ebb and flooooooow\n", 40000) {
		t.Errorf("%d bytes, %v", len(got), err)
	}
}

// streams.bz2 has four streams: runs and odd bytes, nothing, several blocks, and a run at the very end.
func TestStreams(t *testing.T) {
	file := load(t, "streams.bz2")
	want, err := io.ReadAll(standard.NewReader(bytes.NewReader(file)))
	if err != nil {
		t.Fatal(err)
	}
	var r Reader
	_ = r.Reset(bytes.NewReader(file))
	if err := iotest.TestReader(&r, want); err != nil {
		t.Error(err)
	}
	for size := range 300 {
		if _, err := r.all(file[:size]); !errors.Is(err, io.ErrUnexpectedEOF) {
			t.Errorf("cut at %d: %v", size, err)
		}
	}
	if _, err := r.all(append(file, "and some more text"...)); !errors.Is(err, errDamaged) {
		t.Errorf("with text after it: %v", err)
	}
}

// FuzzReader never accepts other bytes than the standard library does.
func FuzzReader(f *testing.F) {
	for _, stream := range bytes.Split(load(f, "streams.bz2"), []byte("BZh"))[1:] {
		f.Add(append([]byte("BZh"), stream...))
	}
	var r Reader
	f.Fuzz(func(t *testing.T, file []byte) {
		got, err := r.all(file)
		if err != nil || len(got) == 8<<20 {
			return
		}
		want, err := io.ReadAll(standard.NewReader(bytes.NewReader(file)))
		if err == nil && !bytes.Equal(got, want) || err != nil && strings.Contains(err.Error(), "checksum") {
			t.Errorf("%d bytes, but the standard library has %d, %v", len(got), len(want), err)
		}
	})
}
