package parquet

import (
	"encoding/binary"
	"math"
)

// hybrid decodes small numbers, from runs of one value and runs that are packed in bits.
type hybrid struct {
	in      *window
	width   int
	repeats int
	value   uint32
	packed  int
	bit     int // of the next byte, at which the next packed value begins
}

func (h *hybrid) begin(in *window, width int) {
	if width > 32 {
		damaged("a page has numbers of %d bits", width)
	}
	*h = hybrid{in: in, width: width}
}

// run returns the length of the current run, after going on to one that is not empty.
func (h *hybrid) run() int {
	for h.repeats+h.packed == 0 {
		header := h.in.uvarint()
		if n := int(min(header>>1, math.MaxInt32)); header&1 != 0 {
			h.packed = 8 * n
		} else {
			h.repeats, h.value = n, uint32(littleEndian(h.in.take((h.width+7)/8)))
		}
	}
	return h.repeats + h.packed
}

// skipRepeats skips n values if they all repeat one, and reports whether they do.
func (h *hybrid) skipRepeats(value uint32, n int) bool {
	if h.run(); h.repeats < n || h.value != value {
		return false
	}
	h.repeats -= n
	return true
}

// read fills dst, and returns the greatest of its values.
func (h *hybrid) read(dst []uint32) (greatest uint32) {
	for len(dst) > 0 {
		n := min(h.run(), len(dst))
		if h.repeats > 0 {
			fill(dst[:n], h.value)
			h.repeats, greatest = h.repeats-n, max(greatest, h.value)
		} else {
			bits := h.bit + n*h.width
			greatest = max(greatest, unpack(dst[:n], h.in.need((bits+7)/8), h.bit, h.width))
			h.packed, h.bit, h.in.at = h.packed-n, bits%8, h.in.at+bits/8
		}
		dst = dst[n:]
	}
	return greatest
}

func (h *hybrid) skip(count int) {
	for count > 0 {
		n := min(h.run(), count)
		if h.repeats > 0 {
			h.repeats -= n
		} else {
			bits := h.bit + n*h.width
			h.in.skip(bits / 8)
			h.packed, h.bit = h.packed-n, bits%8
		}
		count -= n
	}
}

func fill[T any](dst []T, value T) {
	for i := range dst {
		dst[i] = value
	}
}

// unpackGo reads values of a width from a bit of src on, and returns the greatest. It reads into the slack.
func unpackGo(dst []uint32, src []byte, bit, width int) (greatest uint32) {
	src = src[:cap(src)]
	mask := uint64(1)<<width - 1
	for i := range dst {
		dst[i] = uint32(binary.LittleEndian.Uint64(src[bit>>3:]) >> (bit & 7) & mask)
		greatest, bit = max(greatest, dst[i]), bit+width
	}
	return greatest
}
