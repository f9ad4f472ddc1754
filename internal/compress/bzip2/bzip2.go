// Package bzip2 decompresses bzip2.
//
// It exists because the standard library's refuses "randomised" blocks. The
// bzip2 program gave them up in 1999, but Hadoop still writes one whenever its
// input is very repetitive. A Reader can also be reused, with its memory.
//
// A block is undone in the reverse of the order in which it was made: Huffman
// codes, runs of zeros, move-to-front, the Burrows-Wheeler transform,
// randomising, and runs of four or more equal bytes.
package bzip2

import (
	"bufio"
	"errors"
	"hash/crc32"
	"io"
	"math/bits"
	"slices"
)

const (
	blockMagic = 0x314159265359
	endMagic   = 0x177245385090

	symbolsPerSelector = 50
	mostTrees          = 6
)

var errDamaged = errors.New("the bzip2 data is damaged")

// A Reader reads any number of streams, one after the other. It holds five
// bytes for each in a block, so at most 4.5 MB. It must be Reset before use.
type Reader struct {
	bits bitReader
	err  error

	blockLimit          int // 0 between streams
	blockSum, wantedSum uint32
	streamSum           uint32
	inBlock             bool

	trees     [mostTrees]tree
	selectors []byte
	links     []uint32 // a byte of the transform in the low 8 bits, and where its successor is above them
	block     []byte

	unread        []byte // of block
	last          byte
	same, repeats int // how often last has just occurred, and how many more of it are owed
	mirrored      [1 << 10]byte
}

// Reset starts on new input.
func (r *Reader) Reset(compressed io.Reader) error {
	r.bits = bitReader{in: bufio.NewReader(compressed)}
	r.err, r.blockLimit, r.inBlock, r.unread, r.repeats = nil, 0, false, nil, 0
	return nil
}

func (r *Reader) Read(p []byte) (int, error) {
	for r.err == nil && len(r.unread)+r.repeats == 0 {
		if r.err = r.nextBlock(); r.bits.err != nil {
			r.err = r.bits.err // what was read past the end is the cause of any other error
		}
	}
	if r.err != nil {
		return 0, r.err
	}
	n := r.expandRuns(p)
	r.addToSum(p[:n])
	return n, nil
}

// expandRuns takes the byte after four equal ones as a count of more of them.
func (r *Reader) expandRuns(p []byte) (n int) {
	unread, last, same, repeats := r.unread, r.last, r.same, r.repeats
	for n < len(p) && len(unread)+repeats > 0 {
		switch {
		case repeats > 0:
			repeats--
		case same == 4:
			repeats, same, unread = int(unread[0]), 0, unread[1:]
			continue
		default:
			if unread[0] != last {
				same = 0
			}
			last, same, unread = unread[0], same+1, unread[1:]
		}
		p[n] = last
		n++
	}
	r.unread, r.last, r.same, r.repeats = unread, last, same, repeats
	return n
}

// addToSum uses the usual CRC-32, of which bzip2's is the mirror image.
func (r *Reader) addToSum(data []byte) {
	for piece := range slices.Chunk(data, len(r.mirrored)) {
		for i, b := range piece {
			r.mirrored[i] = bits.Reverse8(b)
		}
		r.blockSum = crc32.Update(r.blockSum, crc32.IEEETable, r.mirrored[:len(piece)])
	}
}

// nextBlock checks the block that has ended, and reads another or the end of a stream.
func (r *Reader) nextBlock() error {
	if r.inBlock {
		if bits.Reverse32(r.blockSum) != r.wantedSum {
			return errDamaged
		}
		r.streamSum, r.inBlock = bits.RotateLeft32(r.streamSum, 1)^r.wantedSum, false
	}
	if r.blockLimit == 0 {
		magic, level := r.bits.read(24), r.bits.read(8)
		if magic != 'B'<<16|'Z'<<8|'h' || level < '1' || level > '9' {
			return errDamaged
		}
		r.blockLimit, r.streamSum = (level-'0')*100_000, 0
	}
	magic := uint64(r.bits.read(24))<<24 | uint64(r.bits.read(24))
	sum := uint32(r.bits.read(16))<<16 | uint32(r.bits.read(16))
	switch {
	case magic == blockMagic:
		r.inBlock, r.blockSum, r.wantedSum, r.same = true, 0, sum, 0
		return r.readBlock()
	case magic != endMagic || sum != r.streamSum:
		return errDamaged
	}
	r.blockLimit = 0
	if r.bits.alignAndEnd() {
		return io.EOF
	}
	return nil
}

