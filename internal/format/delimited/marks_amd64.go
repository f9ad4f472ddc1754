//go:build !purego

package delimited

import "golang.org/x/sys/cpu"

// mark fills room with the offset of each LF, a and b in window. Its capacity
// must be markSlack more than the window's length.
func mark(room []uint16, window []byte, a, b byte) []uint16 {
	blocks := len(window) / 64
	if blocks == 0 || !cpu.X86.HasAVX2 || !cpu.X86.HasBMI1 {
		return markPortable(room[:0], window, 0, a, b)
	}
	room = room[:len(window)+markSlack]
	n := markAVX2(&room[0], &window[0], blocks, a, b)
	return markPortable(room[:n], window, blocks*64, a, b)
}

//go:noescape
func markAVX2(marks *uint16, text *byte, blocks int, a, b byte) int
