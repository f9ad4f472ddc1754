package vector

import (
	"bytes"
	"encoding/binary"

	"github.com/mrbatch/mrbatch/internal/query/types"
)

// Encoded is a batch of keys or rows as bytes. Its memory is reused.
type Encoded struct {
	Data []byte
	Ends []int // of each entry in Data
}

// Len returns the number of entries.
func (e *Encoded) Len() int { return len(e.Ends) }

// At returns entry k.
func (e *Encoded) At(k int) []byte {
	if k == 0 {
		return e.Data[:e.Ends[0]]
	}
	return e.Data[e.Ends[k-1]:e.Ends[k]]
}

// Order is how one column of a key sorts. The zero Order is ASC NULLS LAST.
type Order struct {
	Desc, NullsFirst bool
}

func (o Order) null() byte {
	if o.NullsFirst {
		return 0
	}
	return 0xff
}

func (o Order) flip() byte {
	if o.Desc {
		return 0xff
	}
	return 0
}

func orderAt(orders []Order, c int) Order {
	if c < len(orders) {
		return orders[c]
	}
	return Order{}
}

// KeyIsExact reports whether a key of this type decodes to the very value that
// was encoded. If not, it decodes to an equal one: 0 for -0, 30 days for a month.
func KeyIsExact(t types.Type) bool { return !t.IsFloat() && t.Kind != types.Interval }

// EncodeKeys replaces the entries of e by the keys of the given rows of cols.
// Keys compare as bytes in the order of their values, equal values give equal
// bytes, and no key is the start of another. orders may be nil.
func (e *Encoded) EncodeKeys(cols []*Vector, orders []Order, rows []int32) {
	data, ends := e.Data[:0], resize(e.Ends, len(rows))
	for k, i := range rows {
		data = AppendKey(data, cols, orders, int(i))
		ends[k] = len(data)
	}
	e.Data, e.Ends = data, ends
}

// AppendKey appends the key of row i. It may write to dst's spare capacity beyond the key.
func AppendKey(dst []byte, cols []*Vector, orders []Order, i int) []byte {
	for c, v := range cols {
		order := orderAt(orders, c)
		if v.IsNull(i) {
			dst = append(dst, order.null())
			continue
		}
		start := len(dst)
		switch v.physical {
		case types.Ints:
			dst = types.AppendOrderedInt(dst, v.Ints[i])
		case types.Floats:
			dst = binary.BigEndian.AppendUint64(append(dst, 0x80), types.FloatKey(v.Floats[i]))
		case types.Strings:
			dst = types.AppendOrderedString(append(dst, 0x80), v.Strs[i])
		default:
			dst = types.AppendOrderedWide(dst, v.ordinal(i))
		}
		if order.Desc {
			invert(dst[start:])
		}
	}
	return dst
}

func invert(b []byte) {
	for i := range b {
		b[i] = ^b[i]
	}
}

// DecodeKeys resets cols to the values of keys. Strings are copied.
func DecodeKeys(cols []*Vector, orders []Order, keys [][]byte) {
	for _, v := range cols {
		v.Reset(len(keys))
	}
	for i, key := range keys {
		DecodeKey(cols, orders, i, key)
	}
}

// DecodeKey sets row i of cols from the key at the start of src, and returns
// what follows it. Strings are copied.
func DecodeKey(cols []*Vector, orders []Order, i int, src []byte) []byte {
	for c, v := range cols {
		order := orderAt(orders, c)
		if v.setNullness(i, src[0] == order.null()) {
			src = src[1:]
			continue
		}
		flip := order.flip()
		switch v.physical {
		case types.Floats:
			v.Floats[i] = types.FloatFromKey(binary.BigEndian.Uint64(src[1:]) ^ uint64(int8(flip)))
			src = src[9:]
		case types.Strings:
			end := bytes.IndexByte(src, flip)
			s := v.arena.copy(View(src[1:end]))
			if order.Desc {
				invert(s)
			}
			if bytes.IndexByte(s, 1) >= 0 {
				s = types.Unescape(s)
			}
			v.Strs[i], src = View(s), src[end+1:]
		default:
			n, size := types.ReadOrderedInt(src, flip)
			if v.physical == types.Intervals {
				n = spanOf(n).Pack()
			}
			v.SetInt128(i, n)
			src = src[size:]
		}
	}
	return src
}

// spanOf returns an interval of this length, with months only if the days would overflow.
func spanOf(length types.Int128) types.Span {
	quo, micros := length.QuoRem(types.Wide(types.Day))
	days := quo.Int64()
	if days == int64(int32(days)) {
		return types.Span{Days: int32(days), Micros: micros.Int64()}
	}
	return types.Span{Months: int32(days / 30), Days: int32(days % 30), Micros: micros.Int64()}
}
