package vector

import (
	"sync"

	"github.com/mrbatch/mrbatch/internal/query/types"
)

const (
	// MaxRows is the most rows that a batch has.
	MaxRows = 1024
	// MaxBytes is how many bytes of strings make a batch full. One row may have more.
	MaxBytes = 256 << 10
)

// Batch is some rows, in columns of N values each.
type Batch struct {
	Cols []*Vector
	N    int
	// Sel lists the rows that count, in ascending order. If it is nil, all do.
	Sel []int32
}

// NewBatch returns an empty batch with columns of these types.
func NewBatch(columns []types.Type) *Batch {
	b := &Batch{Cols: make([]*Vector, len(columns))}
	for i, t := range columns {
		b.Cols[i] = New(t)
	}
	return b
}

var identity = sync.OnceValue(func() []int32 {
	rows := make([]int32, MaxRows)
	for i := range rows {
		rows[i] = int32(i)
	}
	return rows
})

// All returns 0, 1, ... n-1, for n up to MaxRows. It must not be changed.
func All(n int) []int32 { return identity()[:n:n] }

// Rows returns the rows that count. It must not be changed.
func (b *Batch) Rows() []int32 {
	if b.Sel != nil {
		return b.Sel
	}
	return All(b.N)
}

// Len returns how many rows count.
func (b *Batch) Len() int {
	if b.Sel != nil {
		return len(b.Sel)
	}
	return b.N
}

// Reset resets every column to n rows, all of which count.
func (b *Batch) Reset(n int) {
	for _, v := range b.Cols {
		v.Reset(n)
	}
	b.N, b.Sel = n, nil
}

// Resize resizes every column to n rows.
func (b *Batch) Resize(n int) {
	for _, v := range b.Cols {
		v.Resize(n)
	}
	b.N = n
}

// Append adds copies of the given rows of src to b, which has no selection.
func (b *Batch) Append(src *Batch, rows []int32) {
	for c, v := range b.Cols {
		v.Append(src.Cols[c], rows)
	}
	b.N += len(rows)
}

// Full reports whether a batch that is being built should be passed on.
func (b *Batch) Full() bool {
	owned := 0
	for _, v := range b.Cols {
		owned += v.Owned()
	}
	return b.N >= MaxRows || owned >= MaxBytes
}

// Size returns how many bytes of memory b holds, without strings that it only points at.
func (b *Batch) Size() int {
	size := 0
	for _, v := range b.Cols {
		size += v.Size()
	}
	return size
}

// DataSize returns about how many bytes the given rows of cols take when they
// are copied or encoded: eight for each value, and the length of each string.
func DataSize(cols []*Vector, rows []int32) int {
	size := 8 * len(cols) * len(rows)
	for _, v := range cols {
		if v.physical != types.Strings {
			continue
		}
		for _, i := range rows {
			if !v.IsNull(int(i)) {
				size += len(v.Strs[i])
			}
		}
	}
	return size
}
