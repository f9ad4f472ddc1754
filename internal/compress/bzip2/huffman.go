package bzip2

import (
	"bufio"
	"errors"
	"io"
)

const (
	longestCode = 20
	mostSymbols = 258
)

// A bitReader reads the most significant bit first. Past the end it reads zeros, and sets err.
type bitReader struct {
	in     *bufio.Reader
	window uint64 // the next bits, from the top
	count  int
	ended  error // why in gave no more
	err    error
}

func (b *bitReader) fill() {
	for b.count <= 56 && b.ended == nil {
		var next byte
		if next, b.ended = b.in.ReadByte(); b.ended == nil {
			b.window |= uint64(next) << (56 - b.count)
			b.count += 8
		}
	}
}

func (b *bitReader) peek(n int) int {
	if b.count < n {
		b.fill()
	}
	return int(b.window >> (64 - n))
}

func (b *bitReader) skip(n int) {
	b.window <<= n
	if b.count -= n; b.count < 0 {
		if b.count, b.err = 0, b.ended; errors.Is(b.err, io.EOF) {
			b.err = io.ErrUnexpectedEOF
		}
	}
}

func (b *bitReader) read(n int) int {
	bits := b.peek(n)
	b.skip(n)
	return bits
}

// alignAndEnd moves to the start of a byte, and reports whether the input ends there.
func (b *bitReader) alignAndEnd() bool {
	b.skip(b.count % 8)
	b.fill()
	for b.count > 0 && b.window == 0 { // tapes and block devices pad a file with zeros
		b.count = 0
		b.fill()
	}
	return b.count == 0 && errors.Is(b.ended, io.EOF)
}

// A tree decodes a canonical Huffman code. Padded to longestCode bits, the codes
// of each length are a range of numbers that follows that of the length before.
type tree struct {
	end     [longestCode + 1]int // of each length's range
	first   [longestCode + 1]int // index in symbols of each length's first code
	symbols [mostSymbols]uint16  // in the order of their codes
}

func (t *tree) build(lengths []byte) (ok bool) {
	count := 0
	for length := 1; length <= longestCode; length++ {
		t.first[length] = count
		for symbol, l := range lengths {
			if int(l) == length {
				t.symbols[count] = uint16(symbol)
				count++
			}
		}
		t.end[length] = t.end[length-1] + (count-t.first[length])<<(longestCode-length)
	}
	return t.end[longestCode] <= 1<<longestCode
}

// decode returns -1 for bits that are no code.
func (t *tree) decode(b *bitReader) int {
	code := b.peek(longestCode)
	for length := 1; length <= longestCode; length++ {
		if code < t.end[length] {
			b.skip(length)
			return int(t.symbols[t.first[length]+(code-t.end[length-1])>>(longestCode-length)])
		}
	}
	return -1
}
