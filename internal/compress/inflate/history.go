package inflate

const (
	windowSize = 32 << 10
	// historyRoom is more than a window, so that short reads seldom move the bytes down.
	historyRoom = windowSize + 16<<10
)

// history is the end of what earlier reads of a member have returned.
type history struct {
	size  int
	bytes [historyRoom + overrun]byte
}

func (h *history) add(p []byte) {
	p = p[max(len(p)-windowSize, 0):]
	if h.size+len(p) > historyRoom {
		h.size = copy(h.bytes[:], h.bytes[h.size-(windowSize-len(p)):h.size])
	}
	h.size += copy(h.bytes[h.size:], p)
}
