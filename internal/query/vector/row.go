package vector

import (
	"encoding/binary"
	"math"
	"math/bits"

	"github.com/mrbatch/mrbatch/internal/query/types"
)

// In a row, each value starts with a byte. For an integer that is the number of
// little-endian bytes that follow, and for a string its length.
const (
	rowNull = 0xff
	rowLong = 0xfe // 16 bytes of an integer follow, or 8 with a string's length
)

// EncodeRows replaces the entries of e by the given rows of cols, in a compact
// form that keeps every value exactly but has no order.
func (e *Encoded) EncodeRows(cols []*Vector, rows []int32) {
	data, ends := e.Data[:0], resize(e.Ends, len(rows))
	for k, i := range rows {
		data = AppendRow(data, cols, int(i))
		ends[k] = len(data)
	}
	e.Data, e.Ends = data, ends
}

// AppendRow appends row i. It may write to dst's spare capacity beyond the row.
func AppendRow(dst []byte, cols []*Vector, i int) []byte {
	le := binary.LittleEndian
	for _, v := range cols {
		switch {
		case v.IsNull(i):
			dst = append(dst, rowNull)
		case v.physical == types.Strings:
			s := v.Strs[i]
			if len(s) < rowLong {
				dst = append(dst, byte(len(s)))
			} else {
				dst = le.AppendUint64(append(dst, rowLong), uint64(len(s)))
			}
			dst = append(dst, s...)
		case v.physical == types.Floats:
			dst = le.AppendUint64(append(dst, 8), math.Float64bits(v.Floats[i]))
		case v.IsWide() && v.Highs[i] != v.Ints[i]>>63:
			dst = le.AppendUint64(le.AppendUint64(append(dst, rowLong), uint64(v.Ints[i])), uint64(v.Highs[i]))
		default:
			n := v.Ints[i]
			size := bits.Len64(uint64(n^n>>63))>>3 + 1
			end := len(dst) + 1 + size
			dst = le.AppendUint64(append(dst, byte(size)), uint64(n))[:end]
		}
	}
	return dst
}

// DecodeRows resets cols to the values of rows. Strings point into rows.
func DecodeRows(cols []*Vector, rows [][]byte) {
	for _, v := range cols {
		v.Reset(len(rows))
	}
	for i, row := range rows {
		DecodeRow(cols, i, row)
	}
}

// DecodeRow sets row i of cols from the row at the start of src, and returns
// what follows it. Strings point into src.
func DecodeRow(cols []*Vector, i int, src []byte) []byte {
	le := binary.LittleEndian
	for _, v := range cols {
		size := int(src[0])
		src = src[1:]
		switch {
		case v.setNullness(i, size == rowNull):
			continue
		case v.physical == types.Strings:
			if size == rowLong {
				size, src = int(le.Uint64(src)), src[8:]
			}
			v.Strs[i] = View(src[:size])
		case v.physical == types.Floats:
			v.Floats[i] = math.Float64frombits(le.Uint64(src))
		case size == rowLong:
			v.SetInt128(i, types.Int128{Hi: int64(le.Uint64(src[8:])), Lo: le.Uint64(src)})
			size = 16
		default:
			n := int64(int8(src[size-1]))
			for k := size - 2; k >= 0; k-- {
				n = n<<8 | int64(src[k])
			}
			v.Ints[i] = n
			if v.IsWide() {
				v.Highs[i] = n >> 63
			}
		}
		src = src[size:]
	}
	return src
}

// Own copies the strings of the rows from start on into v, so that they outlast
// what they point into.
func (v *Vector) Own(start int) {
	for i := start; i < len(v.Strs); i++ {
		if v.IsNull(i) {
			v.Strs[i] = ""
		} else {
			v.SetString(i, v.Strs[i])
		}
	}
}
