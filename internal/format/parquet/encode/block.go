package encode

import "encoding/binary"

// A block is some rows, taken apart into leaves. All its numbers are little-endian.
//
//	block    | size (4) | rows (4) | most entries of a leaf (4) | a segment for each leaf |
//	segment  | entries (4) | values (4) | size of the values (4) | repetition levels | definition levels | values |
//
// A level is a byte. Only a leaf in a list has repetition levels, and definition levels
// are left out if every entry has a value. A number or a boolean is a word of eight
// bytes. Any other value is its length (4) and its bytes.
const (
	headerSize = 12
	// blockSize is the most that a block of several rows takes, and leafRoom what it has more for each leaf.
	blockSize, leafRoom = 128 << 10, 96
	// slack follows the last block, so that a word can be loaded from any value.
	slack = 8
)

type header [headerSize]byte

func newHeader(a, b, c int) (h header) {
	for i, n := range [...]int{a, b, c} {
		binary.LittleEndian.PutUint32(h[4*i:], uint32(n))
	}
	return h
}

func (h *header) numbers() (a, b, c int) { return load32(h[:]), load32(h[4:]), load32(h[8:]) }

func load32(b []byte) int    { return int(binary.LittleEndian.Uint32(b)) }
func load64(b []byte) uint64 { return binary.LittleEndian.Uint64(b) }

// A segment is what one block has of one leaf.
type segment struct {
	entries, count            int // count is of the entries that have a value
	repeats, defines, content []byte
	// In a builder, long is the rest of content, which is only borrowed. In a block, whole ends with content.
	long, whole []byte
}

func cutSegment(data []byte, leaf *node) (s segment, size int) {
	s.entries, s.count, size = (*header)(data).numbers()
	rest := data[headerSize:]
	if leaf.depth > 0 {
		s.repeats, rest = rest[:s.entries], rest[s.entries:]
	}
	if s.count < s.entries {
		s.defines, rest = rest[:s.entries], rest[s.entries:]
	}
	s.content = rest[:size]
	s.whole = data[:len(data)-len(rest)+size]
	return s, len(s.whole)
}

// cutValue takes the first value that has a length.
func cutValue(content []byte) (value, rest []byte) {
	end := 4 + load32(content)
	return content[4:end], content[end:]
}

// firstWord returns the first eight bytes of a value in a block, filled up with zeros.
func firstWord(value []byte) uint64 {
	word := load64(value[:8])
	if len(value) < 8 {
		word &= 1<<(8*uint(len(value))&63) - 1
	}
	return word
}
