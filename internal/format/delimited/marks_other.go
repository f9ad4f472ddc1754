//go:build !amd64 || purego

package delimited

// mark fills room with the offset of each LF, a and b in window.
func mark(room []uint16, window []byte, a, b byte) []uint16 {
	return markPortable(room[:0], window, 0, a, b)
}
