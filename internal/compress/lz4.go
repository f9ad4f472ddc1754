package compress

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
)

// The flags of a frame (LZ4 Frame Format Description, "Frame Descriptor").
const (
	lz4DictionaryID    = 1 << 0
	lz4ContentChecksum = 1 << 2
	lz4ContentSize     = 1 << 3
	lz4BlockChecksum   = 1 << 4
)

var errLZ4Block = errors.New("the blocks of an LZ4 frame are too large")

// firstLZ4Block is the size of block that the first frame states, or else the largest.
func firstLZ4Block(start []byte) int64 {
	if frame := afterSkippable(start); len(frame) > 5 && string(frame[:4]) == lz4Magic {
		return 1 << (8 + 2*max(frame[5]>>4&7, 4))
	}
	return 4 << 20
}

// lz4Frames fails before a frame whose blocks are too large. The decoder has no such
// limit, and goes from one frame to the next by itself. Damage is left for it to find.
type lz4Frames struct {
	file    *bufio.Reader
	largest int64
	left    int64 // of the current header or block
	inFrame bool
	flags   byte
}

func (f *lz4Frames) Read(p []byte) (int, error) {
	if f.left == 0 {
		if err := f.next(); err != nil {
			return 0, err
		}
	}
	n, err := f.file.Read(p[:min(int64(len(p)), f.left)])
	f.left -= int64(n)
	return n, err
}

// next finds the length of the header or block that comes next.
func (f *lz4Frames) next() error {
	const legacyMagic = "\x02\x21\x4c\x18" // whose blocks have 8 MiB
	head, err := f.file.Peek(8)
	switch {
	case len(head) == 0, err != nil && !errors.Is(err, io.EOF):
		return err
	case len(head) < 8: // no room for another block or frame
		f.left = int64(len(head))
	case f.inFrame && binary.LittleEndian.Uint32(head) == 0:
		f.left, f.inFrame = 4+f.optional(lz4ContentChecksum, 4), false
	case f.inFrame:
		f.left = 4 + int64(binary.LittleEndian.Uint32(head)&^(1<<31)) + f.optional(lz4BlockChecksum, 4)
	case isSkippable(head):
		f.left = 8 + int64(binary.LittleEndian.Uint32(head[4:]))
	case string(head[:4]) == legacyMagic, string(head[:4]) == lz4Magic && firstLZ4Block(head) > f.largest:
		return errLZ4Block
	default:
		f.flags, f.inFrame = head[4], true
		f.left = 7 + f.optional(lz4ContentSize, 8) + f.optional(lz4DictionaryID, 4)
	}
	return nil
}

func (f *lz4Frames) optional(flag byte, length int64) int64 {
	if f.flags&flag == 0 {
		return 0
	}
	return length
}
