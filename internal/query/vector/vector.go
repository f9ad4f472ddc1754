// Package vector holds rows in columns, a batch at a time, and turns them into
// hashes, sortable keys and compact rows.
//
// A batch and all that it points to, strings included, belong to its producer
// and are valid until that makes its next batch. Whoever keeps rows longer
// copies them with [Vector.Append] or encodes them.
package vector

import (
	"slices"
	"unsafe"

	"github.com/mrbatch/mrbatch/internal/query/types"
)

// Vector is a column of values of one type. Loops read and write its slices
// directly; which of them are used follows from Type.Physical. What a row holds
// is unspecified if it is NULL, or if its batch does not select it.
type Vector struct {
	Type types.Type

	// Ints has the values of Ints, and the low 64 bits of WideInts and Intervals.
	Ints []int64
	// Highs has the high 64 bits. For WideInts it may be empty, and then Ints
	// alone has the values: test IsWide once and use a loop for each case.
	Highs  []int64
	Floats []float64
	// Strs may point into memory that is reused, so a string must be cloned
	// before it is kept in a map, a Value or an error.
	Strs []string
	// Nulls is either empty, when no row is NULL, or has an entry for each row.
	Nulls []bool

	physical types.Physical
	n        int
	arena    arena
}

// New returns an empty vector.
func New(t types.Type) *Vector { return &Vector{Type: t, physical: t.Physical()} }

// Physical is v.Type.Physical(), but cheaper.
func (v *Vector) Physical() types.Physical { return v.physical }

// Len returns the number of rows.
func (v *Vector) Len() int { return v.n }

// Reset gives v n rows to be set, none of them NULL, and reuses its memory,
// that of its strings too.
func (v *Vector) Reset(n int) {
	clear(v.Strs) // so that old rows do not keep large strings alive
	v.Nulls, v.Highs = v.Nulls[:0], v.Highs[:0]
	v.arena.reset()
	v.Resize(n)
}

// Resize cuts v to n rows, or adds rows to be set, which are not NULL.
func (v *Vector) Resize(n int) {
	switch v.physical {
	case types.Floats:
		v.Floats = resize(v.Floats, n)
	case types.Strings:
		v.Strs = resize(v.Strs, n)
	default:
		v.Ints = resize(v.Ints, n)
		if v.physical == types.Intervals || v.IsWide() {
			v.Highs = resize(v.Highs, n)
		}
	}
	if v.HasNulls() {
		v.Nulls = resize(v.Nulls, n)
		clear(v.Nulls[min(v.n, n):])
	}
	v.n = n
}

func resize[T any](s []T, n int) []T {
	if n > cap(s) {
		s = slices.Grow(s, n-len(s))
	}
	return s[:n]
}

// HasNulls reports whether any row may be NULL.
func (v *Vector) HasNulls() bool { return len(v.Nulls) > 0 }

// IsNull reports whether row i is NULL.
func (v *Vector) IsNull(i int) bool { return i < len(v.Nulls) && v.Nulls[i] }

// SetNull makes row i NULL. The typed setters do not undo that; Set and Copy do.
func (v *Vector) SetNull(i int) {
	if !v.HasNulls() {
		v.Nulls = resize(v.Nulls, v.n)
		clear(v.Nulls)
	}
	v.Nulls[i] = true
}

// IsWide reports whether Highs is in use.
func (v *Vector) IsWide() bool { return len(v.Highs) > 0 }

// Widen brings Highs into use.
func (v *Vector) Widen() {
	if v.IsWide() {
		return
	}
	v.Highs = resize(v.Highs, v.n)
	for i, n := range v.Ints {
		v.Highs[i] = n >> 63
	}
}

// Int128 returns row i of a vector of Ints, WideInts or Intervals.
func (v *Vector) Int128(i int) types.Int128 {
	if v.IsWide() {
		return types.Int128{Hi: v.Highs[i], Lo: uint64(v.Ints[i])}
	}
	return types.Wide(v.Ints[i])
}

// SetInt128 sets row i of a vector of Ints, WideInts or Intervals, and widens
// the vector if it must. After that, writing to Ints alone no longer sets a row.
func (v *Vector) SetInt128(i int, n types.Int128) {
	if v.IsWide() || !n.IsInt64() {
		v.Widen()
		v.Highs[i] = n.Hi
	}
	v.Ints[i] = int64(n.Lo)
}

// View returns b as a string without copying it.
func View(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

// Bytes returns the bytes of s without copying them. They must not be changed.
func Bytes(s string) []byte { return unsafe.Slice(unsafe.StringData(s), len(s)) }

// SetString sets row i to a copy of s, which lasts until Reset. To point at
// bytes instead, assign View(b) to Strs[i].
func (v *Vector) SetString(i int, s string) { v.Strs[i] = View(v.arena.copy(s)) }

// SetBytes is SetString for bytes.
func (v *Vector) SetBytes(i int, b []byte) { v.SetString(i, View(b)) }

// Value returns row i. Its string is not copied.
func (v *Vector) Value(i int) types.Value {
	value := types.Value{Type: v.Type}
	switch {
	case v.IsNull(i):
		value.Null = true
	case v.physical == types.Floats:
		value.Float = v.Floats[i]
	case v.physical == types.Strings:
		value.Str = v.Strs[i]
	default:
		value.Int = v.Int128(i)
	}
	return value
}

// Set sets row i to a value of v's type, and copies its string.
func (v *Vector) Set(i int, value types.Value) {
	if v.setNullness(i, value.Null) {
		return
	}
	switch v.physical {
	case types.Floats:
		v.Floats[i] = value.Float
	case types.Strings:
		v.SetString(i, value.Str)
	default:
		v.SetInt128(i, value.Int)
	}
}

// setNullness records whether row i is NULL, and returns that.
func (v *Vector) setNullness(i int, null bool) bool {
	if null {
		v.SetNull(i)
	} else if v.HasNulls() {
		v.Nulls[i] = false
	}
	return null
}

// AppendValue adds a row.
func (v *Vector) AppendValue(value types.Value) {
	v.Resize(v.n + 1)
	v.Set(v.n-1, value)
}

// Fill resets v to n rows of one value, whose string is not copied.
func (v *Vector) Fill(value types.Value, n int) {
	v.Reset(n)
	for i := range n {
		if v.physical == types.Strings && !value.Null {
			v.Strs[i] = value.Str
		} else {
			v.Set(i, value)
		}
	}
}

// Owned returns how many bytes of strings have been copied into v since Reset.
func (v *Vector) Owned() int { return v.arena.used }

// Size returns how many bytes of memory v holds, without strings that it only points at.
func (v *Vector) Size() int {
	return 8*(cap(v.Ints)+cap(v.Highs)+cap(v.Floats)) + 16*cap(v.Strs) + cap(v.Nulls) + max(v.arena.used, cap(v.arena.block))
}

// arena holds strings in blocks that never move. It keeps only its last block,
// which soon is large enough for a whole batch.
type arena struct {
	block []byte
	used  int
}

func (a *arena) copy(s string) []byte {
	a.used += len(s)
	if len(s) > cap(a.block)-len(a.block) {
		a.block = make([]byte, 0, max(len(s), min(2*a.used+256, MaxBytes)))
	}
	start := len(a.block)
	a.block = append(a.block, s...)
	return a.block[start:]
}

func (a *arena) reset() {
	a.block, a.used = a.block[:0], 0
	if cap(a.block) > MaxBytes {
		a.block = nil
	}
}