func (r *Reader) readBlock() error {
	randomised, origin := r.bits.read(1) == 1, r.bits.read(24)
	var alphabet [256]byte
	used := 0
	for row, rows := 0, r.bits.read(16); row < 16; row++ {
		if rows&(0x8000>>row) == 0 {
			continue
		}
		for column, columns := 0, r.bits.read(16); column < 16; column++ {
			if columns&(0x8000>>column) != 0 {
				alphabet[used] = byte(16*row + column)
				used++
			}
		}
	}
	if used == 0 || !r.readTrees(used+2) || !r.readSymbols(alphabet[:used]) || origin >= len(r.links) {
		return errDamaged
	}
	r.untransform(origin)
	if randomised {
		derandomise(r.block)
	}
	r.unread = r.block
	return nil
}

func moveToFront(list []byte, i int) byte {
	b := list[i]
	copy(list[1:], list[:i])
	list[0] = b
	return b
}

func (r *Reader) readTrees(symbols int) (ok bool) {
	trees, selectors := r.bits.read(3), r.bits.read(15)
	if trees < 2 || trees > mostTrees {
		return false
	}
	recent := [mostTrees]byte{0, 1, 2, 3, 4, 5}
	for r.selectors = r.selectors[:0]; len(r.selectors) < selectors; {
		i := 0
		for r.bits.read(1) == 1 {
			if i++; i == trees {
				return false
			}
		}
		r.selectors = append(r.selectors, moveToFront(recent[:], i))
	}
	var lengths [mostSymbols]byte
	for t := range trees {
		length := r.bits.read(5)
		for s := 0; s < symbols; {
			switch {
			case length < 1 || length > longestCode:
				return false
			case r.bits.read(1) == 1:
				length += 1 - 2*r.bits.read(1)
			default:
				lengths[s] = byte(length)
				s++
			}
		}
		if !r.trees[t].build(lengths[:symbols]) {
			return false
		}
	}
	return true
}

// readSymbols fills links with the transformed block. The symbols 0 and 1 are
// the digits of a run of the most recent byte, and the last ends the block.
func (r *Reader) readSymbols(recent []byte) (ok bool) {
	r.links = r.links[:0]
	run, digit := 0, 1
	for _, selector := range r.selectors {
		tree := &r.trees[selector]
		for range symbolsPerSelector {
			symbol := tree.decode(&r.bits)
			if symbol < 0 || len(r.links)+run > r.blockLimit {
				return false
			}
			if symbol < 2 {
				run, digit = run+digit<<symbol, 2*digit
				continue
			}
			r.makeRoom(run + 1)
			for digit = 1; run > 0; run-- {
				r.links = append(r.links, uint32(recent[0]))
			}
			if symbol > len(recent) {
				return true
			}
			r.links = append(r.links, uint32(moveToFront(recent, symbol-1)))
		}
	}
	return false
}

// makeRoom grows in two steps: most values of a SequenceFile need very little.
func (r *Reader) makeRoom(more int) {
	const small = 16 << 10
	if need := len(r.links) + more; need > cap(r.links) {
		size := small
		if need > small {
			size = r.blockLimit + 1
		}
		r.links, r.block = append(make([]uint32, 0, size), r.links...), make([]byte, size)
	}
}

// untransform inverts the Burrows-Wheeler transform, from links into block.
func (r *Reader) untransform(origin int) {
	links := r.links
	var next [256]int // the next free row among those that start with each byte
	for _, link := range links {
		next[byte(link)]++
	}
	rows := 0
	for b, count := range next {
		next[b], rows = rows, rows+count
	}
	for i := range links {
		b := byte(links[i])
		links[next[b]] |= uint32(i) << 8
		next[b]++
	}
	block, link := r.block[:len(links)], links[origin]
	for i := range block {
		link = links[link>>8]
		block[i] = byte(link)
	}
	r.block = block
}
