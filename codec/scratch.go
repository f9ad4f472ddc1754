package codec

import (
	"slices"
	"unsafe"

	"github.com/mrbatch/mrbatch/internal/sys/stress"
)

func init() {
	stress.ClearLists = func(scratch any) {
		for _, a := range scratch.(*Scratch).arenas {
			a.(interface{ clear() }).clear()
		}
	}
}

// Keeping one string keeps its whole chunk alive, so chunks are small.
const (
	stringChunkSize    = 4 << 10
	largestChunkString = stringChunkSize / 4
)

// Scratch is the memory that a decoder uses when it cannot point into its
// source. The zero value is ready to use. A Scratch serves one goroutine.
type Scratch struct {
	lent    []byte // reused after Reset
	strings []byte // only ever appended to, which keeps the strings immutable
	arenas  []any  // an *arena[T] for each type of element
	resets  uint64
}

// Reset ends the life of every slice that was decoded with s.
// Strings stay valid for good.
func (s *Scratch) Reset() {
	if s != nil {
		s.lent = s.lent[:0]
		s.resets++
	}
}

// Bytes returns n bytes with any content, valid until the next Reset.
func (s *Scratch) Bytes(n int) []byte {
	if s == nil {
		return make([]byte, n)
	}
	if n > cap(s.lent)-len(s.lent) {
		// Slices lent earlier keep the old array.
		s.lent = make([]byte, 0, max(n, 2*cap(s.lent), 256))
	}
	start, end := len(s.lent), len(s.lent)+n
	s.lent = s.lent[:end]
	return s.lent[start:end:end]
}

// String returns a copy of b that is safe to keep. Short strings share one
// allocation with many others.
func (s *Scratch) String(b []byte) string {
	if s == nil || len(b) == 0 || len(b) > largestChunkString {
		return string(b)
	}
	if len(b) > cap(s.strings)-len(s.strings) {
		s.strings = make([]byte, 0, stringChunkSize)
	}
	start := len(s.strings)
	s.strings = append(s.strings, b...)
	return unsafe.String(&s.strings[start], len(b))
}

// An arena holds the slices of one element type that were lent since a Reset.
// It is typed, so that the garbage collector sees the pointers in them.
type arena[T any] struct {
	elements []T
	resets   uint64 // of the Scratch, when the elements were lent
}

func (a *arena[T]) clear() { clear(a.elements) }

func arenaOf[T any](s *Scratch) *arena[T] {
	for _, candidate := range s.arenas {
		if a, ok := candidate.(*arena[T]); ok {
			return a
		}
	}
	a := &arena[T]{}
	s.arenas = append(s.arenas, a)
	return a
}

// A list is a slice being decoded, by appending to elements.
type list[T any] struct {
	elements []T
	start    int       // those before it were lent earlier
	arena    *arena[T] // nil without a Scratch
}

// startList takes the arena's memory until finish, as decoding an element may
// start another list of the same type.
func startList[T any](s *Scratch) list[T] {
	if s == nil {
		return list[T]{}
	}
	a := arenaOf[T](s)
	elements := a.elements
	if a.resets != s.resets {
		clear(elements) // so that what they point to can be collected
		elements = elements[:0]
	}
	a.elements, a.resets = nil, s.resets
	return list[T]{elements, len(elements), a}
}

func (l *list[T]) finish() []T {
	if l.arena != nil {
		l.arena.elements = l.elements
	}
	if len(l.elements) == l.start {
		return nil
	}
	return slices.Clip(l.elements[l.start:])
}
