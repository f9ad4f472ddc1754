package parquet

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/big"
	"unsafe"

	"golang.org/x/sys/cpu"

	"github.com/mrbatch/mrbatch/internal/query/types"
	"github.com/mrbatch/mrbatch/internal/query/vector"
)

// form is how the bytes of a value are read.
type form uint8

const (
	booleanForm form = iota
	int32Form
	int64Form
	uint32Form
	uint64Form
	int96Form
	floatForm
	doubleForm
	bytesForm
	decimalForm
	hugeDecimalForm
	uuidForm
	intervalForm
	float16Form
)

// A conversion makes values of a type from their plain encoding.
type conversion struct {
	t          types.Type
	form       form
	width      int   // or 0 if it varies
	unit       int64 // of a time that is held in microseconds
	scale      int   // of a huge decimal
	unreadable error // which matters only if the column is used
}

// fixed sets n rows from at, to values of the conversion's width. Strings point into src.
func (c *conversion) fixed(v *vector.Vector, at, n int, src []byte) {
	src = src[:n*c.width]
	switch c.form {
	case int32Form:
		widenInts(v.Ints[at:at+n], src)
	case int64Form:
		copyWords(v.Ints[at:at+n], src)
	case doubleForm:
		copyWords(v.Floats[at:at+n], src)
	case uint32Form:
		for i := range n {
			v.Ints[at+i] = int64(binary.LittleEndian.Uint32(src[4*i:]))
		}
	case floatForm:
		for i := range n {
			v.Floats[at+i] = float64(math.Float32frombits(binary.LittleEndian.Uint32(src[4*i:])))
		}
	default:
		for i := range n {
			c.one(v, at+i, src[i*c.width:][:c.width])
		}
		return
	}
	if c.unit != 0 {
		c.toMicros(v.Ints[at : at+n])
	}
	if v.IsWide() {
		for i := at; i < at+n; i++ {
			v.Highs[i] = v.Ints[i] >> 63
		}
	}
}

// cutsNanos reports whether fixed drops digits of any of the values in src.
func (c *conversion) cutsNanos(src []byte) bool {
	if c.form != int96Form && (c.form != int64Form || c.unit != nanos) {
		return false
	}
	for ; len(src) >= c.width; src = src[c.width:] {
		if n := int64(binary.LittleEndian.Uint64(src)); n%1000 != 0 {
			return true
		}
	}
	return false
}

func (c *conversion) toMicros(times []int64) {
	switch c.unit {
	case millis:
		for i, t := range times {
			switch times[i] = t * 1000; {
			case times[i]/1000 == t:
			case t == math.MaxInt64 || t == -math.MaxInt64: // DuckDB's infinities, in any unit
				times[i] = t
			default:
				fail(fmt.Errorf("it has a time of %d ms, which is beyond the range of %s", t, c.t))
			}
		}
	case nanos:
		for i, t := range times {
			times[i] = types.FloorDiv(t, 1000)
		}
	}
}

// one sets a row to a value of a form that has no loop of its own.
func (c *conversion) one(v *vector.Vector, i int, b []byte) {
	const julianEpoch = 2440588
	le := binary.LittleEndian
	switch c.form {
	case bytesForm:
		v.Strs[i] = vector.View(b)
	case booleanForm:
		v.Ints[i] = int64(b[0] & 1)
	case uint64Form:
		v.SetInt128(i, types.Int128{Lo: le.Uint64(b)})
	case int96Form:
		// Spark lets the far future overflow as it writes, which this undoes by overflowing too.
		v.Ints[i] = (int64(int32(le.Uint32(b[8:])))-julianEpoch)*types.Day + int64(le.Uint64(b))/1000
	case decimalForm:
		n := bigEndian(b)
		if !n.IsInt64() && v.Physical() != types.WideInts {
			damaged("%s is too large for %s", n, c.t)
		}
		v.SetInt128(i, n)
	case hugeDecimalForm:
		v.Floats[i] = hugeDecimal(b, c.scale)
	case uuidForm:
		var text [36]byte
		v.SetBytes(i, types.AppendUUID(text[:0], b))
	case intervalForm:
		v.SetInt128(i, types.Span{Months: int32(le.Uint32(b)), Days: int32(le.Uint32(b[4:])), Micros: int64(le.Uint32(b[8:])) * 1000}.Pack())
	case float16Form:
		v.Floats[i] = float16(le.Uint16(b))
	}
}

// bigEndian reads an integer in two's complement.
func bigEndian(b []byte) (n types.Int128) {
	if len(b) == 16 {
		return types.Int128{Hi: int64(binary.BigEndian.Uint64(b)), Lo: binary.BigEndian.Uint64(b[8:])}
	}
	if len(b) > 0 {
		n = types.Wide(int64(int8(b[0]) >> 7))
	}
	for _, c := range b {
		if n.Hi<<8>>8 != n.Hi {
			damaged("a decimal of %d bytes has more than %d digits", len(b), types.MaxPrecision)
		}
		n = types.Int128{Hi: n.Hi<<8 | int64(n.Lo>>56), Lo: n.Lo<<8 | uint64(c)}
	}
	return n
}

// hugeDecimal returns the double that is nearest to a decimal of any length.
func hugeDecimal(b []byte, scale int) float64 {
	n := new(big.Int).SetBytes(b)
	if len(b) > 0 && b[0] >= 0x80 {
		n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(b))))
	}
	f, _ := new(big.Rat).SetFrac(n, new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(scale)), nil)).Float64()
	return f
}

func float16(bits uint16) (f float64) {
	switch exponent, fraction := int(bits>>10&31), float64(bits&1023); {
	case exponent == 0:
		f = math.Ldexp(fraction, -24)
	case exponent < 31:
		f = math.Ldexp(1024+fraction, exponent-25)
	case fraction == 0:
		f = math.Inf(1)
	default:
		return math.NaN()
	}
	if bits>>15 != 0 {
		return -f
	}
	return f
}

func widenIntsGo(dst []int64, src []byte) {
	for i := range dst {
		dst[i] = int64(int32(binary.LittleEndian.Uint32(src[4*i:])))
	}
}

// copyWords fills dst from little-endian words.
func copyWords[T int64 | float64](dst []T, src []byte) {
	raw := unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(dst))), 8*len(dst))
	copy(raw, src)
	if cpu.IsBigEndian {
		for i := 0; i < len(raw); i += 8 {
			binary.BigEndian.PutUint64(raw[i:], binary.LittleEndian.Uint64(raw[i:]))
		}
	}
}
