package inflate

import (
	"math/bits"
	"math/rand/v2"
	"slices"
)

// field is some bits, in the order of the stream.
type field struct{ value, width int }

// blockWriter writes blocks that no compressor would.
type blockWriter struct {
	bytes               []byte
	count               int
	literals, distances []field
}

func (w *blockWriter) put(f field) {
	for i := range f.width {
		if w.count%8 == 0 {
			w.bytes = append(w.bytes, 0)
		}
		w.bytes[w.count/8] |= byte(f.value>>i&1) << (w.count % 8)
		w.count++
	}
}

func canonical(lengths []uint8) []field {
	codes, code := make([]field, len(lengths)), uint16(0)
	for width := 1; width <= longestCode; width, code = width+1, code*2 {
		for symbol, length := range lengths {
			if int(length) == width {
				codes[symbol] = field{int(bits.Reverse16(code) >> (16 - width)), width}
				code++
			}
		}
	}
	return codes
}

// begin starts a block with codes of these lengths, or with the fixed codes if there are none.
func (w *blockWriter) begin(last bool, literals, distances []uint8) {
	repeat := func(length uint8, n int) []uint8 { return slices.Repeat([]uint8{length}, n) }
	w.put(field{map[bool]int{true: 1}[last], 1})
	if literals == nil {
		w.put(field{1, 2})
		w.literals = canonical(slices.Concat(repeat(8, 144), repeat(9, 112), repeat(7, 24), repeat(8, 8)))
		w.distances = canonical(repeat(5, 32))
		return
	}
	w.put(field{2, 2})
	w.put(field{len(literals) - 257, 5})
	w.put(field{len(distances) - 1, 5})
	w.put(field{15, 4})
	w.put(field{0, 3 * 3}) // nothing repeats
	for range 16 {
		w.put(field{4, 3})
	}
	codes := canonical(repeat(4, 16))
	for _, length := range slices.Concat(literals, distances) {
		w.put(codes[length])
	}
	w.literals, w.distances = canonical(literals), canonical(distances)
}

// lopsidedCode returns the lengths of a complete code, many of them long.
func lopsidedCode(random *rand.Rand, symbols int) []uint8 {
	lengths, bias := []uint8{1, 1}, random.IntN(10)
	for len(lengths) < symbols {
		i := random.IntN(len(lengths))
		if random.IntN(10) < bias {
			i = len(lengths) - 1
		}
		if lengths[i] < longestCode {
			lengths[i]++
			lengths = append(lengths, lengths[i])
		}
	}
	random.Shuffle(symbols, func(i, j int) { lengths[i], lengths[j] = lengths[j], lengths[i] })
	return lengths
}

// unusualStream returns valid blocks of so many symbols each, in which long codes
// and far matches are as common as any others.
func unusualStream(random *rand.Rand, symbols int) []byte {
	var w blockWriter
	var a alphabets
	a.fill()
	pick := func(code field, e entry) int {
		extra := random.IntN(1 << e.width())
		if random.IntN(4) == 0 {
			extra = 1<<e.width() - 1
		}
		w.put(code)
		w.put(field{extra, int(e.width())})
		return e.base() + extra
	}
	for size, blocks := 0, 1+random.IntN(3); blocks > 0; blocks-- {
		if random.IntN(3) == 0 {
			w.begin(blocks == 1, nil, nil)
		} else {
			w.begin(blocks == 1, lopsidedCode(random, literalSymbols), lopsidedCode(random, distanceSymbols))
		}
		for range symbols {
			length, distance := endOfBlock+1+random.IntN(literalSymbols-endOfBlock-1), random.IntN(distanceSymbols)
			if e := a.distances[distance]; random.IntN(3) == 0 || e.base()+1<<e.width()-1 > size {
				w.put(w.literals[random.IntN(endOfBlock)])
				size++
				continue
			}
			size += pick(w.literals[length], a.literals[length])
			pick(w.distances[distance], a.distances[distance])
		}
		w.put(w.literals[endOfBlock])
	}
	return w.bytes
}
