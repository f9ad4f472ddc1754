package inflate

import "encoding/binary"

const (
	// overrun is how far past the end of a match a fast loop may read and write.
	overrun = 64

	// A turn of a fast loop starts only with so much left. It refills twice,
	// and writes up to two literals and the first words of a match unchecked.
	inputMargin  = 16
	outputMargin = 2 + overrun
)

// A loop decodes into out from at, and returns how far it got. It needs both margins at the
// start. It stops before the end of a block or a bad code, or leaves a match that it cannot copy
// waiting in d. It may leave bits set above the input's count.
type loop func(d *decoder, out []byte, at int) int

func portableLoop(d *decoder, out []byte, at int) int {
	const literalMask, distanceMask = 1<<literalRootBits - 1, 1<<distanceRootBits - 1
	in := &d.in
	bits, count := in.bits, in.count
	for len(out)-at >= outputMargin && len(in.buf)-in.at >= inputMargin {
		// The 56 bits are enough for a match, or for three literals.
		bits |= binary.LittleEndian.Uint64(in.buf[in.at:in.at+8]) << (count & 63)
		in.at += int(count^63) >> 3
		count |= 56

		e := d.literals[bits&literalMask]
		if e&isLiteral != 0 {
			to := (*[3]byte)(out[at : at+3])
			to[0], at, bits, count = byte(e>>16), at+1, bits>>e.width(), count-e.width()
			if e = d.literals[bits&literalMask]; e&isLiteral != 0 {
				to[1], at, bits, count = byte(e>>16), at+1, bits>>e.width(), count-e.width()
				if e = d.literals[bits&literalMask]; e&isLiteral != 0 {
					to[2], at, bits, count = byte(e>>16), at+1, bits>>e.width(), count-e.width()
					continue
				}
			}
			bits |= binary.LittleEndian.Uint64(in.buf[in.at:in.at+8]) << (count & 63)
			in.at += int(count^63) >> 3
			count |= 56
		}
		if e&(isLink|isStop) != 0 {
			if e&isLink != 0 {
				e = d.literals[e.follow(bits>>literalRootBits)&(literalTableSize-1)]
			}
			if e&isStop != 0 {
				break
			}
			if e&isLiteral != 0 {
				out[at], at, bits, count = byte(e>>16), at+1, bits>>e.width(), count-e.width()
				continue
			}
		}
		length := e.value(bits)
		bits, count = bits>>e.width(), count-e.width()
		if e = d.distances[bits&distanceMask]; e&isLink != 0 {
			e = d.distances[e.follow(bits>>distanceRootBits)&(distanceTableSize-1)]
		}
		distance := e.value(bits)
		bits, count = bits>>e.width(), count-e.width()

		source, from := out, at-distance
		if from+length <= 0 {
			source, from = d.history.bytes[:], from+d.history.size
		}
		if from < 0 || distance < min(length, 16) || len(out)-at < length+overrun {
			d.length, d.distance = length, distance
			break
		}
		to, first := (*[32]byte)(out[at:at+32]), (*[32]byte)(source[from:from+32])
		*(*[16]byte)(to[:]) = *(*[16]byte)(first[:])
		*(*[16]byte)(to[16:]) = *(*[16]byte)(first[16:])
		for i := 32; i < length; i += 16 {
			*(*[16]byte)(out[at+i : at+i+16]) = *(*[16]byte)(source[from+i : from+i+16])
		}
		at += length
	}
	in.bits, in.count = bits, count
	return at
}
