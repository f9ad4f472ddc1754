package compress

import (
	"bytes"
	"io"
	"strings"
	"testing"

	"github.com/pierrec/lz4/v4"
)

func TestLZ4TakesMemoryByItsBlocks(t *testing.T) {
	text := strings.Repeat("some words\n", 20_000)
	frame := func(options ...lz4.Option) string {
		var packed bytes.Buffer
		w := lz4.NewWriter(&packed)
		if err := w.Apply(options...); err != nil {
			t.Fatal(err)
		}
		if _, err := io.WriteString(w, text); err != nil || w.Close() != nil {
			t.Fatal("cannot compress", err)
		}
		return packed.String()
	}
	read := func(file string, budget int64) (string, error) {
		r, _ := new(Reader).Reset(LZ4, strings.NewReader(file), LZ4.ReaderMemory([]byte(file), budget))
		got, err := io.ReadAll(r)
		return string(got), err
	}
	block := lz4.BlockSizeOption(lz4.Block64Kb)
	small := frame(block) + "\x50\x2a\x4d\x18\x01\x00\x00\x00x" + frame(block, lz4.ChecksumOption(false)) +
		frame(block, lz4.BlockChecksumOption(true), lz4.SizeOption(uint64(len(text))))
	if memory := LZ4.ReaderMemory([]byte(small), 16<<20); memory > 2<<20 {
		t.Errorf("blocks of 64 KiB take %d bytes", memory)
	}
	if got, err := read(small, 16<<20); err != nil || got != strings.Repeat(text, 3) {
		t.Errorf("small blocks: %d bytes, error %v", len(got), err)
	}
	mixed := small + frame(lz4.BlockSizeOption(lz4.Block4Mb))
	if _, err := read(mixed, 16<<20); err == nil || !strings.Contains(err.Error(), "lz4 -dc") {
		t.Errorf("larger blocks in little memory: error %v", err)
	}
	if got, err := read(mixed, 128<<20); err != nil || got != strings.Repeat(text, 4) {
		t.Errorf("larger blocks: %d bytes, error %v", len(got), err)
	}
}
