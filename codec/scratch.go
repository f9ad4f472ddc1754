package codec

import "unsafe"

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
}

// Reset ends the life of every []byte that was decoded with s.
// Strings stay valid for good.
func (s *Scratch) Reset() {
	if s != nil {
		s.lent = s.lent[:0]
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
