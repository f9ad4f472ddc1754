package compress

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"

	"github.com/ulikunitz/xz/lzma"
)

// xzEnd fails data that does not end with a stream's footer. The decoder
// takes a file that is cut between two blocks for a whole one.
type xzEnd struct {
	file io.Reader
	last [2]byte // before any padding
}

func (x *xzEnd) Read(p []byte) (int, error) {
	n, err := x.file.Read(p)
	data := bytes.TrimRight(p[:n], "\x00")
	for _, c := range data[max(len(data)-2, 0):] {
		x.last = [2]byte{x.last[1], c}
	}
	if errors.Is(err, io.EOF) && string(x.last[:]) != "YZ" {
		err = io.ErrUnexpectedEOF
	}
	return n, err
}

// firstDictionary is the size that the header of the first block states
// (The .xz File Format, section 3.1), or else the usual one.
func firstDictionary(start []byte) int64 {
	const usual, streamHeader, lzma2 = 8 << 20, 12, "\x21\x01"
	if len(start) < streamHeader+2 || start[streamHeader] == 0 {
		return usual
	}
	flags, rest := start[streamHeader+1], start[streamHeader+2:]
	for _, hasSize := range []byte{0x40, 0x80} {
		if _, n := binary.Uvarint(rest); flags&hasSize != 0 && n > 0 {
			rest = rest[n:]
		}
	}
	if code, ok := bytes.CutPrefix(rest, []byte(lzma2)); ok && len(code) > 0 {
		if size, err := lzma.DecodeDictCap(code[0]); err == nil {
			return size
		}
	}
	return usual
}
