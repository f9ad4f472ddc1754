package encode

import (
	"encoding/binary"
	"math/bits"
)

// appendPacked appends the low width bits of each value, and zeros up to count values.
// The values have no higher bits.
func appendPacked[T uint8 | uint16 | int64](dst []byte, values []T, count, width int) []byte {
	size := (count*width + 7) / 8
	dst, out := extend(dst, size+8)
	var word uint64
	at, used, step := 0, uint(0), uint(width)
	for _, v := range values {
		word |= uint64(v) << (used & 63)
		if used += step; used >= 64 {
			binary.LittleEndian.PutUint64(out[at:], word)
			at, used = at+8, used-64
			word = uint64(v) >> ((step - used) & 63)
		}
	}
	binary.LittleEndian.PutUint64(out[at:], word)
	clear(out[at+8:])
	return dst[:len(dst)-8]
}

func appendRun(dst []byte, value uint16, count, width int) []byte {
	dst = append(binary.AppendUvarint(dst, uint64(count)<<1), byte(value))
	if width > 8 {
		dst = append(dst, byte(value>>8))
	}
	return dst
}

// appendHybrid appends values as runs of one value, between groups of eight that are packed.
func appendHybrid[T uint8 | uint16](dst []byte, values []T, width int) []byte {
	pack := func(literals []T) {
		if groups := (len(literals) + 7) / 8; groups > 0 {
			dst = appendPacked(binary.AppendUvarint(dst, uint64(groups)<<1|1), literals, 8*groups, width)
		}
	}
	shortestRun, start := max(8, 48/width), 0
	for i := 0; i+shortestRun <= len(values); {
		v, end := values[i], i+1
		if v == values[i+shortestRun-1] {
			for end < len(values) && values[end] == v {
				end++
			}
		}
		if end-i < shortestRun {
			i += 8
			continue
		}
		pack(values[start:i])
		dst = appendRun(dst, uint16(v), end-i, width)
		start, i = end, end
	}
	pack(values[start:])
	return dst
}

// appendDeltas appends values as DELTA_BINARY_PACKED. There is at least one, and no two are 2^62 apart.
func appendDeltas(dst []byte, values []int64) []byte {
	const miniblock, miniblocks = 32, 4
	dst = binary.AppendUvarint(binary.AppendUvarint(dst, miniblock*miniblocks), miniblocks)
	previous := values[0]
	dst = binary.AppendVarint(binary.AppendUvarint(dst, uint64(len(values))), previous)
	var room [miniblock * miniblocks]int64
	for values = values[1:]; len(values) > 0; {
		deltas := room[:min(len(values), len(room))]
		least := values[0] - previous
		for i, v := range values[:len(deltas)] {
			deltas[i], least, previous = v-previous, min(least, v-previous), v
		}
		values = values[len(deltas):]
		dst = append(binary.AppendVarint(dst, least), 0, 0, 0, 0)
		for widthAt := len(dst) - miniblocks; len(deltas) > 0; widthAt++ {
			some := deltas[:min(len(deltas), miniblock)]
			var all int64
			for i, delta := range some {
				some[i] = delta - least
				all |= delta - least
			}
			width := bits.Len64(uint64(all))
			dst[widthAt] = byte(width)
			dst, deltas = appendPacked(dst, some, miniblock, width), deltas[len(some):]
		}
	}
	return dst
}
