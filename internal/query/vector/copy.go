package vector

import "github.com/mrbatch/mrbatch/internal/query/types"

// Copy sets row i to row j of src, and copies its string.
func (v *Vector) Copy(i int, src *Vector, j int) {
	if v.setNullness(i, src.IsNull(j)) {
		return
	}
	switch v.physical {
	case types.Floats:
		v.Floats[i] = src.Floats[j]
	case types.Strings:
		v.SetString(i, src.Strs[j])
	default:
		v.SetInt128(i, src.Int128(j))
	}
}

// Append adds the given rows of src, and copies their strings.
func (v *Vector) Append(src *Vector, rows []int32) {
	start := v.n
	v.appendShared(src, rows)
	v.Own(start)
}

// Gather resets v to the given rows of src, which may repeat and come in any
// order. It points at src's strings.
func (v *Vector) Gather(src *Vector, rows []int32) {
	v.Reset(0)
	v.appendShared(src, rows)
}

func (v *Vector) appendShared(src *Vector, rows []int32) {
	start := v.n
	v.Resize(start + len(rows))
	switch {
	case v.physical == types.Floats:
		gather(v.Floats[start:], src.Floats, rows)
	case v.physical == types.Strings:
		gather(v.Strs[start:], src.Strs, rows)
	case v.IsWide() || src.IsWide():
		for k, i := range rows {
			v.SetInt128(start+k, src.Int128(int(i)))
		}
	default:
		gather(v.Ints[start:], src.Ints, rows)
	}
	if src.HasNulls() {
		for k, i := range rows {
			if src.Nulls[i] {
				v.SetNull(start + k)
			}
		}
	}
}

func gather[T any](dst, src []T, rows []int32) {
	dst = dst[:len(rows)]
	for k, i := range rows {
		dst[k] = src[i]
	}
}

// Merge sets the given rows, which are not NULL yet, to the same rows of src.
// It points at src's strings.
func (v *Vector) Merge(src *Vector, rows []int32) {
	switch {
	case v.physical == types.Floats:
		merge(v.Floats, src.Floats, rows)
	case v.physical == types.Strings:
		merge(v.Strs, src.Strs, rows)
	case v.IsWide() || src.IsWide():
		for _, i := range rows {
			v.SetInt128(int(i), src.Int128(int(i)))
		}
	default:
		merge(v.Ints, src.Ints, rows)
	}
	if src.HasNulls() {
		for _, i := range rows {
			if src.Nulls[i] {
				v.SetNull(int(i))
			}
		}
	}
}

func merge[T any](dst, src []T, rows []int32) {
	for _, i := range rows {
		dst[i] = src[i]
	}
}

// NotNull returns those of rows that are not NULL in v: rows itself if v has
// no NULLs, and otherwise a slice that reuses buf, which may be rows.
func (v *Vector) NotNull(rows, buf []int32) []int32 {
	if !v.HasNulls() {
		return rows
	}
	buf = buf[:0]
	for _, i := range rows {
		if !v.Nulls[i] {
			buf = append(buf, i)
		}
	}
	if buf == nil {
		return rows[:0:0] // which the caller may pass as buf next time
	}
	return buf
}

// Alias makes v show the rows of src as values of its own type, which must be
// held in the same way. v shares src's memory, so it must never be written to.
func (v *Vector) Alias(src *Vector) {
	v.Ints, v.Highs, v.Floats, v.Strs, v.Nulls, v.n = src.Ints, src.Highs, src.Floats, src.Strs, src.Nulls, src.n
}

// Slice makes v show some rows of src, none of which is NULL. It shares src's values, but may be given NULLs of its own.
func (v *Vector) Slice(src *Vector, from, to int) {
	v.Ints, v.Highs, v.Floats, v.Strs = part(src.Ints, from, to), part(src.Highs, from, to), part(src.Floats, from, to), part(src.Strs, from, to)
	v.Nulls, v.n = v.Nulls[:0], to-from
}

func part[T any](values []T, from, to int) []T {
	if len(values) == 0 {
		return nil
	}
	return values[from:to]
}
