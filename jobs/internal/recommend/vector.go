package recommend

import (
	"encoding/binary"
	"math"
)

// The ids are cut into windows, so that a row of any length can be added up in an
// array. A packed vector holds entries of one window:
//
//	window   uvarint
//	count    2 bytes
//	offsets  2 bytes each, from the window's first id
//	values   a column
//	weights  a column
//
// A column is a byte that gives the width of its numbers, and then the numbers.
const (
	maxWindowBits = 16
	maxEntries    = 1024 // keeps a record short; a window may take several vectors
	packerBytes   = 128 * maxEntries
)

// The widths. A column takes the least one that holds all its numbers exactly.
const (
	sameSize  = 0 // one float64 stands for all
	halfSize  = 1 // halves from 0 to 127.5, as ratings mostly are
	shortSize = 4 // float32
	floatSize = 8
)

func appendFloat(dst []byte, x float64) []byte {
	return binary.LittleEndian.AppendUint64(dst, math.Float64bits(x))
}

func floatAt(src []byte) float64 { return math.Float64frombits(binary.LittleEndian.Uint64(src)) }

// A packer turns entries, which come window by window, into packed vectors.
type packer struct {
	windowBits int
	emit       func(vector []byte)

	window          uint64
	offsets, packed []byte
	values, weights []float64
}

func (p *packer) add(e entry) {
	window := e.item >> p.windowBits
	if window != p.window || len(p.values) == maxEntries {
		p.flush()
	}
	p.window = window
	p.offsets = binary.LittleEndian.AppendUint16(p.offsets, uint16(e.item-window<<p.windowBits))
	p.values, p.weights = append(p.values, e.value), append(p.weights, e.weight)
}

func (p *packer) flush() {
	if len(p.values) == 0 {
		return
	}
	p.packed = binary.AppendUvarint(p.packed[:0], p.window)
	p.packed = binary.LittleEndian.AppendUint16(p.packed, uint16(len(p.values)))
	p.packed = appendColumn(appendColumn(append(p.packed, p.offsets...), p.values), p.weights)
	p.emit(p.packed)
	p.offsets, p.values, p.weights = p.offsets[:0], p.values[:0], p.weights[:0]
}

func appendColumn(dst []byte, column []float64) []byte {
	same, halves, short := true, true, true
	for _, x := range column {
		same = same && x == column[0]
		halves = halves && x >= 0 && x < 128 && 2*x == math.Trunc(2*x)
		short = short && (float64(float32(x)) == x || math.IsNaN(x))
	}
	switch {
	case same:
		return appendFloat(append(dst, sameSize), column[0])
	case halves:
		dst = append(dst, halfSize)
		for _, x := range column {
			dst = append(dst, byte(2*x))
		}
	case short:
		dst = append(dst, shortSize)
		for _, x := range column {
			dst = binary.LittleEndian.AppendUint32(dst, math.Float32bits(float32(x)))
		}
	default:
		dst = append(dst, floatSize)
		for _, x := range column {
			dst = appendFloat(dst, x)
		}
	}
	return dst
}

// readColumn fills column from src, and returns the rest of src.
func readColumn(column []float64, src []byte) []byte {
	width, src := int(src[0]), src[1:]
	switch width {
	case sameSize:
		x := floatAt(src)
		for i := range column {
			column[i] = x
		}
		return src[floatSize:]
	case halfSize:
		for i, twice := range src[:len(column)] {
			column[i] = float64(twice) / 2
		}
	case shortSize:
		for i := range column {
			column[i] = float64(math.Float32frombits(binary.LittleEndian.Uint32(src[shortSize*i : shortSize*i+shortSize])))
		}
	default:
		for i := range column {
			column[i] = floatAt(src[floatSize*i : floatSize*i+floatSize])
		}
	}
	return src[width*len(column):]
}

func windowOf(vector []byte) uint64 {
	window, _ := binary.Uvarint(vector)
	return window
}

// An unpacked vector borrows its offsets from the packed one.
type unpacked struct {
	window          uint64
	count           int
	offsets         []byte
	values, weights [maxEntries]float64
}

// read unpacks a vector, and its weights only if they are wanted.
func (u *unpacked) read(vector []byte, weighted bool) {
	window, size := binary.Uvarint(vector)
	u.window, u.count = window, int(binary.LittleEndian.Uint16(vector[size:]))
	rest := vector[size+2:]
	u.offsets = rest[:2*u.count]
	rest = readColumn(u.values[:u.count], rest[2*u.count:])
	if weighted {
		readColumn(u.weights[:u.count], rest)
	}
}

func offsetAt(offsets []byte, i int) uint16 { return binary.LittleEndian.Uint16(offsets[2*i : 2*i+2]) }

func (u *unpacked) entry(i, windowBits int) entry {
	return entry{item: u.window<<windowBits + uint64(offsetAt(u.offsets, i)), value: u.values[i], weight: u.weights[i]}
}
