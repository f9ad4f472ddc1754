package exec

import (
	"encoding/binary"
	"hash/maphash"
	"math/bits"

	"github.com/mrbatch/mrbatch/internal/query/aggregate"
	"github.com/mrbatch/mrbatch/internal/query/types"
	"github.com/mrbatch/mrbatch/internal/query/vector"
)

// groupKey lays a key out as words that are equal for equal keys: a bit for each
// NULL, and one or two words for each value. A string of up to 15 bytes is in
// its words. A longer one has its hash and length there, and the word after the
// key is then the handle of all its long strings, end to end.
type groupKey struct {
	types  []types.Type
	at     []int // the first word of each column
	texts  []int // the columns of strings
	words  int
	stored int // with the handle
	seed   maphash.Seed
}

// longText marks the second word of a long string. That of a short one has its length in the top byte.
const longText = 1 << 63

func newGroupKey(columns []types.Type) groupKey {
	k := groupKey{types: columns, words: (len(columns) + 63) / 64, seed: maphash.MakeSeed()}
	for c, t := range columns {
		k.at = append(k.at, k.words)
		k.words++
		if t.Physical() != types.Ints && t.Physical() != types.Floats {
			k.words++
		}
		if t.Physical() == types.Strings {
			k.texts = append(k.texts, c)
		}
	}
	k.stored = k.words + min(len(k.texts), 1)
	return k
}

// encode writes the keys of rows to dst, and reports whether any has a long string.
func (k *groupKey) encode(dst []uint64, cols []*vector.Vector, rows []int32) (long bool) {
	width := k.words
	clear(dst)
	for c, v := range cols {
		out := dst[k.at[c]:]
		switch {
		case v.Physical() == types.Ints && !v.HasNulls():
			for r, i := range rows {
				out[r*width] = uint64(v.Ints[i])
			}
		case v.Physical() == types.Strings && !v.HasNulls():
			for r, i := range rows {
				if s := v.Strs[i]; len(s) == 1 {
					out[r*width], out[r*width+1] = uint64(s[0]), 1<<56
				} else {
					out[r*width], out[r*width+1] = k.textWords(s)
					long = long || len(s) > 15
				}
			}
		default:
			for r, i := range rows {
				if v.IsNull(int(i)) {
					dst[r*width+c/64] |= 1 << (c % 64)
				} else {
					long = k.encodeValue(out[r*width:], v, int(i)) || long
				}
			}
		}
	}
	return long
}

func (k *groupKey) encodeValue(out []uint64, v *vector.Vector, i int) (long bool) {
	switch v.Physical() {
	case types.Ints:
		out[0] = uint64(v.Ints[i])
	case types.Floats:
		out[0] = types.FloatKey(v.Floats[i])
	case types.Strings:
		out[0], out[1] = k.textWords(v.Strs[i])
		return out[1] >= longText
	default:
		n := v.Int128(i)
		if v.Physical() == types.Intervals {
			n = types.Unpack(n).Length()
		}
		out[0], out[1] = n.Lo, uint64(n.Hi)
	}
	return false
}

func (k *groupKey) textWords(s string) (first, second uint64) {
	le, b, n := binary.LittleEndian, vector.Bytes(s), uint(len(s))
	switch {
	case n > 15:
		return maphash.String(k.seed, s), longText | uint64(n)
	case n >= 8:
		first, second = le.Uint64(b), le.Uint64(b[n-8:])>>(8*(16-n))
	case n >= 4:
		first = uint64(le.Uint32(b)) | uint64(le.Uint32(b[n-4:]))<<(8*(n-4))
	case n > 0:
		first = uint64(b[0]) | uint64(b[n/2])<<(8*(n/2)) | uint64(b[n-1])<<(8*(n-1))
	}
	return first, second | uint64(n)<<56
}

// decode sets row i of cols, which is not NULL yet. Long strings point into long.
func (k *groupKey) decode(cols []*vector.Vector, i int, key []uint64, long []byte) {
	for c, v := range cols {
		words := key[k.at[c]:]
		switch p := v.Physical(); {
		case key[c/64]>>(c%64)&1 == 1:
			v.SetNull(i)
		case p == types.Ints:
			v.Ints[i] = int64(words[0])
		case p == types.Floats:
			v.Floats[i] = types.FloatFromKey(words[0])
		case p == types.WideInts:
			v.SetInt128(i, types.Int128{Lo: words[0], Hi: int64(words[1])})
		case p == types.Intervals:
			v.SetInt128(i, aggregate.IntervalOf(types.Int128{Lo: words[0], Hi: int64(words[1])}))
		case words[1] >= longText:
			v.Strs[i], long = vector.View(long[:words[1]-longText]), long[words[1]-longText:]
		default:
			var text [16]byte
			binary.LittleEndian.PutUint64(text[:], words[0])
			binary.LittleEndian.PutUint64(text[8:], words[1])
			v.SetBytes(i, text[:text[15]])
		}
	}
}

// appendLong appends the long strings of row i, whose key is given.
func (k *groupKey) appendLong(dst []byte, key []uint64, cols []*vector.Vector, i int32) []byte {
	for _, c := range k.texts {
		if key[k.at[c]+1] >= longText {
			dst = append(dst, cols[c].Strs[i]...)
		}
	}
	return dst
}

// hasLong reports whether row i has these long strings, given that its key is equal.
func (k *groupKey) hasLong(long []byte, key []uint64, cols []*vector.Vector, i int32) bool {
	for _, c := range k.texts {
		if key[k.at[c]+1] >= longText {
			s := cols[c].Strs[i]
			if vector.View(long[:len(s)]) != s {
				return false
			}
			long = long[len(s):]
		}
	}
	return true
}

func foldedProduct(a, b uint64) uint64 {
	hi, lo := bits.Mul64(a, b)
	return hi ^ lo
}

func hashWords(key []uint64, seed uint64) uint64 {
	const odd = 0x9e3779b97f4a7c15
	hash := seed
	for ; len(key) > 1; key = key[2:] {
		hash = foldedProduct(key[0]^hash^odd, key[1]^seed)
	}
	if len(key) > 0 {
		hash = foldedProduct(key[0]^hash, odd)
	}
	return hash * odd >> 32
}

func equalWords(a, b []uint64) bool {
	b = b[:len(a)]
	for i, word := range a {
		if word != b[i] {
			return false
		}
	}
	return true
}
