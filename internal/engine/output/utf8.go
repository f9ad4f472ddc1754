package output

import "unicode/utf8"

// A utf8Stream checks text that comes in pieces, which may cut a character in two.
type utf8Stream struct {
	partial []byte // the start of a character
}

// continues reports whether piece is UTF-8, after those before it.
func (s *utf8Stream) continues(piece []byte) bool {
	for len(s.partial) > 0 && len(piece) > 0 {
		s.partial, piece = append(s.partial, piece[0]), piece[1:]
		if whole := s.partial; utf8.FullRune(whole) {
			s.partial = whole[:0]
			return utf8.Valid(whole) && s.continues(piece)
		}
	}
	for start := max(len(piece)-utf8.UTFMax+1, 0); start < len(piece); start++ {
		if !utf8.FullRune(piece[start:]) {
			piece, s.partial = piece[:start], append(s.partial, piece[start:]...)
		}
	}
	return utf8.Valid(piece)
}
