package vector

import (
	"cmp"
	"math/bits"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/mrbatch/mrbatch/internal/query/types"
)

// Hash sets hashes[k] to the hash of row rows[k] of cols. Equal values, and
// NULLs, hash alike in every process, and all 64 bits are usable.
func Hash(hashes []uint64, cols []*Vector, rows []int32) {
	hashes = hashes[:len(rows)]
	clear(hashes)
	for _, v := range cols {
		switch {
		case v.physical <= types.WideInts && !v.HasNulls() && !v.IsWide():
			for k, i := range rows {
				hashes[k] = mix(hashes[k], uint64(v.Ints[i]))
			}
		case v.physical == types.Strings && !v.HasNulls():
			for k, i := range rows {
				hashes[k] = mix(hashes[k], stringBits(v.Strs[i]))
			}
		default:
			for k, i := range rows {
				hashes[k] = mix(hashes[k], v.bits(int(i)))
			}
		}
	}
}

func mix(hash, n uint64) uint64 {
	hi, lo := bits.Mul64(hash^n^0x2d358dccaa6c78a5, 0x9e3779b97f4a7c15)
	n = (hi ^ lo) * 0xd6e8feb86659fd93
	return n ^ n>>32
}

func stringBits(s string) uint64 {
	if len(s) > 3 {
		return xxhash.Sum64String(s)
	}
	if s == "" {
		return 0
	}
	return uint64(len(s))<<24 | uint64(s[0])<<16 | uint64(s[len(s)/2])<<8 | uint64(s[len(s)-1])
}

// bits reduces row i to 64 bits, the same for equal values.
func (v *Vector) bits(i int) uint64 {
	switch {
	case v.IsNull(i):
		return 0xbf58476d1ce4e5b9
	case v.physical == types.Floats:
		return types.FloatKey(v.Floats[i])
	case v.physical == types.Strings:
		return stringBits(v.Strs[i])
	}
	n := v.ordinal(i)
	if n.IsInt64() {
		return n.Lo
	}
	return mix(0, uint64(n.Hi)) ^ n.Lo
}

// ordinal returns the number by which row i of integers or intervals compares.
func (v *Vector) ordinal(i int) types.Int128 {
	if v.physical == types.Intervals {
		return types.Unpack(v.Int128(i)).Length()
	}
	return v.Int128(i)
}

// Compare orders row i of a and row j of b, which have one type and are not NULL.
func Compare(a *Vector, i int, b *Vector, j int) int {
	switch a.physical {
	case types.Ints:
		return cmp.Compare(a.Ints[i], b.Ints[j])
	case types.Floats:
		return cmp.Compare(types.FloatKey(a.Floats[i]), types.FloatKey(b.Floats[j]))
	case types.Strings:
		return strings.Compare(a.Strs[i], b.Strs[j])
	}
	return a.ordinal(i).Cmp(b.ordinal(j))
}

// Equal reports whether row i of a and row j of b are equal or both NULL.
func Equal(a *Vector, i int, b *Vector, j int) bool {
	if a.IsNull(i) || b.IsNull(j) {
		return a.IsNull(i) && b.IsNull(j)
	}
	return Compare(a, i, b, j) == 0
}

// EqualRows is [Equal] for every column.
func EqualRows(a []*Vector, i int, b []*Vector, j int) bool {
	for c, v := range a {
		if !Equal(v, i, b[c], j) {
			return false
		}
	}
	return true
}

// HashAt returns the hash that [Hash] gives row i of this column alone.
func (v *Vector) HashAt(i int) uint64 { return mix(0, v.bits(i)) }
