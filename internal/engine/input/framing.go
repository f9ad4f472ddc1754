package input

import (
	"bytes"
	"errors"
	"io"
)

// The names of this file are as package mr describes them to users.

// HeadSize is how much of a file is first looked at.
const HeadSize = 64 << 10

// FrameFunc says where the records of a file end.
type FrameFunc func(file File, head []byte) (Framing, error)

// ErrShortHead is how a FrameFunc asks for twice as much of the text.
var ErrShortHead = errors.New("the start of the file is too long to make out")

// Framing finds the ends of records.
type Framing interface {
	Skip() int
	States() int
	Scan(state int, data []byte) (next, first, last int)
}

// A closedFraming is one of no States whose text must end in a certain way.
type closedFraming interface {
	// Unfinished is called after the last Scan, and returns a warning or "".
	Unfinished() string
}

// Lines is the framing of records that end in LF.
var Lines Framing = endByte('\n')

// EndedBy is the framing of records that end in any one of the given bytes.
func EndedBy(terminators string) Framing {
	if len(terminators) == 1 {
		return endByte(terminators[0])
	}
	var set endSet
	for i := range len(terminators) {
		set[terminators[i]] = true
	}
	return &set
}

type endByte byte

func (endByte) Skip() int   { return 0 }
func (endByte) States() int { return 1 }

func (e endByte) Scan(_ int, data []byte) (next, first, last int) {
	if first = bytes.IndexByte(data, byte(e)); first < 0 {
		return 0, -1, -1
	}
	return 0, first + 1, bytes.LastIndexByte(data, byte(e)) + 1
}

type endSet [256]bool

func (*endSet) Skip() int   { return 0 }
func (*endSet) States() int { return 1 }

func (e *endSet) Scan(_ int, data []byte) (next, first, last int) {
	for first < len(data) && !e[data[first]] {
		first++
	}
	if first == len(data) {
		return 0, -1, -1
	}
	for last = len(data); !e[data[last-1]]; {
		last--
	}
	return 0, first + 1, last
}

// Format reads a container as lines of text.
type Format interface {
	Recognizes(head []byte) bool
	Open(head []byte, r io.Reader, start, end, maxRecord int64) (io.Reader, error)
}

const formatMemory = 2 << 20
